// Package scaffold writes a new plugin project. One in Go builds with no copy of this module but the one that it is given.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"github.com/deskhost/deskhost/internal/version"
)

//go:embed all:project
var templates embed.FS

// namePattern keeps the example tool's listed name within what clients accept.
const namePattern = `^[A-Za-z][A-Za-z0-9_-]{0,31}$`

// project is what the templates see.
type project struct {
	Name, Tool, Version              string
	Binary, SDKDir, Go, Requirements string // of a project in Go
	Python                           string // the interpreter of one in Python
}

// New writes the project of the plugin name into dir, which must be missing or empty, and prints the next steps to out.
func New(dir, name, languageName string, out io.Writer) error {
	if !regexp.MustCompile(namePattern).MatchString(name) {
		return fmt.Errorf("%.80q cannot name a plugin: use a letter, then up to 31 letters, digits, underscores or hyphens", name)
	}
	p := project{Name: name, Tool: name + "_greet", Version: version.Number}
	l, err := prepare(languageName, &p)
	if err != nil {
		return err
	}
	if err := render("project/"+languageName, p, l.files); err != nil {
		return err
	}
	if err := write(dir, l.files); err != nil {
		return err
	}
	return printSteps(out, dir, p, l)
}

// render adds a file for each template below root.
func render(root string, p project, files map[string][]byte) error {
	return fs.WalkDir(templates, root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		t, err := template.ParseFS(templates, path)
		if err != nil {
			return err
		}
		var text bytes.Buffer
		err = t.Execute(&text, p)
		files[strings.TrimSuffix(strings.TrimPrefix(path, root+"/"), ".tmpl")] = text.Bytes()
		return err
	})
}

func write(dir string, files map[string][]byte) error {
	switch entries, err := os.ReadDir(dir); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s cannot hold the project: %w", dir, err)
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty; choose another name, or move it away", dir)
	}
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}
