package ufo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/deskhost/deskhost/sdk"
)

func declarePDF(p *sdk.Plugin) {
	unhurried := defaults(args{"simulate_human": true})
	sdk.Tool(p, "extract_pdf_text", "Return the text of a PDF file, page by page.", pdfText, sdk.ReadOnly(), unhurried)
	sdk.Tool(p, "list_pdfs_in_directory", "List the paths of the PDF files in a directory.", listPDFs, sdk.ReadOnly())
	sdk.Tool(p, "extract_all_pdfs_text", "Return the text of each PDF file in a directory, by the file's name.", allPDFsText, sdk.ReadOnly(), unhurried)
}

type pace struct {
	SimulateHuman *bool `json:"simulate_human,omitempty" jsonschema:"ignored: the file is read without being shown"`
}

type pdfArgs struct {
	Path string `json:"pdf_path"`
	pace
}

func isPDF(path string) bool { return strings.EqualFold(filepath.Ext(path), ".pdf") }

func pdfText(ctx context.Context, in pdfArgs) (string, error) {
	if !isPDF(in.Path) {
		return "", fmt.Errorf("%.200q is not a PDF file", in.Path)
	}
	lines, err := readDocument(ctx, args{"path": in.Path})
	page := 1
	for i, line := range lines {
		if line == fmt.Sprint("page ", page) {
			lines[i] = fmt.Sprintf("--- Page %d ---", page)
			page++
		}
	}
	return strings.Join(lines, "\n"), err
}

type directoryArgs struct {
	Directory string `json:"directory_path"`
}

func listPDFs(_ context.Context, in directoryArgs) (paths []string, err error) {
	dir := inHome(in.Directory)
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && isPDF(path) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

type allPDFsArgs struct {
	directoryArgs
	pace
}

// allPDFsText gives a file that cannot be read the reason in place of its text.
func allPDFsText(ctx context.Context, in allPDFsArgs) (map[string]string, error) {
	paths, err := listPDFs(ctx, in.directoryArgs)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return map[string]string{"message": "There is no PDF file in " + in.Directory}, nil
	}
	texts, failures := map[string]string{}, 0
	for _, path := range paths {
		text, err := pdfText(ctx, pdfArgs{Path: path})
		if err != nil {
			if failures++; failures == len(paths) || ctx.Err() != nil {
				return nil, err
			}
			text = "Error: " + err.Error()
		}
		texts[filepath.Base(path)] = text
	}
	return texts, nil
}
