# The scripts do the work, so that nobody needs Task to build, try or test Deskhost.
version: "3"

tasks:
  build:
    desc: Build bin/host
    env: { CGO_ENABLED: "0" }
    cmd: go build -o bin/ ./host

  run:
    desc: Serve examples/config.hcl
    deps: [build]
    cmd: bin/host run examples/config.hcl {{.CLI_ARGS}}

  demo:
    desc: Set this machine up, and drive a real desktop
    cmd: scripts/demo

  test:
    desc: Run the tests, with the race detector and real desktops
    cmd: scripts/test {{.CLI_ARGS}}

  test:interop:
    desc: Test against the MCP conformance suite, npm's clients and servers, Chromium and Kubernetes
    cmd: scripts/test-interop

  test:debian13:
    desc: Run the demo and the scripted desktop tasks in a Debian 13 root
    cmd: scripts/test-debian13

  test:widgets:
    desc: Measure the tools on the widgets of popular web libraries, in Chromium and Firefox
    cmd: scripts/test-widgets {{.CLI_ARGS}}

  test:repeat:
    desc: Run the scripted desktop tasks 20 times, with every core kept busy
    cmd: scripts/test-repeat {{.CLI_ARGS}}

  lint:
    desc: Run the linters and type checkers, and build for the other platforms
    cmd: scripts/lint

  generate:
    desc: Regenerate the wire protocol's code and docs/tools.md
    cmd: go generate ./...

  bench:
    desc: Measure the host beside its peers
    cmd: scripts/bench {{.CLI_ARGS}}

  campaign:
    desc: Hold seeded actions in all toolkits against the truth
    cmd: scripts/campaign {{.CLI_ARGS}}

  soak:
    desc: Run the host under random faults for 10 minutes
    cmd: scripts/soak {{.CLI_ARGS}}

  package:
    desc: Build the release archives and the .deb in dist/
    cmd: scripts/package
