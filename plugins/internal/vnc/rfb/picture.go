package rfb

import (
	"bytes"
	"image"
	"sync"

	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// A Picture is the screen as of the last whole update. It may outlast a connection. The zero value is empty.
type Picture struct {
	mu       sync.Mutex
	frame    pixels.Frame
	version  uint64
	versions []uint64      // in which each row last changed
	changed  chan struct{} // closed by the next version
}

// A Patch is what a copy of a picture lacks.
type Patch struct {
	Version uint64
	Size    image.Point
	Rows    []int
	Pix     []byte // of those rows
}

// publish takes the dirty rows of f, and makes a new version if any of them differs.
func (p *Picture) publish(f pixels.Frame, dirty []bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	next, resized := p.version+1, f.Size != p.frame.Size
	if resized {
		p.frame, p.versions = pixels.New(f.Size), make([]uint64, f.Size.Y)
	}
	for y := range f.Size.Y {
		if resized || dirty[y] && !bytes.Equal(p.frame.Row(y), f.Row(y)) {
			copy(p.frame.Row(y), f.Row(y))
			p.version, p.versions[y] = next, next
		}
	}
	if p.version == next && p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}

// Version returns the present version, and a channel that the next one closes.
func (p *Picture) Version() (uint64, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	return p.version, p.changed
}

// Size returns the screen's size.
func (p *Picture) Size() image.Point {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.frame.Size
}

// Since returns the rows that have changed after a version; all of them for 0.
func (p *Picture) Since(version uint64) Patch {
	p.mu.Lock()
	defer p.mu.Unlock()
	patch := Patch{Version: p.version, Size: p.frame.Size}
	for y, changedIn := range p.versions {
		if changedIn > version {
			patch.Rows = append(patch.Rows, y)
		}
	}
	patch.Pix = make([]byte, 0, 4*patch.Size.X*len(patch.Rows))
	for _, y := range patch.Rows {
		patch.Pix = append(patch.Pix, p.frame.Row(y)...)
	}
	return patch
}

// Apply brings a copy up to date. A frame of another size is replaced.
func (p Patch) Apply(f pixels.Frame) pixels.Frame {
	changed := pixels.Frame{Pix: p.Pix, Size: image.Pt(p.Size.X, len(p.Rows))}
	if changed.Size == p.Size {
		return changed
	}
	for i, y := range p.Rows {
		copy(f.Row(y), changed.Row(i))
	}
	return f
}

// isPlain reports whether all pixels are the same.
func (p *Picture) isPlain() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return bytes.Equal(p.frame.Pix[4:], p.frame.Pix[:len(p.frame.Pix)-4])
}
