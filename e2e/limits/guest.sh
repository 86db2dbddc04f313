#!/bin/bash
# Runs inside the guest of scripts/test-limits: holds desktops to their limits in each way that a host gets a cgroup.
set -uo pipefail
export DESKHOST_STATE_DIR=/tmp/state DESKHOST_SOCKET=/tmp/admin/s
failed=0

cat >/tmp/config.hcl <<'END'
server { listen = "127.0.0.1:0" }
desktop "xvfb" {
  warm            = 0
  network         = "none"
  acquire_timeout = "5m"
  memory          = "300MiB"
  processes       = 128
  cpus            = 0.5
}
plugin "action" "shell" { builtin = "shell" }
END

# says NAME PATTERN TEXT
says() {
  if grep -qE "$2" <<<"$3"; then echo "ok: $1"; else echo "FAILED: $1: want /$2/ in: $3" && failed=1; fi
}

run() { runuser -u "$user" -- host call execute_command "{\"command\": \"$1\", \"timeout\": 120}" 2>&1; }

# start USER COMMAND... starts the host through a command, and waits until it serves or has failed.
start() {
  user=$1
  shift
  rm -rf /tmp/state /tmp/admin
  "$@" host run /tmp/config.hcl >/tmp/log 2>&1 &
  starter=$!
  until grep -qE 'serving MCP|error:' /tmp/log || ! kill -0 "$starter" 2>/dev/null; do sleep 1; done
}

groups() { find /sys/fs/cgroup -name 'desktop-*-*' -type d; }

stop() {
  kill "$(pgrep -xo host)"
  wait "$starter"
  says "$1 leaves no cgroup" '^$' "$(groups)"
}

memory() {
  says "$1 starts a desktop" '"stdout": ?"alive' "$(run 'echo alive') $(cat /tmp/log)"
  says "$1 ends it at its memory" 'memory limit of 300' "$(run 'head -c 900M /dev/zero | tail')"
}

for_user=(runuser -u desktop -- env XDG_RUNTIME_DIR=/run/user/1000)
systemctl start user@1000.service
start desktop "${for_user[@]}"
memory "a user's systemd"
says "the next call gets a new desktop" '"stdout": ?"alive' "$(run 'echo alive')"
run 'timeout 5 sh -c \"while :; do :; done\"' >/dev/null
says "a busy desktop is slowed down" 'nr_throttled [1-9]' "$(cat "$(groups)/cpu.stat")"
# shellcheck disable=SC2016 # the desktop expands it
says "too many processes end it" 'limit of 128 processes' "$(run 'for i in $(seq 300); do sleep 100 & done; wait')"
stop "a user's systemd"

unit=(systemd-run --quiet --pipe --wait --collect -E DESKHOST_STATE_DIR -E DESKHOST_SOCKET)
start desktop "${unit[@]}" -p User=desktop -p Delegate=yes
memory "a unit with Delegate=yes"
stop "a unit with Delegate=yes"

start desktop "${unit[@]}" -p User=desktop
says "a unit without it does not start" 'cannot be enforced.*needs Delegate=yes' "$(cat /tmp/log)"

# As in a container: root, a cgroup namespace with other processes in it, and no systemd.
# shellcheck disable=SC2016 # for the inner shell
start root systemd-run --quiet --scope -p Delegate=yes unshare --cgroup --mount --fork \
  sh -c 'umount /sys/fs/cgroup && mount -t cgroup2 none /sys/fs/cgroup && mount -t tmpfs none /run/systemd && "$@"' sh
memory "a container"
stop "a container"

echo "limits: $failed failed"
