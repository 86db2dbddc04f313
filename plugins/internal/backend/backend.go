// Package backend picks the desk.Backend for the desktop that a plugin runs on.
// It is the only package that the plugins reach a platform through.
package backend

import (
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ocr"
	"github.com/deskhost/deskhost/plugins/internal/vnc"
)

// New returns the backend of this process's desktop. It connects at its first use,
// so a plugin can list its tools where there is no desktop.
func New() *desk.Backend {
	b := vnc.FromEnvironment()
	if b == nil {
		b = native()
	}
	b.OCR = ocr.New(b.Screen, b.Windows)
	return b
}
