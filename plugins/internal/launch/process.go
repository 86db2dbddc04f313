package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func startError(program string, err error) error {
	if !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("the program %.80q could not be started: %w", program, cmp.Or(errors.Unwrap(err), err))
	}
	if strings.Contains(program, " ") {
		return fmt.Errorf("there is no program %.80q; command is a list, with the program and each argument as items of their own", program)
	}
	return fmt.Errorf("there is no program %.80q on this desktop", program)
}
