package viewer

import (
	"encoding/base64"
	"encoding/binary"
	"hash/maphash"
	"image"

	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// The screen is compared in cells of this size.
const cellWidth, cellHeight = 128, 32

// seed is this process's own, so to a restarted plugin all that a watcher has seen is different.
var seed = maphash.MakeSeed()

// A digest is what a watcher has seen: hashes of the screen's cells and of the title, and a count of clicks.
type digest struct {
	size          image.Point
	title, clicks uint64
	cells         []uint64 // row by row
}

func columns(size image.Point) int { return (size.X + cellWidth - 1) / cellWidth }

func digestOf(f pixels.Frame, title string) digest {
	s := digest{size: f.Size, title: maphash.String(seed, title)}
	across := columns(f.Size)
	s.cells = make([]uint64, across*((f.Size.Y+cellHeight-1)/cellHeight))
	for y := range f.Size.Y {
		row, cells := f.Row(y), s.cells[y/cellHeight*across:]
		for x := range across {
			part := row[4*x*cellWidth : min(len(row), 4*(x+1)*cellWidth)]
			cells[x] = cells[x]*0x9e3779b97f4a7c15 + maphash.Bytes(seed, part)
		}
	}
	return s
}

// changedSince returns one rectangle for each run of rows with changes.
func (s digest) changedSince(old digest) (areas []image.Rectangle) {
	screen := image.Rectangle{Max: s.size}
	if old.size != s.size || len(old.cells) != len(s.cells) {
		return []image.Rectangle{screen}
	}
	across := columns(s.size)
	for i, sum := range s.cells {
		if sum == old.cells[i] {
			continue
		}
		cell := image.Rect(0, 0, cellWidth, cellHeight).Add(image.Pt(i%across*cellWidth, i/across*cellHeight)).Intersect(screen)
		if last := len(areas) - 1; last >= 0 && areas[last].Max.Y >= cell.Min.Y {
			areas[last] = areas[last].Union(cell)
		} else {
			areas = append(areas, cell)
		}
	}
	return areas
}

func (s digest) String() string {
	raw, _ := binary.Append(nil, binary.LittleEndian, append([]uint64{uint64(s.size.X), uint64(s.size.Y), s.title, s.clicks}, s.cells...))
	return base64.StdEncoding.EncodeToString(raw)
}

// parseDigest takes anything that String did not write for having seen nothing.
func parseDigest(text string) digest {
	raw, err := base64.StdEncoding.DecodeString(text)
	words := make([]uint64, len(raw)/8)
	if _, errWords := binary.Decode(raw, binary.LittleEndian, words); err != nil || errWords != nil || len(words) < 5 {
		return digest{}
	}
	return digest{size: image.Pt(int(words[0]), int(words[1])), title: words[2], clicks: words[3], cells: words[4:]}
}
