"""What lies between the int8 products of a layer, compiled by numba on first use."""

import numpy as np
from numba import njit

from xlal.text.layout import Floats, Ints

f32 = np.float32
compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)


@compiled
def quantise(rows: Floats, centre: Floats, gain: Floats) -> tuple[Ints, Floats, Floats]:
    """`(rows - centre) * gain` as bytes, with each row's lowest value and its step."""
    codes, lows, steps = np.empty(rows.shape, np.uint8), np.empty(len(rows), f32), np.empty(len(rows), f32)
    values = np.empty(rows.shape[1], f32)
    signed, unsigned = values.view(np.int32), values.view(np.uint32)
    for row in range(len(rows)):
        for column in range(len(values)):
            values[column] = (rows[row, column] - centre[column]) * gain[column]
        # Integer loops vectorise. Signed, the greatest bits are the highest float; unsigned, the lowest.
        top, bottom = np.int32(0), np.uint32(1 << 31)
        for column in range(len(values)):
            top, bottom = max(top, signed[column]), max(bottom, unsigned[column])
        low, high = np.uint32(bottom).view(f32), np.int32(top).view(f32) + f32(1e-12)
        lows[row], steps[row], scale = low, (high - low) / f32(255), f32(255) / (high - low)
        for column in range(len(values)):
            codes[row, column] = np.int32((values[column] - low) * scale + f32(0.5))
    return codes, lows, steps


@compiled
def finish(products: Floats, lows: Floats, steps: Floats, sums: Floats, bias: Floats, gelu: bool) -> None:
    """In place, from the products of `quantise`d rows to a layer's output. `sums` are of its weights."""
    for row in range(len(products)):
        values, low, step = products[row], lows[row], steps[row]
        for column in range(len(values)):
            value = values[column] * step + low * sums[column] + bias[column]
            if gelu:  # In its tanh form, which is within 0.0005.
                value /= f32(1) + exp(value * (f32(-1.5957691) - f32(0.0713548) * value * value))
            values[column] = value


@compiled
def exp(power: np.float32) -> np.float32:
    """A short series, squared six times. Unlike the library's, it vectorises."""
    small = min(max(power, f32(-30)), f32(30)) * f32(1 / 64)
    value = f32(1) + small * (f32(1) + small * (f32(1 / 2) + small * (f32(1 / 6) + small * f32(1 / 24))))
    for _ in range(6):
        value *= value
    return value
