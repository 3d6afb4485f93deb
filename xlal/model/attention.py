"""Attention within many short sentences, in one call. BLAS and torch are slow at such small products."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from xlal.model.kernels import Products, compiled, exp, f32, output
from xlal.text.layout import Floats, Ints

ROWS, LANES = 8, 16


@intrinsic
def _tile(typing: Any, left: Any, right: Any, out: Any, row: Any, column: Any) -> Any:
    """`ROWS` by `LANES` of `out = left @ right`, summed in vector registers, which numba's loops are not."""

    def build(context: Any, code: Any, signature: Any, arguments: Any) -> None:
        vector, (row, column) = ir.VectorType(ir.FloatType(), LANES), arguments[3:]
        arrays = [context.make_array(signature.args[n])(context, code, arguments[n]) for n in range(3)]

        def cell(n: int, *index: Any) -> Any:
            return cgutils.get_item_pointer(context, code, signature.args[n], arrays[n], index)

        rows = [code.add(row, row.type(offset)) for offset in range(ROWS)]
        sums = [cgutils.alloca_once_value(code, vector(None)) for _ in rows]
        zeros = ir.VectorType(ir.IntType(32), LANES)(None)
        with cgutils.for_range(code, code.extract_value(arrays[1].shape, 0)) as loop:
            lanes = code.load(code.bitcast(cell(1, loop.index, column), vector.as_pointer()), align=4)
            for each, total in zip(rows, sums, strict=True):
                one = code.insert_element(lanes, code.load(cell(0, each, loop.index)), ir.IntType(32)(0))
                term = code.fmul(code.shuffle_vector(one, one, zeros), lanes, flags=["fast"])
                code.store(code.fadd(code.load(total), term, flags=["fast"]), total)
        for each, total in zip(rows, sums, strict=True):
            code.store(code.load(total), code.bitcast(cell(2, each, column), vector.as_pointer()), align=4)

    return types.void(left, right, out, types.intp, types.intp), build


@compiled
def _multiply(left: Floats, right: Floats, out: Floats, rows: int) -> None:
    """All three are padded to whole tiles."""
    for row in range(0, rows, ROWS):
        for column in range(0, right.shape[1], LANES):
            _tile(left, right, out, row, column)  # type: ignore[call-arg]  # numba gives `typing`.


@compiled
def attend(products: Products, heads: int, bounds: Ints) -> Floats:
    """From each subword's query, key and value, side by side, to `[subwords, heads * width]`."""
    states = products.values.reshape(len(products.values), 3, heads, -1)
    width = states.shape[3]
    mixed, scale = np.empty((len(states), heads, width), f32), f32(width**-0.5)
    for sentence in range(len(bounds) - 1):
        own, into = states[bounds[sentence] : bounds[sentence + 1]], mixed[bounds[sentence] :]
        count = len(own)
        for row in range(np.uint64(bounds[sentence]), np.uint64(bounds[sentence + 1])):
            for column in range(len(products.bias)):
                products.values[row, column] = output(products, row, column)
        long, wide = count + -count % LANES, width + -width % LANES
        queries, keys, values = (
            np.zeros((width, long), f32),
            np.zeros((long, width), f32),
            np.zeros((count, wide), f32),
        )
        shares, out, edge = np.empty((long, long), f32), np.empty((long, wide), f32), np.empty(long, f32)
        flat = shares.reshape(-1)
        for head in range(heads):
            for place in range(count):
                for axis in range(width):
                    keys[place, axis] = own[place, 1, head, axis] * scale
                for axis in range(width):
                    values[place, axis] = own[place, 2, head, axis]
                for axis in range(width):
                    queries[axis, place] = own[place, 0, head, axis]
            _multiply(keys, queries, shares, count)
            edge[:] = -1e30
            for key in range(count):
                for query in range(long):
                    edge[query] = max(edge[query], shares[key, query])
            for key in range(count):
                for query in range(long):
                    shares[key, query] -= edge[query]
            for place in range(count * long):
                flat[place] = exp(flat[place])
            edge[:] = 0
            for key in range(count):
                for query in range(long):
                    edge[query] += shares[key, query]
            _multiply(shares.T, values, out, count)
            for place in range(count):
                share = f32(1) / edge[place]
                for axis in range(width):
                    into[place, head, axis] = out[place, axis] * share
    return mixed.reshape(len(mixed), -1)
