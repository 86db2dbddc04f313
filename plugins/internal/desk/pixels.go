package desk

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"image"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// PixelRef is the ref of a window as Backend.OCR reads it, and begins the refs of its nodes.
func PixelRef(w Window) string { return "ocr" + RefDigest(4, w.ID, w.PID) }

// RefDigest is a hash of some values, in lower-case letters and digits.
func RefDigest(length int, values ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, values...))
	return strings.ToLower(base32.HexEncoding.EncodeToString(sum[:]))[:length]
}

var lookalikes = strings.NewReplacer("I", "l", "1", "l", "|", "l", "0", "o", "?", ":", ";", ":", "‘", "'", "’", "'", "“", `"`, "”", `"`, "—", "-", " ", "")

// FoldLookalikes is Fold for text from OCR. It also removes spaces and accents, and the differences between characters that are drawn alike.
func FoldLookalikes(s string) string {
	withoutAccents := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(s))
	return Fold(lookalikes.Replace(withoutAccents))
}

// SameLine reports whether two boxes share over half the height of the lower one.
func SameLine(a, b image.Rectangle) bool {
	return 2*(min(a.Max.Y, b.Max.Y)-max(a.Min.Y, b.Min.Y)) > min(a.Dy(), b.Dy())
}
