package scaffold

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

func printSteps(out io.Writer, dir string, p project, l language) error {
	_, err := fmt.Fprintf(out, `Created the plugin %[1]s. Test it, build it and add it to a running host:

  cd %[2]s
  %[3]s
  %[4]s admin plugin add plugin.hcl
  %[4]s call %[5]s '{"name": "World"}'

Its tools are in %[6]s. After a change, %[7]sadd it with --replace.
If the host has several agents, say which gets the plugin with --to AGENT.
`, p.Name, quote(dir), strings.Join(l.steps, "\n  "), quote(hostCommand()), p.Tool, l.source, l.change)
	return err
}

// hostCommand returns what to type to run this program. On Debian, "host" may well be the DNS utility.
func hostCommand() string {
	self, err := os.Executable()
	if err != nil {
		return os.Args[0]
	}
	name := filepath.Base(os.Args[0])
	if found, err := exec.LookPath(name); err == nil && sameFile(found, self) {
		return name
	}
	return self
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// quote makes one word of text for a POSIX shell.
func quote(text string) string {
	if regexp.MustCompile(`^[\w./-]+$`).MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
