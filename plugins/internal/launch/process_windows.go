package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"github.com/deskhost/deskhost/internal/job"
	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/allow"
)

// A process is a started program. It leaves the plugin's job, so that it outlives the plugin but not the host.
// It inherits no streams: a program for the console gets a window of its own.
type process struct {
	id     int
	job    *job.Job // only tells what it has started
	ended  *os.ProcessState
	exited chan struct{}
}

func start(argv []string) (*process, error) {
	path, err := lookPath(argv[0])
	if err != nil {
		return nil, startError(argv[0], err)
	}
	if err := allow.CheckBatch(path, argv[1:]); err != nil {
		return nil, err
	}
	info, err := create(path, argv[1:])
	if err != nil {
		return nil, fmt.Errorf("the program %.80q could not be started: %w", argv[0], err)
	}
	defer win32.Close(info.Process)
	defer win32.Close(info.Thread)
	p := &process{id: int(info.ProcessId), exited: make(chan struct{})}
	child, err := os.FindProcess(p.id)
	if err == nil {
		p.job, err = job.New(job.MayLeave)
	}
	if err == nil {
		_ = p.job.Add(info.Process) // a packaged app may be in a job that admits no other
		_, err = windows.ResumeThread(info.Thread)
	}
	if err != nil {
		return nil, errors.Join(err, windows.TerminateProcess(info.Process, 1))
	}
	go func() {
		p.ended, _ = child.Wait()
		close(p.exited)
	}()
	return p, nil
}

func create(path string, args []string) (info windows.ProcessInformation, err error) {
	line, err := windows.UTF16PtrFromString(windows.ComposeCommandLine(append([]string{path}, args...)))
	if err != nil {
		return info, err
	}
	startup := windows.StartupInfo{Cb: uint32(unsafe.Sizeof(windows.StartupInfo{}))}
	// A plugin that no host has started may be in a job that cannot be left.
	for _, leave := range []uint32{windows.CREATE_BREAKAWAY_FROM_JOB, 0} {
		err = windows.CreateProcess(nil, line, nil, nil, false, leave|windows.CREATE_SUSPENDED|windows.CREATE_NEW_CONSOLE, nil, nil, &startup, &info)
		if !errors.Is(err, windows.ERROR_ACCESS_DENIED) {
			break
		}
	}
	return info, err
}

// lookPath also knows the programs that have registered a name for the Run dialog, as Office and the browsers do.
func lookPath(program string) (string, error) {
	path, err := exec.LookPath(filepath.FromSlash(program))
	if err == nil || filepath.Base(program) != program {
		return path, err
	}
	name := strings.TrimSuffix(strings.ToLower(program), ".exe") + ".exe"
	for _, root := range []registry.Key{registry.CURRENT_USER, registry.LOCAL_MACHINE} {
		key, errKey := registry.OpenKey(root, `Software\Microsoft\Windows\CurrentVersion\App Paths\`+name, registry.QUERY_VALUE)
		if errKey != nil {
			continue
		}
		registered, _, _ := key.GetStringValue("")
		_ = key.Close()
		if registered, _ = registry.ExpandString(strings.Trim(registered, `"`)); filepath.IsAbs(registered) {
			return exec.LookPath(registered)
		}
	}
	return "", err
}

func (p *process) pid() int                { return p.id }
func (p *process) state() *os.ProcessState { return p.ended }
func (p *process) stderr() string          { return "" }
func (p *process) release()                { p.job.Close() }
func (p *process) owns(pid int) bool       { return pid == p.id || p.job.Has(pid) }
func (p *process) hasChildren() bool       { return !p.job.IsEmpty() }

// programsFor lists what opens a kind of document, the best first.
func programsFor(k kind) []string {
	edge := []string{"msedge", "chrome", "firefox"}
	return map[string][]string{
		page.name: edge, folder.name: {"explorer"}, mail.name: {"outlook", "thunderbird"}, plain.name: {"notepad"},
		"a text document": {"winword", "swriter", "wordpad"}, "a spreadsheet": {"excel", "scalc"},
		"a presentation": {"powerpnt", "simpress"}, "a drawing": {"sdraw"},
		"a PDF file": edge, "a picture": append([]string{"mspaint"}, edge...), "audio or video": edge,
	}[k.name]
}
