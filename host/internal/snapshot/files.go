package snapshot

import (
	"archive/tar"
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/desktop/link"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/store"
	"github.com/deskhost/deskhost/internal/archive"
)

const (
	// bufferSize lets small files share a frame of the link.
	bufferSize = 256 << 10
	// maxAnswer bounds a helper's answer, in bytes.
	maxAnswer = 1 << 20
	// unbounded is the most that is taken from a desktop whose block has no temp_size.
	unbounded = 1 << 40
)

// limit is how many bytes of files a desktop of that block can hold.
func limit(block config.Desktop) int64 {
	if block.Sandbox {
		return block.TempSize
	}
	return unbounded
}

func explainSize(err error) error {
	if errors.Is(err, archive.ErrTooLarge) {
		return fmt.Errorf("%w, which is the desktop's temp_size", err)
	}
	return err
}

func readFiles(r io.Reader, block config.Desktop) store.Files {
	return store.Files{Reader: archive.NewReader(archive.NewTar(bufio.NewReaderSize(r, bufferSize)), limit(block))}
}

func writeFiles(w io.Writer, files store.Files) error {
	buffered := bufio.NewWriterSize(w, bufferSize)
	if err := files.Finish(tar.NewWriter(buffered)); err != nil {
		return explainSize(err)
	}
	return buffered.Flush()
}

// Download writes the file or folder at path in a desktop to w, as an archive. That lacks its end if there is an error.
func Download(ctx context.Context, d process.Place, block config.Desktop, path string, w io.Writer) error {
	return run(ctx, d, []string{"send", "--", path}, func(_ io.WriteCloser, out io.Reader) error {
		return writeFiles(w, readFiles(out, block))
	})
}

// Upload unpacks an archive of something called name to target in a desktop, as cp would, and returns where it went.
func Upload(ctx context.Context, d process.Place, block config.Desktop, target, name string, r io.Reader) (destination string, err error) {
	err = run(ctx, d, []string{"receive", "--", target, name}, func(in io.WriteCloser, out io.Reader) error {
		if err := writeFiles(in, readFiles(r, block)); err != nil {
			return err
		}
		return json.NewDecoder(io.LimitReader(out, maxAnswer)).Decode(&destination)
	})
	return link.Printable(destination), err
}
