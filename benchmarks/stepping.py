"""Fits in continuous time by hand: a Python loop over the stamps, on `least_squares`."""

import numpy as np
from scipy.optimize import least_squares


def lag(u, t, tau):
    """1/(tau s + 1) from rest, exactly for a held input."""
    states = [x := 0.0]
    for decay, held in zip(np.exp(-np.diff(t) / tau).tolist(), u.tolist(), strict=False):
        states.append(x := held + decay * (x - held))
    return np.array(states)


def delayed_lag(u, t, tau, delay):
    earlier = np.maximum(t - delay, 0)
    last = t.searchsorted(earlier, "right") - 1
    return u[last] + np.exp((t[last] - earlier) / tau) * (lag(u, t, tau) - u)[last]


def fit_lags(inputs, y, t, start):
    """A gain and a time constant for each input, and then the level of y."""

    def errors(p):
        paths = zip(inputs, p[:-1:2], p[1::2], strict=True)
        return sum(gain * lag(u, t, tau) for u, gain, tau in paths) + p[-1] - y

    return least_squares(errors, start).x


def fit_dead_time(u, y, t, start):
    """A gain, a dead time and a time constant, behind tanh."""
    return least_squares(lambda p: np.tanh(p[0] * delayed_lag(u, t, p[2], p[1])) - y, start).x
