package router

import (
	"encoding/json"

	"github.com/deskhost/deskhost/host/internal/tool"
)

// hostNamespace is the namespace of the host's own tools.
const hostNamespace = "host"

// ToolInfo is one entry of list_tools.
type ToolInfo struct {
	Key          string          `json:"tool_key"`
	Name         string          `json:"tool_name"`
	Type         tool.Type       `json:"tool_type"`
	Namespace    string          `json:"namespace"`
	ListedName   string          `json:"listed_name"`
	Title        json.RawMessage `json:"title,omitempty"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"input_schema"`
	OutputSchema json.RawMessage `json:"output_schema,omitempty"`
	Annotations  json.RawMessage `json:"annotations,omitempty"`
	Meta         json.RawMessage `json:"meta,omitempty"`

	// Wrapped says that a plugin of the toolset offers this one's work in UFO's vocabulary.
	Wrapped bool `json:"-"`
}

func describe(key tool.Key, namespace string, d *tool.Definition) ToolInfo {
	return ToolInfo{
		Key: key.String(), Name: key.Name, Type: key.Type, Namespace: namespace, ListedName: key.Listed(),
		Title: d.Member("title"), Description: d.Description, InputSchema: d.InputSchema,
		OutputSchema: d.Member("outputSchema"), Annotations: d.Member("annotations"), Meta: d.Member("_meta"),
	}
}

// Describe returns the plugin tools of the caller's toolset.
func (r *Router) Describe(c Caller) ([]ToolInfo, error) {
	table, err := r.tableOf(c)
	if err != nil {
		return nil, err
	}
	tools := []ToolInfo{}
	for _, t := range table.Tools {
		info := describe(t.Key, t.Plugin.Config.Name, t.Definition)
		info.Wrapped = table.Wraps(t.Plugin)
		tools = append(tools, info)
	}
	return tools, nil
}

// DescribeAll is Describe with the host's own listed tools, which have no type.
func (r *Router) DescribeAll(c Caller) ([]ToolInfo, error) {
	tools, err := r.Describe(c)
	for _, own := range r.hostTools {
		if own.isListed(c) {
			info := describe(tool.Key{Name: own.Name}, hostNamespace, own.definition)
			info.Key, info.ListedName = own.Name, own.Name
			tools = append(tools, info)
		}
	}
	return tools, err
}

// DescribeKeyed returns the host's own tools under the keys that some of them answer to.
func (r *Router) DescribeKeyed() (tools []ToolInfo) {
	for _, own := range r.hostTools {
		for _, key := range own.keys {
			tools = append(tools, describe(key, hostNamespace, own.definition))
		}
	}
	return tools
}

// Warnings names what the caller's plugins have and it cannot reach.
func (r *Router) Warnings(c Caller) []string {
	table, err := r.tableOf(c)
	if err != nil {
		return nil
	}
	return table.Warnings
}
