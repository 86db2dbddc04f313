//go:build !linux && !windows

package serve

import "errors"

// Main fails, because a desktop needs Linux or Windows.
func Main() error {
	return errors.New(`a desktop runs on Linux and Windows only; reach one from here with desktop "command" (ssh, docker run -i) or "kubernetes"`)
}
