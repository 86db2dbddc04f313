package ufo

import (
	"context"

	"github.com/deskhost/deskhost/sdk"
)

type selectArgs struct {
	ID   string `json:"id" jsonschema:"the window's id, exactly as the list of applications gives it"`
	Name string `json:"name" jsonschema:"the name that goes with that id"`
}

func declareHost(p *sdk.Plugin) {
	sdk.Tool(p, "select_application_window", "Bring an application's window to the front, and make it the one that the next sub-task works in.", selectWindow)
}

func selectWindow(ctx context.Context, in selectArgs) (args, error) {
	w, err := observe[window](ctx, "remember_window", args{"id": in.ID})
	if err != nil {
		return nil, err
	}
	if _, err := act(ctx, "manage_window", args{"window": w.ID, "op": "focus"}); err != nil {
		return nil, err
	}
	if w, err = findWindow(ctx, w.ID); err != nil {
		return nil, err
	}
	return args{"root_name": w.root(), "window_info": args{
		"name": w.Title, "title": w.Title, "text_content": w.Title, "class_name": w.App, "control_type": "Window",
		"rectangle":  args{"x": w.Bounds[0], "y": w.Bounds[1], "width": w.Bounds[2], "height": w.Bounds[3]},
		"is_visible": !w.Minimized, "is_minimized": w.Minimized, "is_active": w.Active,
		"annotation_id": nil, "handle": nil, "automation_id": nil, "is_enabled": nil, "source": nil,
		"process_id": nil, "process_name": nil, "is_maximized": nil,
	}}, nil
}
