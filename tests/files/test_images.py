"""What Pillow and tifffile write loads with the same values, and they read what frit saves."""

import struct
import unittest
import zlib

import numpy as np
import tifffile
from folder import InFolder
from PIL import Image


class Images(InFolder):
    def noise(self, shape: tuple[int, ...], dtype: str) -> np.ndarray:
        return self.random.integers(0, 2 if dtype == "?" else 60000, shape).astype(dtype)

    def assert_round_trip(self, array: np.ndarray, extension: str, **options) -> None:
        Image.fromarray(array).save(self.folder / f"in.{extension}", **options)
        self.assert_same(self.result(f"load('in.{extension}')"), array)
        self.output("x", "x=result.npy", "-o", f"out.{extension}")
        with Image.open(self.folder / f"out.{extension}") as saved:
            np.testing.assert_array_equal(np.array(saved), array)

    def test_each_mode(self) -> None:
        for extension in "png", "tif":
            for channels, dtype in (
                ((), "?"),
                ((), "u1"),
                ((), "u2"),
                *(((n,), "u1") for n in (2, 3, 4)),
            ):
                with self.subTest(extension=extension, channels=channels, dtype=dtype):
                    self.assert_round_trip(self.noise((5, 11, *channels), dtype), extension)

    def test_tiff_dtypes_and_compression(self) -> None:
        for dtype, compression in ("i4", "tiff_lzw"), ("f4", "tiff_adobe_deflate"), ("?", "group4"):
            self.assert_round_trip(self.noise((300, 301), dtype), "tiff", compression=compression)

    def test_a_palette_gives_its_colours(self) -> None:
        image = Image.fromarray(self.noise((5, 7, 3), "u1")).quantize(4)
        for name, mode, options in (
            ("p.png", "RGB", {}),
            ("p.png", "RGBA", {"transparency": 1}),
            ("p.tif", "RGB", {}),
        ):
            image.save(self.folder / name, **options)
            with Image.open(self.folder / name) as saved:
                self.assert_same(self.result("x", f"x={name}"), np.array(saved.convert(mode)))

    def test_tiff_layouts(self) -> None:
        planes = {"photometric": "rgb", "planarconfig": "separate"}
        for shape, dtype, options in (
            ((40, 50), "f8", {"tile": (16, 32), "compression": "zlib"}),
            ((40, 50), "i2", {"byteorder": ">", "rowsperstrip": 7}),
            ((5, 6, 7), "f2", {"bigtiff": True}),
            ((2, 6, 7, 3), "u2", {}),
            ((6, 7), "c8", {}),
            ((3, 40, 50), "u1", planes | {"tile": (16, 16)}),
        ):
            with self.subTest(options):
                array = self.noise(shape, dtype)
                tifffile.imwrite(self.folder / "in.tif", array, **options)
                array = np.moveaxis(array, 0, 2) if "planarconfig" in options else array
                self.assert_same(self.result("load('in.tif')"), array)
                self.output("save('out.tif', x, compress=True)", "x=result.npy")
                self.assert_same(tifffile.imread(self.folder / "out.tif"), array)

    def test_sixteen_bits_of_colour_survive(self) -> None:
        array = self.noise((4, 5, 3), "u2")
        np.save(self.folder / "x.npy", array)
        self.assert_same(self.result("save('x.png', x); load('x.png')", "x=x.npy"), array)
        with Image.open(self.folder / "x.png") as saved:
            np.testing.assert_array_equal(np.array(saved), array >> 8)

    def test_what_is_no_image_is_refused(self) -> None:
        self.assert_refused("not float64", "save('x.png', ones((2, 2)))")
        for name in "x.png", "x.tif":
            self.assert_refused("an image has shape", f"save('{name}', ones(3, uint8))")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_size_that_the_file_cannot_hold_is_refused(self) -> None:
        header = b"IHDR" + struct.pack(">IIBBBBB", 10**6, 10**6, 8, 0, 0, 0, 0)
        png = b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header))
        self.assert_refused("claims to hold", "load('-')", input=png)

        tifffile.imwrite(self.folder / "x.tif", np.zeros((4, 4), "u1"), compression="zlib")
        with tifffile.TiffFile(self.folder / "x.tif", mode="r+") as file:
            file.pages[0].tags["ImageWidth"].overwrite(2**31)
        self.assert_refused("claims more pixels", "load('x.tif')")


if __name__ == "__main__":
    unittest.main()
