//go:build !windows

package sdk

// servePipe is for Windows. Elsewhere go-plugin makes a Unix socket.
func (*Plugin) servePipe() (served bool, err error) { return false, nil }
