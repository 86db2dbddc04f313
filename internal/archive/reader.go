// Package archive moves a file or a folder as a tar stream. A stream may come from an agent's
// desktop, so it is only ever read through Reader, which trusts none of its paths, links and sizes.
package archive

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

const (
	// Top is the name of a stream's first entry. All others lie below it.
	Top = "files"
	// MaxEntries bounds the files, folders and links of one stream.
	MaxEntries = 500_000

	maxPath      = 4096     // bytes, as in Linux
	maxPathTotal = 64 << 20 // bytes of all paths, which a Reader remembers
)

// ErrTooLarge is wrapped by the error for a stream that holds more than its limit.
var ErrTooLarge = errors.New("the files are too large")

var errCut = errors.New("the archive is cut short")

// Reader yields only files, folders and symbolic links, each once, and each inside a folder that
// came before it. So no entry can lead out of the top, neither by its path nor through a link.
type Reader struct {
	tar       *tar.Reader
	maxBytes  int64
	isFolder  map[string]bool // of every entry so far
	pathTotal int

	Bytes int64 // in the files so far
	Files int   // how many those are
}

// NewTar returns a tar reader that takes the end of r for a fault. A plain one would take a
// stream that breaks off between two entries for complete.
func NewTar(r io.Reader) *tar.Reader { return tar.NewReader(endless{r}) }

type endless struct{ io.Reader }

func (e endless) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		if err = nil; n == 0 {
			err = errCut
		}
	}
	return n, err
}

// NewReader checks the remaining entries of t, whose files may hold maxBytes together.
func NewReader(t *tar.Reader, maxBytes int64) *Reader {
	return &Reader{tar: t, maxBytes: maxBytes, isFolder: map[string]bool{}}
}

// Read reads the present file.
func (r *Reader) Read(p []byte) (int, error) { return r.tar.Read(p) }

// Next returns the next entry without its owner, attributes and special modes, or io.EOF.
func (r *Reader) Next() (*tar.Header, error) {
	h, err := r.tar.Next()
	if errors.Is(err, io.EOF) && len(r.isFolder) == 0 {
		return nil, errors.New("the archive is empty")
	}
	if err != nil {
		return nil, err
	}
	entry := &tar.Header{Typeflag: h.Typeflag, Name: strings.TrimSuffix(h.Name, "/"), Mode: h.Mode & 0o777, ModTime: h.ModTime}
	if err := r.checkPath(entry.Name); err != nil {
		return nil, fmt.Errorf("the archive's entry %.200q %w", h.Name, err)
	}
	switch h.Typeflag {
	case tar.TypeDir:
	case tar.TypeSymlink:
		if entry.Linkname = h.Linkname; entry.Name == Top || h.Linkname == "" || len(h.Linkname) > maxPath {
			return nil, fmt.Errorf("the archive's entry %.200q is no usable link", h.Name)
		}
	case tar.TypeReg:
		if h.Size > r.maxBytes && entry.Name == Top {
			return nil, fmt.Errorf("%w: this one has %s, past the limit of %s", ErrTooLarge, Size(h.Size), Size(r.maxBytes))
		}
		if h.Size > r.maxBytes-r.Bytes {
			return nil, fmt.Errorf("%w: with %.200q they pass the limit of %s", ErrTooLarge, below(entry.Name), Size(r.maxBytes))
		}
		entry.Size, r.Bytes, r.Files = h.Size, r.Bytes+h.Size, r.Files+1
	default:
		return nil, fmt.Errorf("the archive's entry %.200q is neither a file, a folder nor a symbolic link", h.Name)
	}
	r.isFolder[entry.Name] = h.Typeflag == tar.TypeDir
	r.pathTotal += len(entry.Name)
	if len(r.isFolder) > MaxEntries || r.pathTotal > maxPathTotal {
		return nil, fmt.Errorf("there are too many files: the limit is %d, with %s of paths", MaxEntries, Size(maxPathTotal))
	}
	return entry, nil
}

func (r *Reader) checkPath(name string) error {
	_, seen := r.isFolder[name]
	switch {
	case seen:
		return errors.New("comes twice")
	case name == Top:
		return nil
	case len(name) > maxPath:
		return errors.New("has too long a path")
	case name != path.Clean(name) || !strings.HasPrefix(name, Top+"/"):
		return errors.New("lies outside its folder")
	case !r.isFolder[path.Dir(name)]:
		return errors.New("lies below something that is no folder of the archive")
	}
	return nil
}

// CopyTo writes the remaining entries to w, and leaves w open.
func (r *Reader) CopyTo(w *tar.Writer) error {
	buffer := make([]byte, bufferSize)
	for {
		entry, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = w.WriteHeader(entry)
		}
		if err == nil {
			_, err = io.CopyBuffer(w, r, buffer)
		}
		if err != nil {
			return err
		}
	}
}

// below returns an entry's path within the top, which itself is ".".
func below(name string) string {
	if name == Top {
		return "."
	}
	return strings.TrimPrefix(name, Top+"/")
}

func permissions(entry *tar.Header) fs.FileMode { return fs.FileMode(entry.Mode).Perm() }

// Size writes a number of bytes for a person.
func Size(bytes int64) string {
	size, unit := float64(bytes), "bytes"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if size >= 1024 {
			size, unit = size/1024, larger
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + " " + unit
}
