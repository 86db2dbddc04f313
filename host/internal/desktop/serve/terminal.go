//go:build linux || windows

package serve

import "errors"

var errTerminal = errors.New("standard input is a terminal, but this command speaks to a host; " +
	`name it in a desktop "command" block, without -t for ssh or docker`)
