package xvfb

import (
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/deskhost/deskhost/host/internal/config"
	dt "github.com/deskhost/deskhost/host/internal/desktop/desktoptest"
	"github.com/deskhost/deskhost/internal/proctest"
)

// worldAddress plays the internet, in a network namespace that leads nowhere else.
const worldAddress = "192.0.2.1"

func TestNetworkModes(t *testing.T) {
	if os.Getenv(rerunVariable) == "" {
		resolvers := t.TempDir() + "/resolv.conf"
		if err := os.WriteFile(resolvers, []byte("nameserver 127.0.0.53\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		setup := "ip link set lo up && ip address add " + worldAddress + "/32 dev lo && " +
			"echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start && mount --bind " + resolvers + " /etc/resolv.conf && exec "
		rerun(t, os.Args[0], t.Name(), "unshare", "--map-root-user", "--net", "--mount", "sh", "-c", setup+asOrdinaryUser+` "$@"`, "sh")
		if os.Geteuid() == 0 {
			rerun(t, os.Args[0], t.Name(), "unshare", "--net", "--mount", "sh", "-c", setup+`"$@"`, "sh")
		}
		return
	}

	serveNames(t)
	world, loopback := serveGreeting(t, worldAddress), serveGreeting(t, "127.0.0.1")
	for _, network := range []string{"outbound", "none", "host"} {
		t.Run(network, func(t *testing.T) {
			online := network == "outbound" && Offline(config.Default().Desktops[0]) == nil
			d := dt.Open(t, provide(func(c *config.Desktop) { c.Network = network }))
			for target, want := range map[string]bool{
				fmt.Sprint("world.test/", world):   online || network == "host",
				fmt.Sprint("127.0.0.1/", loopback): network == "host",
				fmt.Sprint("10.0.2.2/", loopback):  false, // slirp4netns's name for the host's loopback
			} {
				if out, err := dt.Try(t, d, "cat </dev/tcp/"+target); (out == "hello") != want {
					t.Errorf("reaching %s gave %q, %v", target, out, err)
				}
			}
			if online {
				_ = syscall.Kill(proctest.Named(proctest.Below(os.Getpid()), "slirp4netns")[0].Pid, syscall.SIGKILL)
				if reason := dt.Death(t, d); !strings.Contains(reason, "network") {
					t.Errorf("the reason is %q", reason)
				}
			}
		})
	}
}

func serveGreeting(t *testing.T, address string) (port int) {
	listener, err := net.Listen("tcp", address+":0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = conn.Write([]byte("hello"))
			_ = conn.Close()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

// serveNames is a resolver on loopback, like systemd's, that gives worldAddress for every name.
func serveNames(t *testing.T) {
	conn, err := net.ListenPacket("udp", "127.0.0.53:53")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		for packet := make([]byte, 1500); ; {
			n, asker, err := conn.ReadFrom(packet)
			var m dnsmessage.Message
			if err != nil || m.Unpack(packet[:n]) != nil {
				return
			}
			m.Response, m.RecursionAvailable = true, true
			if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
				m.Answers = []dnsmessage.Resource{{
					Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class},
					Body:   &dnsmessage.AResource{A: [4]byte(net.ParseIP(worldAddress).To4())},
				}}
			}
			answer, _ := m.Pack()
			_, _ = conn.WriteTo(answer, asker)
		}
	}()
}
