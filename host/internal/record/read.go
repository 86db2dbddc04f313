package record

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/tool"
)

// maxSummary bounds a row's summary, in characters.
const maxSummary = 120

// Row is a step in brief. The rows of a recording are kept in memory, and a whole Step is read on demand.
type Row struct {
	Kind    Kind         `json:"kind"`
	Number  int          `json:"step"`
	Parent  int          `json:"parent,omitempty"`
	Time    time.Time    `json:"time"`
	Tool    string       `json:"tool,omitempty"`
	Outcome string       `json:"outcome,omitempty"`
	Seconds float64      `json:"seconds,omitempty"`
	Summary string       `json:"summary,omitempty"` // the start of its arguments or its words
	Target  *tool.Target `json:"target,omitempty"`
	// After is the screen after the step, or nil if none was taken.
	After *Picture `json:"after,omitempty"`

	offset, length int64 // of its line
}

// Failed reports whether the row is a call that ended without success.
func (r Row) Failed() bool { return failed(r.Outcome) }

// Recording reads one recording, live or ended. It holds no file open, and is for one goroutine.
type Recording struct {
	folder string
	info   Info
	rows   []Row       // by number
	file   fs.FileInfo // which the offsets are in
	read   int64       // bytes of it
	last   []byte      // the line that ends there
}

// Open reads the recording in a folder.
func Open(folder string) (*Recording, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	r := &Recording{folder: folder}
	if _, err := r.Refresh(); err != nil {
		return nil, err
	}
	return r, nil
}

// Info returns the summary as of the last Refresh.
func (r *Recording) Info() Info { return r.info }

// Rows returns the steps in brief, in order. The slice is valid until the next Refresh, and must not be changed.
func (r *Recording) Rows() []Row { return r.rows }

// Refresh reads what has been written since the last time, and returns the rows that are new or have changed.
// Call it now and then to follow a recording, until Info is no longer live.
func (r *Recording) Refresh() (changed []Row, err error) {
	if r.info, err = ReadInfo(r.folder); err != nil {
		return nil, err
	}
	file, stat, err := r.openCalls()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if r.isReplaced(file, stat) {
		r.rows, r.file, r.read, r.last = nil, stat, 0, nil
	}

	var numbers []int
	lines := bufio.NewReaderSize(io.NewSectionReader(file, r.read, stat.Size()-r.read), 64<<10)
	for {
		data, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) { // a line without its end is still being written, or never was
			break
		} else if err != nil {
			return nil, err
		}
		var l line
		if err := json.Unmarshal(data, &l); err != nil {
			return nil, fmt.Errorf("%s is damaged at byte %d: %w", file.Name(), r.read, err)
		}
		numbers = append(numbers, r.add(l, int64(len(data))))
		r.read, r.last = r.read+int64(len(data)), data
	}
	if !r.info.Live() {
		numbers = append(numbers, r.settle()...)
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		if i, found := r.index(number); found {
			changed = append(changed, r.rows[i])
		}
	}
	return changed, nil
}

func (r *Recording) openCalls() (*os.File, fs.FileInfo, error) {
	file, err := os.Open(filepath.Join(r.folder, callsFile))
	if err != nil {
		return nil, nil, err
	}
	stat, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, stat, nil
}

// isReplaced reports whether the recorder has replaced the file, to take a password out of earlier steps.
// After two replacements a file may have the first one's inode again, so the last line is compared too.
func (r *Recording) isReplaced(file *os.File, stat fs.FileInfo) bool {
	there := make([]byte, len(r.last))
	n, _ := file.ReadAt(there, r.read-int64(len(there)))
	return !os.SameFile(stat, r.file) || !bytes.Equal(there[:n], r.last)
}

func (r *Recording) index(number int) (int, bool) {
	return slices.BinarySearchFunc(r.rows, number, func(row Row, number int) int { return cmp.Compare(row.Number, number) })
}

// add takes in the line at r.read, and returns the number of its step.
func (r *Recording) add(l line, length int64) int {
	i, found := r.index(l.Number)
	if l.Kind == screenLine {
		if found {
			r.rows[i].After = l.Screen
		}
		return l.Number
	}
	s := l.step()
	row := Row{
		Kind: s.Kind, Number: s.Number, Parent: s.Parent, Time: s.Time, Tool: s.Tool, Outcome: s.Outcome, Seconds: s.Seconds,
		Summary: s.summary(), Target: s.Target, offset: r.read, length: length,
	}
	if found {
		row.After = r.rows[i].After
		r.rows[i] = row
	} else {
		r.rows = slices.Insert(r.rows, i, row)
	}
	return l.Number
}

func (l line) step() Step {
	if l.Start != nil {
		return *l.Start
	}
	return l.Step
}

func (s Step) summary() string {
	text := cmp.Or(s.By, s.Text)
	if s.Kind == Call {
		text = strings.TrimPrefix(string(s.Arguments), "{}")
	}
	if short := fmt.Sprintf("%.*s", maxSummary, text); short != text {
		return short + "…"
	}
	return text
}

// settle marks the calls that will never end, and returns their numbers.
func (r *Recording) settle() (numbers []int) {
	for i := range r.rows {
		if r.rows[i].Outcome == Running {
			r.rows[i].Outcome = Interrupted
			numbers = append(numbers, r.rows[i].Number)
		}
	}
	return numbers
}

// Step reads the whole of the step with that number.
func (r *Recording) Step(number int) (Step, error) {
	file, stat, err := r.openCalls()
	if err != nil {
		return Step{}, err
	}
	defer file.Close()
	if r.isReplaced(file, stat) { // the next Refresh will report the change
		current, err := Open(r.folder)
		if err != nil {
			return Step{}, err
		}
		return current.Step(number)
	}
	i, found := r.index(number)
	if !found {
		return Step{}, fmt.Errorf("the recording has no step %d", number)
	}
	data := make([]byte, r.rows[i].length)
	if _, err := file.ReadAt(data, r.rows[i].offset); err != nil {
		return Step{}, err
	}
	var l line
	err = json.Unmarshal(data, &l)
	s := l.step()
	s.Outcome = r.rows[i].Outcome
	return s, err
}

// Screens returns the latest screen from before a step, and the screen after it: its own, or else
// that of the last of its parts. Either may be nil.
func (r *Recording) Screens(number int) (before, after *Picture) {
	i, found := r.index(number)
	if !found {
		return nil, nil
	}
	for _, row := range slices.Backward(r.rows[:i]) {
		if before = row.After; before != nil {
			break
		}
	}
	if after = r.rows[i].After; after != nil {
		return before, after
	}
	for _, row := range r.rows[i+1:] {
		if row.Parent == number && row.After != nil {
			after = row.After
		}
	}
	return before, after
}

// pictureTypes gives the extension of each kind of picture that is stored.
var pictureTypes = map[string]string{"image/png": ".png", "image/jpeg": ".jpg"}

// Picture reads one of the recording's pictures.
func (r *Recording) Picture(name string) (tool.Image, error) { return ReadPicture(r.folder, name) }

// ReadPicture reads a picture of the recording in a folder. A name may come from anyone, and cannot lead out of the folder.
func ReadPicture(folder, name string) (tool.Image, error) {
	for mime, extension := range pictureTypes {
		if isFileName(name) && filepath.Ext(name) == extension {
			file, err := os.OpenInRoot(folder, filepath.Join(picturesDir, name))
			if err != nil {
				return tool.Image{}, err
			}
			defer file.Close()
			data, err := io.ReadAll(file)
			return tool.Image{MIME: mime, Data: data}, err
		}
	}
	return tool.Image{}, fmt.Errorf("the recording has no picture %.80q", name)
}
