"""The conditional mean and quantiles of y on a new input."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.numeric.filtering import decay_time
from symwiener.numeric.solver import Evaluation, minimise
from symwiener.system.compiled import System
from symwiener.system.density import density
from symwiener.system.dynamics import Dynamics
from symwiener.system.moments import moments_of

_STARTS = 8
_LONGEST_PAST = 4000


class OperatingPoint(NamedTuple):
    """Where the system ran while it was measured, which says what states are likely."""

    input_mean: float
    signal_std: float  # of m

    @classmethod
    def of(cls, dynamics: Dynamics, theta: Array, u: Array, m: Array) -> "OperatingPoint":
        """For a plant that never settled, the mean input is one that would hold its mean m."""
        gain, level = dynamics.gain(theta)[0], m.mean() - dynamics.offset(theta)
        has_settled = abs(gain * u.mean() - level) <= m.std() or not gain
        return cls(float(u.mean() if has_settled else level / gain), float(m.std()))


class Drive(NamedTuple):
    m: Array
    doubt: Array  # the standard error that the state leaves in the first samples of m


def conditional_mean(system: System, theta: Array, m: Array) -> Array:
    return moments_of(system).mean(m, *theta)[0] + np.zeros_like(m)


def interval(system: System, theta: Array, m: Array, level: float) -> tuple[Array, Array]:
    law, (mean, variance) = density(system.model), moments_of(system).values(m, *theta)
    # Where the noise is lost in the rounding of y, there is no law left to integrate.
    spread = np.sqrt(variance)
    is_resolved = spread + np.zeros_like(m) > 1e-11 * np.abs(mean)
    ends = []
    for probability in ((1 - level) / 2, (1 + level) / 2):
        ends.append(mean + NormalDist().inv_cdf(probability) * spread + np.zeros_like(m))
        if is_resolved.any():
            ends[-1][is_resolved] = law.quantile(theta, m[is_resolved], probability)
    return ends[0], ends[1]


def doubtful_interval(
    system: System, theta: Array, drive: Drive, level: float
) -> tuple[Array, Array]:
    """The interval, widened to those of every m that the first outputs leave likely."""
    lower, upper = interval(system, theta, drive.m, level)
    if len(drive.doubt):
        early = slice(len(drive.doubt))
        var_v = system.compile(system.model.v.var)(0.0, *theta)[0]
        reach = NormalDist().inv_cdf((1 + level) / 2) * (
            np.sqrt(var_v + drive.doubt**2) - var_v**0.5
        )
        others = drive.m[early] + np.linspace(-1, 1, 5)[:, None] * reach
        low, high = (
            end.reshape(others.shape) for end in interval(system, theta, others.ravel(), level)
        )
        lower[early], upper[early] = low.min(0), high.max(0)
    return lower, upper


def signal_after(
    system: System, theta: Array, u: Array, y0: Array, operating: OperatingPoint
) -> Drive:
    """m from the state that best explains the first outputs.

    The unknown past input has a Gaussian prior, which settles what the outputs leave open.
    """
    if len(y0) > len(u):
        raise SymwienerError(f"y0 has {len(y0)} samples, but u has only {len(u)}. Give fewer.")
    m = system.dynamics.response(theta, u, operating.input_mean)
    modes = _past_responses(system.dynamics, theta, len(u)) * 2 * operating.signal_std
    measured = np.flatnonzero(~np.isnan(y0[: modes.shape[1]]))
    if not len(modes):
        return Drive(m, np.zeros(0))
    precision = np.eye(len(modes))
    if len(measured):
        state = likeliest_state(system, theta, m[measured], modes[:, measured], y0[measured])
        m[: modes.shape[1]] += state @ modes
        moments = moments_of(system)
        gradient = modes[:, measured] * moments.mean_jet(m[measured], *theta)[1]
        variance = moments.values(m[measured], *theta)[1] + 1e-12 * np.mean(y0[measured] ** 2)
        precision += np.nan_to_num(gradient / (variance + 1e-300)) @ gradient.T
    doubt = np.sqrt(np.abs((modes * np.linalg.lstsq(precision, modes, 1e-15)[0]).sum(0)))
    return Drive(m, doubt)


def _past_responses(dynamics: Dynamics, theta: Array, n: int) -> Array:
    """What independent parts of a white past do to m, if that input gives m unit variance."""
    order = max(dynamics.memory, dynamics.order)
    settled = dynamics.memory + 1 + decay_time(dynamics.pole_radius(theta), dynamics.order, 1e-6)
    past, future = int(min(settled, _LONGEST_PAST)), int(min(2 * settled, n))
    taps = dynamics.jet(theta, np.eye(1, past + max(future, order) + 1)[0])[0]
    hankel = np.lib.stride_tricks.sliding_window_view(taps[1:], past)
    # The first `order` outputs fix the state, so their row space holds all that the past can do.
    directions = np.linalg.svd(hankel[:order], full_matrices=False)[2]
    modes = [np.correlate(taps[1 : past + future], direction) for direction in directions]
    return np.reshape(modes, (len(modes), future)) / (np.linalg.norm(taps) or 1.0)


@at_trial_points
def likeliest_state(system: System, theta: Array, m: Array, modes: Array, y: Array) -> Array:
    """The multiples of `modes`, each a standard normal beforehand, that best explain y."""
    moments = moments_of(system)
    weight = 1 / (np.mean(moments.values(m, *theta)[1]) + 1e-12 * np.mean(y**2) + 1e-300)

    def objective(state: Array) -> Evaluation:
        mean, slope, *_ = moments.mean_jet(m + state @ modes, *theta)
        error, gradient = y - mean, modes * slope
        return Evaluation(
            (weight * error @ error + state @ state) / 2,
            weight * gradient @ error - state,
            weight * gradient @ gradient.T + np.eye(len(state)),
        )

    # A sensor that is not monotone leaves several states that fit.
    draws = np.random.default_rng(0).standard_normal((_STARTS // 2, len(modes))) / 2
    starts = [np.zeros(len(modes)), *draws, *-draws]
    found = filter(None, (minimise(objective, start) for start in starts))
    best = min(found, key=lambda solution: solution.cost, default=None)
    return starts[0] if best is None else best.point
