// Package forms holds scripted tasks that an MCP client carries out in real
// applications on a sandboxed desktop. Each outcome is read from outside the
// host: a saved file, a program's output or a form's submission.
//
// scripts/test-repeat runs the tests whose names begin with TestTask. Most of them then
// replay their own recording on a desktop of another size, as often as -replays says.
package forms
