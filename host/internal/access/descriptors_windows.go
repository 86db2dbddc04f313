package access

import "math"

func descriptors() int { return math.MaxInt32 }
