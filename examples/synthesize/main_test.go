package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheStoredFileIsWhatItPrints(t *testing.T) {
	stored, err := os.ReadFile("../synthetic-credit.csv")
	require.NoError(t, err)
	assert.Equal(t, string(stored), applicants())
}
