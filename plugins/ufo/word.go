package ufo

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/sdk"
)

func declareWord(p *sdk.Plugin) {
	documentTool(p, wordRoot, "insert_table", "Add an empty table at the end of the document.", insertTable,
		sdk.Range("rows", 1, 10_000), sdk.Range("columns", 1, 63))
	documentTool(p, wordRoot, "select_text", "Select the first occurrence of a text, for instance to change its font.", selectText)
	documentTool(p, wordRoot, "select_table", "Select a table.", selectTable, sdk.Range("number", 1, 1e6))
	documentTool(p, wordRoot, "select_paragraph", "Select a run of paragraphs. Those in tables are not counted.", selectParagraphs, defaults(args{"non_empty": true}))
	documentTool(p, wordRoot, "save_as", "Save or export the document, without a dialog. The default format is .pdf.", saveAs(".pdf"), saveDefaults())
	documentTool(p, wordRoot, "set_font", "Set the font or the size of the selected text.", setFont)
}

type tableArgs struct {
	Rows    int `json:"rows"`
	Columns int `json:"columns"`
}

func insertTable(ctx context.Context, d document, in tableArgs) (string, error) {
	return d.edit(ctx, args{"op": "table", "values": slices.Repeat([][]string{make([]string, in.Columns)}, in.Rows)})
}

type findArgs struct {
	Text string `json:"text" jsonschema:"exactly as it stands in the document"`
}

func selectText(ctx context.Context, d document, in findArgs) (string, error) {
	return d.edit(ctx, args{"op": "select", "find": in.Text, "occurrence": 1})
}

type numberArgs struct {
	Number int `json:"number" jsonschema:"the first table is 1"`
}

func selectTable(ctx context.Context, d document, in numberArgs) (string, error) {
	return d.edit(ctx, args{"op": "select", "table": in.Number})
}

type paragraphArgs struct {
	Start    int   `json:"start_index" jsonschema:"the first paragraph is 1"`
	End      int   `json:"end_index" jsonschema:"the last one to select; -1 for the end of the document"`
	NonEmpty *bool `json:"non_empty,omitempty" jsonschema:"count only the paragraphs that have text"`
}

var paragraphLine = regexp.MustCompile(`^(\d+) \[.*?\] (.*)$`)

func selectParagraphs(ctx context.Context, d document, in paragraphArgs) (string, error) {
	first, last := max(in.Start, 1), in.End
	if last != -1 && last < first {
		return "", fmt.Errorf("end_index (%d) is before start_index (%d)", last, first)
	}
	if trueUnlessDenied(in.NonEmpty) {
		lines, err := d.lines(ctx)
		if err != nil {
			return "", err
		}
		var numbers []int
		for _, line := range lines {
			if m := paragraphLine.FindStringSubmatch(line); m != nil && strings.TrimSpace(m[2]) != "" {
				number, _ := strconv.Atoi(m[1])
				numbers = append(numbers, number)
			}
		}
		if max(first, last) > len(numbers) {
			return "", fmt.Errorf("there is no paragraph %d: the document has %d with text", max(first, last), len(numbers))
		}
		if first = numbers[first-1]; last != -1 {
			last = numbers[last-1]
		}
	}
	return d.edit(ctx, args{"op": "select", "paragraph": first, "to": last})
}

type fontArgs struct {
	Name *string `json:"font_name,omitempty" jsonschema:"leave it out to keep the font"`
	Size *int    `json:"font_size,omitempty" jsonschema:"in points; leave it out to keep the size"`
}

func setFont(ctx context.Context, d document, in fontArgs) (string, error) {
	if in.Name == nil && in.Size == nil {
		return "", errors.New("give font_name, font_size or both")
	}
	return d.edit(ctx, args{"op": "format", "font": in.Name, "size": in.Size})
}
