package office

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestCalc(t *testing.T) {
	t.Parallel()
	d := start(t, shell)

	t.Run("task: a formula column, a sort and a chart in 500 rows", func(t *testing.T) {
		table, totals := rows{{"Item", "Count", "Price"}}, []string{}
		var products []int
		for i := range 500 {
			table = append(table, []any{fmt.Sprintf("%03d", i), i*37%101 + 1, i%13 + 1})
			products = append(products, (i*37%101+1)*(i%13+1))
		}
		slices.Sort(products)
		for _, product := range slices.Backward(products) {
			totals = append(totals, strconv.Itoa(product))
		}

		d.open(t, "--calc")
		d.do(t, "write_range", args{"range": "A1", "values": table}, "Sheet1.A1:C501")
		d.edit(t,
			args{"op": "write", "range": "D1", "values": rows{{"Total"}}},
			args{"op": "fill", "range": "D2:D501", "text": "=B2*C2"},
			args{"op": "sort", "columns": []string{"Total"}, "descending": true},
			args{"op": "chart", "range": "A1:A11,D1:D11", "type": "line", "title": "Best"},
		)
		d.save(t, "sales.xlsx")
		d.wantFewCalls(t)

		sheet := d.part(t, "sales.xlsx", "xl/worksheets/sheet1.xml")
		equal(t, "the totals", all(`<f[^>]*>B\d+\*C\d+</f><v>(\d+)</v>`, sheet), totals)
		hosttest.Contains(t, sheet, ">B2*C2<", ">B501*C501<")
		hosttest.Contains(t, d.part(t, "sales.xlsx", "xl/sharedStrings.xml"), ">007<")
		hosttest.Contains(t, d.part(t, "sales.xlsx", "xl/charts/chart1.xml"), "<c:lineChart>", "Sheet1!$A$2:$A$11", "Sheet1!$D$2:$D$11", ">Best<")
	})

	t.Run("a batch is all or nothing", func(t *testing.T) {
		state := func() string {
			return d.listing(t) + d.Call(t, "read_range", args{"range": "Sheet1.A1:H9", "formulas": true}).Text
		}
		d.wantAllOrNothing(t, state,
			args{"op": "write", "range": "F2", "values": rows{{"into", nil, "empty cells"}}},
			args{"op": "image", "path": inside + "picture.png", "at": "F30"},
			args{"op": "order_columns", "columns": []string{"Total", "Item"}},
			args{"op": "insert_cells", "range": "2:3"},
			args{"op": "format", "range": "A2:B2", "merge": true, "bold": true},
			args{"op": "format", "range": "6:7", "hidden": true},
			args{"op": "add_sheet", "title": "More"},
			args{"op": "set_sheet", "sheet": "More", "title": "First", "after": 0},
		)
		hosttest.Contains(t, state(), `sheet "First": empty`, "hidden rows 6:7; merged A2:B2; 1 chart", "Total\tItem\tCount\tPrice", "=C4*D4")
	})

	t.Run("text stays text", func(t *testing.T) {
		given := []any{"007", "1/2", "+1", "TRUE", "'q", " 5 ", "2024-01-01", "teh", 1.5, "x"}
		d.edit(t, args{"op": "select", "sheet": "First"})
		d.do(t, "write_range", args{"range": "A1", "values": rows{given}})
		d.do(t, "write_range", args{"range": "First!A2", "values": rows{append(given, "=SUM(I1,First!I2)", true)}}, `K2 gives "3"`)
		d.edit(t, args{"op": "replace", "find": "x", "text": "08", "sheet": "First"})
		d.save(t, "first.csv")
		const line = "007,1/2,+1,TRUE,'q, 5 ,2024-01-01,teh,1.5,08"
		equal(t, "the file", strings.ReplaceAll(d.read(t, "first.csv"), `"`, ""), line+",,\n"+line+",3,TRUE\n")
		d.do(t, "read_range", args{"range": "A2:L2", "json": true}, `["007", "1/2", "+1", "TRUE", "'q", " 5 ", "2024-01-01", "teh", 1.5, "08", 3, true]`)
		d.do(t, "write_range", args{"range": "A3", "values": rows{{"=1/0", "a\tb"}}}, "A3 #DIV/0!")
		equal(t, "the cells", d.do(t, "read_range", args{"range": "A3:B3"}), "#DIV/0!\t\"a\tb\"")
		d.Fail(t, "write_range", args{"range": "A1:B1", "values": rows{{1, 2, 3}}}, "do not fit")
		d.Fail(t, "write_range", args{"range": "A1", "values": rows{{int64(1<<53 + 1)}}}, "pass it as a string")
	})

	t.Run("an open range comes in pages", func(t *testing.T) {
		var table rows
		var want, got []string
		for i := range 3000 {
			want = append(want, fmt.Sprintf("%030d", i))
			table = append(table, []any{want[i]})
		}
		d.do(t, "write_range", args{"range": "N1", "values": table})
		pages := 0
		for next := []string{"First.N:N"}; next != nil; pages++ {
			text := d.do(t, "read_range", args{"range": next[0]})
			got, next = append(got, all(`(\d{30})`, text)...), all(`follow; read (\S+)\]`, text)
		}
		equal(t, "the column", got, want)
		equal(t, "the pages", pages, 3)
	})

	t.Run("a table below empty rows, with years for headings", func(t *testing.T) {
		d.edit(t,
			args{"op": "add_sheet", "title": "Years"},
			args{"op": "write", "range": "Years.B3", "values": rows{{"Name", 2023, 2024}, {"z", 1, 2}, {"a", 3, 4}}},
			args{"op": "sort", "sheet": "Years", "columns": []string{"B"}},
		)
		equal(t, "the rows", d.do(t, "read_range", args{"range": "Years.B3:B5"}), "Name\na\nz")
		hosttest.Contains(t, d.edit(t, args{"op": "chart", "range": "Years.B3:C5"}), "charted as data")
		d.edit(t, args{"op": "chart", "range": "Years.B3:D5", "header": true})
		d.save(t, "sales.fods")
		hosttest.Contains(t, d.read(t, "sales.fods"), `values-cell-range-address="Years.D4:Years.D5"`)
		d.save(t, "sales.xlsx") // the name by which later steps know it
	})

	t.Run("fill leaves no hidden cell out", func(t *testing.T) {
		d.edit(t,
			args{"op": "fill", "range": "Years.F7:H9", "text": "=1"},
			args{"op": "format", "range": "Years.8:8", "hidden": true},
			args{"op": "format", "range": "Years.G:G", "hidden": true},
		)
		d.refuse(t, args{"op": "fill", "range": "Years.F7:F9", "text": "=2"}, "hidden")
		d.refuse(t, args{"op": "fill", "range": "Years.F7:H7", "text": "=2"}, "hidden")
	})

	t.Run("an array of strings in Excel's notation keeps its rows", func(t *testing.T) {
		d.do(t, "write_range", args{"range": "Years.A1", "values": rows{{`=INDEX({"a","b";"c,""};","d"},2,1)`}}}, `gives "c,\"};"`)
	})

	t.Run("a cell in edit is an error", func(t *testing.T) {
		d.do(t, "press_keys", args{"keys": "F2"})
		write := args{"range": "A9", "values": rows{{1}}}
		d.Fail(t, "write_range", write, "a cell is being edited")
		d.do(t, "press_keys", args{"keys": "Escape"})
		poll.Until(t, "the cell can be written", func() bool { return !d.Try(t, "write_range", write).IsError })
	})

	t.Run("a CSV file keeps its text and its separator", func(t *testing.T) {
		d.write(t, "codes.csv", []byte("007,1/2,+1,=1+1,12345678901234567890\n"))
		d.do(t, "read_document", args{"path": inside + "codes.csv"}, "007\t1/2\t+1\t=1+1\t12345678901234567890")

		d.write(t, "prices.csv", []byte("Tea;3\n"))
		d.open(t, "--infilter=CSV:59,34,76", inside+"prices.csv")
		d.do(t, "wait_for", args{"window": "prices", "timeout_ms": hosttest.Patience.Milliseconds()})
		d.do(t, "write_range", args{"window": "prices", "range": "B1", "values": rows{{4}}})
		d.do(t, "save_document", args{"window": "prices"})
		equal(t, "the file", strings.ReplaceAll(d.read(t, "prices.csv"), `"`, ""), "Tea;4\n")
	})

	t.Run("merged, hidden and protected cells, in a LibreOffice with its own profile", func(t *testing.T) {
		// The desktop's settings come along, since a new profile greets its user with a modal dialog.
		// They list the first one's open document, which the second must not offer to recover.
		d.do(t, "execute_command", args{"command": "mkdir -p /tmp/other/user && cp ~/.config/libreoffice/4/user/*.xcu /tmp/other/user"})
		d.open(t, "--norestore", "-env:UserInstallation=file:///tmp/other", inside+"awkward.fods")
		d.do(t, "wait_for", args{"window": "awkward", "timeout_ms": hosttest.Patience.Milliseconds()})
		on := func(a args) args { a["window"] = "awkward"; return a }
		d.do(t, "read_document", on(args{}), "hidden rows 2:2; merged A1:B1", `sheet "Q1 '24": used A1; protected`)
		equal(t, "the cells", d.do(t, "read_range", on(args{"range": "Open"})), "Wide\t\nunseen\t\n2024-02-29\t2.5")
		equal(t, "the cell", d.do(t, "read_range", on(args{"range": "'Q1 ''24'.A:A"})), "7")
		d.Fail(t, "write_range", on(args{"range": "B1", "values": rows{{1}}}), "hidden under the merged cell A1:B1")
		d.Fail(t, "write_range", on(args{"range": "'Q1 ''24'.A1", "values": rows{{1}}}), "is protected")
		d.Fail(t, "edit_document", on(args{"edits": []args{{"op": "fill", "range": "C1:C3", "text": "=ROW()"}}}), "hidden rows")
		d.Fail(t, "read_range", on(args{"range": "Sheet1.A1"}), `no sheet "Sheet1"`)
		d.do(t, "read_range", args{"window": "sales", "range": "Sheet1.1:1"}, "Total")
		d.Fail(t, "read_document", args{"window": "no such"}, "awkward.fods", "sales.xlsx")
	})
}
