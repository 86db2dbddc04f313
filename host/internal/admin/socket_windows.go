package admin

import (
	"errors"
	"net"
	"os"
	"sync"

	"golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
)

// maxSocketPath is MAX_PATH.
const maxSocketPath = 259

// checkPrivate has nothing to refuse: the pipe itself keeps other users out.
func checkPrivate(dir string) error {
	_, err := os.Stat(dir)
	return err
}

// publish puts an empty file at path for as long as the pipe is open, since that is how Find knows of it.
func publish(pipe net.Listener, path string) (net.Listener, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		_ = os.Remove(path) // left by a loss of power
	}
	file, err := win32.OpenUntilExit(path, windows.CREATE_NEW)
	if err != nil {
		return nil, errors.Join(err, pipe.Close())
	}
	return published{pipe, sync.OnceFunc(func() { win32.Close(file) })}, nil
}

type published struct {
	net.Listener
	withdraw func()
}

func (p published) Close() error {
	p.withdraw()
	return p.Listener.Close()
}
