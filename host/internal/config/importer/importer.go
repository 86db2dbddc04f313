// Package importer turns other programs' lists of MCP servers into HCL:
// the mcpServers JSON of desktop clients, Codex's TOML, and UFO's mcp.yaml.
package importer

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/config/textfile"
)

const maxFileSize = 16 << 20 // Claude Code keeps its history in the same file

// Convert returns the HCL for a file, and a warning for each thing that it could not carry over.
func Convert(path string) (hcl []byte, warnings []string, err error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, nil, err
	}
	doc := new(document)
	switch {
	case strings.EqualFold(filepath.Ext(path), ".toml"):
		err = doc.readCodex(path, text)
	case isJSON(path, text):
		err = doc.readClients(path, text)
	default:
		err = doc.readUFO(text)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return doc.format(), doc.warnings, nil
}

func isJSON(path string, text []byte) bool {
	ext := strings.ToLower(filepath.Ext(path))
	if slices.Contains([]string{".yaml", ".yml"}, ext) {
		return false
	}
	text = bytes.TrimSpace(text)
	return strings.HasPrefix(ext, ".json") || bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("/"))
}
