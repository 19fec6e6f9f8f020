"""What the tests of files share. The environment variable FRIT names the command."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "conformance"))
from inputs import DTYPES, INPUTS  # noqa: E402
from oracle import difference  # noqa: E402

FRIT = Path(os.environ.get("FRIT", "build/frit")).absolute()
EDGES = {str(dtype): INPUTS[f"edge_{dtype}"] for dtype in DTYPES}


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = np.random.default_rng(1)

    def frit(self, *arguments: str, **options) -> subprocess.CompletedProcess:
        options.setdefault("input", b"")
        options.setdefault("stdout", subprocess.PIPE)
        return subprocess.run(
            [FRIT, *arguments], cwd=self.folder, stderr=subprocess.PIPE, timeout=300, **options
        )

    def output(self, program: str, *arguments: str, **options) -> str:
        run = self.frit("-e", program, *arguments, **options)
        self.assertEqual((run.returncode, run.stderr.decode()), (0, ""))
        return run.stdout.decode().rstrip("\n")

    def result(self, program: str, *arguments: str, **options) -> np.ndarray:
        self.output(program, *arguments, "-o", "result.npy", **options)
        return np.load(self.folder / "result.npy")

    def assert_same(self, actual: np.ndarray, expected: np.ndarray) -> None:
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        self.assertIsNone(difference(actual, expected))
        np.testing.assert_array_equal(actual, expected)

    def assert_refused(self, cause: str, program: str, *arguments: str, **options) -> None:
        run = self.frit("-e", program, *arguments, **options)
        self.assertIn(cause, run.stderr.decode(errors="replace"))
        self.assertEqual(run.returncode, 1)
