package audit

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkAudit(b *testing.B) {
	for name, edit := range map[string]func(*program){
		"sg":       func(*program) {},
		"one-run":  func(p *program) { p.runs, p.steps = 1, 100_000 },
		"momentum": func(p *program) { p.momentum, p.cosine, p.batch = 0.9, true, 32 },
		"descent":  func(p *program) { p.root, p.runs, p.steps, p.step, p.format = nil, 1, 100_000, 1e-4, "%.6f" },
	} {
		b.Run(name, func(b *testing.B) {
			p := chasing().with(func(p *program) { p.steps = 100 }).with(edit)
			path := writeTemp(b, p.trace(0))
			for b.Loop() {
				result, err := Run(b.Context(), p.problem(b), path, p.options())
				require.NoError(b, err)
				require.Equal(b, Held, result.Status)
			}
		})
	}
}
