// Package snapshots tests desktops that last: several blocks, snapshots, saved sessions and `host cp`.
package snapshots
