// Package win32 binds the parts of the Windows API that golang.org/x/sys lacks, without cgo.
// Names and values are those of the Windows SDK, and layouts those of 64 bits.
package win32
