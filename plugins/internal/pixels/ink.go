package pixels

import (
	"bytes"
	"image"
)

// Ink is the smallest box around all that is drawn in the areas: the pixels that differ sharply from
// their neighbour to the left or above. Plain colour, gradients and soft shadows do not count.
func (f Frame) Ink(areas ...image.Rectangle) (ink image.Rectangle) {
	for _, area := range areas {
		area = area.Intersect(image.Rectangle{Max: f.Size})
		for y := area.Min.Y + 1; y < area.Max.Y; y++ {
			row, above := f.Row(y), f.Row(y-1)
			from, to := 4*area.Min.X, 4*area.Max.X
			if bytes.Equal(row[from:to], above[from:to]) && bytes.Equal(row[from+4:to], row[from:to-4]) {
				continue
			}
			isInk := func(x int) bool { return differ(row[4*x:], row[4*x-4:]) || differ(row[4*x:], above[4*x:]) }
			first, last := area.Min.X+1, area.Max.X-1
			for first <= last && !isInk(first) {
				first++
			}
			for last > first && !isInk(last) {
				last--
			}
			if first <= last {
				ink = ink.Union(image.Rect(first, y, last+1, y+1))
			}
		}
	}
	return ink
}

func differ(a, b []byte) bool {
	const contrast = 12
	for i := range 3 {
		if max(a[i], b[i])-min(a[i], b[i]) >= contrast {
			return true
		}
	}
	return false
}
