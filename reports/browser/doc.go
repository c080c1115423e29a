// Package browser opens every command's HTML report in headless Chromium.
//
// It is a module of its own, so that the browser's driver stays out of the
// module graph of those who import loopcheck. From the top of the repository:
//
//	go test -C reports/browser -tags browser -count=1 .
//
// The test uses the browser that LOOPCHECK_CHROMIUM names, or else the first
// Chromium or Chrome on PATH.
package browser
