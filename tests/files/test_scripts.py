"""Bindings, output and pipes, large files under a memory limit, and the guide's transcript."""

import io
import os
import pty
import re
import resource
import signal
import subprocess
import unittest
import unittest.mock
from pathlib import Path

import numpy as np
from folder import FRIT, InFolder


class Scripts(InFolder):
    def test_numbers_are_weak(self) -> None:
        np.save(self.folder / "x.npy", np.ones(2, "f4"))
        self.assert_same(self.result("x * k", "x=x.npy", "k=2.5"), np.full(2, 2.5, "f4"))
        numbers = "a=-3", "b=1e3", f"c={2**64 - 1}", "d=True", "e=+inf"
        self.assertEqual(
            self.output("print(a, b, c, d, e)", *numbers), f"-3 1000.0 {2**64 - 1} True inf"
        )
        self.assert_refused("out of range", "a", f"a={2**64}")

    def test_a_pattern_stacks_its_files_in_natural_order(self) -> None:
        for number in 1, 2, 10:
            np.save(self.folder / f"f{number}.npy", [number, 0])
            (self.folder / f"t{number}.csv").write_text(f"name,n\nx{number},{number}\n")
        self.assert_same(self.result("x", "x=f*.npy"), np.array([[1, 0], [2, 0], [10, 0]]))
        self.assertEqual(self.output("t", "t=t*.csv", "-o", "-"), "name,n\nx1,1\nx2,2\nx10,10")
        np.save(self.folder / "f[3].npy", [3])
        self.assertEqual(self.output("x", "x=f[3].npy"), "[3]")
        self.assert_refused("'f[3].npy' has (1,)", "x", "x=f*.npy")
        self.assert_refused("no file matches", "x", "x=g*.npy")

    def test_joined_tables_keep_every_cell(self) -> None:
        for number, rows in enumerate(("", "1,\n", "2,07\n", "3,x\n")):
            (self.folder / f"t{number}.csv").write_text("n,note\n" + rows)
        self.assertEqual(self.output("t", "t=t*.csv", "-o", "-"), 'n,note\n1,""\n2,07\n3,x')
        (self.folder / "t4.csv").write_text(f"n,note\n{2**63 + 1},x\n")
        self.assert_refused("would round the integers in the column 'n'", "t", "t=t*.csv")

    def test_every_format_passes_through_a_pipe(self) -> None:
        for name in "npy", "npz", "safetensors", "png", "tiff", "csv", "tsv":
            written = self.frit("-e", "eye(2, dtype=uint8)", "-o", "-", "--format", name)
            self.assertEqual(self.output("x * 1", "x=-", input=written.stdout), "[[1 0]\n [0 1]]")
        piped = self.frit("-e", "x + 1", "x=/dev/stdin", "-o", "-", input=b"1 2\n3 4\n").stdout
        self.assert_same(np.load(io.BytesIO(piped)), np.array([[2, 3], [4, 5]]))

    def test_standard_output_is_added_to_and_not_replaced(self) -> None:
        (self.folder / "log").write_text("old\n")
        with open(self.folder / "log", "a") as log:
            self.frit("-e", "print('new'); [1]", "-o", "/dev/stdout", "--format", "csv", stdout=log)
        self.assertEqual((self.folder / "log").read_text(), "old\nnew\n1\n")

    def test_a_terminal_gets_no_binary(self) -> None:
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        self.assert_refused("is a terminal", "ones(2)", "-o", "-", stdout=ends[1])

    def test_a_script_takes_bindings_and_an_output(self) -> None:
        script = self.folder / "scale"
        script.write_text(f"#!{FRIT}\narange(3) * k\n")
        script.chmod(0o755)
        subprocess.run([script, "k=2", "-o", "y.npy"], cwd=self.folder, check=True)
        self.assert_same(np.load(self.folder / "y.npy"), np.arange(3) * 2)

    def test_faults_of_data_exit_1_and_of_usage_2(self) -> None:
        self.assert_refused("cannot load 'x.npy': No such file", "x", "x=x.npy")
        self.assert_refused("no last expression", "x = 1", "-o", "y.npy")
        self.assert_refused("'xyz' is not a known format", "1", "-o", "y.xyz")
        for arguments in (
            ("-e", "x", "x=-", "y=-"),
            ("x=-",),
            ("-e", "x", "x=1", "x=2"),
            ("-e", "x", "x=a.npy", "b.npy"),
            ("-e", "1", "--format", "csv"),
            ("a.frit", "b.frit"),
        ):
            self.assertEqual(self.frit(*arguments).returncode, 2, arguments)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_guide_is_true(self) -> None:
        page = (Path(__file__).parents[2] / "docs" / "files.md").read_text()
        transcript = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:[^$].*\n)*)", transcript, re.MULTILINE)
        self.assertGreater(len(steps), 3)
        environment = os.environ | {"PATH": f"{FRIT.parent}:{os.environ['PATH']}"}
        for command, expected in steps:
            run = subprocess.run(
                command, shell=True, cwd=self.folder, env=environment, capture_output=True
            )
            self.assertEqual((run.stdout + run.stderr).decode(), expected, command)


class LargeFiles(InFolder):
    SHAPE = 1 << 16, 1 << 10  # 256 MiB

    def setUp(self) -> None:
        super().setUp()
        self.enterContext(unittest.mock.patch.dict(os.environ, FRIT_THREADS="2"))

    def create(self, dtype: str = "<f4") -> None:
        x = np.lib.format.open_memmap(self.folder / "x.npy", "w+", dtype, self.SHAPE)
        x[::4096] = 1
        x.flush()

    @staticmethod
    def limit_memory() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (128 << 20, 128 << 20))

    def test_a_reduction_and_a_map_fit_in_half_the_files_size(self) -> None:
        limited = {"preexec_fn": self.limit_memory}
        for dtype in "<f4", ">f4":
            self.create(dtype)
            program = "y = x * 2 - mean(x, axis=0); print(sum(x), max(y)); y"
            printed = self.output(program, "x=x.npy", "-o", "y.npy", **limited)
            self.assertEqual(printed, "16384.0 1.9997559")
            y = np.load(self.folder / "y.npy", mmap_mode="r")
            self.assertEqual((y[4096, 5], y[-1, -1]), (2 - 2**-12, -(2**-12)))
        self.assert_refused("cannot allocate", "load('x.npy', mmap_mode=None)", **limited)

    def test_a_write_to_the_array_leaves_the_file(self) -> None:
        self.create()
        program = "y = x[0] + 0; x.view(int32)[1] = 0; x[0] += 1; print(sum(y), sum(x))"
        self.assertEqual(self.output(program, "x=x.npy"), "1024.0 17408.0")
        self.assertEqual(np.load(self.folder / "x.npy", mmap_mode="r")[0, 0], 1)

    def test_saving_over_the_file_being_read_loses_nothing(self) -> None:
        self.create()
        program = "save('x.npy', x[::-1] * 2); print(sum(x), load('x.npy')[-1, 0])"
        self.assertEqual(self.output(program, "x=x.npy"), "16384.0 2.0")

    def test_a_map_that_runs_out_of_room_or_fails_loses_nothing(self) -> None:
        def limit_file_size() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

        self.create()
        arguments = "x=x.npy", "-o", "x.npy"
        self.assert_refused("File too large", "x + 1", *arguments, preexec_fn=limit_file_size)
        self.assert_refused("out of range", "ones(1, float32)[x.astype(int32)]", *arguments)
        self.assertEqual(os.listdir(self.folder), ["x.npy"])
        self.assertEqual(self.output("sum(x)", "x=x.npy"), "16384.0")


if __name__ == "__main__":
    unittest.main()
