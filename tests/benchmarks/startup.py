"""The processor time of whole runs of `symbayes solve`, over that of importing SymPy.

    python tests/benchmarks/startup.py derivations/founding/*.toml

Each time is the least of several runs, taken in turn with SymPy's, and includes the worker process.
Bytecode is cached, as it is by an install.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

RUNS = 5


def seconds(*args):
    before = os.times()
    subprocess.run([sys.executable, *args], stdout=subprocess.DEVNULL, check=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def main(paths):
    print(f"--help: {min(seconds('-m', 'symbayes', '--help') for _ in range(RUNS)):.2f} s")
    ratios = []
    for path in paths:
        runs = [
            (seconds("-c", "import sympy"), seconds("-m", "symbayes", "solve", path))
            for _ in range(RUNS)
        ]
        sympy, solve = map(min, zip(*runs, strict=True))
        ratios.append(solve / sympy)
        print(f"{Path(path).stem:28} {solve:.2f} s / {sympy:.2f} s = {ratios[-1]:.2f}", flush=True)
    print(f"median {median(ratios):.2f}, greatest {max(ratios):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = cache
        main(sys.argv[1:])
