package tree

import (
	"image"
	"strings"
	"unicode/utf16"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/atspi"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

// Under toolkit.Profile.TextInParent an object has its own text, in which a character stands for each
// child. The stretches between those become nodes, so that the tree is as other engines give it.
// Such a run has its parent's ID, and a Span.

// padding follows each character beyond U+FFFF, so that offsets count as in UTF-16.
const padding = "\ufeff"

func withoutPadding(p *toolkit.Profile, text string) string {
	if !p.PaddedText || !strings.Contains(text, padding) {
		return text
	}
	var previous rune
	return strings.Map(func(r rune) rune {
		isPadding := string(r) == padding && previous > 0xFFFF
		if previous = r; isPadding {
			return -1
		}
		return r
	}, text)
}

func isRun(n *desk.Node) bool { return n.Span != [2]int{} }

func hasWords(text string) bool {
	return strings.TrimSpace(strings.ReplaceAll(text, desk.Embedded, "")) != ""
}

// addRuns puts the runs of text among n's children, none of which may have been dropped yet.
func (w *walker) addRuns(n *desk.Node) {
	text := w.ownText[n]
	if text == "" || n.HoldsText && !strings.Contains(text, desk.Embedded) {
		return
	}
	objects, offset := n.Children, 0
	n.Children = nil
	for i, words := range strings.Split(text, desk.Embedded) {
		end := offset + len(utf16.Encode([]rune(words)))
		if words != "" {
			run := &desk.Node{
				ID: n.ID, Span: [2]int{offset, end}, Parent: n, Traits: &toolkit.Below(n).Traits,
				Role: desk.RoleStatic, Name: words, States: n.States & runStates,
				Box: n.Box, Clip: n.Clip, Popup: n.Popup, Offscreen: n.Offscreen, Hidden: n.Hidden,
			}
			n.Children, w.admitted[run], w.runIndex[run] = append(n.Children, run), true, i
		}
		if offset = end + 1; len(objects) > 0 {
			n.Children, objects = append(n.Children, objects[0]), objects[1:]
		}
	}
	n.Children = append(n.Children, objects...)
}

// runStates are those that a run has from its parent.
const runStates = desk.Visible | desk.Showing | desk.Sensitive | desk.Enabled | desk.Defunct

// askPlace queues the questions for n's States and Raw box.
func (c *controls) askPlace(q *atspi.Batch, n *desk.Node) {
	n.States, n.Raw = desk.Defunct, image.Rectangle{}
	states, box := ^desk.States(0), atspi.Extents(spaceOf(c.profile))
	if isRun(n) {
		states, box = runStates, atspi.RangeExtents(n.Span[0], n.Span[1])
	}
	atspi.Ask(q, n.ID, atspi.GetStates(), func(s desk.States) { n.States = s & states })
	atspi.Ask(q, n.ID, box, func(r image.Rectangle) { n.Raw = r })
}
