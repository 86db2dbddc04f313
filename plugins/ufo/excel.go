package ufo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/sdk"
)

const maxRows, maxColumns = 1 << 20, 1 << 14

func declareExcel(p *sdk.Plugin) {
	start := []sdk.ToolOption{sdk.Range("start_row", 1, maxRows), sdk.Range("start_col", 1, maxColumns)}
	block := slices.Concat(start, []sdk.ToolOption{sdk.Range("end_row", -1, maxRows), sdk.Range("end_col", -1, maxColumns)})
	documentTool(p, excelRoot, "table2markdown", "Return all that a sheet holds, as a Markdown table.", sheetAsMarkdown, sdk.ReadOnly())
	documentTool(p, excelRoot, "insert_excel_table", "Write rows of values into a sheet. A string stays text, and = starts a formula.", writeTable, start...)
	documentTool(p, excelRoot, "select_table_range", "Select a block of cells, in place of dragging over it.", selectBlock, block...)
	documentTool(p, excelRoot, "save_as", "Save or export the workbook, without a dialog. The default format is .csv.", saveAs(".csv"), saveDefaults())
	documentTool(p, excelRoot, "reorder_columns", "Put a sheet's columns in order, by their headings in the first row. Those that are not named follow.", reorderColumns)
	documentTool(p, excelRoot, "get_range_values", "Return the values of a block of cells, as a list of rows.", readBlock, append(block, sdk.ReadOnly())...)
}

type sheetArgs struct {
	Sheet string `json:"sheet_name" jsonschema:"the sheet's name, or its number from 1"`
}

type sheet struct {
	name string
	last image.Point // the last column and row that are used, from 0
}

var sheetLine = regexp.MustCompile(`^sheet ` + jsonString + `: (?:empty|used (?:\w+:)?(\w+))`)

func (in sheetArgs) find(ctx context.Context, d document) (sheet, error) {
	lines, err := d.lines(ctx)
	if err != nil {
		return sheet{}, err
	}
	var sheets []sheet
	var names []string
	for _, line := range lines {
		if m := sheetLine.FindStringSubmatch(line); m != nil {
			last, _ := desk.ParseAddress(m[2])
			sheets, names = append(sheets, sheet{unquote(m[1]), last}), append(names, m[1])
		}
	}
	if at := slices.IndexFunc(sheets, func(s sheet) bool { return strings.EqualFold(s.name, in.Sheet) }); at >= 0 {
		return sheets[at], nil
	}
	if number, _ := strconv.Atoi(in.Sheet); 1 <= number && number <= len(sheets) {
		return sheets[number-1], nil
	}
	return sheet{}, fmt.Errorf("there is no sheet %.80q; the sheets are %.1000s", in.Sheet, strings.Join(names, ", "))
}

// cell names a cell of the sheet for our tools.
func (s sheet) cell(at image.Point) string {
	return "'" + strings.ReplaceAll(s.name, "'", "''") + "'." + desk.Address(at)
}

type startArgs struct {
	sheetArgs
	Row    int `json:"start_row" jsonschema:"the first row is 1"`
	Column int `json:"start_col" jsonschema:"column A is 1"`
}

type blockArgs struct {
	startArgs
	EndRow    int `json:"end_row" jsonschema:"-1 for the last row that is used"`
	EndColumn int `json:"end_col" jsonschema:"-1 for the last column that is used"`
}

// cells names the block for our tools.
func (in blockArgs) cells(ctx context.Context, d document) (string, error) {
	if in.EndRow == 0 || in.EndColumn == 0 {
		return "", errors.New("end_row and end_col count from 1, or are -1")
	}
	s, err := in.find(ctx, d)
	first, last := image.Pt(in.Column-1, in.Row-1), image.Pt(in.EndColumn-1, in.EndRow-1)
	if in.EndColumn == -1 {
		last.X = max(s.last.X, first.X)
	}
	if in.EndRow == -1 {
		last.Y = max(s.last.Y, first.Y)
	}
	return s.cell(first) + ":" + desk.Address(last), err
}

// rows keeps each value as it was written, so that a long number is not rounded on the way.
type rows = [][]json.RawMessage

type writeArgs struct {
	Table rows `json:"table" jsonschema:"a list of rows, each a list of strings and numbers"`
	startArgs
}

func writeTable(ctx context.Context, d document, in writeArgs) (string, error) {
	s, err := in.find(ctx, d)
	if err != nil {
		return "", err
	}
	return d.act(ctx, "write_range", args{"range": s.cell(image.Pt(in.Column-1, in.Row-1)), "values": in.Table})
}

func selectBlock(ctx context.Context, d document, in blockArgs) (string, error) {
	cells, err := in.cells(ctx, d)
	if err != nil {
		return "", err
	}
	return d.edit(ctx, args{"op": "select", "range": cells})
}

type orderArgs struct {
	sheetArgs
	Order []string `json:"desired_order" jsonschema:"the headings, in their new order"`
}

func reorderColumns(ctx context.Context, d document, in orderArgs) (string, error) {
	s, err := in.find(ctx, d)
	if err != nil {
		return "", err
	}
	return d.edit(ctx, args{"op": "order_columns", "sheet": s.name, "columns": in.Order})
}

// readBlock gives null for an empty cell.
func readBlock(ctx context.Context, d document, in blockArgs) (rows, error) {
	cells, err := in.cells(ctx, d)
	if err != nil {
		return nil, err
	}
	read, err := observe[struct {
		Values rows
		Rest   string
	}](ctx, "read_range", args{"window": d, "range": cells, "json": true})
	if read.Rest != "" {
		return nil, fmt.Errorf("that is too many cells; read %d rows at a time with get_range_values", len(read.Values))
	}
	for _, row := range read.Values {
		for x, value := range row {
			if string(value) == `""` {
				row[x] = nil
			}
		}
	}
	return read.Values, err
}

func sheetAsMarkdown(ctx context.Context, d document, in sheetArgs) (string, error) {
	values, err := readBlock(ctx, d, blockArgs{startArgs{in, 1, 1}, -1, -1})
	if err != nil {
		return "", err
	}
	escape := strings.NewReplacer("|", `\|`, "\n", "<br>")
	var lines []string
	for _, row := range values {
		fields := make([]string, len(row))
		for x, value := range row {
			if json.Unmarshal(value, &fields[x]) != nil {
				fields[x] = string(value) // a number, a truth value or nothing
			}
			fields[x] = escape.Replace(fields[x])
		}
		if strings.Join(fields, "") == "" {
			continue
		}
		if lines = append(lines, "| "+strings.Join(fields, " | ")+" |"); len(lines) == 1 {
			lines = append(lines, strings.Repeat("|---", len(row))+"|")
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "Empty sheet"), nil
}
