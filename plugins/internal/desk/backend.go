// Package desk is the seam between the desktop plugins and a platform: plain
// types, and the interfaces that a backend implements.
//
// Every point and rectangle here is in screen pixels; View converts.
package desk

import "errors"

// A Backend is one desktop. It connects at its first use, and again after the
// connection is lost. It is safe for concurrent use, but see Input.Lock.
//
// A backend says what it cannot do in two ways: an optional part that it lacks
// is nil, and a method that it cannot carry out fails with ErrUnsupported.
type Backend struct {
	Screen    Screen
	Input     Input
	Windows   Windows
	Clipboard Clipboard
	Launcher  Launcher // optional
	Tree      Tree     // optional
	OCR       Tree     // optional; reads pixels, where Tree has nothing

	// Close drops the connection and frees the buffers. The next use connects again.
	Close func()
}

// ErrUnsupported is wrapped by the error for something that a backend cannot do. Nothing was done.
var ErrUnsupported = errors.New("not supported")
