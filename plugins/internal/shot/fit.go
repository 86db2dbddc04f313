package shot

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/pixels"
	"github.com/deskhost/deskhost/plugins/internal/strips"
)

// Format is how a picture is encoded. The zero value is Auto.
type Format string

const (
	Auto Format = "auto" // PNG if that fits, else JPEG
	PNG  Format = "png"
	JPEG Format = "jpeg"
)

const (
	mimePNG  = "image/png"
	mimeJPEG = "image/jpeg"

	// budget keeps a result under the 1 MB that many clients take: base64 makes
	// it 960,000 bytes, and leaves room for text.
	budget = 720_000
	// ceiling holds even for an explicit format. At 10 MiB clients hang up.
	ceiling = 7_000_000

	usualQuality = 80
	leastQuality = 10
)

// fit encodes f into shot. Unless the caller has fixed the format or quality, it
// gives up fidelity until the picture is within budget: first losslessness,
// then quality, and only then size, because that changes its coordinates.
func (c *Camera) fit(ctx context.Context, shot *Shot, f pixels.Frame, format Format, quality int) (err error) {
	if c.encoder == nil {
		c.encoder = new(strips.Encoder)
	}
	fixed, limit := format == PNG || format == JPEG && quality != 0, budget
	if fixed {
		limit = ceiling
	}
	lossless, quality := format != JPEG, cmp.Or(quality, usualQuality)
	for ctx.Err() == nil {
		if lossless {
			shot.MIME = mimePNG
			shot.Data, err = c.encoder.PNG(f, shot.Size, limit)
		} else {
			shot.MIME = mimeJPEG
			shot.Data, err = c.encoder.JPEG(f, shot.Size, quality, limit)
		}
		switch {
		case !errors.Is(err, strips.ErrTooLarge):
			return err
		case fixed:
			return fmt.Errorf("as a %s this picture is over %d MB, more than clients take; use format auto, or a smaller rect", format, ceiling/1_000_000)
		case lossless:
			lossless = false
		case quality > leastQuality:
			quality = max(leastQuality, quality*3/5)
		default:
			shot.Size = shrink(shot.Size, 3, 4)
		}
	}
	return context.Cause(ctx)
}
