package gallery_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/reports/gallery"
)

func Example() {
	recipes, err := gallery.Recipes("bernoulli")
	if err != nil {
		log.Fatal(err)
	}
	figure, err := recipes[0].Compute(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(recipes[0].Source)
	for _, panel := range figure.Panels {
		fmt.Println(panel.Title)
	}
	// Output:
	// Dong, Zhang and Ratliff, Figure 1
	// (a) The response
	// (b) Performative risk
	// (c) Gradients
}
