"""The arrays that cases may use by name."""

import numpy as np

DTYPES = [
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
]


def edge_values(dtype: np.dtype) -> np.ndarray:
    if dtype.kind == "b":
        return np.array([False, True, True])
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        sizes = [0, limits.smallest_subnormal, limits.tiny, 1e-4, 0.1, 0.5, 1, 1.5, 2, 2.5, 3]
        sizes += [9.5, 88.5, 710, 6e4, limits.max, np.inf]
        return np.array([np.nan, *sizes, *(-float(size) for size in sizes)], dtype)
    if dtype.kind == "c":
        parts = edge_values(np.finfo(dtype).dtype)
        return np.array([complex(real, imaginary) for real in parts for imaginary in parts], dtype)
    least, greatest = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = [0, 1, 2, 3, 7, 8, 31, 32, 63, 64, 100, -1, -2, -7]
    values += [least, least + 1, greatest - 1, greatest]
    return np.array([value for value in values if least <= value], dtype)


_random = np.random.default_rng(0)
INPUTS = {f"edge_{name}": edge_values(np.dtype(name)) for name in DTYPES} | {
    "v": _random.normal(size=1003).astype("float32"),
    "w": _random.uniform(0.5, 2, size=1003),
    "k": _random.integers(0, 50, size=1003).astype("int32"),
    "m": _random.normal(size=(67, 131)).astype("float32"),
    "fortran": np.asfortranarray(_random.normal(size=(67, 131))),
    "t": _random.uniform(0.5, 2, size=(5, 7, 3, 19)),
    "points": _random.normal(size=(501, 3)),
    "img": _random.integers(0, 256, size=(45, 71)).astype("uint8"),
    "big": _random.uniform(0, 1, size=3_000_017).astype("float32"),
    "every_float16": np.arange(65536, dtype="uint16").view("float16"),
    "any_float32": _random.integers(0, 2**32, size=1000, dtype="uint32").view("float32"),
    "any_float64": _random.integers(0, 2**64, size=1000, dtype="uint64").view("float64"),
}
