package cli

import (
	"path/filepath"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/outdir"
)

type mergeCommand struct {
	Shards []string `arg:"" name:"dir" help:"The output folder of each shard, or its result.json."`
	runReportFlags
}

func (*mergeCommand) Help() string {
	return `Gives the result and report of the unsplit run. A shard that is missing, repeated or from another run is refused.

Example:
    loopcheck verify --seed 7 --shard 1/2 --out out/1
    loopcheck verify --seed 7 --shard 2/2 --out out/2
    loopcheck merge out/1 out/2 --out out/all`
}

func (c *mergeCommand) Run(s *session) error {
	parts := make([]check.Part, len(c.Shards))
	for i, dir := range c.Shards {
		if filepath.Base(dir) == outdir.Result {
			dir = filepath.Dir(dir)
		}
		result, err := check.LoadResult(dir)
		if err != nil {
			return err
		}
		parts[i] = check.Part{Name: dir, Result: result}
	}
	merged, err := check.Merge(parts)
	if err != nil {
		return err
	}
	if err := c.readHistory(s); err != nil {
		return err
	}
	return c.publish(s, merged)
}
