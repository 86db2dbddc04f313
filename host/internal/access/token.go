package access

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/deskhost/deskhost/host/internal/config"
)

// Token returns the token of hosts that declare none, and makes it on first use.
// It is the file "token" in the state directory.
func Token() (string, error) {
	dir, err := config.StateDir()
	if err != nil {
		return "", fmt.Errorf("no place for the generated token: %w, or declare a token block", err)
	}
	path := filepath.Join(dir, "token")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = generate(path); err == nil {
			data, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("keep the generated token: %w; set DESKHOST_STATE_DIR to a directory of yours, or declare a token block", err)
	}
	token := strings.TrimSpace(string(data))
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s must hold one word of plain ASCII; delete it to get a new token", path)
	}
	return token, nil
}

// generate links a finished file into place. Of several hosts that start at once one wins,
// and none reads half a token.
func generate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".token-*") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(rand.Text() + "\n")
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
