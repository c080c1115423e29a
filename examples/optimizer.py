"""Gradient descent on chasing-the-mean.toml, with a choice of bugs.

It shares no code with loopcheck, and prints a trace for `loopcheck audit`.
"""

import argparse
import math
import random

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--method", choices=["rgd", "sg"], default="sg")
parser.add_argument("--bug", choices=["stale-gradient", "double-noise"])
parser.add_argument("--step", type=float, default=0.1)
parser.add_argument("--cosine", action="store_true", help="let the step decay, and log it")
parser.add_argument("--momentum", type=float, default=0)
parser.add_argument("--batch", type=int, default=1)
parser.add_argument("--steps", type=int, default=30)
parser.add_argument("--runs", type=int, default=1)
parser.add_argument("--seed", type=int, default=1)
args = parser.parse_args()

random.seed(args.seed)
noise = 0 if args.method == "rgd" else 2 if args.bug == "double-noise" else 1


def gradient(x):
    z = [random.gauss(0.5 * x[1], noise), random.gauss(0.5 * x[0], noise)]
    return [2 * (x[0] - z[0]), 2 * (x[1] - z[1])]


print("run,t,lr,x1,x2" if args.cosine else "run,t,x1,x2")
for run in range(1, args.runs + 1):
    x = previous = [3.0, -2.0]
    v = [0, 0]
    for t in range(args.steps + 1):
        lr = args.step * (1 + math.cos(math.pi * t / args.steps)) / 2 if args.cosine else args.step
        print(f"{run},{t}," + (f"{lr:.6g}," if args.cosine else "") + f"{x[0]:.6f},{x[1]:.6f}")
        batch = [gradient(previous if args.bug == "stale-gradient" else x) for _ in range(args.batch)]
        v = [args.momentum * v[i] + sum(g[i] for g in batch) / args.batch for i in range(2)]
        previous, x = x, [x[i] - lr * v[i] for i in range(2)]
