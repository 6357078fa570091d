"""Each path as a state space: in s, or sampled. Linear systems and exported code both read it."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import scipy  # which loads `linalg` on first use

from symwiener.numeric.arrays import Array
from symwiener.numeric.held_input import HeldResponse
from symwiener.system.dynamics.continuous import ContinuousPath
from symwiener.system.dynamics.discrete import DiscretePath
from symwiener.system.dynamics.path import CompiledPath

DIFFERENCE = np.array([1.0, -1.0])  # the denominator of an integrator in q⁻¹
_WHOLE = 1e-14  # relative rounding in a dead time that is a whole number of samples


class Realisation(NamedTuple):
    """The next x, or its derivative, is A x + B u. The output is C x + D u."""

    A: Array
    B: Array
    C: Array
    D: Array

    @classmethod
    def of_gain(cls, gain: float) -> "Realisation":
        return cls(np.zeros((0, 0)), np.zeros((0, 1)), np.zeros((1, 0)), np.array([[gain]]))

    @classmethod
    def of_ratio(cls, b: Array, a: Array) -> "Realisation":
        """b/a in rising powers of s, or of q. The state is u/a times each power, and a is monic."""
        n, b = len(a) - 1, np.pad(b, (0, len(a) - len(b)))
        last = np.eye(n, 1, 1 - n)
        return cls(np.eye(n, k=1) - last * a[:-1], last, (b - b[n] * a)[None, :-1], b[None, n:])

    @classmethod
    def of_section(cls, a: Array) -> "Realisation":
        """1/a in rising powers of q⁻¹. The state is its past outputs, the latest first."""
        first = np.eye(len(a) - 1, 1)
        return cls(np.eye(len(first), k=-1) - first * a[1:], first, -a[None, 1:], np.ones((1, 1)))

    def then(self, other: "Realisation") -> "Realisation":
        gap = np.zeros((len(self.A), len(other.A)))
        return Realisation(
            np.block([[self.A, gap], [other.B @ self.C, other.A]]),
            np.vstack((self.B, other.B @ self.D)),
            np.hstack((other.D @ self.C, other.C)),
            other.D @ self.D,
        )


class Sampled(NamedTuple):
    """Σ tap · h(u(t − lag)), through a filter."""

    lags: list[int]
    taps: list[float]
    filter: Realisation
    steady: Array  # its state for a sum that has always been one, with any integrator at zero

    @property
    def line(self) -> Realisation:
        """The sum over the taps."""
        numerator = np.zeros(self.lags[-1] + 1)
        numerator[self.lags] = self.taps
        return Realisation.of_ratio(numerator[::-1], np.eye(1, len(numerator), self.lags[-1])[0])


def sampled(path: CompiledPath, theta: Array, dt: float) -> Sampled:
    """Exact for an input that is held for `dt`, which a path in q ignores."""
    if isinstance(path, ContinuousPath):
        return _held(path, theta, dt)
    assert isinstance(path, DiscretePath)
    sections, k = path.sections(theta), path.integrators
    gains = np.cumprod([1.0, *(1 / a.sum() for a in sections)])
    stable = np.repeat(gains[1:], [len(a) - 1 for a in sections] or 0)
    ramp = gains[-1] * np.arange(-k, 0.0) ** k / math.factorial(k)  # the last k outputs
    sums = [np.diff(ramp, order)[-1] for order in reversed(range(k))]
    parts = map(Realisation.of_section, [*sections, *[DIFFERENCE] * k])
    whole = reduce(Realisation.then, parts, Realisation.of_gain(1.0))
    taps = path.numerator(theta)[path.lags]
    return Sampled(path.lags.tolist(), taps.tolist(), whole, np.r_[stable, sums])


def ratio_in_s(path: CompiledPath, theta: Array) -> tuple[Array, Array, float]:
    """B, A with its integrators, and the dead time. In a model in s, any other path is a gain."""
    if not isinstance(path, ContinuousPath):
        return path.gain(theta)[:1], np.ones(1), 0.0
    b, a, delay = (one[0] for one in path.polynomials(theta))
    return b, np.pad(a, (path.integrators, 0)), float(delay)


def pade_ratio(delay: float, order: int) -> tuple[Array, Array]:
    """Padé's all-pass approximation of exp(−delay·s), in rising powers."""
    n = order if delay else 0
    a = np.array([math.comb(n, k) * math.perm(2 * n - k, n - k) for k in range(n + 1)], float)
    a /= delay ** np.arange(n, -1, -1)
    return a * (-1) ** np.arange(n + 1), a


def summed(fronts: Sequence[Realisation], filters: Sequence[Realisation]) -> Realisation:
    """One output from an input for each front and its filter. Filters with the same poles share
    their state, since a second copy of an integrator could never be observed.
    """
    groups: dict[bytes, list[int]] = {}
    for index, one in enumerate(filters):
        groups.setdefault(one.A.tobytes() + one.B.tobytes(), []).append(index)
    # Transposed, it is A and C that they have in common.
    shared, entries = [filters[group[0]] for group in groups.values()], []
    for one, group in zip(shared, groups.values(), strict=True):
        entries.append(np.zeros((len(one.A), len(filters))))
        entries[-1][:, group] = np.hstack([filters[index].C.T for index in group])
    core = Realisation(
        scipy.linalg.block_diag(*(one.A.T for one in shared)),
        np.vstack(entries),
        np.hstack([one.B.T for one in shared]),
        np.hstack([one.D for one in filters]),
    )
    side_by_side = (scipy.linalg.block_diag(*parts) for parts in zip(*fronts, strict=True))
    return Realisation(*side_by_side).then(core)


def balanced(system: Realisation) -> Realisation:
    """With the state rescaled, since powers of s differ in size by powers of the time unit."""
    if not len(system.A):
        return system
    a, (scale, _) = scipy.linalg.matrix_balance(system.A, permute=False, separate=True)
    return Realisation(a, system.B / scale[:, None], system.C * scale, system.D)


def _held(path: ContinuousPath, theta: Array, dt: float) -> Sampled:
    """The dead time is rounded up to whole samples, and the output is read that much later."""
    b, a, delay = ratio_in_s(path, theta)
    lag = math.ceil(delay / dt * (1 - _WHOLE))
    later, n = max(lag * dt - delay, 0.0), len(a) - 1
    step, output = _transition(a, dt), np.hstack(Realisation.of_ratio(b, a)[2:])
    output = output @ _transition(a, later)
    whole = Realisation(step[:n, :n], step[:n, n:], output[:, :n], output[:, n:])
    # w = u/A is the polynomial in t for which B w = gain·tᵏ/k!, as in `CompiledPath.blocks`.
    k = path.integrators
    series = _reciprocal(b / b[0] if b[0] else np.ones(1), k + 1) / a[k]
    w = np.polynomial.Polynomial([c / math.factorial(i) for i, c in enumerate(series[::-1])])
    return Sampled([lag], [1.0], whole, np.array([w.deriv(j)(-later) for j in range(n)]))


def _reciprocal(b: Array, terms: int) -> Array:
    """The power series of 1/b, where b[0] = 1. Not `lfilter`, whose import takes half a second."""
    series, b = np.eye(1, terms)[0], np.pad(b, (0, terms))
    for i in range(1, terms):
        series[i] = -b[i:0:-1].dot(series[:i])
    return series


def _transition(a: Array, time: float) -> Array:
    """Of the state of 1/a and then the held input, by the steps that a simulation takes."""
    last = np.eye(len(a))[:, -1:]
    response = HeldResponse(a, np.hstack((last, last)), np.array([0.0, time]), 0.0)
    response.state[:] = np.eye(len(a))
    return response.advance(2)[:, :, 1].T
