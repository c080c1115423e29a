// Package attraction states the results of Dong, Zhang and Ratliff,
// "Approximate Regions of Attraction in Learning with Decision-Dependent
// Distributions", as pure functions.
//
// R(x, y) is the risk of decision x under the distribution that deploying y
// brings about, and PR(x) = R(x, x) is the performative risk. At y = x, F is
// the gradient of R in x and g, the perturbation, its gradient in y, so that
// G = F + g is the gradient of PR. Repeated gradient descent follows the RGD
// flow x' = −F, and performative risk minimization the PRM flow x' = −G.
//
// Throughout, x* is a local minimizer of PR, s = |x − x*|, s0 is s at time 0,
// V = PR(x) − PR(x*), and the ball is s ≤ r.
//
// Results come in three kinds. Names that end in AsPrinted follow the paper to
// the letter where it needs a correction, and are not to be relied on. Names
// that begin with Sharp, and [Monotone], are derived by loopcheck. The rest are
// the paper's, corrected where their documentation says so.
//
// Every error matches [theory.ErrHypothesis] and names the unmet condition.
package attraction
