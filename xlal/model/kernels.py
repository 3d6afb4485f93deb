"""What lies between the int8 products of a layer, in one pass over memory each. numba compiles it."""

from typing import NamedTuple

import numpy as np
from numba import njit

from xlal.text.layout import Floats, Ints

# A least-squares fit of (Φ(x) - ½) / x in x², for x up to 4. The highest power is first.
NORMAL = (2.106391e-08, -1.505399e-06, 4.597635e-05, -0.0007933097, 0.008662546, -0.06430357, 0.3976599)
f32 = np.float32
compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)


class Codes(NamedTuple):
    """Row `r` stands for `lows[r] + steps[r] * codes[r]`."""

    codes: Ints
    lows: Floats
    steps: Floats


class Products(NamedTuple):
    """A layer's `weights @ codes`, which the next step turns into its `output` as it reads them."""

    values: Floats
    lows: Floats
    steps: Floats
    sums: Floats  # Of each output's weights.
    bias: Floats


@compiled
def quantised(rows: Floats, centre: Floats, gain: Floats) -> Codes:
    """Of `(rows - centre) * gain`."""
    found, values = _blank(rows), np.empty(rows.shape[1], f32)
    for row in range(len(rows)):
        for column in range(len(values)):
            values[column] = (rows[row, column] - centre[column]) * gain[column]
        _code(values, found, row)
    return found


@compiled
def activated(products: Products, centre: Floats, gain: Floats) -> Codes:
    """As `quantised`, after GELU."""
    found, values = _blank(products.values), np.empty(len(centre), f32)
    for row in range(len(products.values)):
        for column in range(len(values)):
            values[column] = (_gelu(output(products, row, column)) - centre[column]) * gain[column]
        _code(values, found, row)
    return found


@compiled
def normalised(products: Products, residual: Floats, weight: Floats, bias: Floats, epsilon: float) -> Floats:
    """Layer norm of the output plus the residual, in place of the products."""
    width = len(weight)
    for row in range(len(residual)):
        values, total, squares = products.values[row], f32(0), f32(0)
        for column in range(width):
            values[column] = output(products, row, column) + residual[row, column]
            total += values[column]
        mean = total / f32(width)
        for column in range(width):
            squares += (values[column] - mean) * (values[column] - mean)
        scale = f32((squares / width + epsilon) ** -0.5)
        for column in range(width):
            values[column] = (values[column] - mean) * scale * weight[column] + bias[column]
    return products.values


@njit(inline="always")
def output(products: Products, row: int, column: int) -> np.float32:
    offset = products.lows[row] * products.sums[column] + products.bias[column]
    return products.values[row, column] * products.steps[row] + offset


@compiled
def _blank(like: Floats) -> Codes:
    return Codes(np.empty(like.shape, np.uint8), np.empty(len(like), f32), np.empty(len(like), f32))


@compiled
def _code(values: Floats, into: Codes, row: int) -> None:
    # Integer loops vectorise. Signed, the greatest bits are the highest float; unsigned, the lowest.
    signed, unsigned, codes = values.view(np.int32), values.view(np.uint32), into.codes[row]
    top, bottom = np.int32(0), np.uint32(1 << 31)
    for column in range(len(values)):
        top, bottom = max(top, signed[column]), max(bottom, unsigned[column])
    low, high = np.uint32(bottom).view(f32), np.int32(top).view(f32) + f32(1e-12)
    into.lows[row], into.steps[row], scale = low, (high - low) / f32(255), f32(255) / (high - low)
    for column in range(len(values)):
        codes[column] = np.int32((values[column] - low) * scale + f32(0.5))


@compiled
def _gelu(value: np.float32) -> np.float32:
    """To within 0.001, by a polynomial for the normal distribution."""
    held = min(max(value, f32(-4)), f32(4))
    series = f32(0)
    for coefficient in NORMAL:
        series = series * (held * held) + f32(coefficient)
    return max(value, f32(-4)) * (f32(0.5) + held * series)


@compiled
def exp(power: np.float32) -> np.float32:
    """Of a power up to 0: a short series, squared six times. Unlike the library's, it vectorises."""
    small = max(power, f32(-30)) * f32(1 / 64)
    value = f32(1) + small * (f32(1) + small * (f32(1 / 2) + small * (f32(1 / 6) + small * f32(1 / 24))))
    for _ in range(6):
        value *= value
    return value
