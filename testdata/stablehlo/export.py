"""Writes the tests in exported/: what JAX exports, and the checksums of XLA's results on the data
of tests/run-c. It needs jax, which running the tests does not."""
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
FACTOR, MASK = 1664525, 2**32 - 1
HEAD = """\
// Written by ../export.py. {about}
// RUN: run-c host %s --plan --device=ethos-u65 | FileCheck %s --match-full-lines
// RUN: run-c dma %S/{name}.generic.mlir --plan=optimize=speed \\
// RUN:   --device='ethos-u65 streaming=false l1_bytes=4096' | FileCheck %s --match-full-lines
"""


def data(index, shape, dtype):
    state, items = (index + 1) * 7919, []
    for _ in range(int(np.prod(shape))):
        state = (state * FACTOR + 1013904223) & MASK
        items.append(state >> 24)
    return np.array(items, "u1").view("i1").astype(dtype).reshape(shape)


def checksum(array):
    state = 1
    for item in (array.view("u4") if array.dtype == "f4" else array).ravel():
        state = (state * FACTOR + int(item)) & MASK
        state ^= state >> 24
    return state - (state >> 31 << 32)


def export(*types, debug_info=False):
    def write(function):
        name = function.__name__
        arguments = [data(i, shape, dtype) for i, (dtype, *shape) in enumerate(types)]
        lowered = jax.jit(function).lower(*arguments)
        checks = "".join(f"// CHECK{'-NEXT' if i else ''}: {checksum(np.asarray(result))}\n"
                         for i, result in enumerate(jax.tree.leaves(lowered.compile()(*arguments))))
        folder = Path(__file__).parent / "exported"
        (folder / f"{name}.ir").write_text(
            HEAD.format(about=function.__doc__, name=name) + checks + lowered.as_text(debug_info=debug_info))
        (folder / f"{name}.generic.mlir").write_text(
            lowered.compiler_ir().operation.get_asm(print_generic_op_form=True))
    return write


@export(("f4", 12), ("f4", 12))
def floats(x, y):
    """Results are rounded to 1/256, since no two math libraries agree on the last bit."""
    x, y = x / 131, y / 16
    on_x = (lax.acos, lax.asin, lax.atanh, lax.erf_inv, lax.log1p, lax.tan, lax.expm1, lax.sinh)
    on_y = (lax.asinh, lax.atan, lax.cbrt, lax.cos, lax.sin, lax.erf, lax.erfc, lax.tanh, lax.lgamma,
            lax.digamma, lax.ceil, lax.floor, lax.sign, lax.square, lax.round, jnp.round)
    results = [f(x) for f in on_x] + [f(y) for f in on_y]
    results += [lax.atan2(x, y), lax.rem(y, x), lax.pow(lax.abs(y), x), lax.rsqrt(lax.exp(x)),
                lax.clamp(-0.5, x, 0.25), lax.reduce_precision(y, 2, 1).clip(-9, 9)]
    return lax.round(lax.concatenate(results, 0) * 256).astype("i4"), lax.is_finite(lax.log(x))


@export(("i4", 16), ("i4", 16), ("u1", 16), ("u1", 16))
def integers(i, j, u, v):
    """The small operands bring divisors of 0, and shifts beyond the width."""
    ops = (lax.div, lax.rem, lax.max, lax.shift_left, lax.shift_right_logical,
           lax.shift_right_arithmetic, lax.bitwise_xor)
    j, v, p, q = j >> 5, v >> 5, i < j, u > v
    return ([lax.concatenate([op(a, b) for op in ops] + [lax.sign(a), lax.population_count(a), lax.clz(a)], 0)
             for a, b in ((i, j), (u, v))],
            lax.concatenate([p | q, lax.min(p, q), p < q, ~p], 0), lax.select(p, u, np.arange(240, 256, dtype="u1")),
            u.astype("f4"), (i.astype("f4") * 3).astype("u1"), lax.bitcast_convert_type(i, "u1"),
            lax.bitcast_convert_type(u.reshape(4, 4), "i4"))


@export(("f4", 3, 4, 5), ("f4",), ("i4", 2500))
def moves(x, value, long):
    """The last tensor is larger than L1."""
    return (x.transpose(2, 0, 1).reshape(6, 10), lax.slice(x, (1, 0, 1), (3, 4, 5), (1, 2, 3)), lax.rev(x, (0, 2)),
            lax.concatenate([x, x[:, :0], x[:, :1]], 1), lax.broadcast_in_dim(x[:, :1], (3, 2, 4, 5), (0, 2, 3)),
            lax.pad(x, value, [(1, -1, 0), (-2, 1, 2), (0, 0, 1)]), lax.broadcasted_iota("f4", (2, 3), 1),
            lax.rev(long, (0,)))


@export(("f4", 2, 4, 6, 5), ("f4", 6, 2, 3, 2), ("i1", 2, 3, 4), ("i1", 4, 2, 5))
def products(x, w, i, j):
    """The sums are of integers, and so exact in any order."""
    conv = lax.conv_general_dilated
    return (conv(x, w, (2, 1), [(1, 2), (-1, 0)], rhs_dilation=(1, 2), feature_group_count=2),
            conv(x, w[:4, :1], (1, 1), "SAME", feature_group_count=4),
            conv(x, w, (1, 2), [(2, 1), (0, 0)], lhs_dilation=(2, 3), dimension_numbers=("CHNW", "OIHW", "WNCH")),
            conv(x[:, :2], w, (1, 1), "VALID", batch_group_count=2),
            lax.dot_general(i, j, (((2,), (0,)), ((0,), (1,))), preferred_element_type="i4"),
            lax.dot_general(x, w, (((2, 0), (0, 3)), ((), ()))))


@export(("f4", 3, 6, 5), ("i4", 2, 2100))
def reductions(x, long):
    """A row of the last tensor is larger than L1."""
    return (x.sum((0, 2)), x.argmax(1), long.sum(), lax.cumsum(x, 1), lax.top_k(x, 2), lax.sort(long[:, :9]),
            lax.reduce_window(x, -np.inf, lax.max, (1, 3, 2), (1, 2, 2), "SAME"),
            lax.reduce_window(x, 0.0, lax.add, (2, 2, 1), (1, 3, 2), ((0, 0), (1, 2), (0, 1)), (1, 2, 1), (1, 2, 1)))


@export(("f4", 6, 7), ("i4", 6), ("f4", 2, 3))
def lookups(x, i, part):
    """Some of the indices lie outside, on either side."""
    i = i >> 4
    dynamic_slice = partial(lax.dynamic_slice, allow_negative_indices=False)
    return (x.at[i].get(mode="clip"), jax.vmap(lambda row, k: dynamic_slice(row, (k,), (3,)))(x, i),
            dynamic_slice(x, (i[0], i[1]), (2, 3)), dynamic_slice(x, (i[2] + 99, 9), (2, 3)),
            lax.dynamic_update_slice(x, part, (i[3], i[4]), allow_negative_indices=False), x.at[i].add(x))


@partial(lax.composite, name="test.twice")
def twice(x):
    return x + x


@export(("i4", 4), ("i4", 3, 4), debug_info=True)
def loops(h, xs):
    """With debug info. The inner loop's trip count follows from the outer one's index."""
    return (lax.scan(lambda h, x: (twice(h) - x, h.argmin()), h, xs),
            lax.fori_loop(0, 3, lambda i, h: lax.fori_loop(0, i, lambda j, h: h * 2 + j, h), h),
            [lax.switch(k, [lax.neg, lax.abs, twice], h) for k in (h[0], -h[0], h[0] * 0 + 1)])
