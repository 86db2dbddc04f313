package record

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/secret"
)

const (
	// maxQueued bounds, in bytes, what waits for a slow disk. Past it a recording stops.
	maxQueued = 128 << 20
	jobCost   = 512
	// saveEvery is how often the summaries of live recordings are brought up to date.
	saveEvery  = 500 * time.Millisecond
	pruneEvery = time.Minute
	// closeTime is how long a shutdown waits for the disk.
	closeTime = 5 * time.Second
)

var (
	errBehind = errors.New("the disk does not keep up with the calls")
	errFull   = errors.New("the live recordings fill record.max_size; raise it")
)

// disk does all the writing, on one goroutine, and keeps the store within its limits.
type disk struct {
	settings config.Record
	store    *Store
	secrets  func() []secret.Secret
	log      hclog.Logger
	wake     chan struct{}
	quit     chan struct{}
	done     chan struct{}

	// The goroutine's own.
	open     map[*writer]struct{}
	used     int64 // bytes in the store
	prunable bool  // some of those may belong to recordings that have ended
	known    []secret.Secret

	mu       sync.Mutex // guards the rest
	queue    []job
	queued   int
	failure  error
	failedAt time.Time
}

type job struct {
	writer *writer // nil for the disk's own work
	size   int
	do     func() error
}

func startDisk(settings config.Record, secrets func() []secret.Secret, log hclog.Logger) *disk {
	d := &disk{
		settings: settings, store: NewStore(settings.Dir), secrets: secrets, log: log, open: map[*writer]struct{}{},
		wake: make(chan struct{}, 1), quit: make(chan struct{}), done: make(chan struct{}),
	}
	go d.run()
	return d
}

// enqueue never blocks. An error from do stops the writer's recording.
func (d *disk) enqueue(w *writer, size int, do func() error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if w != nil && w.stopped.Load() {
		return
	}
	if w != nil && d.queued > maxQueued {
		w.stopped.Store(true)
		size, do = 0, func() error { return errBehind }
	}
	d.queue, d.queued = append(d.queue, job{w, size + jobCost, do}), d.queued+size+jobCost
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

func (d *disk) run() {
	defer close(d.done)
	d.prune(d.settings.MaxSize)
	save, prune := time.NewTicker(saveEvery), time.NewTicker(min(pruneEvery, max(d.settings.Keep/2, saveEvery)))
	defer save.Stop()
	defer prune.Stop()
	for {
		select {
		case <-d.wake:
			d.work()
		case <-save.C:
			d.saveSummaries()
		case <-prune.C:
			d.prune(d.settings.MaxSize)
		case <-d.quit:
			d.work()
			if len(d.open) == 0 { // else a screenshot is still ending, and its track closes after it
				return
			}
			<-d.wake
		}
	}
}

func (d *disk) work() {
	d.mu.Lock()
	jobs := d.queue
	d.queue = nil
	d.mu.Unlock()
	if secrets := d.secrets(); !slices.Equal(secrets, d.known) {
		d.known = secrets
		for w := range d.open {
			w.hide(secrets...)
		}
	}
	for i, j := range jobs {
		if j.writer == nil || !j.writer.closed {
			d.check(j.writer, j.do())
		}
		jobs[i] = job{}
		d.mu.Lock()
		d.queued -= j.size
		d.mu.Unlock()
	}
}

// check stops a recording, loudly, if err is set.
func (d *disk) check(w *writer, err error) {
	if err == nil {
		return
	}
	d.log.Error("RECORDING STOPPED; the session goes on without it", "session", w.info.Session, "owner", w.info.Owner, "recording", w.id, "error", err)
	w.abandon(err)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.failure, d.failedAt = fmt.Errorf("a recording stopped early: %w", err), time.Now()
}

// succeeded notes that a recording which began at that time was written to its end.
func (d *disk) succeeded(started time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if started.After(d.failedAt) {
		d.failure = nil
	}
}

func (d *disk) problem() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.failure
}

func (d *disk) saveSummaries() {
	for w := range d.open {
		if w.info != w.saved {
			d.check(w, w.saveInfo())
		}
	}
}

func (d *disk) flush(ctx context.Context) {
	flushed := make(chan struct{})
	d.enqueue(nil, 0, func() error {
		d.saveSummaries()
		close(flushed)
		return nil
	})
	select {
	case <-flushed:
	case <-d.done:
	case <-ctx.Done():
	}
}

func (d *disk) close() {
	close(d.quit)
	select {
	case <-d.done:
	case <-time.After(closeTime):
		d.log.Error("the last steps of a recording could not be written in time")
	}
}

// reserve counts size more bytes, if the store then stays within limit. It deletes old recordings to make room.
func (d *disk) reserve(size int, limit int64) error {
	if d.used+int64(size) > limit && d.prunable {
		d.prune(limit - limit/10 - int64(size)) // with room to spare, or every write would come here
	}
	if d.used+int64(size) > limit {
		return errFull
	}
	d.used += int64(size)
	return nil
}

// prune deletes the ended recordings that are older than keep, and then the oldest until at most limit bytes are used.
func (d *disk) prune(limit int64) {
	infos, err := d.store.List()
	if err != nil {
		d.log.Error("the recordings cannot be listed", "error", err)
		return
	}
	own := map[string]bool{}
	d.used, d.prunable = 0, false
	for w := range d.open {
		own[w.id] = true
		d.used += w.info.Bytes
	}
	infos = slices.DeleteFunc(infos, func(info Info) bool { return own[info.ID] })
	for _, info := range infos {
		d.used += info.Bytes
	}
	infos = slices.DeleteFunc(infos, Info.Live)
	slices.SortFunc(infos, func(a, b Info) int { return a.Ended.Compare(b.Ended) })
	for _, info := range infos {
		if d.used <= limit && time.Since(info.Ended) < d.settings.Keep {
			d.prunable = true
			break
		}
		if err := Delete(filepath.Join(d.settings.Dir, info.ID)); err != nil && !errors.Is(err, ErrNotFound) {
			d.log.Error("an old recording cannot be deleted", "recording", info.ID, "error", err)
			continue
		}
		d.used -= info.Bytes
	}
}
