"""`frit bench`, as a shell sees it. The environment variable FRIT names the command."""

import csv
import io
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

FRIT = Path(os.environ.get("FRIT", "build/frit")).absolute()
QUICK = ("--seconds=0", "--threads=1", "--input=x=float32[n]")


class Bench(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def bench(self, *arguments: str, status: int = 0) -> str:
        """Standard output, or after a failure, standard error."""
        run = subprocess.run(
            [FRIT, "bench", *arguments],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        self.assertEqual(run.returncode, status, run.stderr)
        return run.stderr if status else run.stdout

    def test_every_format_holds_the_same_sweep(self) -> None:
        (self.folder / "a<&,.frit").write_text("def f(x):\n    return x * 2 + 1\n")
        outputs = [f"--output=run.{kind}" for kind in ("json", "csv", "svg", "txt")]
        table = self.bench(*QUICK, "-n", "1e2,300", "a<&,.frit", "-e", "[1 + x + x]", *outputs)
        self.assertEqual((self.folder / "run.txt").read_text(), table)

        measurements = json.loads((self.folder / "run.json").read_text())["measurements"]
        self.assertEqual(
            [(each["variant"], each["size"], each["bytes"]) for each in measurements],
            [(name, n, 8 * n) for n in (100, 300) for name in ("a<&,.frit", "[1 + x + x]")],
        )
        rows = list(csv.DictReader(io.StringIO((self.folder / "run.csv").read_text())))
        for row, each in zip(rows, measurements, strict=True):
            self.assertEqual({key: type(each[key])(cell) for key, cell in row.items()}, each)
        chart = ElementTree.parse(self.folder / "run.svg").getroot()
        self.assertIn("a<&,.frit, 1 thread", list(chart.itertext()))

    def test_an_input_may_be_a_file_and_caches_cold(self) -> None:
        np.save(self.folder / "y.npy", np.ones((5, 7), "int16"))
        text = self.bench(*QUICK, "-n1", "y=y.npy", "-e", "y * y", "--cold", "--json")
        report = json.loads(text)
        self.assertEqual(report["caches"], "cold")
        self.assertEqual([each["bytes"] for each in report["measurements"]], [140, 140])

    def test_two_saved_runs_are_compared(self) -> None:
        report = json.loads(self.bench(*QUICK, "-n9", "-e", "x * 2", "--json", "-o", "before.json"))
        for each in report["measurements"]:
            each["median_seconds"] /= 4
        (self.folder / "after.json").write_text(json.dumps(report))
        self.assertIn("mean: 4.00x", self.bench("--compare", "before.json", "after.json"))
        for text in ("", "[]", '{"version": 1}', "[" * 100_000):
            (self.folder / "after.json").write_text(text)
            error = self.bench("--compare", "before.json", "after.json", status=1)
            self.assertIn("cannot load 'after.json'", error)

    def test_variants_must_agree(self) -> None:
        programs = (*QUICK, "-n9", "-e", "x * 2", "-e", "x * 2.1")
        self.assertIn("disagrees", self.bench(*programs, status=1))
        self.assertIn("x * 2.1", self.bench(*programs, "--tolerance=0.1"))
        self.assertIn("unfused", self.bench(*programs, "--no-check", "--unfused"))

    def test_wrong_usage_gives_2_and_names_the_cause(self) -> None:
        for arguments, cause in {
            (): "a program to time",
            ("missing.frit",): "cannot read missing.frit",
            ("-e", "x", "-i", "x=float31[n]"): "no dtype",
            ("-e", "x", "-n", "2.5"): "whole number",
            ("-e", "x", "-t", "0"): "--threads",
            ("-e", "x", "-o", "chart.png"): ".svg",
            ("-e", "x", "--compare", "a.json", "b.json"): "no other arguments",
        }.items():
            with self.subTest(arguments):
                self.assertIn(cause, self.bench(*arguments, status=2))


if __name__ == "__main__":
    unittest.main()
