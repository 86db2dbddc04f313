// Package windows tests the Windows build under Wine. scripts/test-wine runs it.
package windows
