// Package browser opens every command's HTML report in headless Chromium and Firefox.
//
// It is a module of its own, so that the browsers' drivers stay out of the
// module graph of those who import loopcheck. From the top of the repository:
//
//	go test -C reports/browser -tags browser -count=1 .
//
// The test finds the browsers on PATH, or in LOOPCHECK_CHROMIUM and LOOPCHECK_FIREFOX.
package browser
