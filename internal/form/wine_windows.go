package form

import (
	"runtime"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
)

// winesInterfaces are IWineUiaProvider and IWineUiaNode, by which Wine carries UI Automation between processes.
var winesInterfaces = []windows.GUID{*win32.GUID("57865755-6c05-4522-98df-4ca658b768ef"), *win32.GUID("bccb6799-d831-4057-bd50-6425823ff1a3")}

// standIn is the method table of an object that is never called.
var standIn *uintptr

// steadyWine keeps a provider from hanging under Wine 10. That takes an interface off its RPC server with the last
// object that has it, and waits for ever if a call ends at that moment. So one such object is kept for good.
var steadyWine = sync.OnceFunc(func() {
	if windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() != nil {
		return
	}
	count := syscall.NewCallback(func(uintptr) uintptr { return 1 })
	standIn = &[]uintptr{syscall.NewCallback(func(this uintptr, id *windows.GUID, out *uintptr) uintptr {
		if *out = 0; id.String() != iUnknown && !slices.Contains(winesInterfaces, *id) {
			return uintptr(win32.E_NOINTERFACE)
		}
		*out = this
		return ok
	}), count, count}[0]
	done := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		const local, tableStrong = 0, 1
		var stream win32.Object
		_ = windows.CoInitializeEx(0, windows.COINIT_MULTITHREADED)
		win32.CreateStreamOnHGlobal.Call(0, true, &stream)
		for i := range winesInterfaces {
			win32.CoMarshalInterface.Call(stream, &winesInterfaces[i], &standIn, local, nil, tableStrong)
		}
		close(done)
		select {} // its apartment must last
	}()
	<-done
})
