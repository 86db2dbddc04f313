package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for the size of a picture
	_ "image/png"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// infoSize is what a recording's summary counts for in the store's size.
const infoSize = 1 << 10

// writer writes one recording. But for id and stopped, it belongs to the disk's goroutine.
type writer struct {
	id      string
	stopped atomic.Bool // it takes no more steps

	disk   *disk
	folder string
	info   Info
	saved  Info // as in the file
	lock   *flock.Flock
	calls  *os.File
	length int64 // of calls
	closed bool

	pictures    map[string]Picture
	picturesOff bool // there was no room for the last one
	redactor
}

// newWriter may be called from any goroutine.
func (d *disk) newWriter(info Info) *writer {
	w := &writer{id: info.ID, disk: d, folder: filepath.Join(d.settings.Dir, info.ID), info: info, pictures: map[string]Picture{}}
	d.enqueue(w, 0, w.create)
	return w
}

func (w *writer) create() error {
	w.hide(w.disk.known...)
	if err := w.reserve(infoSize, w.disk.settings.MaxSize); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(w.folder, picturesDir), 0o700); err != nil {
		return err
	}
	w.lock = flock.New(filepath.Join(w.folder, lockFile))
	if err := w.lock.Lock(); err != nil {
		return err
	}
	if err := w.openCalls(); err != nil {
		return err
	}
	w.disk.open[w] = struct{}{}
	return w.saveInfo()
}

func (w *writer) openCalls() (err error) {
	w.calls, err = os.OpenFile(filepath.Join(w.folder, callsFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return err
}

func (w *writer) reserve(size int, limit int64) error {
	if err := w.disk.reserve(size, limit); err != nil {
		return err
	}
	w.info.Bytes += int64(size)
	return nil
}

// replaceFile gives a reader, and whoever comes after a SIGKILL, the old content or the new.
func replaceFile(path string, data []byte) error {
	draft := path + ".new"
	err := os.WriteFile(draft, data, 0o600)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

func (w *writer) saveInfo() error {
	info := w.info
	info.Session = w.scrubber.Replace(info.Session)
	data, err := json.MarshalIndent(info, "", "  ")
	if err == nil {
		err = replaceFile(filepath.Join(w.folder, infoFile), append(data, '\n'))
	}
	if err == nil {
		w.saved = w.info
	}
	return err
}

// encode returns a line as it is stored: without secrets, and within the limits of a step.
func (w *writer) encode(l line) ([]byte, error) {
	if l.Start != nil {
		l.Start = new(w.clean(*l.Start))
	}
	l.Step = w.clean(l.Step)
	return marshal(l)
}

func (w *writer) writeLine(l line) error {
	data, err := w.encode(l)
	if err != nil {
		return err
	}
	if err := w.reserve(len(data), w.disk.settings.MaxSize); err != nil {
		return err
	}
	if _, err := w.calls.Write(data); err != nil {
		_ = w.calls.Truncate(w.length) // half a line would trip up other readers of the file
		return err
	}
	w.length += int64(len(data))
	w.info.Steps = max(w.info.Steps, l.Number)
	return nil
}

func (w *writer) writeStep(s Step) error {
	if s.Failed() {
		w.info.Failures++
	}
	return w.writeLine(line{Step: s})
}

// writeCall writes the start or the end of a call. A password that it shows is taken out of all the related recordings.
func (w *writer) writeCall(s Step, e router.Event, related []*writer) error {
	s.Tool, s.Outcome, s.Seconds, s.Caller = e.Tool, string(e.Outcome), e.Duration.Round(time.Microsecond).Seconds(), callerOf(e.Caller)
	s.Traits = Traits{
		Typed: e.Traits.Typed, Keys: e.Traits.TypedAs == manifest.Keys, Targeted: e.Traits.Targeted,
		InWindow: e.Traits.InWindow, Waits: e.Traits.Waits, Delegates: e.Traits.Delegates,
	}
	var blocks []tool.Content
	if e.Result != nil {
		s.Text, blocks = e.Result.Split()
		s.Target, s.Drop = e.Result.Targets()
	}
	if passwords := w.redact(&s, e); len(passwords) > 0 {
		for _, other := range related {
			if !other.closed {
				w.disk.check(other, other.forget(passwords))
			}
		}
	}
	if w.closed {
		return nil
	}
	if e.Outcome == router.Running {
		return w.writeLine(line{Step: Step{Kind: startLine, Number: s.Number, Time: s.Time}, Start: &s})
	}
	for _, block := range blocks {
		if block.Image == nil || !w.disk.settings.Screenshots {
			continue
		}
		picture, err := w.writePicture(*block.Image)
		if err != nil {
			return err
		}
		if picture != nil {
			s.Pictures = append(s.Pictures, *picture)
		}
	}
	return w.writeStep(s)
}

func (w *writer) writeScreen(step int, screen tool.Image) error {
	picture, err := w.writePicture(screen)
	if picture == nil {
		return err
	}
	return w.writeLine(line{Step: Step{Kind: screenLine, Number: step, Time: time.Now()}, Screen: picture})
}

// writePicture stores a picture unless it is there already. It returns nil for one that is left out.
func (w *writer) writePicture(picture tool.Image) (*Picture, error) {
	extension, ok := pictureTypes[picture.MIME]
	if !ok {
		return nil, nil
	}
	sum := sha256.Sum256(picture.Data)
	name := fmt.Sprintf("%x%s", sum[:16], extension)
	if known, ok := w.pictures[name]; ok {
		return &known, nil
	}
	// The last tenth of the store is for the steps, which matter more and are much smaller.
	if most := w.disk.settings.MaxSize; w.reserve(len(picture.Data), most-most/10) != nil {
		if !w.picturesOff {
			w.disk.log.Error("pictures are left out of a recording", "recording", w.id, "error", errFull)
		}
		w.picturesOff = true
		return nil, nil
	}
	if err := replaceFile(filepath.Join(w.folder, picturesDir, name), picture.Data); err != nil {
		return nil, err
	}
	size, _, _ := image.DecodeConfig(bytes.NewReader(picture.Data)) // without a size it can still be shown
	w.pictures[name] = Picture{Name: name, Width: size.Width, Height: size.Height}
	return new(w.pictures[name]), nil
}

// forget hides passwords from now on, and takes them out of the steps that are written, such as a task's words.
func (w *writer) forget(passwords []string) error {
	if !w.hidePasswords(passwords) {
		return nil
	}
	path := filepath.Join(w.folder, callsFile)
	before, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var after []byte
	for data := range bytes.Lines(before) {
		if !bytes.Equal(w.scrubber.JSON(data), data) {
			var l line
			if err := json.Unmarshal(data, &l); err != nil {
				return err
			}
			if data, err = w.encode(l); err != nil {
				return err
			}
		}
		after = append(after, data...)
	}
	if bytes.Equal(before, after) {
		return nil
	}
	_ = w.calls.Close()
	if err := errors.Join(w.reserve(len(after)-len(before), w.disk.settings.MaxSize), replaceFile(path, after)); err != nil {
		return errors.Join(err, os.Truncate(path, 0)) // better no steps than a password
	}
	w.length = int64(len(after))
	return w.openCalls()
}

// finish writes the last step, and closes the recording.
func (w *writer) finish(last Step, lost bool) error {
	if err := w.writeStep(last); err != nil {
		return err
	}
	w.info.Ended, w.info.Reason, w.info.Lost = time.Now().UTC(), w.scrubber.Replace(last.Text), lost
	if err := w.saveInfo(); err != nil {
		return err
	}
	w.close()
	w.disk.succeeded(w.info.Started)
	return nil
}

// abandon closes a recording that cannot go on, and says why in it if there is room for that.
func (w *writer) abandon(reason error) {
	w.info.Ended, w.info.Reason = time.Now().UTC(), "the recording stopped early: "+reason.Error()
	if w.calls != nil {
		_ = w.saveInfo()
	}
	w.close()
	if w.saved.ID == "" { // without a summary nothing would ever delete it
		_ = os.RemoveAll(w.folder)
	}
}

func (w *writer) close() {
	w.stopped.Store(true)
	w.closed, w.disk.prunable = true, true
	delete(w.disk.open, w)
	if w.calls != nil {
		_ = w.calls.Close()
	}
	if w.lock != nil {
		_ = w.lock.Close()
		_ = os.Remove(w.lock.Path())
	}
}
