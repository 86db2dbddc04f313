package launch

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/allow"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

// A kind is a sort of document, and the programs that open it, the best first.
type kind struct {
	name       string
	extensions string
	programs   []string
}

var (
	browsers = []string{"chromium", "chromium-browser", "google-chrome", "firefox", "firefox-esr"}

	page     = kind{"a web page", "html htm xhtml svg", browsers}
	folder   = kind{"a folder", "", []string{"thunar", "pcmanfm", "nautilus", "dolphin", "nemo", "caja"}}
	mail     = kind{"mail", "eml", []string{"thunderbird", "evolution"}}
	plain    = kind{"a text file", "txt md log json xml yaml yml toml ini conf", []string{"mousepad", "gnome-text-editor", "gedit", "featherpad", "kate", "geany"}}
	anything = kind{name: "this kind of target"}

	kinds = []kind{
		page, mail, plain,
		{"a text document", "odt fodt ott doc docx rtf", []string{"lowriter", "libreoffice", "soffice"}},
		{"a spreadsheet", "ods fods ots xls xlsx xlsm csv tsv", []string{"localc", "libreoffice", "soffice"}},
		{"a presentation", "odp fodp otp ppt pptx", []string{"loimpress", "libreoffice", "soffice"}},
		{"a drawing", "odg fodg", []string{"lodraw", "libreoffice", "soffice"}},
		{"a PDF file", "pdf", slices.Concat([]string{"evince", "okular", "atril"}, browsers)},
		{"a picture", "png jpg jpeg gif webp bmp", slices.Concat([]string{"eog", "ristretto", "gpicview"}, browsers, []string{"gimp"})},
		{"audio or video", "mp3 wav ogg flac mp4 webm", slices.Concat([]string{"vlc", "mpv"}, browsers)},
	}
)

// An Opener is the command that opens a URL or a file.
type Opener struct {
	Command   []string
	IsBrowser bool
}

// OpenerFor picks the program for a URL or a file among those that are installed and allowed.
// One that has a window among open is preferred.
func OpenerFor(target string, open []desk.Window, allowed allow.List) (Opener, error) {
	target, k, err := classify(strings.TrimSpace(target))
	if err != nil {
		return Opener{}, err
	}
	candidates := programsFor(k)
	if len(candidates) == 0 {
		return Opener{}, fmt.Errorf("no program is known for %s; use launch_app", k.name)
	}
	installed := slices.DeleteFunc(slices.Clone(candidates), func(program string) bool {
		_, err := lookPath(program)
		return err != nil
	})
	if len(installed) == 0 {
		return Opener{}, fmt.Errorf("no program for %s is installed; it takes one of %s, or use launch_app", k.name, strings.Join(candidates, ", "))
	}
	usable := slices.DeleteFunc(slices.Clone(installed), func(program string) bool { return allowed.Check([]string{program}) != nil })
	if len(usable) == 0 {
		return Opener{}, allowed.Check(installed)
	}
	program := usable[max(0, slices.IndexFunc(usable, func(program string) bool {
		isPeer := slices.Contains(browsers, program) == slices.Contains(browsers, usable[0])
		return isPeer && slices.ContainsFunc(open, func(w desk.Window) bool { return Resembles(w, program) })
	}))]
	if runtime.GOOS == "windows" { // where no tree tells that a page has loaded
		return Opener{Command: []string{program, target}}, nil
	}
	if strings.Contains(program, "chrom") {
		return Opener{[]string{program, "--no-first-run", "--no-default-browser-check", target}, true}, nil
	}
	return Opener{[]string{program, target}, slices.Contains(browsers, program)}, nil
}

var (
	hasScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+:`)
	localHost = regexp.MustCompile(`^(localhost|[0-9]+(\.[0-9]+){3})(:[0-9]+)?([/?#]|$)`)
	namedHost = regexp.MustCompile(`^([\pL\pN-]+\.)+\pL{2,}(:[0-9]+)?([/?#]|$)`)
)

// classify returns a URL with its scheme or an absolute path, so never what a program could take for a flag.
func classify(target string) (string, kind, error) {
	if target == "" {
		return "", kind{}, errors.New("the target is empty; give a URL or a file's path")
	}
	path, k, errFile := classifyFile(target)
	_, isFileName := kindByExtension(strings.SplitN(target, "/", 2)[0])
	switch {
	case errFile == nil, isFileName && !hasScheme.MatchString(target):
		return path, k, errFile
	case localHost.MatchString(target):
		return "http://" + target, page, nil
	case namedHost.MatchString(target):
		return "https://" + target, page, nil
	case hasScheme.MatchString(target):
		return classifyURL(target)
	}
	return "", kind{}, errFile
}

func classifyURL(target string) (string, kind, error) {
	scheme, _, _ := strings.Cut(target, ":")
	switch strings.ToLower(scheme) {
	case "http", "https", "about", "data":
		return target, page, nil
	case "mailto":
		return target, mail, nil
	case "file":
		u, err := url.Parse(target)
		if err != nil {
			return "", kind{}, fmt.Errorf("%.200q is no valid URL", target)
		}
		if runtime.GOOS == "windows" { // as in file:///C:/a.txt
			u.Path = strings.TrimPrefix(u.Path, "/")
		}
		path, k, err := classifyFile(u.Path)
		if k.name == page.name {
			return target, k, err // with its query and fragment
		}
		return path, k, err
	}
	return target, anything, nil
}

func classifyFile(name string) (string, kind, error) {
	if home, err := os.UserHomeDir(); err == nil && (name == "~" || strings.HasPrefix(name, "~/")) {
		name = home + name[1:]
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return "", kind{}, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", kind{}, fmt.Errorf("cannot open %.200q on this desktop: %w; give a file's path, or a URL with its scheme", path, errors.Unwrap(err))
	case info.IsDir():
		return path, folder, nil
	case !info.Mode().IsRegular():
		return "", kind{}, fmt.Errorf("%.200q is no regular file", path)
	}
	if k, ok := kindByExtension(path); ok {
		return path, k, nil
	}
	k, err := kindByContent(path)
	return path, k, err
}

func kindByExtension(name string) (kind, bool) {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))
	for _, k := range kinds {
		if slices.Contains(strings.Fields(k.extensions), extension) {
			return k, true
		}
	}
	return anything, false
}

func kindByContent(path string) (kind, error) {
	file, err := os.Open(path)
	if err != nil {
		return kind{}, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 512))
	if strings.HasPrefix(http.DetectContentType(start), "text/") {
		return plain, err
	}
	return anything, err
}
