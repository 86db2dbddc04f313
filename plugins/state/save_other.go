//go:build !linux

package state

import (
	"context"
	"errors"
	"io"
)

// Save fails: only a Linux desktop has a home directory of its own.
func Save(context.Context, io.Reader, io.Writer) error {
	return errors.New("only Linux desktops can be saved")
}

func watchDetached([]string) (log func()) { return func() {} }
