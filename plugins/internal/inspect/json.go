package inspect

import (
	"context"
	"errors"

	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// JSONTrees is what Print lists, for programs.
type JSONTrees struct {
	Windows []ui.JSONItem `json:"windows"`
	Cut     bool          `json:"cut,omitempty"` // the application stopped answering, so this is only a part
}

// JSON is Print without a limit on the size, and always with bounds.
func (r *Reader) JSON(ctx context.Context, o PrintOptions) (trees JSONTrees, err error) {
	if o.Query != "" || o.MaxBytes != 0 {
		return trees, errors.New("json gives the whole tree, so it goes with neither query nor max_bytes")
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	o.Bounds = true
	roots, err := r.rootsToPrint(ctx, o)
	if err != nil {
		return trees, err
	}
	view, err := r.Backend.Screen.View()
	for _, root := range roots {
		trees.Windows = append(trees.Windows, root.JSON(view))
		trees.Cut = trees.Cut || root.Tree.Interrupted != nil
	}
	return trees, err
}
