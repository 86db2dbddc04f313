// Package socket connects the processes of one user by a path. That is a Unix socket,
// or on Windows a named pipe whose name is made from the path.
package socket

// PipesEnv is set for a plugin on Windows whose host can dial a pipe. Older hosts cannot.
const PipesEnv = "DESKHOST_PLUGIN_PIPES"
