package serve

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/deskhost/deskhost/host/internal/desktop/link"
)

// SystemPath is the PATH of a desktop that has no other.
const SystemPath = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin:/usr/games"

// PluginEnv is what every desktop adds to the environment of its processes:
// the view, if one is configured, and the toolkits' switches for accessibility.
func PluginEnv(view link.Size) []string {
	env := []string{
		"ACCESSIBILITY_ENABLED=1",     // Chromium and Electron
		"GNOME_ACCESSIBILITY=1",       // Firefox
		"MOZ_CRASHREPORTER_DISABLE=1", // whose window sends a report to Mozilla when it is closed
		"QT_ACCESSIBILITY=1",
		"QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1",
		"SAL_USE_VCLPLUGIN=gtk3", // LibreOffice has no tree without it
		"GDK_BACKEND=x11",
		"QT_QPA_PLATFORM=xcb",
	}
	return slices.Concat(env, javaOptions(), viewEnv(view))
}

func viewEnv(view link.Size) []string {
	if view == (link.Size{}) {
		return nil
	}
	return []string{fmt.Sprintf("DESKHOST_VIEW=%dx%d", view.Width, view.Height)}
}

// javaOptions give Swing a tree where Debian's java-atk-wrapper is installed. Elsewhere they would stop it from starting.
func javaOptions() []string {
	const classes = "/usr/share/java/java-atk-wrapper.jar"
	libraries, _ := filepath.Glob("/usr/lib/*/jni/libatk-wrapper.so")
	if _, err := os.Stat(classes); err != nil || len(libraries) == 0 {
		return nil
	}
	return []string{"JDK_JAVA_OPTIONS=-Xbootclasspath/a:" + classes + " -Dsun.boot.library.path=" + filepath.Dir(libraries[0]) +
		" -Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper"}
}
