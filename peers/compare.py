"""Time loopcheck and its Python peers in turns, on one thread each, and print how they compare.

Run it from the top of the checkout, on an idle machine. It needs the packages of requirements.txt.
The proofs are timed too if PEPit can be imported.
"""

import argparse
import importlib.util
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).parent
RESULT = re.compile(r"^Benchmark(\S+)/impl=(\S+)\s+\d+\s+(.*)$", re.MULTILINE)


def commands(work: str) -> list[list[str]]:
    python, go = [sys.executable, "-B"], ["go", "test", "-run=^$", "-cpu=1"]
    turns = []
    if work != "Prove":
        turns += [[*python, str(HERE / "peers.py"), "--work", work], [*go, f"-bench=Peer/{work}", "./bench"]]
    if work in ("", "Prove"):
        if importlib.util.find_spec("PEPit"):
            turns += [[*python, str(HERE / "pep_peer.py")], [*go, "-bench=Prove$", "./internal/prove"]]
        else:
            print("PEPit cannot be imported, so the proofs are not timed.", file=sys.stderr)
    return turns


def table(results: str) -> str:
    """Set the median of loopcheck's runs against that of the fastest peer, in the peer's unit."""
    runs = defaultdict(lambda: defaultdict(list))
    for workload, impl, measurements in RESULT.findall(results):
        fields = measurements.split()
        runs[workload][impl].append(dict(zip(fields[1::2], map(float, fields[::2]))))
    lines = ["| Workload | Unit | Fastest peer | Its time | loopcheck | Times as fast |", "|---|---|---|--:|--:|--:|"]
    for workload, impls in runs.items():
        peers = [impl for impl in impls if impl != "loopcheck"]
        if not peers or "loopcheck" not in impls:
            sys.exit(f"{workload} was timed on one side only")
        unit = next(iter(impls[peers[0]][0]))
        times = {impl: statistics.median(run[unit] for run in impls[impl]) for impl in impls}
        peer = min(peers, key=times.get)
        theirs, ours = times[peer], times["loopcheck"]
        name = workload.removeprefix("Peer/work=")
        lines.append(f"| {name} | {unit} | {peer} | {theirs:.4g} | {ours:.4g} | {theirs / ours:.2f} |")
    return "\n".join(lines)


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    flags.add_argument("--rounds", type=int, default=3)
    flags.add_argument("--work", default="", help="one workload, such as basins or sg-gaussian/d=8, or Prove")
    flags.add_argument("--out", type=Path, default=Path("out/bench/peers.txt"), help="file for the raw results")
    args = flags.parse_args()
    turns, results = commands(args.work), ""
    for _ in range(args.rounds):
        for command in turns:
            print(*command, file=sys.stderr)
            turn = subprocess.run(command, stdout=subprocess.PIPE, text=True)
            if turn.returncode != 0:
                sys.exit(f"{turn.stdout}That failed. The peers need the packages of {HERE / 'requirements.txt'}.")
            results += turn.stdout
    if not RESULT.search(results):
        sys.exit("Nothing was timed.")
    args.out.parent.mkdir(parents=True, exist_ok=True)
    args.out.write_text(results)
    print(table(results))


if __name__ == "__main__":
    main()
