package regions

import "github.com/loopcheck/loopcheck/check"

// Claims returns this package's claims.
func Claims() []check.Checker { return nil }
