"""What a frit program means: the same text, run by Python with NumPy's names."""

import contextlib
import io
import math

import numpy as np
import scipy.ndimage
import scipy.special

SPECIAL_FUNCTIONS = ("erf", "erfc", "gammaln", "logsumexp", "softmax", "log_softmax")
SPECIAL_FUNCTIONS += ("expit", "logit", "xlogy")


def numpy_names() -> dict:
    names = {name: getattr(np, name) for name in np.__all__}
    names |= {name: getattr(scipy.special, name) for name in SPECIAL_FUNCTIONS}
    names["sliding_window_view"] = np.lib.stride_tricks.sliding_window_view
    return names | {"np": np, "math": math, "ndimage": scipy.ndimage, "__name__": "__main__"}


def run(program: str, scope: dict) -> str:
    """Runs the program in the scope, and returns what it printed."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(program, scope)
    return output.getvalue()


def difference(got: np.ndarray, want: np.ndarray, rtol: float = 0, atol: float = 0) -> str | None:
    """Why `got` is not `want`, or None. With no tolerance, the sign of a zero counts too."""
    if got.dtype != want.dtype or got.shape != want.shape:
        return f"got {got.dtype}{got.shape}, want {want.dtype}{want.shape}"
    got, want = np.atleast_1d(got, want)
    if want.dtype.kind == "c" and not (rtol or atol):
        return difference(got.real, want.real) or difference(got.imag, want.imag)
    if want.dtype.kind == "c":  # beside an infinite part, the other is judged on its own
        is_infinite = np.isinf(want)
        got, want = (
            np.stack([np.where(is_infinite, z.real, z), np.where(is_infinite, z.imag, 0)], -1)
            for z in (got, want)
        )
    if want.dtype.kind not in "fc":
        same = got == want
    elif rtol or atol:
        same = np.isclose(got, want, rtol=rtol, atol=atol, equal_nan=True)
    else:
        same = (got == want) & (np.signbit(got) == np.signbit(want))
        same |= np.isnan(got) & np.isnan(want)
    if same.all():
        return None
    at = tuple(int(i) for i in np.argwhere(~same)[0])
    return f"at {at}: got {got[at]!r}, want {want[at]!r}"
