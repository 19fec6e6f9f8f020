"""Turns a race's results into Markdown and a chart."""

import json
import statistics
from collections.abc import Callable, Collection, Iterable

from peers import BY_HAND, FROM_TEXT, TITLES

from racing.build import PROGRAMS, output_of
from racing.results import Result, Results, Row

INTERPRETERS = ("numpy", "numexpr")


def speedup(row: Row, peers: Collection[str] = TITLES) -> float | None:
    """The time of the fastest right peer among these, over frit's."""
    times = [
        result["median_us"]
        for peer, result in row["peers"].items()
        if peer in peers and "error" not in result
    ]
    return min(times) / row["frit"]["median_us"] if times and "error" not in row["frit"] else None


def bandwidth_share(row: Row) -> float | None:
    if row["size"] != "memory" or "error" in row["frit"]:
        return None
    return row["frit"]["memory_us"] / row["frit"]["median_us"]


def thread_gain(row: Row) -> float | None:
    frit = row["frit"]
    return None if "error" in frit else frit["one_thread_us"] / frit["median_us"]


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.1f}" if value >= 9.95 else f"{value:.2f}"


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def table(header: Iterable[str], lines: Iterable[Iterable[str]], text_columns: int = 1) -> str:
    titles = list(header)
    rule = ["---"] * text_columns + ["--:"] * (len(titles) - text_columns)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (titles, rule, *lines))


def time_cell(result: Result | None) -> str:
    if result is None:
        return ""
    return "failed" if "error" in result else f"{result['median_us']:,.0f}"


def label(row: Row) -> str:
    trips = "".join(f" ({count} trips over `{name}`)" for name, count in row["trips"].items())
    return row["name"] + (" †" if row["is_compute_bound"] else "") + trips


def columns(peers: Collection[str], threads: int) -> dict[str, Callable[[Row], str]]:
    def time_of(peer: str) -> Callable[[Row], str]:
        return lambda row: time_cell(row["peers"].get(peer))

    return {
        **{TITLES[peer]: time_of(peer) for peer in peers},
        "frit": lambda row: time_cell(row["frit"]),
        "speed-up": lambda row: figure(speedup(row)),
        "bandwidth": lambda row: percent(bandwidth_share(row)),
        f"{threads} threads": lambda row: figure(thread_gain(row)),
        "temporary": lambda row: f"{row['frit'].get('temporary_bytes', 0):,}",
    }


def times_table(results: Results) -> str:
    cells = columns(results["versions"], results["threads"])
    lines = (
        [label(row), row["size"], *(cell(row) for cell in cells.values())]
        for row in results["rows"]
    )
    return table(["workload", "size", *cells], lines, text_columns=2)


def compile_table(results: Results) -> str:
    peers = [peer for peer in results["versions"] if peer not in INTERPRETERS]

    def line(row: Row) -> list[str]:
        entrants = [*(row["peers"].get(peer, Result()) for peer in peers), row["frit"]]
        return [row["name"], row["size"], *(figure(each.get("compile_ms")) for each in entrants)]

    header = ["workload", "size", *(TITLES[peer] for peer in peers), "frit"]
    return table(header, map(line, results["rows"]), text_columns=2)


def peers_table(results: Results) -> str:
    def line(title: str, peers: Collection[str]) -> list[str]:
        ratios = [ratio for row in results["rows"] if (ratio := speedup(row, peers))]
        if not ratios:
            return [title, "0", "", "", ""]
        losses = sum(ratio < 1 for ratio in ratios)
        mean = statistics.geometric_mean(ratios)
        return [title, str(len(ratios)), figure(mean), figure(min(ratios)), str(losses)]

    lines = [
        line("**the fastest of all**", TITLES),
        line("the fastest that is given the NumPy text", FROM_TEXT),
        line("the fastest that is written by hand", BY_HAND),
        *(
            line(f"{TITLES[peer]} {version}", [peer])
            for peer, version in results["versions"].items()
        ),
    ]
    return table(["frit's speed-up over", "rows", "geometric mean", "worst", "rows lost"], lines)


def summary_table(results: Results) -> str:
    rows = results["rows"]

    def line(
        title: str,
        values: Iterable[float | None],
        show: Callable[[float], str] = figure,
    ) -> list[str]:
        known = [value for value in values if value is not None]
        picks = (min, statistics.median, max)
        return [title, *(show(pick(known)) if known else "" for pick in picks)]

    lines = [
        line("compile time, ms", (row["frit"].get("compile_ms") for row in rows)),
        line(
            "share of bandwidth, memory-bound rows at the large size",
            (bandwidth_share(row) for row in rows if not row["is_compute_bound"]),
            percent,
        ),
        line(
            f"{results['threads']} threads over one, compute-bound rows",
            (thread_gain(row) for row in rows if row["is_compute_bound"]),
        ),
    ]
    return table(["frit", "least", "median", "most"], lines)


def failures(results: Results) -> list[str]:
    return [
        f"{row['name']}, {row['size']}, {entrant}: {result['error']}"
        for row in results["rows"]
        for entrant, result in {"frit": row["frit"], **row["peers"]}.items()
        if "error" in result
    ]


def summary(results: Results) -> str:
    start_up = ([title, figure(time)] for title, time in results["start_up_ms"].items())
    parts = [
        f"{results['cpu']}; {results['threads']} threads; {results['seconds']} s a measurement.",
        peers_table(results),
        summary_table(results),
        table(["start-up", "ms"], start_up) if results["start_up_ms"] else "",
        results["overhead"],
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def to_markdown(results: Results) -> str:
    return f"""{summary(results)}
Median times in µs. A blank means that the workload does not suit the peer; † marks one that
arithmetic or gathers limit. Temporary memory is in bytes.

{times_table(results)}

Compile times in ms.

{compile_table(results)}
"""


def to_svg(results: Results) -> str:
    rows = results["rows"]
    workloads = list(dict.fromkeys(row["name"] for row in rows))
    speedups = {row["size"]: [0.0] * len(workloads) for row in rows}
    for row in rows:
        speedups[row["size"]][workloads.index(row["name"])] = speedup(row) or 0
    title = f"Speed-up over the fastest peer ({results['cpu']}; {results['threads']} threads)"
    figures = {"title": title, "workloads": workloads, "speedups": speedups}
    return output_of([PROGRAMS / "speedup_chart"], text=json.dumps(figures))
