"""symbayes beside its peers: processor time and peak memory, at one and at ten times the size.

Usage: python -m tests.benchmarks.peers CASES [WORD...]

CASES holds the folders `scale`, `textbook` and `answers`. With WORDs, only the rows whose titles
have one are run. Each side runs in a new process, so that every question is a first asking; a short
run is repeated, and the median taken. It needs the `bench` extra, and Linux for the memory.
"""

import gc
import json
import resource
import statistics
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

from tests.benchmarks import networks, workloads

ROOT = Path(__file__).parents[2]
NETWORKS = ("child", "alarm", "hepar2", "win95pts", "andes")
PATIENCE, OWN_PATIENCE = 30, 300  # seconds, for a peer and for symbayes
RUNS, SHORT = 5, 3  # so many runs, while each takes under so many seconds
ROWS = [  # the title, the workload with its arguments, and its peer
    *((f"queries on {name}", ("queries", name), "pyagrum") for name in (*NETWORKS, "water")),
    *((f"reading {name}", ("reading", name), None) for name in (*NETWORKS, "water")),
    ("1,000 dice", ("dice",), "icepool"),
    ("a hidden chain of 1,200 steps", ("chain",), "recurrence"),
    ("250 tosses", ("spun_coin",), "sympy"),
    ("a million tosses", ("coin",), "sympy"),
    ("a million doors", ("doors",), "icepool"),
    ("two rates from 1,000 trials", ("rates",), "sympy"),
    ("a change point in 111 years", ("change_point",), None),
    ("10,000 digits", ("digits",), "mpmath"),
    ("60 typed answers", ("verdicts",), "math_verify"),
]


def one_side(cases, size, name, *arguments):
    """In the process that is measured. A function's own function gives its value, untimed."""
    seconds, values = [], []
    for work in getattr(workloads, name)(*arguments, Path(cases), int(size)):
        gc.collect()
        start = time.process_time()
        value = work()
        seconds.append(time.process_time() - start)
        value = value() if callable(value) and not hasattr(value, "is_number") else value
        values.append(None if value is None else float(value))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"seconds": seconds, "values": values, "memory": memory}))


def measured(cases, size, workload, patience):
    """The median of each time; None if a run outlasts our patience."""
    command = [sys.executable, "-m", __spec__.name, "--side", str(cases), str(size), *workload]
    runs = []
    while len(runs) < RUNS:
        start = time.monotonic()
        try:
            done = subprocess.run(command, capture_output=True, timeout=patience, cwd=ROOT)
        except subprocess.TimeoutExpired:
            return None
        if done.returncode:
            sys.exit(done.stderr.decode())
        runs.append(json.loads(done.stdout.splitlines()[-1]))
        if time.monotonic() - start > SHORT:
            break
    times = zip(*(run["seconds"] for run in runs), strict=True)
    return {**runs[-1], "seconds": list(map(statistics.median, times))}


def shown(seconds):
    if max(seconds) < 1:
        return ", ".join(f"{1000 * s:.{0 if s >= 0.01 else 1}f}" for s in seconds) + " ms"
    return ", ".join(f"{s:.2f}" for s in seconds) + " s"


def cells(found):
    return (shown(found["seconds"]), f"{found['memory']:.0f} MB") if found else ("none", "")


def row(cases, title, workload, peer):
    """Print it, and give the ratios to the peer."""
    ours = measured(cases, 1, workload, OWN_PATIENCE)
    larger = measured(cases, 10, workload, OWN_PATIENCE) if workload != ("verdicts",) else {}
    theirs = peer and measured(cases, 1, (f"{workload[0]}_by_{peer}", *workload[1:]), PATIENCE)
    ratios, other = [], f"{peer}: none in {PATIENCE} s" if peer else ""
    if theirs:
        for a, b in zip(ours["values"], theirs["values"], strict=False):
            assert a == b or abs(Fraction(a) / Fraction(b) - 1) < 1e-9, (title, a, b)
        ratios = [a / b for a, b in zip(ours["seconds"], theirs["seconds"], strict=False)]
        other = f"{peer}: {', '.join(cells(theirs))}"
    if workload[0] == "reading":
        size = len(
            networks.as_model(networks.read(cases / "scale" / f"network-{workload[1]}.toml")[0])
        )
        other = f"{ours['seconds'][0] * 1e5 / size:.2f} s for 100 kB"
    ratio = f"{statistics.geometric_mean(ratios):.2g}" if ratios else ""
    tenfold = ("", "") if larger == {} else cells(larger)
    print(f"| {' | '.join([title, *cells(ours), other, ratio, *tenfold])} |", flush=True)
    return ratios


def all_are_right(cases):
    import symbayes

    paths = sorted((cases / "scale").glob("*.toml"))
    results = [result for path in paths for result in symbayes.load(path).solve()]
    right = sum(result.expect_holds and result.is_proved for result in results)
    print(f"{right} of the {len(results)} parts of {len(paths)} files are right and proved")


def main(cases, *words):
    def is_wanted(title):
        return not words or any(word in title for word in words)

    cases, ratios = Path(cases).resolve(), {}
    print("| work | time | memory | peer | ratio | time at 10 × | memory at 10 × |")
    print("| --- " * 7 + "|")
    for title, workload, peer in ROWS:
        if is_wanted(title):
            ratios[workload] = row(cases, title, workload, peer)
    if each := [r for name in NETWORKS for r in ratios.get(("queries", name), ())]:
        print(f"\n{len(each)} queries against pyAgrum: {statistics.geometric_mean(each):.2f}")
    if is_wanted("right"):
        all_are_right(cases)


if __name__ == "__main__":
    one_side(*sys.argv[2:]) if sys.argv[1] == "--side" else main(*sys.argv[1:])
