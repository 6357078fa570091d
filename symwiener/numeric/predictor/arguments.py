"""What the kernels are given. All of it is data, so no model waits for the compiler.

A *dual* array has a last axis of `WIDTH` lanes: a value, and then its derivatives.
"""

import math
import mmap
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.polynomial import chebyshev, legendre

from symwiener.numeric.arrays import Array, Indices
from symwiener.numeric.predictor.pieces import TERMS

Struct: TypeAlias = Any  # an element of a structured array, which a kernel passes as one pointer

GAUSSIAN, LAPLACE, UNIFORM, BINARY = range(4)
LAW_CODES = {"gaussian": GAUSSIAN, "laplace": LAPLACE, "uniform": UNIFORM, "binary": BINARY}
WHITE, LINEAR, FILTERED = range(3)  # no state; y linear in a Gaussian state; any other

WIDTH = 8
PROBES = 2 * WIDTH  # points at which a cell's cost is looked at
MOST_COMPONENTS = 500  # past which a mixture is replaced by its mean and covariance
MOST_NODES = 100_040  # not a power of two, at which rows would compete for one line of the cache
MOST_SAMPLES = 8192  # white ones, in one call
MOST_ORDER = 96  # of a Gauss rule
_ORDERS = [*range(1, 32), *range(32, MOST_ORDER + 1, 8)]
_ELLIPSES = np.array([0.25, 0.38, 0.53, 0.72, 1.0, 1.45, 2.4, 5.0])  # the log of Bernstein's ρ


class StateSpace(NamedTuple):
    """x(t + 1) = F x(t) + w, with Cov w = Q. The arrays are dual.

    v is x[0], unless e is, and e is x[at_e]. Any states from `at_free` on are the dynamics' free
    response, whose first adds to v until it has `faded`.
    """

    kind: int
    law_v: int
    law_e: int
    means: Array  # of v and e
    initial: Array  # the covariance at the time `start`
    transition: Array = np.zeros((0, 0, WIDTH))
    disturbance: Array = np.zeros((0, 0, WIDTH))
    at_e: int = 1
    at_free: int = 2
    start: int = 0
    faded: int = 0
    has_faint_e: bool = False  # which stands in for none


class Observations(NamedTuple):
    """In time order, with derivatives in the rows below m and y.

    For a linear update, m stands for the sensor's slope and y for y − f(m).
    """

    m: Array
    y: Array  # NaN where it is missing
    depth: float  # nats below the integral at which its tails, and its error, are neglected
    times: Indices = np.zeros(0, np.intp)
    is_first: np.ndarray = np.zeros(0, bool)  # of its experiment
    ahead: Array = np.zeros((0, 0))  # m at the time that is forecast
    horizon: int = 0  # 1 forecasts each sample from those before it, and 0 forecasts nothing
    probabilities: Array = np.zeros(0)  # of the forecast's quantiles


class Results(NamedTuple):
    log_density: Array  # with derivatives in the rows below, as the mean and the variance have
    is_unsure: np.ndarray  # the sample may need a piece of the sensor that is still coarse
    mean: Array = np.zeros((0, 0))
    variance: Array = np.zeros((0, 0))
    quantiles: Array = np.zeros((0, 0))
    # If these have any length, the mixture after each sample:
    counts: Indices = np.zeros(0, np.intp)
    components: Array = np.zeros((0, 0, 0))  # (samples, the weight and each mean, components)
    covariances: Array = np.zeros((0, 0, 0))

    @classmethod
    def empty(cls, rows: int, states: int, samples: Observations, remember: bool) -> "Results":
        count = len(samples.times)
        found = cls(np.full((rows, count), np.nan), np.zeros(count, bool))
        if samples.horizon:
            mean, variance = np.full((2, rows, count), np.nan)
            quantiles = np.full((len(samples.probabilities), count), np.nan)
            found = found._replace(mean=mean, variance=variance, quantiles=quantiles)
        if remember:
            found = found._replace(
                counts=np.zeros(count, np.intp),
                components=np.zeros((count, 1 + states, MOST_COMPONENTS)),
                covariances=np.zeros((count, states, states)),
            )
        return found


def _struct(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


PIECE = _struct(
    lo=float,
    hi=float,
    copies=float,  # the number of a fine quantiser's steps that it stands for
    controls=(float, TERMS),  # of f in Bernstein's basis, so that their range holds that of f
    is_coarse=bool,  # only its range and its ends are known
    is_core=bool,  # within the usual reach of v
    jumps=(np.uint8, 2),  # whether f has a jump at each end, which moves with θ
)

_RULES = _struct(
    degree=np.intp,
    fractions=(float, TERMS),  # where the control points lie
    probes=(float, PROBES),
    at_probes=(float, (TERMS, PROBES)),  # Bernstein's basis
    to_series=(float, (TERMS, TERMS)),  # from control points to Chebyshev's coefficients
    sinh=(float, (TERMS, WIDTH)),  # of each degree times each ellipse
    cosh=(float, (TERMS, WIDTH)),
    per_nat=(float, WIDTH),  # nodes, on each ellipse
    rule_of=(np.intp, MOST_ORDER + 1),  # the first of at least this order
    orders=(np.intp, len(_ORDERS)),
    places=(float, (len(_ORDERS), MOST_ORDER)),  # Gauss-Legendre's on [0, 1]
    weights=(float, (len(_ORDERS), MOST_ORDER)),
    at_places=(float, (len(_ORDERS), TERMS, MOST_ORDER)),
)


class Piecewise(NamedTuple):
    """The sensor as polynomials on ascending pieces."""

    pieces: np.ndarray
    # Rows of the least and greatest z and f. Row i joins 2i and 2i + 1, and the pieces come last.
    tree: Array
    powers: Array  # dual: f in powers of t, which runs from -1 to 1 on a piece
    velocities: Array  # dual: how each end of a piece moves
    rules: np.ndarray  # of one element, which is quicker to pass than the element itself
    is_wanted: np.ndarray  # the kernels mark here the coarse pieces that may matter


class Mixture(NamedTuple):
    """Σ weight·N(mean, cov). Its first three arrays are dual."""

    weights: Array
    means: Array  # (states, components)
    cov: Array
    sizes: Indices  # components, states, and the time
    coarseness: Array  # in v and in e: the squared spacing of the means, over their variance

    @classmethod
    def empty(cls, states: int, count: int, zeros: Callable[..., Array] = np.zeros) -> "Mixture":
        weights, means, cov = (
            zeros((*one, WIDTH)) for one in ([count], (states, count), [states] * 2)
        )
        return cls(weights, means, cov, np.zeros(3, np.intp), np.zeros(2))


class Beliefs(NamedTuple):
    """The filter's own scratch."""

    now: Mixture
    ahead: Mixture
    means: Array  # dual, as all but the last are
    matrix: Array
    vectors: Array  # each as long as the state
    terms: Array  # of each state's mean, as those of a cloud
    is_hidden: np.ndarray  # whether the components differ in a state that v and e do not fix


# Weighted points in the plane of α and ρ. The terms are what `integral.set_terms` makes.
_CLOUD = _struct(
    terms=(float, (MOST_NODES, 3, WIDTH)),
    dual_alpha=(float, (MOST_NODES, WIDTH)),
    dual_rho=(float, (MOST_NODES, WIDTH)),
    alpha=(float, MOST_NODES),
    rho=(float, MOST_NODES),
    cost=(float, MOST_NODES),  # the log of the greatest weight over each
    count=np.intp,
    padding=(float, WIDTH - 1),  # so that the next field starts a line of the cache
)

_CELL = _struct(
    costs=(float, PROBES),
    rho=(float, 2 * WIDTH),  # control points
    lo=float,  # in α
    width=float,  # which may be under the rounding of `lo`
    bound=float,  # on the cost, from below
    length=float,
    bulge=float,  # of ρ from its chord
    limits=(float, 2),  # in α, of what is being searched
    row=np.intp,  # of the sensor's tree
    ends=(np.intp, 2),  # the kind of each
)

_WORK = _struct(
    nodes=_CLOUD,
    centres=_CLOUD,
    # Dual rows about the nodes, and then about the centres:
    sensed=(float, (MOST_NODES, WIDTH)),
    sums=(float, (MOST_NODES, WIDTH)),
    shares=(float, (MOST_NODES, WIDTH)),
    scalars=(float, (5, WIDTH)),  # dual m, y, σ, τ and the tilt
    pairs=(float, (3, MOST_NODES)),  # about one point and a whole cloud
    weight=(float, MOST_NODES),
    spacing=(float, MOST_NODES),  # of the nodes in f
    piece=(np.intp, MOST_NODES),
    kind=(np.intp, MOST_NODES),
    cells=(_CELL, MOST_NODES),
    stack=(np.intp, MOST_NODES),  # the open cells, with the likeliest on top
    leaves=(np.intp, MOST_NODES),
    slots=(np.intp, 2 * MOST_SAMPLES),  # a hash table of the boxes that white samples share
    following=(np.intp, MOST_SAMPLES),  # the next sample in the same box
    boxes=(float, (MOST_SAMPLES, 2)),
    is_leader=(np.uint8, MOST_SAMPLES),
    **dict.fromkeys(("law_v", "law_e", "used", "stacked", "finished"), np.intp),
    **dict.fromkeys(("m", "y", "sigma", "per_e", "tilt", "depth", "best", "hope"), float),
    # How much finer than σ and τ the nodes must be, and the half sides of a box about each centre.
    **dict.fromkeys(("fine_v", "fine_e", "half_v", "half_e"), float),
    band=(float, 2),  # the range of ρ in which a usual sample's integral lies
    **dict.fromkeys(("is_unsure", "has_failed"), bool),
)


def _reserved(shape: tuple[int, ...], kind: Any = float) -> np.ndarray:
    """Zeros that start a line of the cache. Only the pages that are used take up memory."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    return np.ndarray(shape, kind, mmap.mmap(-1, size, access=mmap.ACCESS_COPY))


@cache
def workspace() -> np.ndarray:
    """The kernels allocate nothing. They hold the interpreter's lock, so one serves all."""
    return _reserved((1,), _WORK)


@lru_cache(maxsize=4)
def beliefs(states: int, components: int) -> Beliefs:
    return Beliefs(
        Mixture.empty(states, components, _reserved),
        Mixture.empty(states, components, _reserved),
        _reserved((states, components, WIDTH)),
        _reserved((states, states, WIDTH)),
        _reserved((5, states, WIDTH)),
        _reserved((states, MOST_COMPONENTS, 3, WIDTH)),
        np.zeros(states, bool),
    )


def as_duals(rows: Array, lanes: Indices) -> Array:
    """These of the rows of values and derivatives along the first axis, as a dual array."""
    found = np.zeros((*rows.shape[1:], WIDTH))
    found.T[: len(lanes)] = rows[lanes].transpose(0, *range(rows.ndim - 1, 0, -1))
    return found


@lru_cache(maxsize=64)
def in_turns(derivatives: int) -> list[Indices]:
    """The rows that each run of a kernel carries: the value, and as many derivatives as fit."""
    starts = range(1, max(derivatives, 1) + 1, WIDTH - 1)
    return [np.r_[0, start : min(start + WIDTH - 1, derivatives + 1)] for start in starts]


def bernstein(t: Array, degree: int) -> Array:
    return np.array(
        [math.comb(degree, i) * t**i * (1 - t) ** (degree - i) for i in range(degree + 1)]
    )


@cache
def rules(degree: int) -> np.ndarray:
    whole, terms = np.zeros(1, _RULES), slice(degree + 1)
    table = whole[0]
    table["degree"], table["fractions"][terms] = degree, np.linspace(0, 1, degree + 1)
    table["probes"] = np.linspace(0, 1, PROBES)
    table["at_probes"][terms] = bernstein(table["probes"], degree)
    t = chebyshev.chebpts2(degree + 1)
    table["to_series"][terms, terms] = chebyshev.chebfit(
        t, bernstein((t + 1) / 2, degree).T, degree
    )
    angles = np.arange(TERMS)[:, None] * _ELLIPSES
    table["sinh"], table["cosh"], table["per_nat"] = (
        np.sinh(angles),
        np.cosh(angles),
        0.5 / _ELLIPSES,
    )
    table["orders"], table["rule_of"] = _ORDERS, np.searchsorted(_ORDERS, range(MOST_ORDER + 1))
    table["places"], table["weights"] = _gauss()
    table["at_places"][:, terms] = bernstein(table["places"], degree).swapaxes(0, 1)
    return whole


@cache
def _gauss() -> Array:
    table = np.zeros((2, len(_ORDERS), MOST_ORDER))
    for row, order in enumerate(_ORDERS):
        places, weights = legendre.leggauss(order)
        table[:, row, :order] = (places + 1) / 2, weights / 2
    return table
