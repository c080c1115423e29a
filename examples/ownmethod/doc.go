// Package ownmethod shows how to test a method of your own against one of
// loopcheck's bounds. The example is the test file:
//
//	go test ./examples/ownmethod
package ownmethod
