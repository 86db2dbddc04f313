package ufo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/sdk"
)

func declarePowerPoint(p *sdk.Plugin) {
	documentTool(p, powerPointRoot, "set_background_color", "Give slides a plain background.", setBackground, sdk.Range("slide_index", 1, 1e6))
	documentTool(p, powerPointRoot, "save_as", "Save or export the presentation, without a dialog. The default format is .pptx.",
		savePresentation, saveDefaults(), defaults(args{"current_slide_only": false}))
}

type backgroundArgs struct {
	Color  string `json:"color" jsonschema:"RRGGBB, in hexadecimal"`
	Slides []int  `json:"slide_index,omitempty" jsonschema:"the first slide is 1; default: all"`
}

func setBackground(ctx context.Context, d document, in backgroundArgs) (string, error) {
	if len(in.Slides) == 0 {
		return d.edit(ctx, args{"op": "background", "color": in.Color})
	}
	var edits []args
	for _, slide := range in.Slides {
		edits = append(edits, args{"op": "background", "color": in.Color, "slide": slide})
	}
	return d.edit(ctx, edits...)
}

type presentationArgs struct {
	saveArgs
	CurrentOnly bool `json:"current_slide_only,omitempty" jsonschema:"for a picture format: only the current slide, not a directory with a file for each"`
}

var (
	pictureExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff"}
	slideLine         = regexp.MustCompile(`^slide \d+`)
)

func savePresentation(ctx context.Context, d document, in presentationArgs) (string, error) {
	path, err := in.path(ctx, d, ".pptx")
	if err != nil {
		return "", err
	}
	extension := filepath.Ext(path)
	if slices.Contains(pictureExtensions, strings.ToLower(extension)) && !in.CurrentOnly {
		lines, err := d.lines(ctx)
		if err != nil {
			return "", err
		}
		if slides := len(slices.DeleteFunc(lines, func(line string) bool { return !slideLine.MatchString(line) })); slides > 1 {
			return exportSlides(ctx, d, inHome(strings.TrimSuffix(path, extension)), extension, slides)
		}
	}
	return d.act(ctx, "save_document", args{"path": path})
}

func exportSlides(ctx context.Context, d document, dir, extension string, slides int) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	for slide := 1; slide <= slides; slide++ {
		path := filepath.Join(dir, fmt.Sprintf("Slide%d%s", slide, extension))
		if _, err := d.act(ctx, "save_document", args{"path": path, "slide": slide}); err != nil {
			return "", fmt.Errorf("slide %d of %d: %w", slide, slides, err)
		}
	}
	return fmt.Sprintf("Exported %d slides to %s, as Slide1%s and so on.", slides, dir, extension), nil
}

// inHome reads a path as the office tools do: a relative one starts in the home directory.
func inHome(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	home, _ := os.UserHomeDir()
	if path == "~" {
		return home
	}
	return filepath.Join(home, strings.TrimPrefix(path, "~/"))
}
