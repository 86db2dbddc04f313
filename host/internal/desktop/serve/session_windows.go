package serve

import (
	"errors"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/deskhost/deskhost/host/internal/desktop/link"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/internal/win32"
)

// Session returns the desktop that this process is on, as a place for processes.
func Session(view link.Size) (process.Local, error) {
	var station struct{ _, _, flags uint32 }
	known := win32.GetUserObjectInformationW.OK(win32.GetProcessWindowStation.Call(), win32.UOI_FLAGS, &station, unsafe.Sizeof(station), nil)
	if known && station.flags&win32.WSF_VISIBLE == 0 {
		return process.Local{}, errors.New("this process has no screen, as under a service such as OpenSSH's; start it from the desktop of a user who is signed in")
	}
	home, _ := os.UserHomeDir()
	return process.Local{Env: append(sessionEnv(), viewEnv(view)...), Dir: home}, nil
}

// sessionEnv is what Windows sets for every user. The rest, where the host's secrets are, stays with the host.
func sessionEnv() []string {
	names := strings.Fields(`ALLUSERSPROFILE APPDATA COMPUTERNAME COMSPEC DRIVERDATA HOMEDRIVE HOMEPATH LOCALAPPDATA LOGONSERVER
		NUMBER_OF_PROCESSORS ONEDRIVE OS PATH PATHEXT PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432
		COMMONPROGRAMFILES COMMONPROGRAMFILES(X86) COMMONPROGRAMW6432 PROCESSOR_ARCHITECTURE PSMODULEPATH PUBLIC SESSIONNAME
		SYSTEMDRIVE SYSTEMROOT TEMP TMP USERDOMAIN USERNAME USERPROFILE WINDIR`)
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(names, strings.ToUpper(name))
	})
}
