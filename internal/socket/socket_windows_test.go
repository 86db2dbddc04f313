package socket

import (
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

func listen(t *testing.T) (net.Listener, string) {
	path := filepath.Join(t.TempDir(), "s")
	l, err := Listen(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l, path
}

func TestManyClientsSendAndReceiveAtOnce(t *testing.T) {
	l, path := listen(t)
	ended := make(chan error)
	go func() {
		for {
			c, err := l.Accept()
			if err != nil {
				ended <- err
				return
			}
			go func() {
				defer c.Close()
				_, _ = io.Copy(c, c)
			}()
		}
	}()
	var clients sync.WaitGroup
	for i := range 8 {
		clients.Go(func() {
			c, err := Dial(t.Context(), strings.ToUpper(path))
			if err != nil {
				t.Error(err)
				return
			}
			defer c.Close()
			sent, got := strings.Repeat(string(rune('a'+i)), 4*bufferSize), make([]byte, 4*bufferSize)
			go func() { _, _ = io.WriteString(c, sent) }()
			if _, err := io.ReadFull(c, got); err != nil || string(got) != sent {
				t.Errorf("client %d got something else back: %v", i, err)
			}
			_ = c.SetReadDeadline(time.Now())
			if _, err := c.Read(got); !errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("past the deadline: %v", err)
			}
		})
	}
	clients.Wait()
	l.Close()
	if err := <-ended; !errors.Is(err, net.ErrClosed) {
		t.Errorf("Accept ended with %v", err)
	}
}

func TestOnlyItsUserIsAdmitted(t *testing.T) {
	l, _ := listen(t)
	own := l.(*listener)
	security, err := windows.GetSecurityInfo(own.waiting, windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		t.Fatal(err)
	}
	if rules := security.String(); strings.Count(rules, "(") != 1 || !strings.HasSuffix(rules, ";"+own.user.String()+")") {
		t.Errorf("the rules are %s, and the user is %s", rules, own.user)
	}
}

func TestAnotherOwnersPipeIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	p, err := pipeFor(path)
	if err != nil {
		t.Fatal(err)
	}
	other := &listener{pipe: p}
	if other.security, err = windows.SecurityDescriptorFromString("O:BAD:(A;;GA;;;WD)"); err != nil {
		t.Fatal(err)
	}
	handle, err := other.instance(0)
	if err != nil {
		t.Fatal(err)
	}
	defer p.conn(handle).Close()
	if _, err := Dial(t.Context(), path); err == nil || !strings.Contains(err.Error(), "another user") {
		t.Errorf("Dial returned %v", err)
	}
}
