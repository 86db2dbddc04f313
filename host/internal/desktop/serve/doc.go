// Package serve is the inside of a desktop, `host desktop serve`: it brings up a
// screen, the buses and a window manager, offers them over a link on its standard
// streams, and leaves nothing behind. It is the same in a sandbox, a pod, a
// virtual machine and at the end of ssh. On Windows it offers the desktop that it is on.
package serve
