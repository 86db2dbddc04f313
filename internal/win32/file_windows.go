package win32

import (
	"io/fs"

	"golang.org/x/sys/windows"
)

// OpenUntilExit opens a file or an empty directory that is deleted with the handle, however this process ends.
func OpenUntilExit(path string, disposition uint32) (windows.Handle, error) {
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(&UTF16(path)[0], windows.DELETE, shared, nil, disposition,
		windows.FILE_FLAG_DELETE_ON_CLOSE|windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return 0, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return handle, nil
}
