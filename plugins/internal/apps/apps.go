// Package apps holds the drivers for what a tree cannot do well: a sheet, a page's date field, an upload.
// A driver knows a kind of element, whichever toolkit draws it.
package apps

import (
	"context"

	"github.com/deskhost/deskhost/plugins/internal/act"
)

// Drivers lists them, for act.New.
func Drivers() []act.Driver {
	return []act.Driver{
		dateDriver(), textDateDriver(), uploadDriver(), sheetDriver(), documentDriver(), commitDriver(), listButtonDriver(),
		dropDownDriver(), sliderDriver(), colorDriver(), gridCellDriver(),
	}
}

// typeAsValue serves type_text for an element that is set, and not typed into.
func typeAsValue(ctx context.Context, s *act.Session, f *act.Field, in act.Typing) (string, error) {
	done, err := s.SetAndSay(ctx, f.Element, in.Text)
	if err != nil {
		return "", err
	}
	return s.Submit(ctx, in, done)
}
