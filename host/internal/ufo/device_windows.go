package ufo

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
)

// kernel returns the version of Windows and the bytes of memory.
func kernel() (release string, memory uint64) {
	var status struct {
		size, _ uint32
		total   uint64
		_       [6]uint64
	}
	status.size = uint32(unsafe.Sizeof(status))
	win32.GlobalMemoryStatusEx.Call(&status)
	v := windows.RtlGetVersion()
	return fmt.Sprintf("%d.%d.%d", v.MajorVersion, v.MinorVersion, v.BuildNumber), status.total
}
