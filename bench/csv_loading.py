"""Times frit's load of a CSV file beside numpy.loadtxt's: python bench/csv_loading.py build/frit"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import timeit
from pathlib import Path

import numpy as np

SHAPE = 100_000, 10
NUMBERS = {"integers": "%d", "two decimals": "%.2f", "17 digits": "%.17g"}


def frit_seconds(frit: str, path: Path, threads: int) -> float:
    report = subprocess.check_output(
        [frit, "--json", "-e", f"timeit(load, {str(path)!r})"],
        env=os.environ | {"FRIT_THREADS": str(threads)},
    )
    return float(json.loads(report)["median_us"]) / 1e6


def numpy_seconds(path: Path, dtype: type) -> float:
    times = timeit.repeat(lambda: np.loadtxt(path, dtype, delimiter=","), number=1, repeat=5)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frit", help="the frit command")
    frit = parser.parse_args().frit
    values = np.random.default_rng(1).uniform(0, 10_000, SHAPE)
    print("| numbers | file | numpy.loadtxt | frit, one thread | frit, two threads |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "numbers.csv"
        for name, form in NUMBERS.items():
            np.savetxt(path, values, form, delimiter=",")
            theirs = numpy_seconds(path, int if form == "%d" else float)
            cells = [name, f"{path.stat().st_size / 1e6:.0f} MB", f"{theirs * 1e3:.0f} ms"]
            for threads in 1, 2:
                ours = frit_seconds(frit, path, threads)
                cells.append(f"{ours * 1e3:.0f} ms ({theirs / ours:.1f}x)")
            print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
