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
from symwiener.system.dynamics.path import CompiledPath
from symwiener.system.inputs import Clock, Input
from symwiener.system.moments import moments_of
from symwiener.system.record import Record

_STARTS = 8
_LONGEST_PAST = 4000
_UNBOUNDED = 5.0  # so that the prior of a level is ten times as wide as anything in sight


class OperatingPoint(NamedTuple):
    """Where the system ran while it was measured, which says what states are likely."""

    input_means: list[float]
    signal_std: float  # of m
    signal_mean: float = np.nan  # which older saved fits lack

    @classmethod
    def of(cls, dynamics: Dynamics, theta: Array, record: Record, m: Array) -> "OperatingPoint":
        """For a plant that never settled, the mean input is one that would hold its mean m."""
        means, (path, *others) = record.joined.u.mean(1), dynamics.paths
        if not (others or path.has_actuator or path.integrators):
            gain, level = path.gain(theta)[0], m.mean() - dynamics.offset(theta)
            if gain and abs(gain * means[0] - level) > m.std():
                means[0] = level / gain
        return cls((means - record.rest).tolist(), float(m.std()), float(m.mean()))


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
    system: System, theta: Array, u: Input, y0: Array, operating: OperatingPoint
) -> Drive:
    """m from the state that best explains the first outputs.

    The unknown past input has a Gaussian prior, which settles what the outputs leave open.
    """
    if len(y0) > len(u):
        raise SymwienerError(f"y0 has {len(y0)} samples, but u has only {len(u)}. Give fewer.")
    dynamics, m = system.dynamics, system.driven(theta, u, np.array(operating.input_means))
    parts = [_past_responses(path, theta, u.clock) for path in dynamics.paths]
    # The level of an integrator or a drift may be anywhere, even far from where the record was.
    reach = np.nanmax(np.abs(np.append(y0, m[0]))) / (operating.signal_std or 1.0)
    if dynamics.integrators:
        trends = dynamics.modes(theta, u.clock, 0, dynamics.integrators)
        parts.append(trends * _UNBOUNDED * max(reach, 1.0))
    own = slice(sum(map(len, parts)))  # the filter follows a drift, so that is left out of m
    if system.drifts and not dynamics.integrators:
        parts.append(np.ones((1, len(y0))) * _UNBOUNDED * max(reach, 1.0))
    length = max(part.shape[1] for part in parts)
    modes = np.vstack([np.pad(part, ((0, 0), (0, length - part.shape[1]))) for part in parts])
    modes *= 2 * operating.signal_std
    measured = np.flatnonzero(~np.isnan(y0[: modes.shape[1]]))
    if not len(modes):
        return Drive(m, np.zeros(0))
    precision = np.eye(len(modes))
    if len(measured):
        state = likeliest_state(system, theta, m[measured], modes[:, measured], y0[measured])
        z = m[measured] + state @ modes[:, measured]
        m[: modes.shape[1]] += state[own] @ modes[own]
        moments = moments_of(system)
        gradient = modes[:, measured] * moments.mean_jet(z, *theta)[1]
        variance = moments.values(z, *theta)[1] + 1e-12 * np.mean(y0[measured] ** 2)
        precision += np.nan_to_num(gradient / (variance + 1e-300)) @ gradient.T
    spread = np.linalg.lstsq(precision, np.eye(len(modes)), 1e-15)[0][own, own]
    doubt = np.sqrt(np.abs((modes[own] * spread.dot(modes[own])).sum(0)))
    return Drive(m, doubt)


def _past_responses(path: CompiledPath, theta: Array, clock: Clock) -> Array:
    """What independent parts of a white past do to m, if that input gives m unit variance."""
    step, memory = clock.step, path.reach(theta, clock.step)[1]
    order = max(memory, path.order)
    settled = memory + 1 + decay_time(path.pole_radius(theta, step), path.order, 1e-6)
    past = int(min(settled, memory + _LONGEST_PAST))
    if not path.integrators:
        clock = clock[: int(clock.times.searchsorted(2 * settled * step))]
    taps = path.impulse_response(theta, past + order + 1, step)
    hankel = np.lib.stride_tricks.sliding_window_view(taps[1:], past)
    # The first `order` outputs fix the state, so their row space holds all that the past can do.
    directions = np.linalg.svd(hankel[:order], full_matrices=False)[2]
    whole = clock.after(past)
    modes = [path.jet(theta, np.pad(one[::-1], (0, clock.length)), whole)[0] for one in directions]
    return np.reshape(modes, (-1, whole.length))[:, past:] / (np.linalg.norm(taps) or 1.0)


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
