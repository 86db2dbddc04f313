package link

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// maxProgram bounds a program that is copied into a desktop, where it lies in memory.
const maxProgram = 1 << 30

// program names the contents of a file on the host.
type program struct {
	Name   string
	Size   int64
	SHA256 string
}

// openProgram opens a host's file that a desktop of some system and architecture is to run.
// It returns no file when the host has none, and the desktop must look for its own.
func openProgram(path, system, arch string) (*os.File, *program, error) {
	if filepath.Base(path) == path {
		return nil, nil, nil
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, nil
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > maxProgram:
		return nil, nil, fmt.Errorf("%s is over 1 GiB, too large to copy into a desktop; install it there", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	head := make([]byte, 20)
	_, _ = file.ReadAt(head, 0) // a script may be shorter
	if kind := foreign(head, system, arch); kind != "" {
		_ = file.Close()
		return nil, nil, fmt.Errorf("%s is %s, but the desktop's architecture is %s/%s; build it with GOOS=%[3]s GOARCH=%[4]s",
			path, kind, system, arch)
	}
	sum, err := digest(io.NewSectionReader(file, 0, info.Size()))
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	name := filepath.Base(path)
	if system == "windows" && filepath.Ext(name) == "" {
		name += ".exe"
	}
	return file, &program{Name: name, Size: info.Size(), SHA256: sum}, nil
}

// foreign says what a file that begins with head is, if that system on arch cannot run it.
func foreign(head []byte, system, arch string) string {
	switch {
	case bytes.HasPrefix(head, []byte("MZ")) && system != "windows":
		return "a program for Windows"
	case bytes.HasPrefix(head, []byte("\xcf\xfa\xed\xfe")), bytes.HasPrefix(head, []byte("\xca\xfe\xba\xbe")):
		return "a program for macOS"
	case !bytes.HasPrefix(head, []byte(elf.ELFMAG)):
		return ""
	case system == "windows":
		return "a program for Linux"
	}
	machine := elf.Machine(binary.LittleEndian.Uint16(head[18:]))
	if elf.Data(head[elf.EI_DATA]) == elf.ELFDATA2MSB {
		machine = elf.Machine(binary.BigEndian.Uint16(head[18:]))
	}
	built := map[elf.Machine]string{
		elf.EM_X86_64: "amd64", elf.EM_386: "386", elf.EM_AARCH64: "arm64", elf.EM_ARM: "arm",
		elf.EM_RISCV: "riscv64", elf.EM_PPC64: "ppc64le", elf.EM_S390: "s390x", elf.EM_LOONGARCH: "loong64",
	}[machine]
	if built == "" || built == arch || built == "386" && arch == "amd64" {
		return ""
	}
	return "a program for " + built
}

func digest(r io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, r)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// isAt reports whether the file at path is this program.
func (p *program) isAt(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() != p.Size {
		return false
	}
	if runtime.GOOS != "windows" && info.Mode()&0o111 == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	sum, err := digest(file)
	return err == nil && sum == p.SHA256
}

// find returns a path at which the desktop has the program, and asks the host for a
// copy if there is none. The original comes first, as it may need the files beside it.
func (p *program) find(original, store string, host io.ReadWriter) (string, error) {
	path := filepath.Join(store, p.SHA256, p.Name)
	for _, candidate := range []string{original, path} {
		if filepath.IsAbs(candidate) && p.isAt(candidate) { // a host's path has no drive, which Windows would guess
			return candidate, nil
		}
	}
	if err := send(host, reply{Upload: true}); err != nil {
		return "", err
	}
	contents := io.LimitReader(host, p.Size)
	if err := p.save(path, contents); err != nil {
		_, _ = io.Copy(io.Discard, contents) // the host reads the reply only when it has sent all
		return "", fmt.Errorf("copying %s into the desktop: %s", p.Name, err.Error())
	}
	return path, nil
}

func (p *program) save(path string, contents io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".part-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	sum, err := digest(io.TeeReader(contents, file))
	if err := errors.Join(err, file.Chmod(0o700), file.Close()); err != nil {
		return err
	}
	if sum != p.SHA256 {
		return errors.New("the file changed meanwhile; try again")
	}
	return os.Rename(file.Name(), path)
}
