// Package deskhost carries the sdk's source into the host's binary, for "host plugin new".
// It is here because a package can embed only what lies below it. The module's API is package sdk.
package deskhost

import (
	"embed"
	"io/fs"
)

//go:embed go.mod go.sum internal/suggest/suggest.go internal/socket/*.go
//go:embed sdk/*.go sdk/internal/schema/*.go sdk/sdktest/*.go sdk/wire/*.go sdk/wire/plugin.proto
var source embed.FS

// Source returns the files that a plugin needs in order to build. It is no part of the stable API.
func Source() fs.FS { return source }
