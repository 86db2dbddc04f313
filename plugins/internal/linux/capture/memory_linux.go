package capture

import (
	"os"

	"golang.org/x/sys/unix"
)

// mapMemory returns an anonymous file of size bytes, and a read-only mapping of it.
func mapMemory(size int) (*os.File, []byte, error) {
	fd, err := unix.MemfdCreate("screenshot", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(fd), "screenshot")
	var memory []byte
	// Allocating now is faster than a fault for each page, and fails cleanly.
	if err = unix.Fallocate(fd, 0, 0, int64(size)); err == nil {
		memory, err = unix.Mmap(fd, 0, size, unix.PROT_READ, unix.MAP_SHARED|unix.MAP_POPULATE)
	}
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, memory, nil
}

func unmapMemory(memory []byte) {
	_ = unix.Munmap(memory) // fails only for what was never mapped
}
