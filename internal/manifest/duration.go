package manifest

import "strconv"

// Duration spells a number of seconds in the largest of Karpenter's units (h, m, s) that keeps it whole.
func Duration(seconds int64) string {
	switch {
	case seconds != 0 && seconds%3600 == 0:
		return strconv.FormatInt(seconds/3600, 10) + "h"
	case seconds != 0 && seconds%60 == 0:
		return strconv.FormatInt(seconds/60, 10) + "m"
	default:
		return strconv.FormatInt(seconds, 10) + "s"
	}
}
