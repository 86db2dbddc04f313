package config

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

func providers() []string { return []string{"xvfb", "attach", "command", "qemu", "kubernetes", "vnc"} }

// defaultDesktop also fills in what a provider has no setting for, with what is true of it.
func defaultDesktop(provider string) Desktop {
	d := Desktop{
		Name: DefaultName, Provider: provider, Max: 5, Warm: 1, AcquireTimeout: 30 * time.Second,
		Screen: Size{1280, 800}, Sandbox: true, Network: "outbound", TempSize: 1 << 30,
	}
	switch provider {
	case "attach":
		d.Max, d.Warm, d.Sandbox, d.Network = 1, 0, false, "host"
	case "command":
		d.Sandbox, d.Network = false, "host"
	case "qemu":
		d.QEMU = QEMU{Memory: 1 << 30, CPUs: 1, Accel: "auto"}
	case "vnc":
		d.Warm, d.Reuse, d.Sandbox, d.Network = 0, true, false, "host"
		d.VNC = VNC{Typing: "auto", RejoinTimeout: time.Minute}
	}
	return d
}

func readDesktops(b *block) (desktops []Desktop) {
	lines := map[string]int{}
	b.each("desktop", []string{"PROVIDER"}, func(b *block) {
		d := readDesktop(b)
		if line, taken := lines[d.Name]; taken {
			b.fail("the desktop on line %d is also called %q; give each a name of its own", line, d.Name)
		} else if d.Provider == "attach" && slices.ContainsFunc(desktops, func(other Desktop) bool { return other.Provider == "attach" }) {
			b.fail("there is one display to attach to, and an earlier block has it")
		} else if slices.ContainsFunc(desktops, d.sharesScreen) {
			b.failAt("addresses", "has one that an earlier block has too; two sessions would share its screen")
		}
		lines[d.Name] = b.at.Start.Line
		desktops = append(desktops, d)
	})
	return desktops
}

func readDesktop(b *block) Desktop {
	d := defaultDesktop(b.labels[0])
	known := slices.Contains(providers(), d.Provider)
	if known {
		refuseOtherProviders(b, d.Provider)
	} else {
		b.fail("unknown provider; %s", advice(d.Provider, providers()))
	}
	if b.text("name", &d.Name) {
		b.checkSegment(d.Name)
	}
	readVNC(b, &d)
	readPool(b, &d)
	screenRead := b.size("screen", &d.Screen)
	if b.size("view", &d.View) && d.Provider != "attach" && d.Provider != "vnc" && (screenRead || !b.has("screen")) &&
		(d.View.Width > d.Screen.Width || d.View.Height > d.Screen.Height) {
		b.failAt("view", "is larger than the screen, which is %dx%d; leave it out, or raise screen", d.Screen.Width, d.Screen.Height)
	}
	readIsolation(b, &d)
	readState(b, &d)

	b.command("command", &d.Command)

	b.location("disk", &d.QEMU.Disk)
	readLimits(b, &d)
	b.choice("accel", &d.QEMU.Accel, "auto", "kvm", "tcg")

	b.text("image", &d.Kubernetes.Image)
	b.location("pod_template", &d.Kubernetes.PodTemplate)
	b.location("kubeconfig", &d.Kubernetes.Kubeconfig)
	b.optional("context", &d.Kubernetes.Context)
	b.optional("namespace", &d.Kubernetes.Namespace)

	switch d.Provider {
	case "command":
		b.require("command")
	case "qemu":
		b.require("disk")
	case "kubernetes":
		if b.lacks("image", "pod_template") {
			b.fail("image or pod_template is required")
		}
	}
	return d
}

// refuseOtherProviders reports the settings that this provider would ignore.
func refuseOtherProviders(b *block, provider string) {
	for _, group := range []struct{ settings, providers []string }{
		{[]string{"screen"}, []string{"xvfb", "command", "qemu", "kubernetes"}},
		{[]string{"mount"}, []string{"xvfb"}},
		{[]string{"network"}, []string{"xvfb", "qemu"}},
		{[]string{"temp_size"}, []string{"xvfb", "qemu", "kubernetes"}},
		{[]string{"command"}, []string{"command"}},
		{[]string{"memory", "cpus"}, []string{"xvfb", "qemu", "kubernetes"}},
		{[]string{"processes"}, []string{"xvfb"}},
		{[]string{"disk", "accel"}, []string{"qemu"}},
		{[]string{"image", "pod_template", "kubeconfig", "context", "namespace"}, []string{"kubernetes"}},
		{vncSettings, []string{"vnc"}},
		{[]string{"setup"}, []string{"xvfb", "attach", "command", "qemu", "kubernetes"}},
	} {
		if !slices.Contains(group.providers, provider) {
			b.refuse("does not apply here; it is for the provider "+alternatives(group.providers), group.settings...)
		}
	}
}

func readLimits(b *block, d *Desktop) {
	if d.Provider == "qemu" {
		b.amount("memory", &d.QEMU.Memory, 128)
		b.count("cpus", &d.QEMU.CPUs, 1, 255)
		return
	}
	b.amount("memory", &d.Limits.Memory, 128)
	b.number("cpus", &d.Limits.CPUs, 0.1, 1024)
	b.count("processes", &d.Limits.Processes, 64, 4_000_000)
}

func readPool(b *block, d *Desktop) {
	addresses := d.Max
	maxRead := b.count("max", &d.Max, 1, 100_000)
	b.count("warm", &d.Warm, 0, 100_000)
	b.duration("acquire_timeout", &d.AcquireTimeout)
	b.flag("reuse", &d.Reuse)
	switch {
	case d.Provider == "attach":
		if d.Max != 1 {
			b.failAt("max", "can only be 1: there is one display to attach to")
		}
		if d.Warm > 1 {
			b.failAt("warm", "cannot exceed 1: there is one display to attach to")
		}
		d.Warm = 0
	case d.Provider == "vnc" && d.Max > addresses:
		b.failAt("max", "cannot exceed the number of addresses, each of which is one desktop")
	case d.Provider == "vnc" && !d.Reuse:
		b.failAt("reuse", "= false is not possible: the host cannot wipe a VNC desktop, so the next session finds it as it was left")
	case d.Warm > d.Max && (maxRead || !b.has("max")):
		b.failAt("warm", "is more than max, which is %d", d.Max)
	}
}

// readState reads what a desktop starts with, and what is kept of it.
func readState(b *block, d *Desktop) {
	b.commands("setup", &d.Setup)
	if b.text("snapshot", &d.Snapshot) {
		if _, _, err := SplitSnapshotName(d.Snapshot); err != nil {
			b.failAt("snapshot", "is not usable: %v", err)
		} else if err := d.CanSave(); err != nil {
			b.failAt("snapshot", "is not possible: %v", err)
		}
	}
	if b.flag("persist", &d.Persist) && d.Persist {
		if err := d.CanSave(); err != nil {
			b.failAt("persist", "= true is not possible: %v", err)
		} else if d.Reuse {
			b.failAt("persist", "= true contradicts reuse, which leaves a session's files to the next one; remove one of them")
		}
	}
}

// SandboxHome is HOME in a desktop of the xvfb provider's sandbox.
const SandboxHome = "/home/agent"

// CanSave says why the block's desktops can neither be saved nor started from a snapshot, or returns nil.
func (d Desktop) CanSave() error {
	if d.Provider == "attach" {
		return errors.New("an attached desktop has your own home directory, which is neither saved nor overwritten")
	}
	if d.Provider == "vnc" {
		return errors.New("a VNC desktop shares only its screen, so its files can be neither saved nor restored")
	}
	for _, m := range d.Mounts {
		if strings.HasPrefix(SandboxHome+"/", m.Target+"/") {
			return fmt.Errorf("the desktop's home directory is the mount at %s, which outlives it anyway", m.Target)
		}
	}
	return nil
}

// readIsolation refuses whatever asks for isolation that the desktop would not have.
func readIsolation(b *block, d *Desktop) {
	natural := d.Sandbox
	if b.flag("sandbox", &d.Sandbox) && d.Sandbox != natural {
		switch d.Provider {
		case "attach", "command", "vnc":
			b.failAt("sandbox", `= true is not possible: this provider has no sandbox; desktop "xvfb" has`)
		case "qemu", "kubernetes":
			b.failAt("sandbox", "= false is not possible: this provider always isolates its desktops")
		}
	}
	networkRead := b.choice("network", &d.Network, "outbound", "none", "host")
	if d.Provider == "xvfb" && !d.Sandbox {
		if networkRead && d.Network != "host" {
			b.failAt("network", `needs the sandbox; with sandbox = false a desktop has the host's network`)
		}
		d.Network = "host"
		b.refuse("needs the sandbox; with sandbox = false a desktop uses the host's own files", "mount", "temp_size")
	}
	b.amount("temp_size", &d.TempSize, 16)
	lines := map[string]int{}
	b.each("mount", nil, func(b *block) {
		var m Mount
		b.location("source", &m.Source)
		if b.text("target", &m.Target) {
			m.Target = path.Clean(m.Target)
			if line, taken := lines[m.Target]; taken {
				b.failAt("target", "is already that of the mount on line %d", line)
			} else if !path.IsAbs(m.Target) || m.Target == "/" {
				b.invalid("target", m.Target, `an absolute path below /, such as "/mnt/work"`)
			}
			lines[m.Target] = b.at.Start.Line
		}
		b.flag("writable", &m.Writable)
		b.require("source", "target")
		d.Mounts = append(d.Mounts, m)
	})
}
