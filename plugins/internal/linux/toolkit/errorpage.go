package toolkit

import (
	"slices"
	"strings"
)

// IsErrorPage reports whether a document with these attributes is what Firefox shows in place of a
// page. It tells the address that failed as its own, so only the class of its body gives it away.
func IsErrorPage(attributes map[string]string) bool {
	return slices.ContainsFunc(strings.Fields(attributes["class"]), func(class string) bool {
		return slices.Contains([]string{"neterror", "certerror", "felt-privacy-body"}, class)
	})
}
