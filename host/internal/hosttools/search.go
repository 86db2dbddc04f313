package hosttools

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/deskhost/deskhost/host/internal/router"
)

const (
	maxFound = 10
	maxWords = 32
	// nameWeight is how much more a word counts in a tool's name than in its description.
	nameWeight = 3
)

func wordsOf(query string) []string {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	return words[:min(len(words), maxWords)]
}

// search returns the tools that have any of the words, best first. A word that few tools have counts more.
func search(tools []router.ToolInfo, words []string) []router.ToolInfo {
	names, texts := make([]string, len(tools)), make([]string, len(tools))
	scores := map[string]float64{}
	for i, t := range tools {
		names[i] = strings.ToLower(t.Name)
		texts[i] = strings.ToLower(strings.Join([]string{t.Name, t.Namespace, string(t.Title), t.Description}, " "))
		if slices.Equal(wordsOf(t.Name), words) || slices.Equal(wordsOf(t.Key), words) {
			scores[t.Key] = math.Inf(1)
		}
	}
	for _, word := range words {
		for _, ending := range []string{"ies", "es", "s", "y"} {
			if stem, has := strings.CutSuffix(word, ending); has && len(stem) > 2 {
				word = stem
				break
			}
		}
		var having []int
		for i, text := range texts {
			if strings.Contains(text, word) {
				having = append(having, i)
			}
		}
		for _, i := range having {
			worth := math.Log(1 + float64(len(tools))/float64(len(having)))
			if strings.Contains(names[i], word) {
				worth *= nameWeight
			}
			scores[tools[i].Key] += worth
		}
	}
	tools = slices.DeleteFunc(tools, func(t router.ToolInfo) bool { return scores[t.Key] == 0 })
	slices.SortStableFunc(tools, func(a, b router.ToolInfo) int { return cmp.Compare(scores[b.Key], scores[a.Key]) })
	return tools
}
