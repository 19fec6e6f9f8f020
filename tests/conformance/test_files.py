"""Files that NumPy writes load with the same values, and NumPy reads what frit saves."""

import itertools
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from conform import FRIT
from inputs import DTYPES, INPUTS
from oracle import difference


class NpyFiles(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def frit(self, program: str) -> subprocess.CompletedProcess:
        return subprocess.run(
            [FRIT], input=program, cwd=self.folder, capture_output=True, text=True
        )

    def test_every_version_order_and_byte_order(self) -> None:
        arrays = []
        for dtype, major, order, endian in itertools.product(DTYPES, (1, 2, 3), "CF", "<>"):
            edges = INPUTS[f"edge_{dtype}"]
            array = np.resize(edges, (2, len(edges), 3))
            with open(self.folder / f"{len(arrays)}.NPY", "wb") as file:
                stored = array.astype(array.dtype.newbyteorder(endian), order=order)
                np.lib.format.write_array(file, stored, version=(major, 0))
            arrays.append(array)

        run = self.frit(
            f"for i in range({len(arrays)}): save(str(i) + '.out.npy', load(str(i) + '.NPY'))"
        )
        self.assertEqual(run.stderr, "")
        for number, array in enumerate(arrays):
            self.assertIsNone(difference(np.load(self.folder / f"{number}.out.npy"), array))

    def test_odd_shapes(self) -> None:
        for shape in (), (0,), (1,), (3, 0, 2), (1,) * 64:
            with self.subTest(shape):
                array = np.full(shape, 2.5)
                np.save(self.folder / "in.npy", array)
                self.assertEqual(self.frit("save('out.npy', load('in.npy'))").stderr, "")
                self.assertIsNone(difference(np.load(self.folder / "out.npy"), array))

    def test_what_frit_cannot_hold_is_refused(self) -> None:
        for array, cause in (
            (np.array([{}, None]), "pickled"),
            (np.zeros(2, [("a", "f4")]), "structured"),
            (np.array(["text"]), "no dtype 'U4'"),
        ):
            with self.subTest(cause):
                np.save(self.folder / "in.npy", array)
                run = self.frit("load('in.npy')")
                self.assertEqual(run.returncode, 1)
                self.assertIn(cause, run.stderr)


if __name__ == "__main__":
    unittest.main()
