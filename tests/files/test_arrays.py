"""What NumPy and safetensors write loads with the same values, and they read what frit saves."""

import io
import itertools
import json
import struct
import unittest
import zipfile

import numpy as np
import safetensors.numpy
from folder import EDGES, InFolder


class Npy(InFolder):
    def test_every_version_order_and_byte_order(self) -> None:
        arrays = []
        for edges, major, order, endian in itertools.product(EDGES.values(), (1, 2, 3), "CF", "<>"):
            array = np.resize(edges, (2, len(edges), 3))
            with open(self.folder / f"{len(arrays)}.NPY", "wb") as file:
                stored = array.astype(array.dtype.newbyteorder(endian), order=order)
                np.lib.format.write_array(file, stored, version=(major, 0))
            arrays.append(array)

        self.output(
            f"for i in range({len(arrays)}): save(str(i) + '.out.npy', load(str(i) + '.NPY'))"
        )
        for number, array in enumerate(arrays):
            self.assert_same(np.load(self.folder / f"{number}.out.npy"), array)

    def test_odd_shapes(self) -> None:
        shapes = (), (0,), (1,), (3, 0, 2), (1,) * 64
        for shape, dtype in itertools.product(shapes, ("<f8", ">f8", "?")):
            with self.subTest(shape=shape, dtype=dtype):
                np.save(self.folder / "in.npy", np.full(shape, 2.5, dtype))
                loaded = self.result("x = load('in.npy'); x[...] = x; x")
                self.assert_same(loaded, np.full(shape, 2.5, dtype.lstrip("<>")))

    def test_a_vector_of_strings_is_text(self) -> None:
        words = np.array(["Oslo", "", "Tromsø", "東京"])
        np.save(self.folder / "in.npy", words.astype(">U9"))
        np.testing.assert_array_equal(self.result("load('in.npy')"), words)

    def test_what_frit_cannot_hold_is_refused(self) -> None:
        for array, cause in (
            (np.array([{}, None]), "pickled"),
            (np.zeros(2, [("a", "f4")]), "structured"),
            (np.array([b"text"]), "no dtype 'S4'"),
            (np.array([["text"]]), "frit's text is a vector"),
        ):
            with self.subTest(cause):
                np.save(self.folder / "in.npy", array)
                self.assert_refused(cause, "load('in.npy', allow_pickle=True)")


class Npz(InFolder):
    def test_round_trips(self) -> None:
        arrays = EDGES | {"a/ø": np.ones((2, 3), order="F"), "none": np.zeros((0, 2))}
        for function, method in ("savez", 0), ("savez_compressed", zipfile.ZIP_DEFLATED):
            getattr(np, function)(self.folder / "in.npz", **arrays)
            self.output(f"{function}('out', arange(3), **load('in.npz'))")
            with np.load(self.folder / "out.npz") as saved:
                self.assertEqual(saved.files, [*arrays, "arr_0"])
                self.assertEqual({each.compress_type for each in saved.zip.infolist()}, {method})
                for name, array in (arrays | {"arr_0": np.arange(3)}).items():
                    self.assert_same(saved[name], array)

    def test_an_archive_is_used_by_name(self) -> None:
        np.savez(self.folder / "z.npz", a=np.arange(3), b=np.ones((2, 2), "f4"))
        self.assertEqual(
            self.output("print(z.files, len(z), 'a' in z, list(z), z['a'], z.a); z", "z=z.npz"),
            "['a', 'b'] 2 True ['a', 'b'] [0 1 2] [0 1 2]\n"
            "archive of 2 arrays\n  a: int64 (3,)\n  b: float32 (2, 2)",
        )
        self.assert_refused("no array 'c'; there are 'a', 'b'", "z['c']", "z=z.npz")
        self.assert_same(self.result("load('z.npz', dtype=int8).a"), np.arange(3, dtype="i1"))
        self.assert_refused("pick one by name", "sum(z)", "z=z.npz")

    def test_a_pickled_member_is_refused_and_can_be_left_out(self) -> None:
        np.savez(self.folder / "z.npz", a=np.arange(3), b=np.array([{}]))
        self.assert_refused("in 'b': it holds pickled", "load('z.npz')")
        self.assertEqual(self.output("load('z.npz', usecols='a')['a']"), "[0 1 2]")

    def test_damage_is_found(self) -> None:
        np.savez(self.folder / "z.npz", a=np.zeros(100))
        whole = (self.folder / "z.npz").read_bytes()
        size = whole.rindex(b"PK\1\2") + 24
        for cause, damaged in (
            ("truncated", whole[:-30]),
            ("CRC", whole[:500] + b"\1" + whole[501:]),
            ("claims to hold", whole[:size] + b"\0\0\0\x7f" + whole[size + 4 :]),
        ):
            (self.folder / "z.npz").write_bytes(damaged)
            self.assert_refused(cause, "load('z.npz')")


class Safetensors(InFolder):
    def write(self, header: object, data: bytes) -> None:
        text = json.dumps(header).encode()
        (self.folder / "w.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)

    def test_round_trips(self) -> None:
        arrays = {name: array for name, array in EDGES.items() if name != "complex128"}
        arrays |= {'quote"ø': np.array(2.5), "none": np.zeros((0, 2)), "grid": np.eye(3)}
        safetensors.numpy.save_file(arrays, self.folder / "in.safetensors", {"by": "a test"})
        self.output("w", "w=in.safetensors", "-o", "out.safetensors")
        saved = safetensors.numpy.load_file(self.folder / "out.safetensors")
        self.assertEqual(saved.keys(), arrays.keys())
        for name, array in arrays.items():
            self.assert_same(saved[name], array)

    def test_bfloat16_is_kept(self) -> None:
        self.write({"a": {"dtype": "BF16", "shape": [1], "data_offsets": [0, 2]}}, b"\xc0\x3f")
        self.output("save('out.safetensors', {'b': w['a'] * 2})", "w=w.safetensors")
        [(name, saved)] = safetensors.deserialize((self.folder / "out.safetensors").read_bytes())
        self.assertEqual((name, saved["dtype"], bytes(saved["data"])), ("b", "BF16", b"\x40\x40"))

    def test_a_header_is_not_believed(self) -> None:
        good = {"dtype": "U8", "shape": [4], "data_offsets": [0, 4]}
        for cause, header in (
            ("truncated", {"a": good | {"shape": [2**50], "data_offsets": [0, 2**50]}}),
            ("has 4 bytes", {"a": good | {"shape": [2**32, 2**32]}}),
            ("not a count", {"a": good | {"shape": [-4]}}),
            ("does not start where", {"a": good, "b": good}),
            ("frit lacks", {"a": good | {"dtype": "F8_E4M3"}}),
            ("malformed", {"a": 1}),
        ):
            self.write(header, b"abcd")
            self.assert_refused(cause, "load('w.safetensors')")

    def test_deep_nesting_is_refused(self) -> None:
        text = b'{"a":{"dtype":' + b"[" * 10**6 + b"]" * 10**6 + b"}}"
        self.assert_refused("malformed", "load('-')", input=struct.pack("<Q", len(text)) + text)


class RawBytes(InFolder):
    def test_dtype_shape_offset_and_byte_order(self) -> None:
        array = np.arange(12, dtype="u2")
        array.tofile(self.folder / "x.bin")
        for program, expected in (
            ("load('x.bin', dtype=uint16, shape=(-1, 4))", array.reshape(3, 4)),
            ("load('x.bin', dtype=uint16, shape=(2, 2), offset=2)", array[1:5].reshape(2, 2)),
            ("fromfile('x.bin', '>u2')", array.byteswap()),
            ("fromfile('x.bin', uint16, 2, offset=1)", np.array([256, 512], "u2")),
        ):
            self.assert_same(self.result(program), expected)
        self.output("arange(6).reshape(2, 3).T.tofile('y')")
        self.assertEqual(np.fromfile(self.folder / "y", int).tolist(), [0, 3, 1, 4, 2, 5])

    def test_a_length_that_does_not_fit_is_refused(self) -> None:
        (self.folder / "x.raw").write_bytes(b"abcde")
        self.assert_refused("need a dtype", "load('x.raw')")
        self.assert_refused("not a whole number of int16", "load('x.raw', dtype=int16)")
        self.assert_refused("truncated", "load('x.raw', dtype=int16, shape=2**50)")
        self.assert_refused("offset 6", "load('x.raw', dtype=int8, offset=6)")


class Txt(InFolder):
    def test_savetxt_writes_what_numpy_writes(self) -> None:
        array = np.append(self.random.normal(size=9), [-np.nan, -np.inf, -0.0]).reshape(4, 3)
        np.save(self.folder / "x.npy", array)
        for options in (
            {},
            {"fmt": "%8.3f", "delimiter": ",", "header": "a,b\nc", "footer": "end"},
            {"fmt": ["%g", "%+.2e", "%s"], "newline": "\r\n", "header": "h", "comments": ""},
            {"fmt": "%.1f and %.2lf; %G!"},
        ):
            expected = io.StringIO()
            np.savetxt(expected, array, **options)
            printed = self.frit("-e", f"savetxt('-', x, **{options})", "x=x.npy")
            self.assertEqual(printed.stdout.decode(), expected.getvalue())

    def test_savetxt_keeps_every_digit_of_an_integer(self) -> None:
        self.assertEqual(self.output("savetxt('-', array([2**64 - 1]))"), str(2**64 - 1))

    def test_savetxt_refuses_other_formats(self) -> None:
        for fmt in "%n", "%99999999d", "%*d", "%":
            self.assert_refused("not a format", f"savetxt('-', ones(2), '{fmt}')")
        self.assert_refused("-3 cannot be written with %x", "savetxt('-', [-3], '%x')")
        self.assert_refused("2 formats for 1 columns", "savetxt('-', ones(2), '%d %d')")

    def test_loadtxt_gives_what_numpy_gives(self) -> None:
        for text, options in (
            ("# a\n1 2\t 3 # b\n\n 4 5e0 -6\n", {}),
            ("1 2 3\n", {}),
            ("7", {}),
            ("7", {"ndmin": 1}),
            ("1\n2\n", {"ndmin": 2}),
            ("a,b,c\n1,x,3\n4,y,6\n", {"delimiter": ",", "skiprows": 1, "usecols": (-1, 0)}),
            ("1 2\n3 4\n5 6 7\n", {"max_rows": 2, "unpack": True, "dtype": "int8"}),
            ("1 2\n3 4\n", {"usecols": (1, 1)}),
            ("1 2 x\n3 4\n5 6 two words\n", {"usecols": (0, 1)}),
            ("% x\n0.1 9007199254740993\n", {"comments": "%", "dtype": "float32"}),
            ("9007199254740993 -1\n", {"dtype": "int64"}),
        ):
            with self.subTest(text=text, options=options):
                (self.folder / "x.dat").write_text(text)
                expected = np.loadtxt(self.folder / "x.dat", **options)
                self.assert_same(self.result(f"loadtxt('x.dat', **{options})"), expected)

    def test_loadtxt_names_the_line(self) -> None:
        for cause, text, dtype in (
            ("line 3 has 'x', which is not a number", b"1 2\n\n3 x\n", "float"),
            ("line 2 has '300', which int8 cannot hold", b"1\n300\n", "int8"),
            ("line 2 has '1.5', which int64 cannot hold", b"1\n1.5\n", "int"),
            ("line 1 has '100,200', which is not a number", b"100,200\n300,400\n", "float"),
            ("line 2 has 1 cell,", b"1 2\n3\n", "float"),
        ):
            self.assert_refused(cause, f"loadtxt('-', {dtype})", input=text)


if __name__ == "__main__":
    unittest.main()
