// Package link carries a desktop over one byte stream: Connect is the host's
// end, and Serve the desktop's. The host trusts nothing that it reads here.
//
// Each end sends one line of greeting, the host first. The rest is yamux. The
// host opens every stream and begins it with a request, which gets a reply. The
// first stream lasts as long as the desktop: it carries heartbeats both ways
// and, at the end, the reason why the desktop died.
package link

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
	"unicode"

	"github.com/deskhost/deskhost/host/internal/process"
)

const (
	maxRequest = 4 << 20 // above the kernel's limit on arguments and environment
	maxReply   = 32 << 10
	maxQuote   = 2 << 10
)

// Size takes a config.Size, whose package the inside of a desktop would otherwise have to initialize.
type Size = struct{ Width, Height int }

// Options say what desktop to bring up. Those that are not functions cross the link.
type Options struct {
	Screen, View Size
	// Isolated says that the desktop shares no files with anyone, and is thrown away whole.
	Isolated bool
	// OwnIPC says that it has System V shared memory which nobody else sees, and which ends with it.
	OwnIPC bool
	// Home and WorkDir are existing directories over there, for the user's files and for the
	// desktop's own. By default both are made under the temporary directory.
	Home, WorkDir string
	// Patience is the silence after which the host takes the link for lost; 8s by default.
	// The desktop waits three times as long.
	Patience time.Duration
	// Direct says that the stream surely ends when the host does, as a pipe to a child will.
	// The desktop then waits for a host that is silent, since it can only be suspended.
	Direct bool

	// Greeted, if set, is called once the far end has answered, while the desktop comes up.
	Greeted func() `json:"-"`
	// Explain, if set, is asked for the cause when the stream breaks. It may answer "".
	Explain func() string `json:"-"`
}

// request begins a stream. Exactly one field is set.
type request struct {
	Open  *Options      `json:",omitempty"`
	Start *startRequest `json:",omitempty"`
	Pipe  *pipeRequest  `json:",omitempty"`
	Dial  string        `json:",omitempty"`
}

// startRequest is answered twice, when the process starts and when it ends.
// The host kills the process by closing its half of the stream.
type startRequest struct {
	Command process.Command
	Program *program `json:",omitempty"` // of a HostFile that the host has
}

// pipeRequest turns its stream into a standard stream of a process.
type pipeRequest struct {
	Process uint32 // the id of the stream that started it
	FD      int
}

type reply struct {
	Error    string `json:",omitempty"`
	NotExist bool   `json:",omitempty"`
	Upload   bool   `json:",omitempty"` // send the program, then read another reply
	Pid      int    `json:",omitempty"`
}

// farError is an error as the desktop told it.
type farError struct {
	text     string
	notExist bool
}

func (e *farError) Error() string        { return e.text }
func (e *farError) Is(target error) bool { return e.notExist && target == fs.ErrNotExist }

func (r reply) err() error {
	if r.Error == "" {
		return nil
	}
	return &farError{text: cmp.Or(Printable(r.Error), "the desktop gave no reason"), notExist: r.NotExist}
}

// Printable makes the far end's text fit for a log, a terminal and a model.
func Printable(text string) string {
	if len(text) > maxQuote {
		text = text[:maxQuote/2] + " ... " + text[len(text)-maxQuote/2:]
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || unicode.In(r, unicode.Zl, unicode.Zp):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return -1
		}
		return r
	}, text))
}

// send writes a message: its length in four bytes, then JSON. A length of zero is a heartbeat.
func send(w io.Writer, message any) error {
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	_, err = w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(text))), text...))
	return err
}

// receive reads the next message that is not a heartbeat, and not a byte more.
func receive(r io.Reader, limit uint32, message any) error {
	var head [4]byte
	var size uint32
	for size == 0 {
		if _, err := io.ReadFull(r, head[:]); err != nil {
			return err
		}
		size = binary.BigEndian.Uint32(head[:])
	}
	if size > limit {
		return fmt.Errorf("a message of %d bytes is over the limit of %d", size, limit)
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(r, text); err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}
