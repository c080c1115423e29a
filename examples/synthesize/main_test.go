package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheStoredFilesAreWhatItWrites(t *testing.T) {
	for name, table := range tables {
		stored, err := os.ReadFile("../" + name)
		require.NoError(t, err)
		assert.Equal(t, string(stored), table())
	}
}
