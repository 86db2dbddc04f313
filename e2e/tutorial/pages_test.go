package tutorial_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
)

func prose(t *testing.T, path string) string { return fenced.ReplaceAllString(read(t, path), "") }

// hasAnchor derives anchors from headings as GitHub does.
func hasAnchor(text, anchor string) bool {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(text, -1) {
		if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestLinksLeadSomewhere(t *testing.T) {
	top, _ := filepath.Glob(filepath.Join(Root(), "*.md"))
	docs, _ := filepath.Glob(filepath.Join(Root(), "docs", "*.md"))
	if len(top) == 0 || len(docs) == 0 {
		t.Fatal("found no pages")
	}
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, page := range append(top, docs...) {
		for _, m := range link.FindAllStringSubmatch(prose(t, page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", filepath.Base(page), m[1])
			} else if m[2] != "" && !hasAnchor(prose(t, target), m[2]) {
				t.Errorf("%s links to %s#%s, which is no heading", filepath.Base(page), m[1], m[2])
			}
		}
	}
}

func productSource(t *testing.T) string {
	var source strings.Builder
	for _, dir := range []string{"host", "plugins"} {
		err := filepath.WalkDir(filepath.Join(Root(), dir), func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				source.WriteString(read(t, path))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return source.String()
}

// The page's tables quote messages in their first column, with "…" for what varies.
func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	source := productSource(t)
	quotes := regexp.MustCompile("(?m)^\\| `([^`]+)`").FindAllStringSubmatch(read(t, filepath.Join(Root(), "docs/troubleshooting.md")), -1)
	if len(quotes) == 0 {
		t.Fatal("found no messages")
	}
	for _, quote := range quotes {
		for part := range strings.SplitSeq(quote[1], "…") {
			if part = strings.TrimSpace(part); !strings.Contains(source, part) {
				t.Errorf("no message in the code contains %q", part)
			}
		}
	}
}
