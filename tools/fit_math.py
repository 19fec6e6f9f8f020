#!/usr/bin/env python3
"""Fits the polynomials of codegen/math and writes codegen/math/coefficients.hpp. Needs mpmath."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

from mpmath import mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

mp.prec = 256
Real: TypeAlias = Any
Function: TypeAlias = Callable[[Real], Real]

HEADER = Path(__file__).resolve().parent.parent / "codegen/math/coefficients.hpp"
NODES = 120
REWEIGHTINGS = 12


@dataclass(frozen=True)
class Format:
    name: str
    precision: int
    table_size: int  # what two AVX-512 registers hold

    def choose(self, for_float32: Real, for_float64: Real) -> Real:
        return for_float32 if self.name == "float32" else for_float64


FORMATS = [Format("float32", 24, 32), Format("float64", 53, 16)]


@dataclass(frozen=True)
class Numbers:
    values: list[Real]
    error: Real = 0  # the worst, relative to the function that the polynomial helps to compute


def rounded(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +value


def split(value: Real, *bits: int) -> Numbers:
    """Terms of the given precisions whose sum is close to the value."""
    terms: list[Real] = []
    for count in bits:
        terms.append(rounded(value - sum(terms), count))
    return Numbers(terms)


def split_for_exponent(form: Format, value: Real) -> Numbers:
    """A short term, whose product with an exponent is exact, and the rest.

    Both are positive, so that an infinite exponent gives no NaN.
    """
    unit = mp.ldexp(1, -form.choose(15, 41))
    short = mp.floor(value / unit) * unit
    return Numbers([short, rounded(value - short, form.precision)])


def fit(
    form: Format, count: int, interval: tuple[Real, Real], function: Function, weight: Function
) -> Numbers:
    """The `count` coefficients, lowest first, that keep weight * (polynomial - function) least.

    Lawson's method leads least squares towards the minimax fit. The coefficients are then rounded
    one by one, and those that remain are refitted to make up for each.
    """
    low, high = (mp.mpf(end) for end in interval)
    nodes = [
        low + (high - low) * mp.sin(mp.pi * (i + 0.5) / (2 * NODES)) ** 2 for i in range(NODES)
    ]
    powers = [[x**k for x in nodes] for k in range(2 * count)]
    targets = [function(x) for x in nodes]
    weights = [weight(x) for x in nodes]
    emphasis = [w * w for w in weights]

    def least_squares(fixed: list[Real]) -> list[Real]:
        moments = [mp.fdot(emphasis, row) for row in powers]
        weighted = [e * target for e, target in zip(emphasis, targets, strict=True)]
        free = range(len(fixed), count)
        left = [[moments[i + j] for j in free] for i in free]
        right = [mp.fdot(weighted, powers[i]) - mp.fdot(fixed, moments[i:]) for i in free]
        with mp.extraprec(256):
            return [*fixed, *mp.lu_solve(left, right)]

    def errors(coefficients: list[Real]) -> list[Real]:
        values = [mp.polyval(coefficients[::-1], x) for x in nodes]
        return [abs(w * (v - t)) for w, v, t in zip(weights, values, targets, strict=True)]

    for _ in range(REWEIGHTINGS):
        latest = errors(least_squares([]))
        worst = max(latest)
        emphasis = [e * (0.1 + error / worst) for e, error in zip(emphasis, latest, strict=True)]
    fixed: list[Real] = []
    for k in range(count):
        fixed.append(rounded(least_squares(fixed)[k], form.precision))
    return Numbers(fixed, max(errors(fixed)))


def fit_odd(
    form: Format, count: int, limit: Real, function: Function, leading: list[Real]
) -> Numbers:
    """P where function(x) is x * (the leading terms in z, then P(z) as the rest), for z = x * x."""

    def whole(z: Real) -> Real:
        return function(mp.sqrt(z)) / mp.sqrt(z)

    return fit(
        form,
        count,
        (0, limit * limit),
        lambda z: (whole(z) - mp.polyval(leading[::-1], z)) / z ** len(leading),
        lambda z: z ** len(leading) / whole(z),
    )


def fit_pieces(
    form: Format, count: int, pieces: list[tuple[Real, Real, Real]], function: Function
) -> Numbers:
    """For each power in turn, its coefficient in every piece: a start, a centre and an end."""

    def around(start: Real, centre: Real, end: Real) -> Numbers:
        def shifted(t: Real) -> Real:
            return function(centre + t)

        if centre != 0:
            interval = (start - centre, end - centre)
            return fit(form, count, interval, shifted, lambda t: 1 / shifted(t))
        # There is no constant term here, so that tiny arguments keep their relative accuracy.
        rest = fit(form, count - 1, (0, end), lambda t: function(t) / t, lambda t: t / function(t))
        return Numbers([0, *rest.values], rest.error)

    fits = [around(*map(mp.mpf, piece)) for piece in pieces]
    columns = [piece.values[k] for k in range(count) for piece in fits]
    return Numbers(columns, max(piece.error for piece in fits))


def fit_exp(form: Format, count: int, steps: int) -> Numbers:
    limit = 1.02 * mp.ln2 / (2 * steps)
    return fit(form, count, (-limit, limit), lambda r: mp.expm1(r) / r, lambda r: r / mp.exp(r))


def fit_expm1(form: Format, count: int, limit: Real) -> Numbers:
    return fit(
        form,
        count,
        (-limit, limit),
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.expm1(r),
    )


def ln2_terms(form: Format) -> Numbers:
    """ln 2 as two terms. The first is short, so that its product with an exponent is exact."""
    return split_for_exponent(form, mp.ln2)


def log10_of_2_terms(form: Format) -> Numbers:
    """log10(2), split likewise."""
    return split_for_exponent(form, mp.log10(2))


def log10_of_e_terms(form: Format) -> Numbers:
    """log10(e) as two terms."""
    return split(1 / mp.ln10, form.precision, form.precision)


def pi_terms(form: Format) -> Numbers:
    """Pi as three terms, for use with FMA."""
    return split(mp.pi, *[form.precision] * 3)


def short_pi_terms(form: Format) -> Numbers:
    """Pi as four terms. The first three are short, so that products are exact without FMA."""
    return split(mp.pi, *[form.choose(12, 30)] * 3, form.precision)


def twelfth_terms(form: Format) -> Numbers:
    """1/12 as two terms."""
    return split(mp.mpf(1) / 12, form.precision, form.precision)


def exp_polynomial(form: Format) -> Numbers:
    """exp(r) = 1 + r P(r) for |r| <= ln(2) / 2."""
    return fit_exp(form, form.choose(6, 11), 1)


def exp_table(form: Format) -> Numbers:
    """2 to the power i / n, for each of the table's n entries."""
    size = form.table_size
    return Numbers([rounded(2 ** (mp.mpf(i) / size), form.precision) for i in range(size)])


def exp_table_errors(form: Format) -> Numbers:
    """What rounding took from each entry of that table."""
    size, bits = form.table_size, form.precision
    return Numbers([split(2 ** (mp.mpf(i) / size), bits, bits).values[1] for i in range(size)])


def precise_exp_table_polynomial(form: Format) -> Numbers:
    """exp(r) = 1 + r + r^2 P(r) for |r| <= ln(2) / 2n."""
    return fit_expm1(form, form.choose(2, 6), 1.05 * mp.ln2 / (2 * form.table_size))


def exp_table_polynomial(form: Format) -> Numbers:
    """exp(r) = 1 + r P(r) for |r| <= ln(2) / 2n."""
    return fit_exp(form, form.choose(2, 6), form.table_size)


def expm1_polynomial(form: Format) -> Numbers:
    """expm1(r) = r + r^2 P(r) for |r| <= ln(2) / 2."""
    return fit_expm1(form, form.choose(5, 10), 1.002 * mp.ln2 / 2)


def sinh_polynomial(form: Format) -> Numbers:
    """sinh(r) = r + r^3 P(r^2) for |r| <= ln(2) / 2."""
    return fit_odd(form, form.choose(3, 5), 1.002 * mp.ln2 / 2, mp.sinh, [1])


def cosh_polynomial(form: Format) -> Numbers:
    """cosh(r) = 1 + r^2 P(r^2) for |r| <= ln(2) / 2."""
    return fit_odd(form, form.choose(3, 5), 1.002 * mp.ln2 / 2, lambda r: r * mp.cosh(r), [1])


def log_of_ratio(s: Real) -> Real:
    return 2 * mp.atanh(s / 2)


def log_polynomial(form: Format) -> Numbers:
    """log((2 + s) / (2 - s)) = s + s^3 P(s^2) for |s| <= 0.4."""
    return fit_odd(form, form.choose(3, 7), 0.4, log_of_ratio, [1])


def precise_log_polynomial(form: Format) -> Numbers:
    """log((2 + s) / (2 - s)) = s + s^3 / 12 + s^5 P(s^2) for |s| <= 0.4."""
    return fit_odd(form, form.choose(3, 8), 0.4, log_of_ratio, [1, mp.mpf(1) / 12])


def log_table(form: Format) -> Numbers:
    """Columns of c and of -log(c) as two terms, for the m in [0.75, 1.5) nearest each i / 40."""
    if form.name != "float32":
        return Numbers([])
    # Row i % 32 serves i. With six bits in c, m c - 1 is exact while it is below 1 / 32.
    factors = [rounded(mp.mpf(40) / (30 + (row - 30) % 32), 6) for row in range(form.table_size)]
    terms = [split_for_exponent(form, -mp.log(factor)).values for factor in factors]
    return Numbers([*factors, *(pair[k] for k in range(2) for pair in terms)])


def log_table_polynomial(form: Format) -> Numbers:
    """log(1 + z) = z - z^2 / 2 + z^3 P(z) for |z| <= 1 / 32."""
    if form.name != "float32":
        return Numbers([])
    return fit(
        form, 3, (-1 / 32, 1 / 32), lambda z: (mp.log1p(z) - z + z * z / 2) / z**3, lambda z: z * z
    )


def sin_polynomial(form: Format) -> Numbers:
    """sin(r) = r + r^3 P(r^2) for |r| a little beyond pi / 2."""
    return fit_odd(form, form.choose(4, 8), mp.pi / 2 + form.choose(0.004, 0.001), mp.sin, [1])


def cot_polynomial(form: Format) -> Numbers:
    """r cot(r) = 1 + r^2 P(r^2) for |r| a little beyond pi / 4."""
    limit = mp.pi / 4 + form.choose(0.004, 0.001)
    return fit_odd(form, form.choose(4, 9), limit, lambda r: r * r * mp.cot(r), [1])


def cbrt_polynomial(form: Format) -> Numbers:
    """cbrt(1 + d) = 1 + d P(d) for d in [-0.1, 0.13]."""
    return fit(form, form.choose(5, 12), (-0.1, 0.13), lambda d: (mp.cbrt(1 + d) - 1) / d, abs)


def arctan_polynomial(form: Format) -> Numbers:
    """arctan(t) = t + t^3 P(t^2) for |t| <= 1."""
    return fit_odd(form, form.choose(8, 19), 1, mp.atan, [1])


def arcsin_polynomial(form: Format) -> Numbers:
    """arcsin(s) = s + s^3 P(s^2) for |s| <= 1/2."""
    return fit_odd(form, form.choose(5, 12), 0.5, mp.asin, [1])


def tanh_pieces(form: Format) -> Numbers:
    """tanh, in a piece for each value of the top five bits that vary in x + 25/32."""
    if form.name != "float32":
        return Numbers([])  # it has too few pieces for that to pay
    # The low two bits of the exponent field are zero at 2.0, so the table starts there.
    tops = [2**exponent * (1 + i / 8) for exponent in range(-1, 4) for i in range(8)][4:37]
    pieces = [(low - 25 / 32, low - 0.75, high - 25 / 32) for low, high in pairwise(tops)]
    return fit_pieces(form, 5, pieces[12:] + pieces[:12], mp.tanh)


def erf_step(form: Format) -> Numbers:
    """The width of erf's pieces."""
    return Numbers([form.choose(65 / 512, 203 / 512)])


def erf_pieces(form: Format) -> Numbers:
    """erf, in a piece around each multiple of the step."""
    step = erf_step(form).values[0]
    pieces = [((i - 0.5) * step, i * step, (i + 0.5) * step) for i in range(form.table_size)]
    return fit_pieces(form, form.choose(5, 13), pieces, mp.erf)


def erf_bounds(form: Format) -> Numbers:
    """Where erf changes from the near to the far polynomial, and from where it rounds to 1."""
    return Numbers([1.25, form.choose(3.9375, 5.9375)])


def erf_near_polynomial(form: Format) -> Numbers:
    """erf(x) = x + x P(x^2) up to the first bound."""
    return fit(
        form,
        form.choose(7, 13),
        (0, erf_bounds(form).values[0] ** 2),
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)),
    )


def erf_far_polynomial(form: Format) -> Numbers:
    """erf(first bound + t) = 1 - P(t)^16 up to the second bound."""
    start, end = erf_bounds(form).values

    def root(t: Real) -> Real:
        return mp.root(mp.erfc(start + t), 16)

    return fit(form, form.choose(6, 17), (0, end - start), root, lambda t: 16 * root(t) ** 15)


def erfc_bounds(form: Format) -> Numbers:
    """The k of erfc's polynomial, and from where erfc rounds to 0."""
    return Numbers([form.choose(2, 4), form.choose(10.25, 27.5)])


def erfc_polynomial(form: Format) -> Numbers:
    """(1 + 2x) exp(x^2) erfc(x) = 1 + t P(t - 1/2) for t = x / (x + k)."""
    k, end = erfc_bounds(form).values

    def quotient(centred: Real) -> Real:
        t = centred + 0.5
        x = k * t / (1 - t)
        return ((1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1) / t

    interval = (-0.5, end / (end + k) - 0.5)
    return fit(form, form.choose(9, 21), interval, quotient, lambda centred: centred + 0.5)


DEFINITIONS: list[Callable[[Format], Numbers]] = [
    ln2_terms,
    log10_of_2_terms,
    log10_of_e_terms,
    pi_terms,
    short_pi_terms,
    twelfth_terms,
    exp_polynomial,
    exp_table,
    exp_table_errors,
    precise_exp_table_polynomial,
    exp_table_polynomial,
    expm1_polynomial,
    sinh_polynomial,
    cosh_polynomial,
    log_polynomial,
    precise_log_polynomial,
    log_table,
    log_table_polynomial,
    sin_polynomial,
    cot_polynomial,
    cbrt_polynomial,
    arctan_polynomial,
    arcsin_polynomial,
    tanh_pieces,
    erf_step,
    erf_pieces,
    erf_bounds,
    erf_near_polynomial,
    erf_far_polynomial,
    erfc_bounds,
    erfc_polynomial,
]


def literal(value: Real) -> str:
    digits, exponent = float(value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}"


def declaration(definition: Callable[[Format], Numbers]) -> str:
    lines = [f"/// {definition.__doc__}", f"inline constexpr Numbers {definition.__name__}{{"]
    for form in FORMATS:
        numbers = definition(form)
        if numbers.error:
            lines.append(f"    // The relative error is 2^{float(mp.log(numbers.error, 2)):.1f}.")
        text = f".for_{form.name} = {{{', '.join(map(literal, numbers.values))}}},"
        lines += textwrap.wrap(
            text, 100, initial_indent=" " * 4, subsequent_indent=" " * 8, break_on_hyphens=False
        )
    return "\n".join([*lines, "};\n"])


def main() -> None:
    sections = [
        "// Written by tools/fit_math.py: change that and run it, instead of editing this file.\n",
        "#pragma once\n",
        '#include "codegen/math/polynomial.hpp"\n',
        "// clang-format off\nnamespace frit::codegen::math {\n",
        *map(declaration, DEFINITIONS),
        "}  // namespace frit::codegen::math\n// clang-format on\n",
    ]
    HEADER.write_text("\n".join(sections))


if __name__ == "__main__":
    main()
