package console

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"iter"
	"regexp"
	"strings"

	"github.com/deskhost/deskhost/host/internal/record"
)

// Export writes a recording as one HTML file: the console's trace viewer, with every step and picture. It loads nothing.
func Export(w io.Writer, r *record.Recording) error { return export(w, r, true) }

func export(w io.Writer, r *record.Recording, pictures bool) error {
	steps := make([]step, 0, len(r.Rows()))
	for _, row := range r.Rows() {
		steps = append(steps, stepOfRow(r, row))
	}
	// Each detail and picture is an element of its own, which is written as it is read, and parsed only when it is shown.
	var unread error
	var parts iter.Seq2[string, any] = func(yield func(string, any) bool) {
		written := map[string]bool{"": true}
		for _, s := range steps {
			var d detail
			if d, unread = detailOf(r, s.Number, pictures); unread != nil || !yield(fmt.Sprint("detail-", s.Number), d) {
				return
			}
			for _, name := range append([]string{d.Before, d.After}, d.Images...) {
				if written[name] {
					continue
				}
				written[name] = true
				picture, err := r.Picture(name) // the page says so at the step if one is missing
				if err == nil && !yield("picture-"+name, dataURL(picture.MIME, picture.Data)) {
					return
				}
			}
		}
	}
	script, style := bundle("export.js", map[string]bool{}), webFile("base.css")+webFile("trace.css")
	err := pages.ExecuteTemplate(w, "export.html", map[string]any{
		"Policy":  fmt.Sprintf("default-src 'none'; img-src data:; script-src %s; style-src %s; base-uri 'none'; form-action 'none'", hashSource(script), hashSource(style)),
		"Icon":    template.URL(dataURL("image/svg+xml", []byte(webFile("icon.svg")))),
		"Script":  template.JS(script),
		"Style":   template.CSS(style),
		"Session": summaryOf(r.Info()), "Steps": steps, "Parts": parts,
	})
	return cmp.Or(unread, err)
}

func dataURL(mime string, data []byte) string {
	return "data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(data)
}

// hashSource names an inline script or style in a content security policy.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// webFile returns one of the page's own files, with line ends as a browser's parser leaves them.
func webFile(name string) string {
	data, err := web.ReadFile("web/" + name)
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

var importLine = regexp.MustCompile(`(?m)^import \{[^}]*\} from "\./([^"]+)";\n`)

// bundle returns a module with those that it imports in place of its import lines, each once.
// They then share one scope, so their top-level names must differ.
func bundle(name string, included map[string]bool) string {
	if included[name] {
		return ""
	}
	included[name] = true
	return importLine.ReplaceAllStringFunc(webFile(name), func(line string) string {
		return bundle(importLine.FindStringSubmatch(line)[1], included)
	})
}
