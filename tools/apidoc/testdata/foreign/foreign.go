// Package foreign takes a constant from another module.
package foreign

import "math"

const Most = math.MaxInt8
