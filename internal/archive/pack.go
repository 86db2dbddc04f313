package archive

import (
	"archive/tar"
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

const bufferSize = 256 << 10

// Pack writes the file or folder at source to w. Links below it are kept as links. It leaves out
// what skip, which may be nil, picks by its path within source; and sockets, pipes and devices.
func Pack(w io.Writer, source string, skip func(path string) bool) error {
	source, err := filepath.EvalSymlinks(source)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, bufferSize)
	p := packer{tar: tar.NewWriter(buffered), buffer: make([]byte, bufferSize)}
	err = filepath.WalkDir(source, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		within, _ := filepath.Rel(source, file)
		within = filepath.ToSlash(within)
		switch skipped := skip != nil && skip(within); {
		case skipped && entry.IsDir():
			return fs.SkipDir
		case skipped:
			return nil
		}
		return p.add(file, path.Join(Top, within), entry)
	})
	if err != nil {
		return err
	}
	if err := p.tar.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

type packer struct {
	tar    *tar.Writer
	buffer []byte
}

func (p packer) add(file, name string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	h := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()}
	switch info.Mode().Type() {
	case fs.ModeDir:
		h.Typeflag = tar.TypeDir
		return p.tar.WriteHeader(h)
	case fs.ModeSymlink:
		h.Typeflag = tar.TypeSymlink
		if h.Linkname, err = os.Readlink(file); err != nil {
			return err
		}
		return p.tar.WriteHeader(h)
	case 0:
		h.Typeflag, h.Size = tar.TypeReg, info.Size()
		return p.addFile(file, h)
	}
	if name == Top {
		return fmt.Errorf("%s is neither a file nor a folder", file)
	}
	return nil
}

func (p packer) addFile(file string, h *tar.Header) error {
	contents, err := os.Open(file)
	if err != nil {
		return err
	}
	defer contents.Close()
	if err := p.tar.WriteHeader(h); err != nil {
		return err
	}
	n, err := io.CopyBuffer(p.tar, io.LimitReader(contents, h.Size), p.buffer)
	if err == nil && n < h.Size {
		err = fmt.Errorf("%s became shorter while it was read", file)
	}
	return err
}
