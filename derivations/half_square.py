# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "x**2/2")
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
def mean(*, m, sigma_v):
    """Mean of y given m."""
    return sigma_v * sigma_v * 0.5 + m * m * 0.5


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = sigma_v * sigma_v
    return sigma_e * sigma_e + t1 * t1 * 0.5 + m * m * t1


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = sigma_v * t1
    return t2 * t2 + t1 * t1 * 3.0 * (m * m)


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = sigma_v * t2
    t5 = m * m
    t2 = t5 * (t4 * t4 * 15.0 + t1 * t2 * 6.0 + t3 * 3.0 * t5)
    return t1 * t1 * 3.0 + t3 * t3 * 3.75 + t1 * t3 * 3.0 + t2


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t1 = m / (sigma_e * sigma_e + t2 * 0.5 + m * m * t1)
    return t1 * (t2 * 2.0 * t1 + m)


@_form
def fim_taylor1(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = m / (sigma_e * sigma_e + m * m * t1)
    return t2 * (t1 * t1 * 2.0 * t2 + m)


@_form
def fim_taylor2(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t1 = m / (sigma_e * sigma_e + t2 * 0.5 + m * m * t1)
    return t1 * (t2 * 2.0 * t1 + m)


@_form
def kappa(*, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = m * m
    t5 = t3 * 0.5 + t1 + t2 * t4
    t6 = sigma_v * t2
    t2 = t4 * (t6 * t6 * 15.0 + t1 * t2 * 6.0 + t3 * 3.0 * t4)
    t5 = (t1 * t1 * 3.0 + t3 * t3 * 3.75 + t1 * t3 * 3.0 + t2) / t5 * (0.5 / t5)
    return t5 - 0.5


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = m * m
    t5 = t3 * 0.5 + t1 + t2 * t4
    t6 = 1.0 / t5
    t7 = t3 / t5
    t8 = 2.0 / t5
    t9 = sigma_v * t2
    t9 = t9 * t9
    t10 = t3 * 3.0 * t4
    t3 = t1 * t1 * 3.0 + t3 * t3 * 3.75 + t1 * t3 * 3.0
    t3 = (t4 * (t9 * 15.0 + t1 * t2 * 6.0 + t10) + t3) / t5 * (0.5 / t5) - 0.5
    t3 = (t9 + t10) / t5 * t8 * (t2 / t5) + t6 + t3 / t5 * t7 * 2.0
    return t3 / (t7 * t8 + t6)


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = m * m
    t5 = t3 * 0.5 + t1 + t2 * t4
    t6 = 1.0 / t5
    t7 = t3 / t5
    t8 = sigma_v * t2
    t2 = t4 * (t8 * t8 * 15.0 + t1 * t2 * 6.0 + t3 * 3.0 * t4)
    t2 = (t1 * t1 * 3.0 + t3 * t3 * 3.75 + t1 * t3 * 3.0 + t2) / t5 * (0.5 / t5)
    return ((t2 - 0.5) / t5 * t7 * 2.0 + t6) / (2.0 / t5 * t7 + t6)


@_form
def predictor(*, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = sigma_v * sigma_v * 0.5 + _u1 * _u1 * 0.5
    return theta * theta * (_u0 * _u0) * 0.5 + t1 + theta * _u0 * _u1


@_form
def bla_gaussian():
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    return [
        [0.0],
        [0.0],
    ]


@_form
def bla_gain_gaussian():
    """Bussgang's gain, for a gaussian input."""
    return 0.0


@_form
def bla_jacobian_gaussian():
    """Derivative of the BLA in the parameters, for a gaussian input."""
    return [
        [0.0, 0.0, 0.0],
        [0.0, 0.0, 0.0],
    ]


@_form
def bla_cov_gaussian(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = sigma_e * sigma_e
    t2 = sigma_u * sigma_u
    t3 = t2 * t2
    t4 = t3 * 0.5
    t5 = sigma_v * sigma_v
    t6 = t5 * t5 * 0.5
    t7 = t2 * t5
    t8 = theta * theta
    t9 = t3 * t8 * 3.0
    t10 = t8 * t8
    t11 = t3 * 2.5
    t12 = t7 * t8
    t13 = t1 + t4 + t6 + t7 + theta * t8 * t3 * 2.0 + t9 + t11 * t10 + t12 * 3.0
    t8 = theta * (t2 * 2.0 + t5 * 2.0 + t2 * t8 * 2.0 + theta * t2 * 3.5)
    return [
        [t13 / t2, t8],
        [t8, (t1 + t6 + t9 + t11 + t12 + t4 * t10 + theta * t3 * 2.0 + t7 * 3.0) / t2],
    ]


@_form
def bla_uniform():
    """Best linear approximation, one entry for each lag, for a uniform input."""
    return [
        [0.0],
        [0.0],
    ]


@_form
def bla_gain_uniform():
    """Bussgang's gain, for a uniform input."""
    return 0.0


@_form
def bla_jacobian_uniform():
    """Derivative of the BLA in the parameters, for a uniform input."""
    return [
        [0.0, 0.0, 0.0],
        [0.0, 0.0, 0.0],
    ]


@_form
def bla_cov_uniform(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a uniform input."""
    t1 = sigma_v * sigma_v
    t2 = sigma_u * sigma_u
    t3 = t2 * t2
    t4 = t3 * 0.2
    t5 = t1 * t2
    t6 = theta * theta
    t7 = t3 * t6 * 1.8
    t8 = t6 * t6
    t9 = t5 * t6
    t10 = sigma_e * sigma_e + t1 * t1 * 0.5
    t11 = t10 + t4 + t5 + theta * t6 * t3 * 0.8 + t7
    t6 = t1 * 2.0 + t2 * 0.8 + t2 * t6 * 0.8 + theta * t2 * 1.3142857142857143
    t6 = theta * t6
    t4 = t10 + t7 + t9 + t3 * 0.3142857142857143 + t4 * t8 + theta * t3 * 0.8
    return [
        [(t3 * t8 * 0.3142857142857143 + t11 + t9 * 1.8) / t2, t6],
        [t6, (t5 * 1.8 + t4) / t2],
    ]
