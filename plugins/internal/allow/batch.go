package allow

import (
	"fmt"
	"path/filepath"
	"strings"
)

// CheckBatch refuses arguments that would not stay text. Windows hands those of a batch file to its shell.
func CheckBatch(path string, args []string) error {
	const special = "\"%!^&|<>()\r\n"
	extension := strings.ToLower(filepath.Ext(strings.TrimRight(path, ". ")))
	if (extension == ".bat" || extension == ".cmd") && strings.ContainsAny(strings.Join(args, ""), special) {
		return fmt.Errorf("%s is a batch file, whose arguments cannot safely hold any of %q", filepath.Base(path), special)
	}
	return nil
}
