package officeexec

import "github.com/deskhost/deskhost/sdk"

const editDescription = `Edit an open LibreOffice document. Edits run in order, as one undo step; if one fails, none is kept. Text is entered exactly. Numbers are read_document's; -1 is the last. after: 0 is the start, default the end. Ops, with their fields:
Any: replace(find,text) replaces all. image(path,width,after|at|slide). select and delete take a TARGET. format(TARGET or the selection; font,size,bold,italic,underline,color,background,align).
Writer, TARGET = find,occurrence | paragraph,to | table: insert(text,after,style,list). replace(paragraph|table,range; text). format also style,list. table(values,after). insert_cells, delete_cells(table,range 2:3 or B:C).
Calc, TARGET = range | sheet: write(range,values). fill(range,text) copies a formula along. sort(range,columns,descending,header=true). chart(range,type,title,at,header): labels first, as A1:A9,C1:C9. format also number_format,width (0 fits),merge,hidden. insert_cells, delete_cells(range 2:3 or B:C). order_columns(columns). add_sheet(title,after). set_sheet(sheet,title,after).
Impress, TARGET = slide,to,shape: add_slide(title,text,notes,layout,after): a line of text is a bullet, tabs indent. set_slide(slide, the same, shape); after moves it. background(color,slide,to).`

// edit has the fields of every op. Which of them an op takes is the signature of its function in the office package's python/.
type edit struct {
	Op   string  `json:"op"`
	Text *string `json:"text,omitempty"`

	Find       *string `json:"find,omitempty"`
	Occurrence *int    `json:"occurrence,omitempty"`
	Paragraph  *int    `json:"paragraph,omitempty"`
	To         *int    `json:"to,omitempty"`
	After      *int    `json:"after,omitempty"`
	Table      *int    `json:"table,omitempty"`
	Range      *string `json:"range,omitempty"`
	Sheet      *string `json:"sheet,omitempty"`
	At         *string `json:"at,omitempty" jsonschema:"a cell"`
	Slide      *int    `json:"slide,omitempty"`
	Shape      *int    `json:"shape,omitempty"`

	Style        *string  `json:"style,omitempty" jsonschema:"as Heading 1"`
	List         *string  `json:"list,omitempty"`
	Font         *string  `json:"font,omitempty"`
	Size         *float64 `json:"size,omitempty"`
	Bold         *bool    `json:"bold,omitempty"`
	Italic       *bool    `json:"italic,omitempty"`
	Underline    *bool    `json:"underline,omitempty"`
	Color        *string  `json:"color,omitempty" jsonschema:"#RRGGBB"`
	Background   *string  `json:"background,omitempty"`
	Align        *string  `json:"align,omitempty"`
	NumberFormat *string  `json:"number_format,omitempty"`
	Width        *float64 `json:"width,omitempty" jsonschema:"cm"`
	Merge        *bool    `json:"merge,omitempty"`
	Hidden       *bool    `json:"hidden,omitempty"`

	Values     rows     `json:"values,omitzero"`
	Columns    []string `json:"columns,omitzero" jsonschema:"headings or letters"`
	Descending *bool    `json:"descending,omitempty"`
	Header     *bool    `json:"header,omitempty"`
	Type       *string  `json:"type,omitempty"`
	Title      *string  `json:"title,omitempty"`
	Notes      *string  `json:"notes,omitempty"`
	Layout     *string  `json:"layout,omitempty"`
	Path       *string  `json:"path,omitempty"`
}

var editOptions = []sdk.ToolOption{
	sdk.Enum("edits.list", "bullet", "number", "none"),
	sdk.Enum("edits.align", "left", "center", "right", "justify"),
	sdk.Enum("edits.type", "column", "bar", "line", "pie", "area", "scatter"),
	sdk.Enum("edits.layout", "title", "content", "two_content", "title_only", "blank"),
	sdk.Range("edits.size", 1, 999),
	sdk.Range("edits.width", 0, 100),
}
