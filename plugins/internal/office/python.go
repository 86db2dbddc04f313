package office

import (
	"archive/zip"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"sync"
)

//go:embed python/*.py
var sources embed.FS

// interpreter is the Python for which distributions build LibreOffice's binding. One that is found on PATH may lack it.
const interpreter = "/usr/bin/python3"

// noBinding is the status with which python/__main__.py exits when it cannot import uno.
const noBinding = 3

var errNoBinding = errors.New("LibreOffice's Python binding is missing; install the package python3-uno where the desktop runs")

type request struct {
	ID        int      `json:"id"`
	Tool      string   `json:"tool,omitempty"`
	Windows   []window `json:"windows,omitempty"`
	Arguments any      `json:"arguments,omitempty"`
	Cancel    bool     `json:"cancel,omitempty"`
}

type reply struct {
	ID    int    `json:"id"`
	Text  string `json:"text"`
	Error string `json:"error"`
}

// python keeps one worker, and starts another when that has ended.
type python struct {
	mu     sync.Mutex
	worker *worker
	lastID int
}

func (p *python) call(ctx context.Context, r request) (string, error) {
	w, id, err := p.next()
	if err != nil {
		return "", err
	}
	r.ID = id
	line, err := json.Marshal(r)
	if err != nil {
		return "", err
	}
	replies := make(chan reply, 1)
	w.waiting.Store(id, replies)
	defer w.waiting.Delete(id)
	w.send(line)
	select {
	case answer := <-replies:
		if answer.Error != "" {
			return "", errors.New(answer.Error)
		}
		return answer.Text, nil
	case <-w.ended:
		return "", w.cause
	case <-ctx.Done():
		// The worker is not killed, since only it can take back half a batch.
		line, _ = json.Marshal(request{ID: id, Cancel: true})
		w.send(line)
		return "", context.Cause(ctx)
	}
}

func (p *python) next() (w *worker, id int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.worker == nil || p.worker.hasEnded() {
		if p.worker, err = startWorker(); err != nil {
			return nil, 0, err
		}
	}
	p.lastID++
	return p.worker, p.lastID, nil
}

// worker is a process of python/__main__.py. It exits at the end of its input, so with this process.
type worker struct {
	input   io.Writer // a pipe, whose writes do not interleave
	waiting sync.Map  // request id to chan reply
	ended   chan struct{}
	cause   error // set before ended is closed
}

func startWorker() (*worker, error) {
	archive, err := archiveSources()
	if err != nil {
		return nil, fmt.Errorf("unpacking the office plugin's Python code: %w", err)
	}
	defer archive.Close()
	// -I keeps the user's modules and PYTHON variables out.
	cmd := exec.Command(interpreter, "-I", "-X", "utf8", "/dev/fd/3")
	cmd.ExtraFiles, cmd.Stderr = []*os.File{archive}, os.Stderr
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); errors.Is(err, fs.ErrNotExist) {
		return nil, errNoBinding
	} else if err != nil {
		return nil, err
	}
	w := &worker{input: input, ended: make(chan struct{})}
	go w.receive(cmd, output)
	return w, nil
}

// archiveSources returns a zip file with no name, which Python can run.
func archiveSources() (*os.File, error) {
	file, err := os.CreateTemp("", "office")
	if err != nil {
		return nil, err
	}
	modules, _ := fs.Sub(sources, "python") // fails only on a malformed path
	archive := zip.NewWriter(file)
	if err := errors.Join(os.Remove(file.Name()), archive.AddFS(modules), archive.Close()); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// send leaves a failure to receive, which sees the worker end.
func (w *worker) send(line []byte) { _, _ = w.input.Write(append(line, '\n')) }

func (w *worker) receive(cmd *exec.Cmd, output io.Reader) {
	defer close(w.ended)
	for decoder := json.NewDecoder(output); ; {
		var answer reply
		if decoder.Decode(&answer) != nil {
			break
		}
		if replies, ok := w.waiting.LoadAndDelete(answer.ID); ok {
			replies.(chan reply) <- answer
		}
	}
	_ = cmd.Process.Kill() // in case it lives, and wrote something else
	err := cmd.Wait()
	w.cause = fmt.Errorf("the plugin's Python process ended (%w), so the outcome is unknown; read the document before you try again", err)
	if cmd.ProcessState.ExitCode() == noBinding {
		w.cause = errNoBinding
	}
}

func (w *worker) hasEnded() bool {
	select {
	case <-w.ended:
		return true
	default:
		return false
	}
}
