package wire_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/sdk/wire"
)

// Plugins that are already built depend on every line. Add lines; change one only with a new wire.Version.
const pinned = `
handshake {ProtocolVersion:1 MagicCookieKey:DESKHOST_PLUGIN MagicCookieValue:grpc}
limits 33554432 67108864
rpc deskhost.plugin.v1.Plugin.Describe(DescribeRequest stream=false) DescribeReply stream=false
rpc deskhost.plugin.v1.Plugin.Call(CallRequest stream=true) CallReply stream=true
DescribeRequest: bytes config = 1
DescribeReply: string name = 1
DescribeReply: string version = 2
DescribeReply: repeated bytes tools = 3
CallRequest: string tool = 1
CallRequest: bytes arguments = 2
CallRequest: Caller caller = 3
CallRequest: bool wants_progress = 4
CallRequest: bytes meta = 5
CallRequest: bool serves_calls = 6
CallRequest: Answer answer = 7
Caller: string session = 1
Caller: string agent = 2
Caller: string process = 3
Caller: string root = 4
Caller: string owner = 5
CallReply.kind: Progress progress = 1
CallReply.kind: Result result = 2
CallReply.kind: NestedCall call = 3
CallReply.kind: uint64 cancel = 4
Progress: double done = 1
Progress: double total = 2
Progress: string message = 3
Result: repeated Content content = 1
Result: bytes structured = 2
Result: bool is_error = 3
Result: bytes meta = 4
Content.kind: string text = 1
Content.kind: Image image = 2
Image: string mime = 1
Image: bytes data = 2
NestedCall: uint64 id = 1
NestedCall: string tool = 2
NestedCall: bytes arguments = 3
Answer: uint64 id = 1
Answer: Result result = 2
`

func describe() string {
	file := wire.File_deskhost_plugin_v1_plugin_proto
	text := fmt.Sprintf("\nhandshake %+v\nlimits %d %d\n", wire.Handshake(), wire.MaxRequest, wire.MaxReply)
	methods := file.Services().Get(0).Methods()
	for i := range methods.Len() {
		m := methods.Get(i)
		text += fmt.Sprintf("rpc %s(%s stream=%v) %s stream=%v\n", m.FullName(), m.Input().Name(), m.IsStreamingClient(), m.Output().Name(), m.IsStreamingServer())
	}
	for i := range file.Messages().Len() {
		message := file.Messages().Get(i)
		for j := range message.Fields().Len() {
			field := message.Fields().Get(j)
			owner, kind := string(message.Name()), field.Kind().String()
			if oneof := field.ContainingOneof(); oneof != nil {
				owner += "." + string(oneof.Name())
			}
			if field.Message() != nil {
				kind = string(field.Message().Name())
			}
			if field.IsList() {
				kind = "repeated " + kind
			}
			text += fmt.Sprintf("%s: %s %s = %d\n", owner, kind, field.Name(), field.Number())
		}
	}
	return text
}

func TestProtocolIsPinned(t *testing.T) {
	if diff := cmp.Diff(pinned, describe()); diff != "" {
		t.Error(diff)
	}
}

func TestGeneratedCodeHasTheFieldsOfTheProto(t *testing.T) {
	source, err := os.ReadFile("plugin.proto")
	if err != nil {
		t.Fatal(err)
	}
	field := regexp.MustCompile(`(repeated )?\w+ \w+ = \d+`)
	written, generated := field.FindAllString(string(source), -1), field.FindAllString(describe(), -1)
	if diff := cmp.Diff(strings.Join(written, "\n"), strings.Join(generated, "\n")); diff != "" {
		t.Errorf("run scripts/generate-wire:\n%s", diff)
	}
}
