#!/usr/bin/env bash
# Sets a task up once, runs it several times from a snapshot, and judges each run by its file.
# It needs a running host with the bundled plugins, and mousepad. Usage: [HOST=bin/host] episodes.sh [COUNT]
set -euo pipefail
host=${HOST:-host}
episodes=${1:-3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# call SESSION TOOL [JSON]
call() { "$host" call --session "$1" "${@:2}" >/dev/null; }

# Put your agent here. It connects to the host's MCP URL with ?session=SESSION.
agent() {
  call "$1" type_text '{"role": "textbox", "text": "milk, eggs", "replace": true}'
  call "$1" press_keys '{"keys": "ctrl+s"}'
}

judge() {
  "$host" cp "$1:list.txt" "$work/result.txt" >/dev/null
  [ "$(cat "$work/result.txt")" = "milk, eggs" ]
}

printf milk >"$work/list.txt"
"$host" cp "$work/list.txt" "setup-$$:" >/dev/null
call "setup-$$" launch_app '{"command": ["mousepad", "list.txt"], "timeout_ms": 60000}'
call "setup-$$" save_desktop '{"name": "shopping-list"}'
call "setup-$$" cleanup_session

passed=0
for number in $(seq "$episodes"); do
  session=episode-$$-$number
  call "$session" start_session '{"snapshot": "shopping-list"}'
  if judge "$session"; then
    echo "episode $number was solved before it began" >&2
    exit 1
  fi
  if agent "$session" && judge "$session"; then
    passed=$((passed + 1))
  fi
  call "$session" cleanup_session
done
echo "$passed of $episodes episodes passed"
