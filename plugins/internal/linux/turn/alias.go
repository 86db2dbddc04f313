// Package turn is the former name of package inputlock.
package turn

import "github.com/deskhost/deskhost/plugins/internal/linux/inputlock"

type Lock = inputlock.Lock

var New = inputlock.New
