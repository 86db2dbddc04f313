package tool

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// repairOutput returns an output schema in a form that clients accept, or nil if it has none.
// The TypeScript client compiles each one as it lists the tools, and one fault loses it the whole list.
func repairOutput(raw json.RawMessage) json.RawMessage {
	root := mcpwire.Split(rewrite(raw, func(s *mcpwire.Object) {
		modernize(s)
		s.Remove("id")
		if s.Get("type") == nil {
			s.Remove("nullable")
		}
		if !fitsJavaScript(s.Text("pattern")) {
			s.Remove("pattern")
		}
	}))
	if rules, _ := vet(root, false); rules == nil || root.Text("type") != "object" {
		return nil
	}
	if root.Get("properties") != nil {
		root.Set("properties", spellOut(root.Child("properties")).Raw())
	}
	return root.Raw()
}

// patternPiece finds the escapes, classes and special groups of a regular expression.
var patternPiece = regexp.MustCompile(`(?s)\\.|\[(?:\\.|[^\]])*\]|\(\?.`)

// classPiece finds the escapes in a class, and a range that starts with one such as \w.
var classPiece = regexp.MustCompile(`(?s)\\[dswDSW]-[^\]]|\\.`)

// fitsJavaScript reports false for the syntax of Python and Go that JavaScript refuses in Unicode mode.
func fitsJavaScript(pattern string) bool {
	const escapes = `^$\.*+?()[]{}|/bBdDsSwWfnrtvcxukpP0123456789`
	for _, piece := range patternPiece.FindAllString(pattern, -1) {
		switch piece[0] {
		case '\\':
			if !strings.Contains(escapes, piece[1:]) {
				return false
			}
		case '(':
			if !strings.Contains(":=!<", piece[2:]) {
				return false
			}
		default:
			for _, inner := range classPiece.FindAllString(piece, -1) {
				if len(inner) > 2 || !strings.Contains(escapes+"-", inner[1:]) {
					return false
				}
			}
		}
	}
	return true
}
