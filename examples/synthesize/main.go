// Synthesize writes the example tables. Their applicants and patients are made
// up, and say nothing about real ones.
//
//	go run ./examples/synthesize
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

var tables = map[string]func() string{"synthetic-credit.csv": applicants, "waiting-times.csv": waitingTimes}

func main() {
	for name, table := range tables {
		if err := os.WriteFile(filepath.Join("examples", name), []byte(table()), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

// waitingTimes is the log of two clinics that post last week's mean wait as their
// forecast. Patients avoid the clinic with the longer one.
func waitingTimes() string {
	var table strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	fmt.Fprintln(&table, "# Synthetic data from examples/synthesize: no real person is in it")
	fmt.Fprintln(&table, "week,posted_north,posted_south,wait_north,wait_south")
	const days = 7
	north, south := 30.0, 28.0
	for week := 1; week <= 14; week++ {
		var sumNorth, sumSouth float64
		for range days {
			waitNorth := math.Round(10*(48-0.7*north+0.5*south+random.NormFloat64())) / 10
			waitSouth := math.Round(10*(48+0.5*north-0.7*south+random.NormFloat64())) / 10
			fmt.Fprintf(&table, "%d,%g,%g,%g,%g\n", week, north, south, waitNorth, waitSouth)
			sumNorth, sumSouth = sumNorth+waitNorth, sumSouth+waitSouth
		}
		north, south = math.Round(sumNorth/days), math.Round(sumSouth/days)
	}
	return table.String()
}

func applicants() string {
	var table strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	fmt.Fprintln(&table, "# Synthetic data from examples/synthesize: no real person is in it")
	fmt.Fprintln(&table, "age,income,debt_ratio,accounts,defaulted")
	for range 400 {
		age, wealth, debt, accounts := 21+random.IntN(50), random.NormFloat64(), random.Float64(), random.IntN(12)
		odds := math.Exp(0.03*float64(45-age) - 0.6*wealth + 3*(debt-0.5) + 0.15*float64(accounts-6) - 0.3)
		defaulted := "no"
		if random.Float64() < odds/(1+odds) {
			defaulted = "yes"
		}
		income := fmt.Sprintf("%.0f", 4000*math.Exp(0.4*wealth))
		if random.IntN(40) == 0 {
			income = "NA"
		}
		fmt.Fprintf(&table, "%d,%s,%.2f,%d,%s\n", age, income, debt, accounts, defaulted)
	}
	return table.String()
}
