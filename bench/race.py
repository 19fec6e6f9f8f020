"""Times frit beside its peers on the same programs and inputs, and checks every answer.

It saves the results as JSON, and beside them a Markdown report and an SVG chart. The exit status is
1 if any entrant fails or gives a wrong answer.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from peers import THREADS, TITLES
from racing import report
from racing.build import FRIT, PROGRAMS, cpu_name, output_of
from racing.entrants import Peer, median_seconds, time_frit
from racing.problem import Problem
from racing.results import Results, Row
from racing.workload import Workload, read_workloads

SIZES = ("cache", "memory")
START_UPS: dict[str, list[str | Path]] = {
    "`frit -e '1 + 1'`": [FRIT, "-e", "1 + 1"],
    "`frit -e 'arange(10) * 2'`": [FRIT, "-e", "arange(10) * 2"],
    "Python, the same with NumPy": [
        sys.executable,
        "-c",
        "import numpy; print(numpy.arange(10) * 2)",
    ],
}


def run_row(workload: Workload, size: str, peers: list[Peer], seconds: float) -> Row:
    with TemporaryDirectory() as folder:
        problem = Problem(workload, size, Path(folder))
        problem.write()
        frit = time_frit(problem, seconds)
        results = {peer.name: peer.time(problem, seconds) for peer in peers}
    return {
        "name": workload.name,
        "size": size,
        "is_compute_bound": workload.is_compute_bound,
        "trips": workload.trips,
        "frit": frit,
        "peers": {name: result for name, result in results.items() if result is not None},
    }


def print_line(label: str, cells: dict[str, str]) -> None:
    text = "".join(f" {cell:>{max(len(title), 7)}}" for title, cell in cells.items())
    print(f"{label:39}{text}", flush=True)


def run_race(workloads: list[Workload], options: argparse.Namespace) -> Results:
    peers = [Peer(name) for name in TITLES if name in options.peers]
    results: Results = {
        "cpu": cpu_name(),
        "threads": THREADS,
        "seconds": options.seconds,
        "versions": {peer.name: peer.version.result() for peer in peers},
        "rows": [],
        "start_up_ms": {},
        "overhead": "",
    }
    columns = report.columns(results["versions"], THREADS)
    print_line("median, microseconds", {title: title for title in columns})
    for workload in workloads:
        for size in options.sizes:
            row = run_row(workload, size, peers, options.seconds)
            cells = {title: cell(row) for title, cell in columns.items()}
            print_line(f"{workload.name:33}{size}", cells)
            results["rows"].append(row)
            options.out.write_text(json.dumps(results, indent=1))  # an interruption loses one row

    results["overhead"] = output_of([PROGRAMS / "overhead"]).strip()
    for title, command in START_UPS.items():
        seconds = median_seconds(partial(output_of, command), options.seconds)
        results["start_up_ms"][title] = seconds * 1e3
    options.out.write_text(json.dumps(results, indent=1))
    return results


def some_of(choices: Iterable[str], text: str) -> list[str]:
    if unknown := set(text.split(",")) - set(choices):
        raise argparse.ArgumentTypeError(f"'{min(unknown)}' is not among {','.join(choices)}")
    return text.split(",")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench/race", description=__doc__)
    add = parser.add_argument
    add("--only", type=re.compile, default="", help="a regular expression for workloads' names")
    add("--sizes", type=partial(some_of, SIZES), default=SIZES, help=",".join(SIZES))
    add("--peers", type=partial(some_of, TITLES), default=TITLES, help=",".join(TITLES))
    add("--seconds", type=float, default=0.2, help="for each measurement (default: 0.2)")
    add("--workloads", type=Path, default=Path(__file__).with_name("workloads.txt"))
    add("--out", type=Path, default=FRIT.with_name("race.json"), help="default: build/race.json")
    add("--report", type=Path, metavar="JSON", help="only remake the report of this saved race")
    return parser


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    saved: Path = options.report or options.out
    if saved.suffix != ".json":
        parser.error(f"'{saved}' should end in .json")
    try:
        if options.report:
            results: Results = json.loads(saved.read_text())
        else:
            workloads = read_workloads(options.workloads)
            workloads = [each for each in workloads if options.only.search(each.name)]
            if not workloads:
                parser.error(f"no workload's name matches '{options.only.pattern}'")
            results = run_race(workloads, options)
    except (OSError, json.JSONDecodeError) as error:
        parser.error(str(error))

    saved.with_suffix(".md").write_text(report.to_markdown(results))
    saved.with_suffix(".svg").write_text(report.to_svg(results))
    print(f"\n{report.summary(results)}\nSaved as {saved}, with .md and .svg beside it.")
    for failure in report.failures(results):
        print("failed:", failure, file=sys.stderr)
    return 1 if report.failures(results) else 0


if __name__ == "__main__":
    sys.exit(main())
