package field

import (
	"embed"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture"
)

//go:embed claims/*.toml
var files embed.FS

// fromFile returns the claim in the file that is named after info's id. The file
// gives its title, statement and hypotheses.
func fromFile(info check.Info, faults ...conjecture.Rewrite) check.Checker {
	name := "claims/" + strings.ReplaceAll(info.ID, "/", "-") + ".toml"
	text, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	if strings.Contains(string(text), "t <= ") {
		info.Note += " The limit on t is no hypothesis; it keeps the runs short."
	}
	claim, err := conjecture.Cataloged(name, string(text), info, faults...)
	if err != nil {
		panic(err)
	}
	return claim
}

func wrongBound(name, title, right, wrong string) conjecture.Rewrite {
	return conjecture.Rewrite{Name: name, Kind: check.BoundFault, Title: title, Old: right, New: wrong}
}

func wrongMethod(name, title, right, wrong string) conjecture.Rewrite {
	return conjecture.Rewrite{Name: name, Kind: check.AlgorithmFault, Title: title, Old: right, New: wrong}
}

const dist2 = "dist2"

func optimumClaims() []check.Checker {
	const lipschitz = "Lz_gamma is the map's sensitivity times the loss's Lipschitz constant in z. Only instances whose performative risk is convex are judged. "
	return []check.Checker{
		fromFile(check.Info{
			ID: "optimum-distance", Source: perdomo + ", Theorem 4.3, sharpened", Origin: check.Derived, Tight: []string{"dist2_opt"},
			Note: lipschitz + "The first branch, 2 L_z γ/α, is the printed bound. The second is loopcheck's, and is better for ρ < 1/2.",
		}, wrongBound("whole-modulus", "L_z γ/a in place of the bound", "max(a/2, a - gamma_beta)", "a")),
		fromFile(check.Info{
			ID: "optimum-excess-risk", Source: "After " + perdomo + ", Corollary 5.1", Origin: check.Derived, Tight: []string{"excess_risk"},
			Note: lipschitz + "The constant is loopcheck's; the printed bound is at least four times larger.",
		}, wrongBound("smoothness", "L in place of α", "(alpha + ridge)", "(L + ridge)")),
	}
}

func deploymentClaims() []check.Checker {
	return []check.Checker{
		fromFile(check.Info{
			ID: "rgd-contraction", Source: perdomo + ", Theorem 3.8, sharpened", Origin: check.Derived, Tight: []string{dist2},
			Note: "The factor is loopcheck's, and implies the printed one. The commands apply it step by step where the step varies.",
		}, wrongBound("no-feedback", "γβ dropped from the bound", "(alpha - gamma_beta)", "alpha"),
			wrongMethod("extragradient", "the extragradient step in place of the gradient step", `"rgd"`, `"extragradient"`)),
		fromFile(check.Info{
			ID: "rgd-contraction/printed-factor", Source: perdomo + ", Theorem 3.8", Origin: check.Printed,
			Note: "Its decrement is never attained, although both sides near dist2_prev as the step shrinks. At b = α and η = 1/α it contracts only for ρ < 1/5, where ρ < 1 is enough.",
		}, wrongBound("no-feedback", "γ dropped from the bound", "gamma_beta/b", "0")),
		fromFile(check.Info{
			ID: "greedy-deploy", Source: mendlerDuenner, Origin: check.Derived, Tight: []string{dist2},
			Note: "The constants are loopcheck's. The authors' code takes k0 = 8L²/h², which gives E dist2 ≤ max(σ², 8L² dist2_0)/(h²t + 8L²). " +
				"For any other steps, the commands follow the recursion behind this bound, that of state-one-step.",
		}, wrongBound("static-noise", "α in place of h in the noise term", "sigma2/h^2", "sigma2/alpha^2"),
			wrongMethod("static-step", "α in place of h in the step", "1/((alpha - gamma_beta)*", "1/(alpha*")),
		fromFile(check.Info{
			ID: "greedy-deploy/static-step", Source: mendlerDuenner + ", with another step", Origin: check.Derived, False: true, CorrectedBy: "greedy-deploy",
			Note: "A step that ignores the feedback leaves an error of the order t^{−2(1−ρ)}, which falls more slowly than 1/t once ρ > 1/2. " +
				"The bound is that for the authors' steps, and the assumptions pick out where it soonest fails.",
		}),
		fromFile(check.Info{
			ID: "lazy-deploy", Source: mendlerDuenner, Origin: check.Derived, Tight: []string{dist2},
			Note: "The constants are loopcheck's. The bound repeats √(E dist2⁺) ≤ q √(E dist2) + √v. The authors' code takes j0 = 8κ².",
		}, wrongBound("no-feedback", "ρ dropped from q", "rho + (1 - rho)*j0", "j0"),
			wrongMethod("one-inner-step", "one step for each deployment", `inner_steps  = "ceil(K)"`, `inner_steps = "1 + 0*K"`)),
		fromFile(check.Info{
			ID: "lazy-deploy/quadratic", Source: mendlerDuenner, Origin: check.Derived, Tight: []string{dist2},
			Note: "The constants are loopcheck's. With inner steps that grow as t^s, the error is of the order t^{−s}. Off quadratics this form is not proved.",
		}, wrongBound("no-noise", "σ² dropped from the bound", "n*sigma2", "0*sigma2"),
			wrongMethod("no-restart", "the steps go on shrinking from one deployment to the next", "(j + j0)", "(j + K*t*(t - 1)/2 + j0)")),
		fromFile(check.Info{
			ID: "minibatch", Source: "loopcheck, from sg-contraction", Origin: check.Derived, Tight: []string{dist2},
			Note: "A batch replaces σ² by σ²/b in every upper bound, and the commands do so.",
		}, wrongBound("batch-squared", "σ²/b² in place of σ²/b", "(ceil(b)*", "(ceil(b)^2*"),
			wrongMethod("one-sample", "one sample in place of the batch", `batch        = "ceil(b)"`, `batch = "1"`)),
		fromFile(check.Info{
			ID: "minibatch/retraining", Source: "loopcheck, from equilibrium-contraction", Origin: check.Derived, Tight: []string{dist2},
			Note: "The bound repeats √(E dist2⁺) ≤ ρ √(E dist2) + √(σ²/b)/α. Each term is attained alone.",
		}, wrongMethod("one-sample", "one sample in place of the batch", `batch        = "ceil(b)"`, `batch = "1"`)),
	}
}

func memoryClaims() []check.Checker {
	const responds = "The data responds to p ← memory·p + (1 − memory) x, from p = x_0. "
	return []check.Checker{
		fromFile(check.Info{
			ID: "memory-retraining", Source: "After Brown et al. and Ray et al.", Origin: check.Derived, Tight: []string{dist2},
			Note: responds + "The constants are loopcheck's. Beyond ρ = 1, memory can even stabilize feedback that opposes the decision.",
		}, wrongBound("half-memory", "half the memory in the bound", "(memory + (1 - memory)*r)", "(memory/2 + (1 - memory/2)*r)")),
		fromFile(check.Info{
			ID: "memory-sg", Source: "loopcheck, from state-one-step", Origin: check.Derived, Tight: []string{dist2},
			Note: responds + "Each term is attained alone where there is no memory.",
		}, wrongBound("no-memory", "the rate of a population without memory", "(1 - c)^t", "(q + 0*c)^t"),
			wrongBound("no-noise", "σ² dropped from the bound", "eta*sqrt(", "0*eta*sqrt(")),
	}
}
