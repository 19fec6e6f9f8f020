"""The frit command, as a shell and a terminal see it. The environment variable FRIT names it."""

import json
import os
import resource
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

FRIT = Path(os.environ.get("FRIT", "build/frit")).absolute()


class Command(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def frit(self, *arguments: str, **options) -> subprocess.CompletedProcess:
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        return subprocess.run(
            [FRIT, *arguments],
            cwd=self.folder,
            stderr=subprocess.PIPE,
            text=True,
            timeout=120,
            **options,
        )

    def assert_prints(self, run: subprocess.CompletedProcess, text: str) -> None:
        self.assertEqual((run.returncode, run.stdout, run.stderr), (0, text, ""))

    def assert_fails(self, run: subprocess.CompletedProcess, status: int, cause: str) -> None:
        self.assertEqual(run.returncode, status)
        self.assertIn(cause, run.stderr)

    def test_the_reference_page_is_current(self) -> None:
        page = Path(__file__).parents[2] / "docs" / "reference.md"
        self.assertEqual(
            self.frit("--reference").stdout.splitlines(),
            page.read_text().splitlines(),
            "run `frit --reference > docs/reference.md`",
        )

    def test_e_prints_a_last_expression(self) -> None:
        self.assert_prints(self.frit("-e", "1; sum(arange(10))"), "45\n")
        self.assert_prints(self.frit("-e", "print(1)"), "1\n")
        self.assert_prints(self.frit("-e", "x = 1"), "")

    def test_e_takes_its_program_as_it_is(self) -> None:
        self.assert_prints(self.frit("-e", "-arange(3)"), "[ 0 -1 -2]\n")
        self.assert_prints(self.frit("-e", "[1, 2]"), "[1, 2]\n")
        self.assert_prints(self.frit("-e", "[]"), "[]\n")
        self.assert_prints(self.frit("-e", "", input="print(1)"), "")

    def test_a_file_and_standard_input_print_only_what_they_are_told_to(self) -> None:
        program = "#!/usr/bin/env frit\nprint(1)\n2\n"
        (self.folder / "program.frit").write_text(program)
        self.assert_prints(self.frit("program.frit"), "1\n")
        self.assert_prints(self.frit(input=program), "1\n")
        self.assert_prints(self.frit("-", input=program), "1\n")

    def test_an_error_exits_1_after_the_output_so_far(self) -> None:
        (self.folder / "program.frit").write_text("print(1)\nsqrtt(2)\n")
        run = self.frit("program.frit")
        self.assert_fails(run, 1, "program.frit:2:1: error: ")
        self.assertEqual(run.stdout, "1\n")

    def test_wrong_usage_exits_2(self) -> None:
        self.assert_fails(self.frit("--jsn"), 2, "--jsn")
        self.assert_fails(self.frit("-e"), 2, "-e")
        self.assert_fails(self.frit("-e", "1", "program.frit"), 2, "excludes")
        self.assert_fails(self.frit("missing.frit"), 2, "missing.frit: No such file")
        self.assert_fails(self.frit("."), 2, "directory")

    def test_help_and_version(self) -> None:
        for flag, pattern in ("--help", "frit -e"), ("--version", r"^frit \d+\.\d+\.\d+\n$"):
            run = self.frit(flag)
            self.assertEqual(run.returncode, 0)
            self.assertRegex(run.stdout, pattern)

    def test_json_makes_timeit_print_one_object(self) -> None:
        run = self.frit("--json", "-e", "timeit(lambda x: (x + 1, x * 2), arange(1000.0) ** 2)")
        report = json.loads(run.stdout)
        self.assertEqual(report.keys(), {"compile_ms", "median_us", "kernels"})
        self.assertEqual(report["kernels"], 1)

    def test_too_long_a_program_is_refused(self) -> None:
        self.assert_fails(self.frit(input="pass\n" * 1_000_000), 1, "at most 4 MiB")

    def limit_file_size(self) -> None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    def test_output_that_cannot_be_written_is_an_error(self) -> None:
        for program in "print('x' * 2000)", "while True: print(1)":
            with open(self.folder / "output", "w") as output:
                run = self.frit("-e", program, stdout=output, preexec_fn=self.limit_file_size)
            self.assert_fails(run, 1, "cannot be written")

    def test_a_save_that_runs_out_of_room_loses_nothing(self) -> None:
        self.assert_prints(self.frit("-e", "save('x.npy', arange(3))"), "")
        for count in 200, 100_000:
            run = self.frit("-e", f"save('x.npy', ones({count}))", preexec_fn=self.limit_file_size)
            self.assert_fails(run, 1, "cannot save 'x.npy': File too large")
        self.assertEqual(os.listdir(self.folder), ["x.npy"])
        self.assert_prints(self.frit("-e", "load('x.npy')"), "[0 1 2]\n")


if __name__ == "__main__":
    unittest.main()
