// Package examples embeds the starting configuration, so that `host init` writes the file that is tested.
package examples

import (
	_ "embed"
	"runtime"
)

// Config is config.hcl.
//
//go:embed config.hcl
var Config string

//go:embed windows.hcl
var windows string

// Starting returns the configuration that works on this system.
func Starting() string {
	if runtime.GOOS == "windows" {
		return windows
	}
	return Config
}
