package ui

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// Toolkit is what an application is built with. Each bends the protocol in its own ways.
type Toolkit int

// The toolkits.
const (
	Other Toolkit = iota
	GTK3
	GTK4
	Qt
	Chromium
	Office // LibreOffice
)

func toolkitOf(q *atspi.Batch, w x11.Window) Toolkit {
	switch name := strings.ToLower(q.Toolkit); {
	case strings.HasPrefix(w.App, "libreoffice"), strings.EqualFold(w.App, "soffice"), name == "vcl":
		return Office
	case name == "gtk" && strings.HasPrefix(q.Version, "4"):
		return GTK4
	case name == "gtk", name == "gail":
		return GTK3
	case name == "qt":
		return Qt
	case name == "chromium":
		return Chromium
	}
	return Other
}

// space is the coordinates that the toolkit can give: GTK 4 does not know where its windows are.
func (t Toolkit) space() atspi.Space {
	if t == GTK4 {
		return atspi.InWindow
	}
	return atspi.OnScreen
}

// countsUTF16 reports whether text offsets count a character beyond U+FFFF as two.
func (t Toolkit) countsUTF16() bool { return t == Qt || t == Office }

// usesToolkit reports whether a process has loaded a library that would give it a tree. If it is
// not on the bus it is probably still starting, and worth a wait that xterm is not.
func usesToolkit(pid int) bool {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	for _, library := range []string{"/libatk-bridge", "/libgtk-4", "/libQt5Gui", "/libQt6Gui"} {
		if bytes.Contains(maps, []byte(library)) {
			return true
		}
	}
	return false
}
