//go:build vnc

package providers

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

const (
	withPassword = `password = env("` + secret + `")` + "\n"
	withAccount  = `username = "` + vncUser + `"` + "\n" + withPassword
	vncPlugins   = hosttest.Bundled + `
plugin "action" "computer" { builtin = "computer" }
plugin "action" "shell" { builtin = "shell" }
`
)

func vncBlock(settings string, addresses ...string) string {
	return fmt.Sprintf("desktop \"vnc\" {\naddresses = [\"%s\"]\n%s\n}\n", strings.Join(addresses, `", "`), settings)
}

func trusting(m *machine, file string) string { return fmt.Sprintf("ca_file = %q\n", m.path(file)) }

// TestVNC is the conformance test for desktops in which nothing can be run. What no login affects is checked once for each server.
func TestVNC(t *testing.T) {
	for _, c := range []struct {
		server          string
		start           func(*testing.T, string) *machine
		login, settings string
		trust           string
		thorough        bool
	}{
		{"TigerVNC", tigerVNC, "X509Vnc", withPassword, "ca.pem", true},
		{"x11vnc", x11vnc, "VncAuth", withPassword, "", true},
		{"wayvnc", wayVNC, "X509Plain", withAccount, "cert.pem", true},
		{"TigerVNC", tigerVNC, "None", "", "", false},
		{"TigerVNC", tigerVNC, "TLSVnc,VncAuth", withPassword, "", false}, // its default
		{"TigerVNC", tigerVNC, "X509None", "", "cert.pem", false},
		{"x11vnc", x11vnc, "None", "", "", false},
		{"x11vnc", x11vnc, "X509Vnc", withPassword, "ca.pem", false},
		{"wayvnc", wayVNC, "None", "", "", false},
		{"wayvnc", wayVNC, "Apple", withAccount, "", false},
	} {
		t.Run(c.server+"-"+c.login, func(t *testing.T) {
			t.Parallel()
			m := c.start(t, c.login)
			if c.trust != "" {
				c.settings += trusting(m, c.trust)
			}
			conformVNC(t, m, c.settings, c.server != "x11vnc", c.thorough)
		})
	}
}

func TestVNCLogins(t *testing.T) {
	t.Parallel()
	plain, secure, apple := tigerVNC(t, "VncAuth"), tigerVNC(t, "X509Vnc"), wayVNC(t, "Apple")
	anonymous := tigerVNC(t, "TLSVnc")
	elsewhere := func(m *machine) string { return newWire(t, "192.0.2.1", m.address()).address }
	const wrong, works = `password = "not-this-one"` + "\n", ""
	for name, c := range map[string]struct{ address, settings, want string }{
		"wrong password":           {plain.address(), wrong, "refuses the username or the password"},
		"wrong password for Apple": {apple.address(), wrong + `username = "agent"`, "refuses the username or the password"},
		"no password":              {plain.address(), "", "VncAuth (needs password)"},
		"no certificate":           {anonymous.address(), withPassword, "TLS without a certificate"},
		"unknown authority":        {secure.address(), withPassword, "certificate is not trusted"},
		"another authority":        {secure.address(), withPassword + trusting(plain, "ca.pem"), "certificate is not trusted"},
		"another name":             {elsewhere(secure), withPassword + trusting(secure, "ca.pem"), "not 192.0.2.1"},
		"its own certificate":      {elsewhere(secure), withPassword + trusting(secure, "cert.pem"), works},
		"no TLS despite ca_file":   {plain.address(), withPassword + trusting(plain, "ca.pem"), "offers no login with a certificate"},
		"beyond loopback":          {elsewhere(plain), withPassword, "set plaintext = true"},
		"Apple beyond loopback":    {elsewhere(apple), withAccount, "set plaintext = true"},
		"plaintext":                {elsewhere(plain), withPassword + "plaintext = true", works},
	} {
		t.Run(name, func(t *testing.T) {
			h := hosttest.Prepare(t, vncBlock(c.settings, c.address)+vncPlugins, secret+"="+vncPassword)
			report, err := h.Try(t, "doctor", h.Config)
			if (err == nil) != (c.want == works) || strings.Contains(report, vncPassword) || strings.Contains(report, "not-this-one") {
				t.Errorf("the doctor ends with %v, and says:\n%s", err, report)
			}
			hosttest.Contains(t, report, c.address, c.want)
		})
	}
}

func TestVNCGivesEachSessionAMachineOfItsOwn(t *testing.T) {
	t.Parallel()
	one, two, down := tigerVNC(t, "None"), tigerVNC(t, "None"), newMachine(t)
	addresses := []string{down.address(), one.address(), two.address()}
	h := hosttest.Start(t, vncBlock("", addresses...)+vncPlugins)
	client := h.Connect(t)
	for session, m := range []*machine{one, two} {
		s := &vncSuite{suite: suite{client: client}, machine: m, session: fmt.Sprint("s", session)}
		s.awaitColour(t, blue)
		s.do(t, "click", hosttest.Args{"x": 10 + session, "y": 10, "observe": "none"})
		s.expect(t, fmt.Sprintf("button-press 1 at %d,10", 10+session), fmt.Sprintf("button-release 1 at %d,10", 10+session))
	}
	client.Fail(t, "screenshot", hosttest.Args{"session_id": "third"}, down.address(), "refused")

	// The sessions keep their machines, which the new block must not hand out again.
	h.WriteConfig(t, vncBlock(`view = "512x384"`, addresses[1:]...)+vncPlugins)
	h.Run(t, "admin", "reload")
	client.Call(t, "cleanup_session", hosttest.Args{"session_id": "s1"})
	s := &vncSuite{suite: suite{client: client}, machine: two, session: "third", read: 2}
	s.do(t, "click", hosttest.Args{"x": 20, "y": 30, "observe": "none"})
	s.expect(t, "button-press 1 at 40,60")
}

func TestVNCRefusesAPluginThatWouldRunInsideIt(t *testing.T) {
	t.Parallel()
	s := startVNC(t, tigerVNC(t, "None"), "")
	_, err := s.host.Try(t, "admin", "plugin", "add", "--type", "action", "--name", "inside", "--path", hosttest.Fixture(t), "--scope", "desktop")
	hosttest.Contains(t, fmt.Sprint(err), "no program runs on it", `needs scope = "session"`)
}

func TestVNCAsksForAnotherAddressWhenAllAreInUse(t *testing.T) {
	t.Parallel()
	s := startVNC(t, tigerVNC(t, "None"), `acquire_timeout = "1s"`+"\n")
	s.awaitColour(t, blue)
	s.client.Fail(t, "screenshot", args{"session_id": "second"}, "in use", "add to desktop.addresses")
}

func TestVNCTellsOfAButtonThatABrokenLinkLeftDown(t *testing.T) {
	t.Parallel()
	s := startVNC(t, tigerVNC(t, "None"), "")
	s.awaitColour(t, blue)
	s.do(t, "pointer", args{"op": "down", "x": 15, "y": 25, "observe": "none"})
	s.do(t, "pointer", args{"op": "move", "x": 300, "y": 100, "observe": "none"})
	s.wire.cut()
	s.expect(t, "button-press 1 at 15,25", "button-release 1 at 300,100") // TigerVNC lets go by itself
	poll.Until(t, "the host connects again", func() bool { return s.wire.connections() == 2 })
	s.fail(t, "pointer", args{"op": "up"}, "nothing was done", "while a mouse button was down")
	s.wantNothingHeld(t)
}

func TestVNCTypesAllTextAsKeysIfToldTo(t *testing.T) {
	t.Parallel()
	s := startVNC(t, tigerVNC(t, "None"), `typing = "keys"`+"\n")
	s.awaitColour(t, blue)
	s.fail(t, "get_clipboard", args{}, "has not told")
	s.replace(t, "Zoë 日本語", "as keys")
}

// The server binds a key to each new character, and the window manager holds clicks back while it reads the keymap anew for each.
// Keys would overtake those. The wait is held against that program's processor time, which busy cores do not stretch.
func TestVNCTypingOutlastsTheWindowManagersWorkOnNewKeys(t *testing.T) {
	t.Parallel()
	s := startVNC(t, x11vnc(t, "None"), "")
	s.awaitColour(t, blue)
	s.replace(t, "-", "as keys")
	before, start := hosttest.ProcessorTime(t, s.machine.openbox.pid), time.Now()
	s.do(t, "type_text", args{"text": "ë日本語一二三四五六七八", "observe": "none"})
	waited := time.Since(start)
	s.do(t, "click", args{"x": 600, "y": 316, "observe": "none"})
	s.awaitEvent(t, "clicked Street")
	if worked := hosttest.ProcessorTime(t, s.machine.openbox.pid) - before; worked == 0 || waited < worked {
		t.Errorf("typing took %s, and the window manager worked for %s", waited, worked)
	}
}

func TestVNCPastesNoOtherTextIntoAStalledApplication(t *testing.T) {
	t.Parallel()
	s := startVNC(t, wayVNC(t, "None"), "")
	s.awaitColour(t, blue)
	s.replace(t, "-", "as keys")
	s.do(t, "set_clipboard", args{"text": "private"})
	_ = syscall.Kill(s.machine.form.pid, syscall.SIGSTOP)
	s.fail(t, "type_text", args{"text": "日本"}, "nothing shows the paste")
	s.machine.awaitClipboard(t, " ")
	_ = syscall.Kill(s.machine.form.pid, syscall.SIGCONT)
	s.expect(t, "Customer=-_", "Customer=-", "Customer=- ")
}
