package windows

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/win32"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/until"
)

const (
	// clipboardWait bounds the wait for the program that has the clipboard open, or has promised its contents.
	clipboardWait = 5 * time.Second
	// pasteTime is how long a program that has read the paste key is given to fetch the text.
	pasteTime = 300 * time.Millisecond
	maxSaved  = 256 << 20
)

// clipboard is desk.Clipboard.
type clipboard struct{}

// A clipping is the clipboard's contents in one format.
type clipping struct {
	format uintptr
	data   []byte
}

// withClipboard runs use while the clipboard is open.
func withClipboard[T any](ctx context.Context, use func() (T, error)) (T, error) {
	value, err := win32.OnThread(ctx, 2*clipboardWait, func() (zero T, _ error) {
		const messageOnly = -3
		owner := win32.CreateWindowExW.Call(0, "Static", nil, 0, 0, 0, 0, 0, messageOnly, 0, 0, nil)
		defer win32.DestroyWindow.Call(owner)
		opened, err := until.True(ctx, clipboardWait, func() (bool, error) { return win32.OpenClipboard.OK(owner), nil })
		if !opened {
			return zero, errors.Join(err, errors.New("another program keeps the clipboard open; try again"))
		}
		defer win32.CloseClipboard.Call()
		return use()
	})
	if errors.Is(err, win32.ErrTimeout) {
		err = fmt.Errorf("the program that has copied does not hand over the clipboard: %w", err)
	}
	return value, err
}

// fetch copies one format out of the open clipboard. It is nil if there is none.
func fetch(format uintptr) []byte {
	handle := win32.GetClipboardData.Call(format)
	if handle == 0 {
		return nil
	}
	memory := win32.GlobalLock.Call(handle)
	if memory == 0 {
		return nil
	}
	defer win32.GlobalUnlock.Call(handle)
	return slices.Clone(unsafe.Slice(win32.At[byte](memory), win32.GlobalSize.Call(handle)))
}

// replace fills the open clipboard.
func replace(clippings ...clipping) error {
	if ok, err := win32.EmptyClipboard.Try(); ok == 0 {
		return fmt.Errorf("emptying the clipboard: %w", err)
	}
	for _, c := range clippings {
		handle, err := win32.GlobalAlloc.Try(win32.GMEM_MOVEABLE, len(c.data))
		if handle == 0 {
			return fmt.Errorf("filling the clipboard: %w", err)
		}
		copy(unsafe.Slice(win32.At[byte](win32.GlobalLock.Call(handle)), len(c.data)), c.data)
		win32.GlobalUnlock.Call(handle)
		if ok, err := win32.SetClipboardData.Try(c.format, handle); ok == 0 {
			win32.GlobalFree.Call(handle)
			return fmt.Errorf("filling the clipboard: %w", err)
		}
	}
	return nil
}

func textClipping(text string) clipping {
	units := win32.UTF16(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text))
	return clipping{win32.CF_UNICODETEXT, unsafe.Slice((*byte)(unsafe.Pointer(&units[0])), 2*len(units))}
}

func (clipboard) Text(ctx context.Context) (string, error) {
	return withClipboard(ctx, func() (string, error) {
		data := fetch(win32.CF_UNICODETEXT)
		if len(data) < 2 {
			return "", nil
		}
		text := sys.UTF16ToString(unsafe.Slice((*uint16)(unsafe.Pointer(&data[0])), len(data)/2))
		return strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\ufffd"), nil
	})
}

func (clipboard) SetText(ctx context.Context, text string) error {
	if strings.ContainsRune(text, 0) {
		return errors.New("the text has a NUL character, at which the clipboard of Windows would cut it")
	}
	_, err := withClipboard(ctx, func() (any, error) { return nil, replace(textClipping(text)) })
	return err
}

func (clipboard) Stamp(context.Context) (string, error) {
	return strconv.Itoa(win32.GetClipboardSequenceNumber.Int()), nil
}

// HasSelection is false, since a loan unselects nothing here.
func (clipboard) HasSelection(desk.Window) bool { return false }

func formatNamed(name string) uintptr { return uintptr(win32.RegisterClipboardFormatW.Int(name)) }

// loanFormat marks a loan's text, by which it knows that nothing newer has been copied.
const loanFormat = "Deskhost loan"

func (clipboard) Lend(ctx context.Context, text string, to desk.Window, _ bool) (desk.Loan, error) {
	saved, err := withClipboard(ctx, save)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", desk.ErrClipboardUnsaved, err)
	}
	l := &loan{to: to, saved: saved}
	_, err = withClipboard(ctx, func() (any, error) {
		mark := make([]byte, 4)
		// That format keeps the text out of the clipboard's history, and off the user's other devices.
		return nil, replace(textClipping(text), clipping{formatNamed("ExcludeClipboardContentFromMonitorProcessing"), mark}, clipping{formatNamed(loanFormat), mark})
	})
	return l, err
}

// save copies all that the open clipboard holds.
func save() (saved []clipping, _ error) {
	size := 0
	for format := uintptr(win32.EnumClipboardFormats.Int(0)); format != 0; format = uintptr(win32.EnumClipboardFormats.Int(format)) {
		isHandle := format >= win32.CF_OWNERDISPLAY && format <= win32.CF_GDIOBJLAST || format == win32.CF_ENHMETAFILE || format == win32.CF_METAFILEPICT
		switch {
		case format == win32.CF_BITMAP, format == win32.CF_PALETTE: // made again from CF_DIB
			continue
		case format == formatNamed("DataObject"), format == formatNamed("Ole Private Data"): // these point into the program that copied
			continue
		case isHandle:
			return nil, errors.New("it holds a drawing, or a program's private format")
		}
		if data := fetch(format); len(data) > 0 {
			saved, size = append(saved, clipping{format, data}), size+len(data)
		}
		if size > maxSaved {
			return nil, fmt.Errorf("it holds over %d MiB", maxSaved>>20)
		}
	}
	return saved, nil
}

type loan struct {
	to      desk.Window
	saved   []clipping
	overdue bool // the window has yet to come to the paste key
}

func (*loan) PasteKey() desk.Chord { return desk.Chord{desk.Shift, desk.Insert} }

// AwaitFetched goes by time: programs that watch the clipboard fetch the text too, so a fetch would prove nothing.
func (l *loan) AwaitFetched(ctx context.Context) error {
	l.overdue = true
	if err := (windows{}).Ping(ctx, l.to, desk.StallLimit); err != nil {
		return err
	}
	if err := until.Sleep(ctx, pasteTime); err != nil {
		return err
	}
	err := windows{}.Ping(ctx, l.to, desk.StallLimit)
	l.overdue = err != nil
	return err
}

func (l *loan) Restore(ctx context.Context) error {
	if l.overdue {
		go func() {
			if l.AwaitFetched(context.Background()) == nil {
				_ = l.Restore(context.Background()) // there is nobody left to tell
			}
		}()
		return nil
	}
	_, err := withClipboard(ctx, func() (any, error) {
		if !win32.IsClipboardFormatAvailable.OK(formatNamed(loanFormat)) {
			return nil, nil
		}
		return nil, replace(l.saved...)
	})
	return err
}
