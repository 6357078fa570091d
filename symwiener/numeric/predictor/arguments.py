"""What the kernels are given. All of it is data, so no model waits for the compiler."""

from functools import cache
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array, Indices

GAUSSIAN, LAPLACE, UNIFORM, BINARY = range(4)
LAW_CODES = {"gaussian": GAUSSIAN, "laplace": LAPLACE, "uniform": UNIFORM, "binary": BINARY}
MOST_COMPONENTS = 500  # past which a mixture is replaced by its mean and covariance
MOST_ORDER = 80  # of a Gauss rule
MOST_NODES = 6008  # not a power of two, at which rows would compete for one line of the cache


class StateSpace(NamedTuple):
    """x(t + 1) = F x(t) + w, with Cov w = Q. The matrices are dual.

    v is x[0] and e is x[at_e]. Any states from `at_free` on are the dynamics' free response, whose
    first adds to v until it has `faded`.
    """

    transition: Array
    disturbance: Array
    initial: Array  # the covariance at the time `start`
    at_e: int
    at_free: int
    start: int
    faded: int
    law_v: int
    law_e: int
    is_linear: bool  # y is linear in a Gaussian state, so the update needs no integral
    has_faint_e: bool  # which stands in for none


class Piecewise(NamedTuple):
    """The sensor as polynomials in t, which runs from -1 to 1 between neighbouring `ends`."""

    ends: Array
    coefficients: Array  # (pieces, dual, powers)
    bends: Array  # a bound on |f″| in each piece
    velocities: Array  # (ends, dual): how a jump moves with θ. Column 0 is 1 if it does


class Precision(NamedTuple):
    depth: float  # nats below the integrand's peak, past which it is left out
    fineness: float  # times the nodes that integrate a Gaussian to 1e-7


QUICK, FINE = Precision(14.0, 0.8), Precision(36.0, 1.6)


class Mixture(NamedTuple):
    """Σ weight·N(mean, cov), with components along the last axis. Its arrays are dual."""

    weights: Array
    means: Array
    cov: Array
    sizes: Indices  # components, states, and the time
    coarseness: Array  # in v and in e: the squared spacing of the means, over their variance

    @classmethod
    def empty(cls, duals: int, states: int) -> "Mixture":
        shapes = (duals, MOST_NODES), (duals, states, MOST_NODES), (duals, states, states)
        weights, means, cov = map(np.zeros, shapes)
        return cls(weights, means, cov, np.zeros(3, np.intp), np.zeros(2))


class Workspace(NamedTuple):
    """The kernels allocate nothing."""

    rules: Array  # Gauss-Legendre's on [0, 1], as (order, place or weight, node)
    cells: Array
    nodes: Array  # rows: v, weight, piece, and what kind of node it is
    points: Array  # dual rows about the nodes
    centres: Array  # dual rows about the components
    pairs: Array  # rows about one component and every node
    means: Array
    vectors: Array  # dual, each as long as the state
    matrix: Array
    scalars: Array  # dual
    flags: Indices  # whether the integral reached the end of the sensor's pieces

    @classmethod
    def empty(cls, duals: int, states: int) -> "Workspace":
        return cls(
            _rules(),
            np.empty((2, MOST_NODES, 8)),
            np.empty((4, MOST_NODES)),
            np.empty((8, duals, MOST_NODES)),
            np.empty((4, duals, MOST_COMPONENTS)),
            np.empty((5, MOST_NODES)),
            np.empty((duals, states, MOST_NODES)),
            np.zeros((5, duals, states)),
            np.zeros((duals, states, states)),
            np.zeros((6, duals)),
            np.zeros(1 + states, np.intp),
        )


class Samples(NamedTuple):
    """In time order. For a linear update, m stands for the sensor's slope and y for y − f(m)."""

    times: Indices
    is_first: np.ndarray  # of its experiment
    m: Array  # dual
    y: Array  # dual, and NaN where it is missing
    ahead: Array  # m at the time that is forecast
    horizon: int  # 1 forecasts each sample from those before it, and 0 forecasts nothing
    probabilities: Array  # of the forecast's quantiles


class Results(NamedTuple):
    log_density: Array  # dual, as the next two are
    mean: Array
    variance: Array
    quantiles: Array
    # If these have any length, the mixture after each sample:
    counts: Indices
    components: Array  # (samples, the weight and each mean, components)
    covariances: Array


@cache
def _rules() -> Array:
    from scipy.special import roots_legendre

    rules = np.zeros((MOST_ORDER + 1, 2, MOST_ORDER))
    for order in range(1, MOST_ORDER + 1):
        places, weights = roots_legendre(order)
        rules[order, :, :order] = (places + 1) / 2, weights / 2
    return rules
