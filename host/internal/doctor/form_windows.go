package doctor

import (
	"fmt"
	"image"
	"io"
	"os"

	"github.com/deskhost/deskhost/internal/form"
	"github.com/deskhost/deskhost/internal/win32"
)

// ShowForm shows the form that a Windows desktop is checked on, and writes a line for each change, until it is closed.
func ShowForm(out io.Writer) error {
	win32.UseRealPixels()
	record := func(name, value string) { _, _ = fmt.Fprintln(out, formEntry(name, value)) }
	return form.Run(formTitle(os.Getpid()), image.Pt(340, 290), record, func(f *form.Form) {
		f.Menu("Check", "Menu item")
		f.Field(0, "Name", 0)
		f.DropDown(1, "Colour", win32.CBS_DROPDOWNLIST, "Red", "Green")
		f.Button(2, "Agree", win32.BS_AUTOCHECKBOX)
		f.Button(3, "Press", win32.BS_PUSHBUTTON)
		f.Pane(4)
	})
}
