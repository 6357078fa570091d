"""The averaged forms, found again by least squares on one long simulated record."""

import math
from collections.abc import Callable
from copy import deepcopy

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.studies.check.conditional import Reference, mean_of
from symwiener.system.simulation import Simulator

SAMPLES = 500_000
LEAST_BATCH = 500  # samples; sums over batches stand in for independent draws
LEAST_BATCHES = 50
SPARE_LAGS = 30  # under a coloured input, these absorb the response that the BLA leaves out
BIAS = 3e-3  # of the finite differences and the batches, relative to the largest entry


def simulated_bla(
    simulator_at: Callable[[dict[str, float]], Simulator],
    at: dict[str, float],
    lags: int,
    covariance: Array,
    rng: np.random.Generator,
) -> dict[str, Reference]:
    """Each averaged form with its standard error. `covariance` is `bla_cov`, as derived."""
    base = simulator_at(at)
    assert base.law is not None
    batch = max(LEAST_BATCH, 5 * (base.warm_up + lags))
    batches = max(SAMPLES // batch, LEAST_BATCHES)
    for_input, for_noise = rng.spawn(2)
    drive = base.inputs(for_input, batch * batches)
    u = drive.values[:, base.warm_up :]

    def record(simulator: Simulator, shift: float = 0.0) -> tuple[Array, Array]:
        """m and y. Every record has the same input and white noises, so differences are quiet."""
        m = simulator.system.driven(simulator.theta, drive)[base.warm_up :]
        return m, simulator.measure(deepcopy(for_noise), m + shift)

    m, y = record(base)
    reach = lags if base.law.is_white else lags + SPARE_LAGS

    def regress(output: Array) -> Reference:
        return mean_of(_regression(u, output, reach, batches)[..., :lags].reshape(batches, -1))

    per_batch = _regression(u, y, lags, batches).reshape(batches, -1)
    spread = per_batch - per_batch.mean(axis=0)
    products = batch * spread.T[:, :, None] * spread  # (lags, batches, lags)
    shift = 1e-2 * m.std()
    slope = (record(base, shift)[1] - record(base, -shift)[1]) / (2 * shift)
    columns = []
    for name in base.model.parameters:
        step = (abs(at[name]) or 1.0) * min(1e-3, 1e-2 / (base.warm_up + 1))
        columns.append(regress((record(simulator_at(at | {name: at[name] + step}))[1] - y) / step))
    found = {
        "bla": regress(y),
        "bla_gain": mean_of(slope.reshape(batches, -1).mean(axis=1)),
        "bla_jacobian": Reference(
            np.array([c.value for c in columns]).T, np.array([c.error for c in columns]).T
        ),
        "bla_cov": mean_of(products.swapaxes(0, 1)),
    }
    # A record tends to miss a heavy tail, and then its own errors are too small.
    missed = max(1.0, np.trace(covariance) / (np.trace(found["bla_cov"].value) or math.inf))
    return {
        name: Reference(
            one.value,
            one.error * (missed if name == "bla_cov" else math.sqrt(missed))
            + BIAS / 6 * np.abs(one.value).max(initial=0),
        )
        for name, one in found.items()
    }


def _regression(u: Array, y: Array, lags: int, batches: int) -> Array:
    """β̂ plus each batch's influence on it, as (batches, inputs, lags).

    These average to β̂ and scatter like estimates. The inputs are independent, so each has a Gram
    matrix of its own.
    """
    u, y, n = u - u.mean(1, keepdims=True), y - y.mean(), len(y)

    def products(row: Array, signal: Array) -> Array:
        lagged = ((np.roll(row, k) * signal).reshape(batches, -1).mean(axis=1) for k in range(lags))
        return np.array(list(lagged))

    apart = abs(np.arange(lags) - np.c_[:lags])
    inverses = np.linalg.inv([products(row, row).mean(axis=1)[apart] for row in u])
    beta = inverses @ np.array([products(row, y) for row in u]).mean(axis=2, keepdims=True)
    errors = y - sum(np.convolve(row, taps[:, 0])[:n] for row, taps in zip(u, beta, strict=True))
    return np.moveaxis(beta + inverses @ np.array([products(row, errors) for row in u]), 2, 0)
