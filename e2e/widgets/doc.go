// Package widgets measures the desktop tools on the widgets of popular web libraries, in Chromium
// and Firefox. Each task is judged by the state of the page's own program.
//
// scripts/test-widgets installs the libraries and runs it.
package widgets
