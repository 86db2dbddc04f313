package catalog

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/plugin"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// Server is a plugin of a table, with what it has beside tools.
type Server struct {
	Plugin *plugin.Plugin
	tool.Offer
}

// Lists reports whether one of its lists has an item with that key.
func (s Server) Lists(list tool.List, match func(key string) bool) bool {
	for _, item := range s.Items[list] {
		if match(list.KeyOf(item)) {
			return true
		}
	}
	return false
}

// addOffer puts a plugin's resources and prompts into t. As with tools, a name stays with the first plugin.
func (s *Snapshot) addOffer(t *Table, p *plugin.Plugin) {
	added := Server{p, p.Offer()}
	for _, list := range tool.Lists() {
		var taken []string
		for _, item := range added.Items[list] {
			key := offerKey{list, list.KeyOf(item)}
			if t.offered[key] {
				taken = append(taken, key.name)
			}
			t.offered[key] = true
		}
		if len(taken) == 0 {
			continue
		}
		advice := "give the two plugins to different agents"
		if list == tool.Prompts {
			advice = "set a prefix to keep both"
		}
		s.skip(t, p, fmt.Sprintf("%d of its %s, such as %.200q, are skipped: an earlier plugin has them; %s", len(taken), list.Member, taken[0], advice))
	}
	t.Servers = append(t.Servers, added)
}

type offerKey struct {
	list tool.List
	name string
}

// Instructions returns what a client should know of the table's plugins: their own words, and what its tool list lacks.
func (t *Table) Instructions() string {
	var parts, unlisted []string
	for _, s := range t.Servers {
		switch c := s.Plugin.Config; {
		case c.Unlisted:
			unlisted = append(unlisted, c.Name)
		case s.Instructions != "":
			parts = append(parts, fmt.Sprintf("From plugin %q, whose tools are named %s__%s* here:\n%s", c.Name, c.Type, c.Prefix, s.Instructions))
		}
	}
	notes := slices.Clone(t.Warnings)
	if unlisted != nil {
		notes = append(notes, fmt.Sprintf("The tools of %s are not in your list: search them with list_tools and its query.", strings.Join(unlisted, ", ")))
	}
	return strings.Join(append(notes, parts...), "\n\n")
}

func sameOffers(a, b *Table) bool {
	items := func(t *Table) (all []any) {
		for _, s := range t.Servers {
			if len(s.Items) > 0 {
				all = append(all, s.Items)
			}
		}
		return all
	}
	return reflect.DeepEqual(items(a), items(b))
}
