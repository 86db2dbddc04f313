package protocol

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

const team = `
server {
  listen = "127.0.0.1:0"
  token "ann" { value = "ann-has-a-long-token" }
  token "bob" {
    value  = "bob-has-a-long-token"
    agents = ["bare"]
  }
}
agent "full" {
  root "default" { plugins = ["fixture"] }
}
agent "bare" {
  root "default" { plugins = ["other"] }
}
secret "password" { value = "static-binary" }
`

// model is a client that answers each request for sampling with its name and the question, after first.
func model(name string, first func()) *mcp.ClientOptions {
	return &mcp.ClientOptions{CreateMessageHandler: func(_ context.Context, r *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) { //nolint:staticcheck // servers still use it
		first()
		question := r.Params.Messages[0].Content.(*mcp.TextContent).Text
		return &mcp.CreateMessageResult{Role: "assistant", Model: "none", Content: &mcp.TextContent{Text: name + " on " + question}}, nil //nolint:staticcheck
	}}
}

// eachPair runs a test with a server and a client of each era.
func eachPair(t *testing.T, test func(t *testing.T, server, revision string)) {
	for _, server := range fixtures {
		for revision := range fixtures {
			t.Run(server+"/"+revision, func(t *testing.T) { test(t, server, revision) })
		}
	}
}

func TestAServersRequestReachesOnlyTheClientThatCausedIt(t *testing.T) {
	eachPair(t, func(t *testing.T, server, revision string) {
		for _, scope := range []string{"host", "session"} {
			h := start(t, mount("fixture", node(t, server), `scope = "`+scope+`"`), "fixture")
			asked, release := make(chan struct{}), make(chan struct{})
			ann := h.Connect(t, Dial{Revision: revision, Path: "?session=a", Options: model("ann", func() { close(asked); <-release })})
			bob := h.Connect(t, Dial{Revision: revision, Path: "?session=b", Options: model("bob", func() {})})
			Contains(t, bob.Call(t, "test_sampling", Args{"prompt": "one"}).Text, "bob on one")

			held := ann.Go(t.Context(), "run_commands", Args{"commands": []Args{{"tool_name": "test_sampling", "parameters": Args{"prompt": "two"}}}})
			<-asked
			want := "bob on three"
			if scope == "host" && server == "fixture.js" {
				want = `scope = \"session\"`
			}
			Contains(t, bob.Call(t, "test_sampling", Args{"prompt": "three"}).Text, want)
			close(release)
			Contains(t, (<-held).Text, "ann on two")
			Contains(t, (<-h.Connect(t, Dial{Revision: revision}).Go(t.Context(), "test_sampling", Args{"prompt": "four"})).Text, "does not offer sampling")
		}
	})
}

func TestAnHTTPServersRequestsAreToldApartByTheirStreams(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "asker", Version: "1"}, nil)
	var both sync.WaitGroup
	both.Add(2)
	mcp.AddTool(server, &mcp.Tool{Name: "ask"}, func(ctx context.Context, r *mcp.CallToolRequest, in struct{ Q string }) (*mcp.CallToolResult, any, error) {
		both.Done()
		both.Wait()
		answer, err := r.Session.CreateMessage(ctx, &mcp.CreateMessageParams{MaxTokens: 9, Messages: []*mcp.SamplingMessage{{Role: "user", Content: &mcp.TextContent{Text: in.Q}}}}) //nolint:staticcheck
		if err != nil {
			return nil, nil, err
		}
		return &mcp.CallToolResult{Content: []mcp.Content{answer.Content}}, nil, nil
	})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(site.Close)
	h := start(t, `plugin "action" "asker" { url = "`+site.URL+`" }`, "asker")
	ann := h.Connect(t, Dial{Revision: "2025-11-25", Options: model("ann", func() {})}).Go(t.Context(), "ask", Args{"Q": "one"})
	Contains(t, h.Connect(t, Dial{Options: model("bob", func() {})}).Call(t, "ask", Args{"Q": "two"}).Text, "bob on two")
	Contains(t, (<-ann).Text, "ann on one")
}

func TestSubscriptionsAreEachClientsOwnAndOutlastARestart(t *testing.T) {
	eachPair(t, func(t *testing.T, server, revision string) {
		h := start(t, mount("fixture", node(t, server)), "fixture")
		uris := []string{"test://watched-resource", "test://static-text"}
		var heard [2]atomic.Int32
		var clients []*Client
		for i, uri := range uris {
			clients = append(clients, h.Connect(t, Dial{Revision: revision, Options: &mcp.ClientOptions{
				ResourceUpdatedHandler: func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) {
					if heard[i].Add(1); r.Params.URI != uri {
						t.Errorf("the subscriber to %s heard of %s", uri, r.Params.URI)
					}
				},
			}}))
			if err := clients[i].Subscribe(t.Context(), &mcp.SubscribeParams{URI: uri}); err != nil {
				t.Fatal(err)
			}
		}
		c := h.Connect(t)
		watched := func() int { return strings.Count((<-c.Go(t.Context(), "list_watched", nil)).Text, "test://") }
		poll.Until(t, "the server has both", func() bool { return watched() == 2 })
		old, _ := Find(h.Plugin(t, "fixture").Pids[0])
		_ = syscall.Kill(old.Pid, syscall.SIGKILL)
		WaitGone(t, old)
		poll.Until(t, "the next server has both", func() bool { return watched() == 2 })
		for i, uri := range uris {
			poll.Until(t, "the update arrives", func() bool { c.Call(t, "touch", Args{"uri": uri}); return heard[i].Load() > 0 })
		}
		if err := clients[0].Unsubscribe(t.Context(), &mcp.UnsubscribeParams{URI: uris[0]}); err != nil {
			t.Fatal(err)
		}
		poll.Until(t, "the server has one", func() bool { return watched() == 1 })
		_ = clients[1].Close()
		poll.Until(t, "the server has none", func() bool { return watched() == 0 })
	})
}

func TestRightsBindResourcesAndPrompts(t *testing.T) {
	other := mount("other", node(t, "fixture-stateless.js"), `prefix = "o_"`, `allow = ["touch", "test_simple_prompt", "test://template/{id}/data"]`)
	h := start(t, team+other+mount("fixture", node(t, "fixture.js"), `deny = ["test://static-text", "test_prompt_with_image"]`), "fixture")
	poll.Until(t, "both are listed", func() bool { return len(h.Plugin(t, "other").Tools) > 0 })
	for token, reach := range map[string]map[string]bool{
		"ann-has-a-long-token": {"test://watched-resource": true, "test://static-text": false, "test_simple_prompt": true, "test_prompt_with_image": false, "o_test_simple_prompt": false},
		"bob-has-a-long-token": {"test://watched-resource": false, "test://template/1/data": true, "test_simple_prompt": false, "o_test_simple_prompt": true, "o_test_prompt_with_image": false},
	} {
		c := h.Connect(t, Dial{Token: token, Revision: "2025-11-25"})
		resources, _ := c.ListResources(t.Context(), nil)
		prompts, _ := c.ListPrompts(t.Context(), nil)
		listed := asJSON(t, []any{resources, prompts})
		for name, want := range reach {
			_, err := c.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: name})
			if strings.HasPrefix(name, "test://") {
				_, err = c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: name})
			}
			if (err == nil) != want || !strings.Contains(name, "template") && strings.Contains(listed, `"`+name+`"`) != want {
				t.Errorf("%.3s, %s: %v, with the lists %s", token, name, err, listed)
			}
		}
		if strings.Contains(listed, "static-binary") || strings.Contains(c.InitializeResult().Instructions, "Be brief.") != strings.HasPrefix(token, "bob") {
			t.Errorf("%.3s is told %s and %s", token, listed, c.InitializeResult().Instructions)
		}
	}
}

func TestATeamsClientCannotWidenAServersDirectories(t *testing.T) {
	given, wanted := t.TempDir(), t.TempDir()
	h := start(t, team+mount("other", node(t, "fixture.js"))+mount("fixture", reference(t, "filesystem", given), `scope = "session"`), "fixture")
	poll.Until(t, "both are listed", func() bool { return len(h.Plugin(t, "other").Tools) > 0 })
	for token, c := range map[string][2]string{"ann": {"list_allowed_directories", given}, "bob": {"list_roots", `{"roots":[]}`}} {
		session := h.Connect(t, Dial{Token: token + "-has-a-long-token", Revision: "2025-11-25", Roots: []string{"file://" + wanted}})
		for range 5 { // the server asks as it starts
			Contains(t, session.Call(t, c[0], nil).Text, c[1])
		}
	}
}

func TestResultsAreAdaptedToOlderClients(t *testing.T) {
	h := start(t, mount("fixture", node(t, "fixture-stateless.js")), "fixture")
	for revision, want := range map[string][]string{
		"2025-03-26": {`"type":"text"`, "test://static-text"},
		"2025-11-25": {`"type":"resource_link"`, `"structuredContent":{"result":[1,2]}`},
		"2026-07-28": {`"type":"resource_link"`, `"structuredContent":[1,2]`},
	} {
		raw, _ := json.Marshal(h.Connect(t, Dial{Revision: revision}).Call(t, "structured_list", nil).Raw)
		Contains(t, string(raw), want...)
	}
}

func TestAToolThatNeedsATaskIsCalledLikeAnyOther(t *testing.T) {
	c := start(t, mount("everything", reference(t, "everything", "stdio")), "everything").Connect(t)
	poll.Until(t, "it is listed", func() bool { return slices.Contains(c.ToolNames(t), "action__simulate-research-query") })
	Contains(t, c.Call(t, "simulate-research-query", Args{"topic": "Zoë"}).Text, "Research Report: Zoë")
}

func TestUnlistedToolsAreFoundAndAClashIsTold(t *testing.T) {
	dir := t.TempDir()
	h := start(t, `plugin "action" "shell" { builtin = "shell" }`+"\n"+mount("files", reference(t, "filesystem", dir), "listed = false"), "files")
	c := h.Connect(t)
	if names := c.ToolNames(t); slices.Contains(names, "action__directory_tree") {
		t.Errorf("the list is %v", names)
	}
	Contains(t, c.InitializeResult().Instructions, "The tools of files are not in your list", "action::write_file is skipped")
	Contains(t, toolsOf(t, c)["action__write_file"].Description, `hides plugin "files"`)
	for query, want := range map[string]string{"rename a file": "move_file", "Trees": "directory_tree", "allowed directories": "list_allowed_directories", "list_directory": "list_directory", "zebra": ""} {
		var found struct {
			Tools []struct {
				Name string `json:"tool_name"`
			}
		}
		if err := json.Unmarshal([]byte(c.Call(t, "list_tools", Args{"query": query}).Text), &found); err != nil || len(found.Tools) > 10 ||
			(want == "") != (len(found.Tools) == 0) || want != "" && found.Tools[0].Name != want {
			t.Errorf("%s finds %v: %v", query, found.Tools, err)
		}
	}
	Contains(t, c.Call(t, "run_commands", Args{"commands": []Args{{"tool_name": "list_allowed_directories"}}}).Text, dir)
}

func TestASharedServerIsNotGuessedAtBetweenTokens(t *testing.T) {
	h := start(t, strings.ReplaceAll(team, `["other"]`, `["fixture"]`)+fixture(t), "fixture")
	for _, c := range [][2]string{{"ann", "ann on it"}, {"bob", `scope = \"session\"`}} {
		client := h.Connect(t, Dial{Token: c[0] + "-has-a-long-token", Options: model(c[0], func() {})})
		Contains(t, client.Call(t, "test_sampling", Args{"prompt": "it"}).Text, c[1])
	}
}
