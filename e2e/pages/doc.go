// Package pages tests the desktop tools on the kinds of web page that mislead them, in Chromium and
// Firefox. Each outcome is read from the page itself.
package pages
