//go:build !windows

package doctor

import (
	"errors"
	"io"
)

// ShowForm fails, since the form is for Windows.
func ShowForm(io.Writer) error { return errors.New("the form can be shown only on Windows") }
