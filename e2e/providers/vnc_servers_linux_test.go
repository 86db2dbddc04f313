//go:build vnc

package providers

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/deskhost/deskhost/internal/poll"
)

const vncUser, vncPassword = "agent", "pa55-w0rd"

// A machine is a desktop that shows testdata/form.py, and the VNC server that shares it.
type machine struct {
	dir     string
	env     []string
	port    int
	wayland bool
	server  running
	form    running
	openbox running
	// resize changes the screen to 800x600.
	resize []string
}

// ports are counted out, as the tests have a network of their own.
var ports atomic.Int32

func newMachine(t *testing.T) *machine {
	dir, err := os.MkdirTemp("", "vnc-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	m := &machine{dir: dir, port: 5900 + int(ports.Add(1)), env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir,
		"XDG_RUNTIME_DIR=" + dir, "LANG=C.UTF-8", "NO_AT_BRIDGE=1", "GSETTINGS_BACKEND=memory", "DBUS_SESSION_BUS_ADDRESS=disabled:"}}
	m.run(t, "x11vnc", "-storepasswd", vncPassword, m.path("passwd"))
	m.makeCertificates(t)
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.dir, name) }
func (m *machine) address() string         { return fmt.Sprint("127.0.0.1:", m.port) }

func (m *machine) write(t *testing.T, name, text string) string {
	if err := os.WriteFile(m.path(name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return m.path(name)
}

func (m *machine) run(t *testing.T, argv ...string) {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = m.env
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v", argv[0], err)
	}
}

// makeCertificates writes an authority's, and the server's for 127.0.0.1 with its key.
func (m *machine) makeCertificates(t *testing.T) {
	encode := func(kind string, der []byte, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	authorityKey, _ := rsa.GenerateKey(rand.Reader, 2048)
	key, _ := rsa.GenerateKey(rand.Reader, 2048) // x11vnc takes no other kind
	authority := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	server := &x509.Certificate{SerialNumber: big.NewInt(2), NotAfter: authority.NotAfter, IPAddresses: []net.IP{{127, 0, 0, 1}}}
	authority.Subject.CommonName, server.Subject.CommonName = "authority", "server"

	der, err := x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey)
	m.write(t, "ca.pem", encode("CERTIFICATE", der, err))
	der, err = x509.CreateCertificate(rand.Reader, server, authority, key.Public(), authorityKey)
	certificate := encode("CERTIFICATE", der, err)
	der, err = x509.MarshalPKCS8PrivateKey(key)
	m.write(t, "cert.pem", certificate)
	m.write(t, "key.pem", encode("PRIVATE KEY", der, err)+certificate)
}

func (m *machine) startX(t *testing.T, argv ...string) running {
	display := fmt.Sprint(":", m.port+os.Getpid()%50*100)
	m.env = append(m.env, "DISPLAY="+display)
	x := daemon(t, m.env, "", append(argv, display, "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nolock", "-extension", "GLX")...)
	m.openbox = daemon(t, m.env, "ready", "openbox", "--sm-disable", "--startup", "echo ready")
	return x
}

func (m *machine) showForm(t *testing.T) {
	m.form = daemon(t, m.env, "ready", "/usr/bin/python3", "testdata/form.py", m.write(t, "events", ""))
}

// tigerVNC serves one viewer at a time, and turns a second away.
func tigerVNC(t *testing.T, securityTypes string) *machine {
	m := newMachine(t)
	m.server = m.startX(t, "Xtigervnc", "-geometry", "1024x768", "-localhost", "-rfbport", fmt.Sprint(m.port), "-NeverShared", "-DisconnectClients=0",
		"-UseBlacklist=0", "-SecurityTypes", securityTypes, "-rfbauth", m.path("passwd"), "-X509Cert", m.path("cert.pem"), "-X509Key", m.path("key.pem"))
	m.resize = []string{"xrandr", "-s", "800x600"}
	m.showForm(t)
	return m
}

func x11vnc(t *testing.T, login string) *machine {
	m := newMachine(t)
	m.startX(t, "Xvfb", "-screen", "0", "1024x768x24")
	m.showForm(t)
	flags := map[string][]string{
		"None":    {"-nopw"},
		"VncAuth": {"-rfbauth", m.path("passwd")},
		"X509Vnc": {"-rfbauth", m.path("passwd"), "-ssl", m.path("key.pem"), "-vencrypt", "nodh:only"},
	}[login]
	m.server = daemon(t, append(m.env, "X11VNC_AVOID_WINDOWS=never"), "PORT=",
		append([]string{"x11vnc", "-localhost", "-noipv6", "-rfbport", fmt.Sprint(m.port), "-forever", "-noshm", "-xrandr", "resize"}, flags...)...)
	m.resize = []string{"sh", "-c", "xrandr --newmode small 0 800 800 800 800 600 600 600 600 && xrandr --addmode screen small && xrandr -s 800x600"}
	return m
}

func wayVNC(t *testing.T, login string) *machine {
	m := newMachine(t)
	m.wayland = true
	m.env = append(m.env, "WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1", "SWAYSOCK="+m.path("sway"))
	daemon(t, m.env, "ready", "sway", "-c", m.write(t, "sway.conf", "xwayland disable\nswaybg_command -\ndefault_border none\noutput * mode 1024x768\nexec echo ready\n"))
	m.env = append(m.env, "WAYLAND_DISPLAY=wayland-1")
	m.showForm(t)
	account := fmt.Sprintf("enable_auth=true\nusername=%s\npassword=%s\n", vncUser, vncPassword)
	settings := map[string]string{
		"X509Plain": account + fmt.Sprintf("private_key_file=%s\ncertificate_file=%s\n", m.path("key.pem"), m.path("cert.pem")),
		"Apple":     account + "relax_encryption=true\n",
	}[login]
	m.server = daemon(t, m.env, "Info: Listening", "wayvnc", "-L", "info", "-C", m.write(t, "wayvnc.conf", settings), "127.0.0.1", fmt.Sprint(m.port))
	m.resize = []string{"swaymsg", "output * mode 800x600"}
	return m
}

// events returns the lines that the form has written.
func (m *machine) events() []string {
	text, _ := os.ReadFile(m.path("events"))
	return strings.Split(string(text), "\n")
}

// clipboard is what an application would paste.
func (m *machine) clipboard() string {
	cmd := exec.Command("xclip", "-selection", "clipboard", "-o")
	if m.wayland {
		cmd = exec.Command("wl-paste", "-n")
	}
	cmd.Env = m.env
	text, _ := cmd.Output()
	return string(text)
}

func (m *machine) awaitClipboard(t *testing.T, want string) {
	t.Helper()
	poll.Until(t, "the clipboard holds "+want, func() bool { return m.clipboard() == want })
}

// A wire stands between the host and a server, and can be cut.
type wire struct {
	address string

	mu        sync.Mutex
	conns     []net.Conn
	connected int
}

func newWire(t *testing.T, host, to string) *wire {
	listener, err := net.Listen("tcp", host+":0")
	if err != nil {
		t.Fatal(err)
	}
	w := &wire{address: listener.Addr().String()}
	t.Cleanup(func() { _ = listener.Close(); w.cut() })
	go func() {
		for {
			near, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err == nil {
				go w.carry(near, to)
			}
		}
	}()
	return w
}

func (w *wire) carry(near net.Conn, to string) {
	defer near.Close()
	far, err := net.Dial("tcp", to)
	if err != nil {
		return
	}
	w.mu.Lock()
	w.conns, w.connected = append(w.conns, near, far), w.connected+1
	w.mu.Unlock()
	go func() {
		if _, err := io.Copy(far, near); !errors.Is(err, net.ErrClosed) {
			_ = far.Close()
		}
	}()
	_, _ = io.Copy(near, far)
}

// cutUnnoticed leaves the server's end open, as a network that fails does.
func (w *wire) cutUnnoticed() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for pair := range slices.Chunk(w.conns, 2) {
		_ = pair[0].Close()
	}
}

func (w *wire) cut() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, conn := range w.conns {
		_ = conn.Close()
	}
	w.conns = nil
}

func (w *wire) connections() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.connected
}
