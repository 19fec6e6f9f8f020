"""Each workload as a Halide algorithm, without a schedule.

A function takes the inputs and returns the outputs. Halide lists axes from the innermost, so they
are the reverse of NumPy's. Stages are functions of their own, for the autoscheduler to place.
"""

from typing import Any

import halide as hl

x, y, z, w = (hl.Var(name) for name in "xyzw")


def stage(variables: Any, value: Any) -> Any:
    function = hl.Func()
    function[variables] = value
    return function


def total(variables: Any, value: Any) -> Any:
    """A sum as a stage with an update, which unlike `hl.sum` can be scheduled."""
    function = stage(variables, hl.f32(0))
    function[variables] += value
    return function


def greatest(variables: Any, value: Any) -> Any:
    function = stage(variables, hl.Float(32).min())
    function[variables] = hl.max(function[variables], value)
    return function


def across(image: Any, axis: int = 0) -> Any:
    return hl.RDom([(0, image.dim(axis).extent())]).x


def triad(a: Any, b: Any) -> list[Any]:
    return [stage(x, a[x] + hl.f64(2.5) * b[x])]


def alpha_blend_u8(front: Any, back: Any, alpha: Any) -> list[Any]:
    a = hl.u16(alpha[x])
    return [stage(x, hl.u8((hl.u16(front[x]) * a + hl.u16(back[x]) * (255 - a) + 127) // 255))]


def softmax_rows(logits: Any) -> list[Any]:
    r = across(logits)
    largest = greatest(y, logits[r, y])
    e = stage((x, y), hl.exp(logits[x, y] - largest[y]))
    return [stage((x, y), e[x, y] / total(y, e[r, y])[y])]


def layernorm_rows(values: Any, gain: Any, bias: Any) -> list[Any]:
    r = across(values)
    mean = stage(y, total(y, values[r, y])[y] / values.width())
    squares = total(y, (values[r, y] - mean[y]) * (values[r, y] - mean[y]))
    scale = stage(y, 1 / hl.sqrt(squares[y] / values.width() + hl.f32(1e-5)))
    return [stage((x, y), (values[x, y] - mean[y]) * scale[y] * gain[x] + bias[x])]


def rgb_to_gray_u8(image: Any) -> list[Any]:
    red, green, blue = (hl.u16(image[channel, x, y]) for channel in range(3))
    return [stage((x, y), hl.u8((77 * red + 150 * green + 29 * blue + 128) >> 8))]


def image_hwc_to_chw(images: Any, centre: Any, spread: Any) -> list[Any]:
    return [stage((x, y, z, w), (hl.f32(images[z, x, y, w]) / 255 - centre[z]) / spread[z])]


def transpose_add_2d(a: Any, b: Any) -> list[Any]:
    return [stage((x, y), a[x, y] + b[y, x])]


def box_best_overlap(a: Any, b: Any) -> list[Any]:
    r = across(b, 1)

    def overlap(axis: int) -> Any:
        end = hl.min(a[axis, x] + a[axis + 2, x], b[axis, r] + b[axis + 2, r])
        return hl.max(end - hl.max(a[axis, x], b[axis, r]), 0)

    shared = overlap(0) * overlap(1)
    best = greatest(x, shared / (a[2, x] * a[3, x] + b[2, r] * b[3, r] - shared))
    return [stage(x, best[x])]


def harris_corner_response(image: Any) -> list[Any]:
    g = hl.BoundaryConditions.repeat_edge(image)  # a schedule may round its tiles up
    down = stage((x, y), g[x, y] + 2 * g[x, y + 1] + g[x, y + 2])
    along = stage((x, y), g[x, y] + 2 * g[x + 1, y] + g[x + 2, y])
    gx = stage((x, y), (down[x + 2, y] - down[x, y]) * 0.125)
    gy = stage((x, y), (along[x, y + 2] - along[x, y]) * 0.125)

    def box(a: Any, b: Any) -> Any:
        product = stage((x, y), a[x, y] * b[x, y])
        columns = stage((x, y), product[x, y] + product[x, y + 1] + product[x, y + 2])
        return columns[x, y] + columns[x + 1, y] + columns[x + 2, y]

    xx, yy, xy = box(gx, gx), box(gy, gy), box(gx, gy)
    return [stage((x, y), xx * yy - xy * xy - hl.f32(0.04) * (xx + yy) * (xx + yy))]


def heat_3d_two_steps(start: Any) -> list[Any]:
    def step(u: Any) -> Any:
        def at(i: int, j: int, k: int) -> Any:
            return u[x + i, y + j, z + k]

        around = at(1, 1, 2) + at(1, 1, 0) + at(1, 2, 1) + at(1, 0, 1) + at(2, 1, 1) + at(0, 1, 1)
        return stage((x, y, z), hl.f64(0.4) * at(1, 1, 1) + hl.f64(0.1) * around)

    return [step(step(start))]


def morphological_open_u8(image: Any) -> list[Any]:
    def filtered(source: Any, pick: Any) -> Any:
        columns = stage((x, y), pick(source[x, y - 1], source[x, y], source[x, y + 1]))
        return stage((x, y), pick(columns[x - 1, y], columns[x, y], columns[x + 1, y]))

    eroded = filtered(hl.BoundaryConditions.repeat_edge(image), hl.min)
    bounds = [(0, image.width()), (0, image.height())]
    return [filtered(hl.BoundaryConditions.repeat_edge(eroded, bounds), hl.max)]


def rolling_zscore(price: Any) -> list[Any]:
    window = [price[x + offset] for offset in range(20)]
    mean = sum(window[1:], window[0]) / 20
    squares = [(value - mean) * (value - mean) for value in window]
    return [stage(x, (window[-1] - mean) / hl.sqrt(sum(squares[1:], squares[0]) / 20))]


def table_interpolation(values: Any, table: Any) -> list[Any]:
    position = values[x] * 4095
    cell = hl.clamp(hl.i32(position), 0, table.width() - 2)
    return [stage(x, table[cell] + (position - hl.f32(cell)) * (table[cell + 1] - table[cell]))]
