package job

import (
	"errors"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
)

// Limits say how a job treats its processes.
type Limits uint32

const (
	// KillOnClose ends them when the job is closed, as it also is when this process dies.
	KillOnClose Limits = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	// MayLeave lets a new process ask to stay out of the job. It is still in the jobs around that one.
	MayLeave Limits = windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
)

// KilledStatus is the exit status that Kill gives, as a shell reports SIGKILL.
const KilledStatus = 137

// A Job is safe for concurrent use. Once it is closed, it is empty.
type Job struct {
	mu     sync.Mutex
	handle windows.Handle
}

// New returns an empty job.
func New(limits Limits) (*Job, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var info windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	info.BasicLimitInformation.LimitFlags = uint32(limits)
	if ok, err := win32.SetInformationJobObject.Try(handle, windows.JobObjectExtendedLimitInformation, &info, unsafe.Sizeof(info)); ok == 0 {
		return nil, errors.Join(err, windows.CloseHandle(handle))
	}
	return &Job{handle: handle}, nil
}

// Start starts cmd in a new job, and shows no console for it.
func Start(cmd *exec.Cmd, limits Limits) (*Job, error) {
	j, err := New(limits)
	if err != nil {
		return nil, err
	}
	// Suspended, so that it starts nothing before it is in the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		j.Close()
		return nil, err
	}
	if err := j.AddAndResume(cmd.Process.Pid); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		j.Close()
		return nil, err
	}
	return j, nil
}

// Add puts a process into the job.
func (j *Job) Add(process windows.Handle) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return windows.AssignProcessToJobObject(j.handle, process)
}

// AddAndResume takes in a process that was created suspended, and lets it run.
func (j *Job) AddAndResume(pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer win32.Close(process)
	if err := j.Add(process); err != nil {
		return err
	}
	if status := windows.NTStatus(win32.NtResumeProcess.Call(process)); status != windows.STATUS_SUCCESS {
		return status
	}
	return nil
}

// Has reports whether a process is in the job.
func (j *Job) Has(pid int) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return false
	}
	defer win32.Close(process)
	j.mu.Lock()
	defer j.mu.Unlock()
	var has int32
	return j.handle != 0 && win32.IsProcessInJob.OK(process, j.handle, &has) && has != 0
}

// IsEmpty reports whether all its processes have ended.
func (j *Job) IsEmpty() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	var accounting struct {
		_               [4]int64
		_, _, active, _ uint32
	}
	return j.handle == 0 ||
		!win32.QueryInformationJobObject.OK(j.handle, windows.JobObjectBasicAccountingInformation, &accounting, unsafe.Sizeof(accounting), nil) ||
		accounting.active == 0
}

// Kill ends all its processes, and does not wait for them.
func (j *Job) Kill() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.handle != 0 {
		_ = windows.TerminateJobObject(j.handle, KilledStatus)
	}
}

// Close lets go of the job. It may be called again.
func (j *Job) Close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.handle != 0 {
		win32.Close(j.handle)
	}
	j.handle = 0
}
