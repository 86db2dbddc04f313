//go:build linux

package main

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/deskhost/deskhost/internal/proctest"
)

// crowd is the number of desktops that one host must hold at once.
const crowd = 250

// spareMemory, in MiB, is what the benchmark leaves to the rest of the machine.
const spareMemory = 6 << 10

var availableLine = regexp.MustCompile(`(?m)^MemAvailable: +(\d+) kB`)

// availableMemory is in MiB. It fails when so little is left that no more desktops may start.
func availableMemory() (float64, error) {
	text, err := os.ReadFile("/proc/meminfo")
	m := availableLine.FindSubmatch(text)
	if m == nil {
		return 0, fmt.Errorf("no MemAvailable in /proc/meminfo: %w", err)
	}
	kib, _ := strconv.ParseFloat(string(m[1]), 64)
	if kib/1024 < spareMemory {
		return 0, fmt.Errorf("only %.0f MiB of memory is available, and the benchmark leaves %d free", kib/1024, spareMemory)
	}
	return kib / 1024, nil
}

// crowded holds all desktops at once. After they have rested, the newest opens an application, and each must take a
// screenshot, give back the text that its session put on its clipboard, and list only its own windows.
// A quick run has a tenth as many.
func (r *run) crowded() error {
	n := r.samples(crowd)
	before, err := availableMemory()
	if err != nil {
		return err
	}
	host, err := r.startDesktopHost(desktopBlock(usualScreen, n, 0) + fmt.Sprintf("sessions {\n max = %d\n idle_timeout = \"1h\"\n}\n", n))
	if err != nil {
		return err
	}
	defer host.close()
	if err := fill(host, n); err != nil {
		return err
	}
	idle(resting)
	own, below, err := memory(host.pid())
	if err != nil {
		return err
	}
	after, err := availableMemory()
	if err != nil {
		return err
	}

	// The host has closed the first connection by now, as idle.
	fresh, err := host.redial(0)
	if err != nil {
		return err
	}
	host.conn.Close()
	host.client = fresh
	if err := useCalculator(host, n-1); err != nil {
		return fmt.Errorf("%s of %d: %w", desk(n-1), n, err)
	}
	shots := series{ours, "ms", nil}
	for i := range n {
		shot, err := shoot(host, i)
		if err == nil {
			_, err = readClipboard(host, i)
		}
		if err == nil {
			err = hasCalculator(host, i, i == n-1)
		}
		if err == nil {
			_, err = availableMemory()
		}
		if err != nil {
			return fmt.Errorf("%s of %d: %w", desk(i), n, err)
		}
		shots.add(shot.took.Seconds() * 1000)
	}
	if err := host.awaitPool(n, 0); err != nil {
		return err
	}
	if err := ownScreens(host.pid(), n); err != nil {
		return err
	}
	r.report.note(fmt.Sprintf("PSS of everything with %d idle desktops, each then checked", n), mebibytes(ours, own+below))
	r.report.note("What they take of the machine's available memory, with the kernel's part", mebibytes(ours, before-after))
	r.report.note("The first screenshot of each after idling", shots)
	return nil
}

// fill opens n sessions from several connections at once, and uses all three plugins in each.
func fill(host *server, n int) error {
	const connections = 6
	var group errgroup.Group
	for first := range connections {
		group.Go(func() error {
			own, err := host.redial(first + 1)
			if err != nil {
				return err
			}
			defer own.conn.Close()
			for i := first; i < n; i += connections {
				if _, err = availableMemory(); err == nil {
					err = usePlugins(&server{host.program, own}, i)
				}
				if err != nil {
					return fmt.Errorf("%s of %d: %w", desk(i), n, err)
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// redial opens another connection to the same MCP session. Each nth has request ids of its own.
func (c *client) redial(nth int) (*client, error) {
	conn, err := net.Dial("tcp", c.conn.RemoteAddr().String())
	if err != nil {
		return nil, err
	}
	return &client{conn: conn, reader: bufio.NewReader(conn), headers: c.headers, id: c.id + nth<<20}, nil
}

func useCalculator(host *server, i int) error {
	if _, err := host.call("action__launch_app", object{"session_id": desk(i), "command": []string{"galculator"}}); err != nil {
		return err
	}
	tree, err := host.call(treeTool, object{"session_id": desk(i)})
	if err == nil && !strings.Contains(tree.text(), `button "7"`) {
		err = fmt.Errorf("the calculator's tree lacks a key: %s", tree.text())
	}
	return err
}

func hasCalculator(host *server, i int, want bool) error {
	windows, err := host.call("data_collection__list_windows", object{"session_id": desk(i)})
	if err == nil && strings.Contains(windows.text(), "galculator") != want {
		err = fmt.Errorf("its windows are %s", windows.text())
	}
	return err
}

// ownScreens checks that there are n X servers below a process, each in a sandbox of its own.
func ownScreens(pid, n int) error {
	sandboxes := map[string]bool{}
	for _, p := range proctest.Named(proctest.Below(pid), "Xvfb") {
		namespace, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/pid", p.Pid))
		if err != nil {
			return err
		}
		sandboxes[namespace] = true
	}
	if len(sandboxes) != n {
		return fmt.Errorf("%d sandboxes have an X server, not %d", len(sandboxes), n)
	}
	return nil
}
