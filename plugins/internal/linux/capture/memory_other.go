//go:build !linux

package capture

import (
	"errors"
	"os"
)

func mapMemory(int) (*os.File, []byte, error) { return nil, nil, errors.ErrUnsupported }

func unmapMemory([]byte) {}
