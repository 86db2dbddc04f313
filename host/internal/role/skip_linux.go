//go:build !go1.27

package role

// initTask is the start of runtime.initTask. Compare the two before you raise the version above:
// until then, a newer Go initializes every package.
type initTask struct{ state uint32 }

const done = 2

func init() {
	for _, task := range unused(Current()) {
		task.state = done
	}
}
