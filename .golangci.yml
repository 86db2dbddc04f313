version: "2"

run:
  timeout: 20m
  build-tags: [anydesktop, cluster, vm, vnc, wine]

linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, misspell, nolintlint, unconvert, usetesting]
  exclusions:
    presets: [std-error-handling]
  settings:
    forbidigo:
      forbid:
        - pattern: ^synctest\.Test$
          msg: use fakeclock.Test, which does not crash the race detector
    misspell:
      ignore-rules: [teh] # tests type it, to see that it is not corrected
    staticcheck:
      dot-import-whitelist: [github.com/deskhost/deskhost/e2e/hosttest]
    usetesting:
      os-mkdir-temp: false # a socket's path must be shorter than t.TempDir's
      context-background: false
    # Imports run one way:
    # main > gateway, admin, console, ufo > agent > hosttools, record > router > session > toolset, desktop > plugin > tool
    depguard:
      rules:
        only-config-reads-hcl:
          files: ["$all", "!**/host/internal/config/**"]
          deny:
            - pkg: github.com/hashicorp/hcl
        host-never-speaks-x11:
          files: ["**/host/**", "!**/plugins/**", "!$test"]
          deny:
            - pkg: github.com/jezek/xgb
        only-linux-speaks-x11-and-atspi:
          # desktest starts real desktops for tests, and tests check outcomes at the X server.
          files: ["**/plugins/**", "!**/plugins/internal/linux/**", "!**/plugins/internal/desktest/**", "!$test"]
          deny:
            - pkg: github.com/jezek/xgb
            - pkg: github.com/godbus/dbus
            - pkg: github.com/deskhost/deskhost/plugins/internal/linux/x11
            - pkg: github.com/deskhost/deskhost/plugins/internal/linux/atspi
            - pkg: github.com/deskhost/deskhost/plugins/internal/linux/dbuswire
        only-backend-picks-a-platform:
          # treetest gives recorded nodes the traits of their toolkit's profile.
          files: ["**/plugins/**", "!**/plugins/internal/{linux,windows,backend,desktest,treetest}/**", "!$test"]
          deny:
            - pkg: github.com/deskhost/deskhost/plugins/internal/windows
            - pkg: github.com/deskhost/deskhost/plugins/internal/linux
        only-backend-picks-vnc:
          # plugins/vnc hands the relay to the host.
          files: ["**/plugins/**", "!**/plugins/internal/{vnc,backend}/**", "!**/plugins/vnc/**", "!$test"]
          deny:
            - pkg: github.com/deskhost/deskhost/plugins/internal/vnc
        only-windows-speaks-win32:
          files: ["**/plugins/**", "!**/plugins/internal/{windows,launch}/**", "!$test"]
          deny:
            - pkg: github.com/deskhost/deskhost/internal/win32
        # Within plugins/internal: apps > act > inspect > ui > desk
        ui:
          files: ["**/plugins/internal/{desk,ui,linux,windows}/**", "!$test"]
          deny:
            - pkg: github.com/deskhost/deskhost/plugins/internal/inspect
            - pkg: github.com/deskhost/deskhost/plugins/internal/act
        ui-is-pure:
          files: ["**/plugins/internal/ui/**", "!$test"]
          allow:
            - $gostd
            - github.com/deskhost/deskhost/internal/suggest
            - github.com/deskhost/deskhost/plugins/internal/desk$
          deny:
            - pkg: context
            - pkg: net
            - pkg: os
        plugins-know-no-host:
          files: ["**/plugins/**", "**/sdk/**", "**/examples/**"]
          deny:
            - pkg: github.com/deskhost/deskhost/host
        tool:
          files: ["**/host/internal/tool/**", "**/host/internal/process/**", "**/host/internal/config/**"]
          deny:
            - pkg: github.com/deskhost/deskhost/host/internal/plugin
        plugin:
          files: ["**/host/internal/tool/**", "**/host/internal/plugin/**", "!$test"]
          deny:
            - pkg: github.com/deskhost/deskhost/host/internal/toolset
            - pkg: github.com/deskhost/deskhost/host/internal/desktop
        toolset-and-desktop:
          files: ["**/host/internal/{tool,plugin,toolset,desktop}/**", "!$test"]
          deny:
            - pkg: github.com/deskhost/deskhost/host/internal/session
        session:
          files: ["**/host/internal/{tool,plugin,toolset,desktop,session}/**", "!$test"]
          deny:
            - pkg: github.com/deskhost/deskhost/host/internal/router
        router:
          files: ["**/host/internal/{tool,plugin,toolset,desktop,session,router}/**", "!$test"]
          deny:
            - pkg: github.com/deskhost/deskhost/host/internal/agent
            - pkg: github.com/deskhost/deskhost/host/internal/hosttools
            - pkg: github.com/deskhost/deskhost/host/internal/record
        agent:
          files: ["**/host/internal/**", "!$test"]
          deny:
            - pkg: github.com/deskhost/deskhost/host/internal/gateway$
            - pkg: github.com/deskhost/deskhost/host/internal/admin$
            - pkg: github.com/deskhost/deskhost/host/internal/console$
            - pkg: github.com/deskhost/deskhost/host/internal/ufo$

formatters:
  enable: [gofmt, goimports]
