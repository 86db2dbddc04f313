//go:build unix

package access

import (
	"math"
	"syscall"
)

// descriptors is how many files the host may have open.
func descriptors() int {
	limit := syscall.Rlimit{Cur: math.MaxInt32}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	return int(min(limit.Cur, math.MaxInt32))
}
