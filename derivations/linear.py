# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "x")
# Input: sw.Gaussian(var="sigma_u**2")
# Input: sw.Uniform(var="sigma_u**2")

import functools
import inspect
import math

import numpy as np

_SYMBOLS = {"m", "sigma_e", "sigma_u", "sigma_v", "theta", "u"}
_RENAMED = {}


_BLOCK = 4096  # points at a time, so that a form's many arrays stay in the cache


def _form(function):
    """Let a form take any symbol of the model, as floats or arrays that broadcast together."""
    own = inspect.signature(function).parameters

    @functools.wraps(function)
    def evaluate(**given):
        values = {_RENAMED.get(name, name): np.asarray(given[name], float)[()] for name in given}
        shape = np.broadcast_shapes(*(value.shape for value in values.values()))
        if "m" in own and (size := math.prod(shape)) > _BLOCK:
            flat = {k: np.broadcast_to(v, shape).ravel() for k, v in values.items() if v.ndim}
            cuts = (slice(at, at + _BLOCK) for at in range(0, size, _BLOCK))
            parts = [evaluate(**values | {k: v[cut] for k, v in flat.items()}) for cut in cuts]
            return np.concatenate(parts).reshape(shape)
        for name in _SYMBOLS - own.keys():
            values.pop(name, None)
        with np.errstate(all="ignore"):  # a branch that is not taken may divide by zero
            result = function(**values)
        if not isinstance(result, list):
            return np.full(shape, result)[()]
        entries = np.array([[np.full(shape, entry) for entry in row] for row in result])
        return np.moveaxis(entries, (0, 1), (-2, -1))

    return evaluate


def _delayed(u, lag):
    """u(t - lag) from rest, with time along the last axis."""
    return np.pad(u, [(0, 0)] * (u.ndim - 1) + [(lag, 0)])[..., : u.shape[-1]]


@_form
def mean(*, m):
    """Mean of y given m."""
    return m


@_form
def variance(*, sigma_e, sigma_v):
    """Variance of y given m."""
    return sigma_e * sigma_e + sigma_v * sigma_v


@_form
def third_moment():
    """Third central moment of y given m."""
    return 0.0


@_form
def fourth_moment(*, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    return t1 * t1 * 3.0 + t2 * t2 * 3.0 + t1 * t2 * 6.0


@_form
def fim(*, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    return 1.0 / (sigma_e * sigma_e + sigma_v * sigma_v)


@_form
def fim_taylor1(*, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    return 1.0 / (sigma_e * sigma_e + sigma_v * sigma_v)


@_form
def fim_taylor2(*, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    return 1.0 / (sigma_e * sigma_e + sigma_v * sigma_v)


@_form
def kappa(*, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = t1 + t2
    return (t1 * t1 * 3.0 + t2 * t2 * 3.0 + t1 * t2 * 6.0) / (t3 * t3) * 0.5 - 0.5


@_form
def gamma():
    """Variance scaling."""
    return 1.0


@_form
def gamma_no_skew():
    """Variance scaling without the skew term, as published."""
    return 1.0


@_form
def predictor(*, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    return theta * _u0 + _u1


@_form
def bla_gaussian(*, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    return [
        [theta],
        [1.0],
    ]


@_form
def bla_gain_gaussian():
    """Bussgang's gain, for a gaussian input."""
    return 1.0


@_form
def bla_jacobian_gaussian():
    """Derivative of the BLA in the parameters, for a gaussian input."""
    return [
        [1.0, 0.0, 0.0],
        [0.0, 0.0, 0.0],
    ]


@_form
def bla_cov_gaussian(*, sigma_e, sigma_u, sigma_v):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = (sigma_e * sigma_e + sigma_v * sigma_v) / (sigma_u * sigma_u)
    return [
        [t1, 0.0],
        [0.0, t1],
    ]


@_form
def bla_uniform(*, theta):
    """Best linear approximation, one entry for each lag, for a uniform input."""
    return [
        [theta],
        [1.0],
    ]


@_form
def bla_gain_uniform():
    """Bussgang's gain, for a uniform input."""
    return 1.0


@_form
def bla_jacobian_uniform():
    """Derivative of the BLA in the parameters, for a uniform input."""
    return [
        [1.0, 0.0, 0.0],
        [0.0, 0.0, 0.0],
    ]


@_form
def bla_cov_uniform(*, sigma_e, sigma_u, sigma_v):
    """Long-run covariance of the estimated BLA, for a uniform input."""
    t1 = (sigma_e * sigma_e + sigma_v * sigma_v) / (sigma_u * sigma_u)
    return [
        [t1, 0.0],
        [0.0, t1],
    ]
