"""Seeded inputs for any model."""

import numpy as np

INDEX_LIMIT = 4


def random_input(shape, dtype, invocation, position):
    rng = np.random.default_rng([invocation, position])
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        # Alternates, so that both branches of an IF run.
        return np.full(shape, invocation % 2 == 0)
    if dtype.kind == "f":
        return rng.standard_normal(shape).astype(dtype)
    if dtype.itemsize >= 4:
        # Wide integers serve as indices and counters.
        return rng.integers(0, INDEX_LIMIT, shape, dtype)
    limits = np.iinfo(dtype)
    return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
