package ufo

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// translate gives a result the shape that UFO's agents read.
func translate(command router.Command, result router.CommandResult, tools []router.ToolInfo) router.CommandResult {
	raw, _ := result.Result.(json.RawMessage)
	var listing struct{ Tools []router.ToolInfo }
	switch {
	case len(result.Attachments) > 0:
		result.Result = withAttachments(command.Name, result.Result, result.Attachments)
		result.Attachments, result.Attached = nil, 0
	case strings.HasSuffix(command.Name, "list_tools") && result.Namespace != nil && *result.Namespace == "host" &&
		json.Unmarshal(raw, &listing) == nil && listing.Tools != nil:
		// UFO puts every listed tool into its prompt, where a second vocabulary for the same actions would mislead.
		listing.Tools = slices.DeleteFunc(listing.Tools, func(listed router.ToolInfo) bool {
			return slices.ContainsFunc(tools, func(t router.ToolInfo) bool { return t.Wrapped && t.Key == listed.Key })
		})
		for i := range listing.Tools {
			listing.Tools[i].InputSchema = markOptional(listing.Tools[i].InputSchema)
		}
		result.Result = listing.Tools
	}
	return result
}

// withAttachments puts a result's images and other blocks into its value, as AIP has no other place for them.
// UFO takes a screenshot to be a data URL and nothing else.
func withAttachments(name string, value any, attachments []tool.Content) any {
	var all struct {
		Result any            `json:"result"`
		Images []string       `json:"images,omitempty"`
		Others []tool.Content `json:"content,omitempty"`
	}
	all.Result = value
	for _, block := range attachments {
		if image := block.Image; image != nil {
			all.Images = append(all.Images, "data:"+image.MIME+";base64,"+base64.StdEncoding.EncodeToString(image.Data))
		} else {
			all.Others = append(all.Others, block)
		}
	}
	text, isText := value.(string)
	if len(attachments) == 1 && len(all.Images) == 1 && (isText && text == "" || strings.Contains(name, "screenshot")) {
		return all.Images[0]
	}
	return all
}

// briefResult is the most that is kept of each result in an answer that is too large.
const briefResult = 16 << 10

// abridge replaces the large results by failures that say so.
func abridge(results []router.CommandResult) []router.CommandResult {
	results = slices.Clone(results)
	for i, result := range results {
		if data, err := json.Marshal(result); err != nil || len(data) > briefResult {
			text := fmt.Sprintf("the tool ran, with the status %s, but its result of %d bytes could not be delivered; ask for less at a time", result.Status, len(data))
			results[i].Status, results[i].Result, results[i].Error = router.StatusFailure, nil, &text
		}
	}
	return results
}
