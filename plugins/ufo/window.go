package ufo

import (
	"context"
	"runtime"
	"slices"
	"strings"
)

// window is an entry of list_windows.
type window struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	App       string `json:"app"`
	Bounds    [4]int `json:"bounds"` // x, y, width and height
	Active    bool   `json:"active"`
	Minimized bool   `json:"minimized"`
	Modal     bool   `json:"modal"`
}

// listWindows returns the windows, topmost first.
func listWindows(ctx context.Context) ([]window, error) {
	list, err := observe[struct{ Windows []window }](ctx, "list_windows", nil)
	return list.Windows, err
}

// The roots under which UFO's configuration has the tools for a kind of program.
const (
	wordRoot       = "WINWORD.EXE"
	excelRoot      = "EXCEL.EXE"
	powerPointRoot = "POWERPNT.EXE"
	explorerRoot   = "explorer.exe"
)

var fileManagers = []string{"pcmanfm", "pcmanfm-qt", "thunar", "nautilus", "nemo", "caja", "dolphin"}

// root names the window's program as UFO's configuration does.
func (w window) root() string {
	app := strings.ToLower(w.App)
	switch {
	case runtime.GOOS == "windows" && slices.Contains([]string{wordRoot, excelRoot, powerPointRoot}, strings.ToUpper(app+".exe")):
		return strings.ToUpper(app + ".exe")
	case runtime.GOOS == "windows":
		return app + ".exe"
	case app == "libreoffice-writer":
		return wordRoot
	case app == "libreoffice-calc":
		return excelRoot
	case app == "libreoffice-impress":
		return powerPointRoot
	case slices.Contains(fileManagers, strings.TrimPrefix(app, "org.gnome.")):
		return explorerRoot
	}
	return app
}

// program is the same for a window and its dialogs.
func (w window) program() string {
	app := strings.ToLower(w.App)
	if strings.HasPrefix(app, "libreoffice") {
		return "soffice"
	}
	return app
}

// corners turns x, y, width and height into UFO's left, top, right and bottom.
func corners(bounds [4]int) [4]int {
	return [4]int{bounds[0], bounds[1], bounds[0] + bounds[2], bounds[1] + bounds[3]}
}
