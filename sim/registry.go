package sim

import (
	"maps"
	"sync"

	"github.com/loopcheck/loopcheck/internal/linear"
)

// registry describes each built-in method once. A linear method needs only its
// entry; one with a type of its own is also listed in [identify].
var registry = []Spec{
	{
		Name: "repeated-minimization", Doc: "Retrains to optimality on the whole distribution.",
		form: define("repeated-minimization", nil, nil, "x = retrain(x)"), build: always(RepeatedMinimization{}),
	}, {
		Name: "prox-point", Doc: "Retrains with a pull toward the last decision.",
		form: define("prox-point", nil, nil, "x = retrain(x, x, eta)"), build: always(ProxPoint{}),
	}, {
		Name: "rgd", Doc: "Repeated gradient descent: one step on the whole distribution for each deployment.",
		form: define("rgd", nil, nil, "x = prox(x - eta*mean_grad(x), eta)"), build: always(RGD{}),
	}, {
		Name: "sg", Doc: "Proximal stochastic gradient.",
		form: define("sg", nil, nil, "x = prox(x - eta*grad(x), eta)"), build: always(SG{}),
	}, {
		Name: "asg", Doc: "Accelerated stochastic gradient, as Drusvyatskiy and Xiao tune it.", Needs: []string{"rho < 1/2"},
		form: define("asg", texts{"v": "x0"}, texts{"modulus": "alpha - 2*gamma_beta", "q": "sqrt(eta*modulus)"},
			"y = x + q/(1 + q)*(v - x)", "n = prox(y - eta*grad(y), eta)", "v = x + (n - x)/q", "x = n"),
		traits: Traits{Midpoint: true},
		build: func(t tuner) (Method, error) {
			modulus, err := t.modulus()
			return ASG{modulus}, err
		},
	}, {
		Name: "stochastic-prox-point", Doc: "Minimizes the loss of a sample, with a pull toward the last decision.",
		form: define("stochastic-prox-point", nil, nil, "x = refit(x, x, eta)"), build: always(StochasticProxPoint{}),
	}, {
		Name: "clipped", Doc: "A gradient step, cut short where its model of the loss reaches zero.",
		build: always(Clipped{}), traits: Traits{UsesStepSize: true, Solves: true},
	}, {
		Name: "online-prox-gradient", Doc: "Stochastic gradient with the step 1/(alpha t).",
		form: define("online-prox-gradient", nil, nil, "step = 1/(alpha*t)", "x = prox(x - step*grad(x), step)"),
		build: func(t tuner) (Method, error) {
			alpha, err := t.alpha()
			return OnlineProxGradient{alpha}, err
		},
	}, {
		Name: "dual-averaging", Doc: "Follows the leader of the mean gradient.", Needs: []string{"ridge > 0"},
		form:  define("dual-averaging", texts{"m": "0"}, nil, "m = (1 - 1/t)*m + grad(x)/t", "x = leader(m)"),
		build: always(DualAveraging{}),
	}, {
		Name: "ftrl", Doc: "Follows the regularized leader of the losses' quadratic lower models.",
		form: define("ftrl", texts{"m": "x0"}, nil, "m = (1 - 1/t)*m + (x - grad(x)/alpha)/t", "x = prox(m, 1/alpha)"),
		build: func(t tuner) (Method, error) {
			alpha, err := t.alpha()
			return FTRL{alpha}, err
		},
	}, {
		Name: "inexact-rm", Doc: "Takes several steps of an inner method for each deployment.",
	}, {
		Name: "heavy-ball", Doc: "Polyak's momentum. His step for this beta is 4/(sqrt(L) + sqrt(alpha))^2.",
		form: define("heavy-ball", texts{"p": "x0"}, texts{"beta": "((sqrt(kappa) - 1)/(sqrt(kappa) + 1))^2"},
			"y = x + beta*(x - p)", "p = x", "x = prox(y - eta*grad(x), eta)"),
	}, {
		Name: "nesterov", Doc: "Nesterov's momentum, tuned as if the data did not respond.",
		form: define("nesterov", texts{"p": "x0"}, texts{"beta": "(sqrt(kappa) - 1)/(sqrt(kappa) + 1)"},
			"y = x + beta*(x - p)", "p = x", "x = prox(y - eta*grad(y), eta)"),
	}, {
		Name: "extragradient", Doc: "Korpelevich's method: steps with the gradient at a trial step.",
		form: define("extragradient", nil, nil, "h = prox(x - eta*grad(x), eta)", "x = prox(x - eta*grad(h), eta)"),
	}, {
		Name: "optimistic", Doc: "Popov's method: extragradient that reuses its last gradient.",
		form: define("optimistic", texts{"h": "x0"}, nil, "g = grad(h)", "x = prox(x - eta*g, eta)", "h = prox(x - eta*g, eta)"),
	},
	seeker[PerfGD]("perfgd", "Descends the performative risk, with the response estimated from all deployments so far.", Traits{UsesStepSize: true}),
	seeker[DerivativeFree]("derivative-free", "Descends the performative risk, from the loss at one random probe a step.", Traits{UsesStepSize: true, Random: true}),
	seeker[TwoStage]("two-stage", "Fits a linear response to probes around the start, and minimizes its risk.", Traits{}),
}

// identify returns the registry's name for one of the built-in types, and the
// values that its fields give to its form. A type that embeds one has no name.
func identify(m Method) (name string, values map[string]float64) {
	switch m := m.(type) {
	case RepeatedMinimization:
		return "repeated-minimization", nil
	case ProxPoint:
		return "prox-point", nil
	case RGD:
		return "rgd", nil
	case SG:
		return "sg", nil
	case ASG:
		return "asg", map[string]float64{"modulus": m.Modulus}
	case StochasticProxPoint:
		return "stochastic-prox-point", nil
	case Clipped:
		return "clipped", nil
	case OnlineProxGradient:
		return "online-prox-gradient", map[string]float64{"alpha": m.Alpha}
	case DualAveraging:
		return "dual-averaging", nil
	case FTRL:
		return "ftrl", map[string]float64{"alpha": m.Alpha}
	case PerfGD:
		return "perfgd", nil
	case DerivativeFree:
		return "derivative-free", nil
	case TwoStage:
		return "two-stage", nil
	}
	return "", nil
}

type texts = map[string]string

// define returns the form of a method that keeps x and any further state. It is
// compiled on first use.
func define(name string, further, parameters texts, update ...string) func() *linear.Form {
	return sync.OnceValue(func() *linear.Form {
		state := texts{"x": "x0"}
		maps.Copy(state, further)
		form, err := linear.Definition{Name: name, State: state, Update: update, Parameters: parameters}.Compile()
		if err != nil {
			panic("sim: " + name + ": " + err.Error())
		}
		return form
	})
}

func always(m Method) func(tuner) (Method, error) {
	return func(tuner) (Method, error) { return m, nil }
}

// seeker describes a method that seeks the optimum.
func seeker[M interface {
	PerfGD | DerivativeFree | TwoStage
	Seeker
}](name, doc string, traits Traits) Spec {
	traits.Batches = true
	return Spec{
		Name: name, Doc: doc, traits: traits, parameters: []string{"delta"},
		build: func(t tuner) (Method, error) {
			fields, err := t.probing()
			return M(fields), err
		},
	}
}
