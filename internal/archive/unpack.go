package archive

import (
	"archive/tar"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Unpacker writes a stream's files. Each appears whole or not at all, and replaces one of its name.
type Unpacker struct {
	// Skip, if set, leaves out what it picks by its path within the top.
	Skip func(path string) bool
	// Guarded is for a machine that the stream's maker must not reach into: links that lead out
	// of the top are left out, and nothing becomes writable for others.
	Guarded bool

	// LeftOut is the links that Guarded has left out.
	LeftOut []string

	root   *os.Root
	buffer []byte
}

// Destination returns where a copy of something called name goes, by the rule of cp:
// into target if that is a folder, and otherwise to target itself or the file that it links to.
func Destination(target, name string) (string, error) {
	info, err := os.Stat(target)
	switch {
	case err == nil && info.IsDir():
		return filepath.Join(target, name), nil
	case target != "" && os.IsPathSeparator(target[len(target)-1]):
		return "", fmt.Errorf("there is no folder %s", target)
	}
	// A copy is moved into place, so it would take the place of a link such as /dev/stdout, or of a device.
	own, missing := os.Lstat(target)
	switch {
	case missing != nil || own.Mode().IsRegular():
		return target, nil
	case err != nil || !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is neither a file nor a folder, nor a link to one", target)
	}
	return filepath.EvalSymlinks(target)
}

// Unpack makes destination the stream's file or folder. A folder that is there already is added to.
func (u *Unpacker) Unpack(r *Reader, destination string) error {
	top, err := r.Next()
	if err != nil {
		return err
	}
	u.buffer = make([]byte, bufferSize)
	if top.Typeflag == tar.TypeDir {
		return u.unpackFolder(r, top, destination)
	}
	if u.root, err = os.OpenRoot(filepath.Dir(destination)); err != nil {
		return err
	}
	defer u.root.Close()
	if err := u.writeFile(filepath.Base(destination), top, r); err != nil {
		return err
	}
	if _, err := r.Next(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (u *Unpacker) unpackFolder(r *Reader, top *tar.Header, destination string) (err error) {
	var made []*tar.Header // they get their modes last, since those may forbid writing
	if err := os.Mkdir(destination, 0o700); err == nil {
		made = append(made, top)
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if u.root, err = os.OpenRoot(destination); err != nil {
		return err
	}
	defer u.root.Close()
	for {
		entry, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		isNewFolder, err := u.write(entry, r)
		if err != nil {
			return err
		}
		if isNewFolder {
			made = append(made, entry)
		}
	}
	for _, entry := range slices.Backward(made) {
		name := below(entry.Name)
		if err := errors.Join(u.root.Chtimes(name, entry.ModTime, entry.ModTime), u.root.Chmod(name, u.mode(entry))); err != nil {
			return err
		}
	}
	return nil
}

func (u *Unpacker) write(entry *tar.Header, contents io.Reader) (isNewFolder bool, err error) {
	name := below(entry.Name)
	switch {
	case u.Skip != nil && u.Skip(name):
		return false, nil
	case entry.Typeflag == tar.TypeDir:
		return u.makeFolder(name)
	case entry.Typeflag == tar.TypeReg:
		return false, u.writeFile(name, entry, contents)
	case u.Guarded && leadsOut(name, entry.Linkname):
		u.LeftOut = append(u.LeftOut, name)
		return false, nil
	}
	return false, u.replace(name, func(draft string) error { return u.root.Symlink(entry.Linkname, draft) })
}

func (u *Unpacker) mode(entry *tar.Header) fs.FileMode {
	if u.Guarded {
		return permissions(entry) &^ 0o022
	}
	return permissions(entry)
}

func (u *Unpacker) makeFolder(name string) (isNew bool, err error) {
	err = u.root.Mkdir(name, 0o700)
	if !errors.Is(err, fs.ErrExist) {
		return err == nil, err
	}
	info, err := u.root.Lstat(name)
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%q is a folder, and cannot take the place of the file or link of that name", name)
	}
	return false, err
}

func (u *Unpacker) writeFile(name string, entry *tar.Header, contents io.Reader) error {
	return u.replace(name, func(draft string) error {
		file, err := u.root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		// The wrapper hides ReadFrom, which would not use the buffer.
		_, err = io.CopyBuffer(struct{ io.Writer }{file}, contents, u.buffer)
		return errors.Join(err, file.Chmod(u.mode(entry)), file.Close(), u.root.Chtimes(draft, entry.ModTime, entry.ModTime))
	})
}

// replace has create make a draft beside name, and moves that into place.
func (u *Unpacker) replace(name string, create func(draft string) error) error {
	draft := path.Join(path.Dir(name), ".part-"+rand.Text())
	err := create(draft)
	if err == nil {
		err = u.root.Rename(draft, name)
	}
	if err == nil {
		return nil
	}
	_ = u.root.Remove(draft)
	// The system's errors name the draft, which means nothing to a user.
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	} else if failure, ok := errors.AsType[*os.LinkError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("writing %q: %w", name, err)
}

// leadsOut reports whether a link may point outside the top. It may climb only at its start,
// through the real folders above it: after a step into another link, ".." could be anywhere.
func leadsOut(link, target string) bool {
	if path.IsAbs(target) || strings.ContainsAny(target, `\:`) {
		return true
	}
	steps := strings.Split(target, "/")
	climbs := 0
	for climbs < len(steps) && steps[climbs] == ".." {
		climbs++
	}
	return climbs > strings.Count(link, "/") || slices.Contains(steps[climbs:], "..")
}
