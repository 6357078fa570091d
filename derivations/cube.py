# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "x**3")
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
    return m * (sigma_v * sigma_v * 3.0 + m * m)


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = sigma_v * sigma_v
    t2 = sigma_v * t1
    t3 = m * m
    t1 = t3 * (t1 * t1 * 36.0 + t1 * 9.0 * t3)
    return sigma_e * sigma_e + t2 * t2 * 15.0 + t1


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t1 = sigma_v * t1
    t3 = m * m
    return m * (t2 * t2 * 810.0 + t3 * (t1 * t1 * 864.0 + t2 * 162.0 * t3))


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = sigma_v * t2
    t3 = t3 * t3
    t4 = t2 * t2
    t5 = sigma_v * t4
    t6 = m * m
    t7 = t6 * (t3 * 6480.0 + t4 * 243.0 * t6)
    t7 = t6 * (t4 * t4 * 35802.0 + t1 * t2 * 54.0 + t7)
    t3 = t1 * t1 * 3.0 + t3 * t3 * 10395.0 + t1 * t3 * 90.0
    return t6 * (t5 * t5 * 51840.0 + t1 * t4 * 216.0 + t7) + t3


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 * 3.0 + 3.0 * t2
    t4 = sigma_v * t1
    t5 = t1 * t1
    t4 = sigma_e * sigma_e + t4 * t4 * 15.0 + t2 * (t5 * 36.0 + t1 * 9.0 * t2)
    t2 = m * (t5 * 72.0 + t1 * 36.0 * t2) / t4
    return t3 / t4 * t3 + t2 * t2 * 0.5


@_form
def fim_taylor1(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = sigma_e * sigma_e + t1 * 9.0 * (t2 * t2)
    t2 = m * t2
    return m / t3 * t2 * 9.0 + t2 * t2 / t3 * (t1 * t1 / t3) * 648.0


@_form
def fim_taylor2(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 * 3.0 + 3.0 * t2
    t4 = t1 * t1
    t5 = sigma_e * sigma_e + t2 * (t4 * 18.0 + t1 * 9.0 * t2)
    t2 = m * (t4 * 36.0 + t1 * 36.0 * t2) / t5
    return t3 / t5 * t3 + t2 * t2 * 0.5


@_form
def kappa(*, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = sigma_v * t2
    t3 = t3 * t3
    t4 = t2 * t2
    t5 = m * m
    t6 = t3 * 15.0 + t1 + t5 * (t4 * 36.0 + t2 * 9.0 * t5)
    t7 = sigma_v * t4
    t8 = t5 * (t3 * 6480.0 + t4 * 243.0 * t5)
    t8 = t5 * (t4 * t4 * 35802.0 + t1 * t2 * 54.0 + t8)
    t3 = t1 * t1 * 3.0 + t3 * t3 * 10395.0 + t1 * t3 * 90.0
    t3 = (t5 * (t7 * t7 * 51840.0 + t1 * t4 * 216.0 + t8) + t3) / t6
    return 0.5 / t6 * t3 - 0.5


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 + t2
    t4 = sigma_e * sigma_e
    t5 = sigma_v * t1
    t5 = t5 * t5
    t6 = t1 * t1
    t7 = t5 * 15.0 + t4 + t2 * (t6 * 36.0 + t1 * 9.0 * t2)
    t8 = t3 / t7
    t9 = (t1 * 2.0 + t2) / t7
    t10 = t6 * 72.0
    t11 = t9 * t9 * t2
    t12 = t6 * t6
    t13 = sigma_v * t6
    t14 = t12 * 35802.0 + t1 * t4 * 54.0 + t2 * (t5 * 6480.0 + t6 * 243.0 * t2)
    t14 = t2 * (t13 * t13 * 51840.0 + t4 * t6 * 216.0 + t2 * t14)
    t14 = (t4 * t4 * 3.0 + t5 * t5 * 10395.0 + t4 * t5 * 90.0 + t14) / t7
    t6 = m * t9 * (m * (t12 * 810.0 + t2 * (t5 * 864.0 + t6 * 162.0 * t2)) / t7)
    t14 = t8 * (t1 * 12.0 * t6 + t3) + t11 * (0.5 / t7 * t14 - 0.5) * t10
    return t14 / (t3 * t8 + t10 * t11)


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 + t2
    t4 = sigma_e * sigma_e
    t5 = sigma_v * t1
    t5 = t5 * t5
    t6 = t1 * t1
    t7 = t5 * 15.0 + t4 + t2 * (t6 * 36.0 + t1 * 9.0 * t2)
    t8 = (t1 * 2.0 + t2) / t7
    t9 = t6 * 72.0
    t3 = t3 / t7 * t3
    t8 = t8 * t8 * t2
    t10 = sigma_v * t6
    t11 = t2 * (t5 * 6480.0 + t6 * 243.0 * t2)
    t11 = t2 * (t6 * t6 * 35802.0 + t1 * t4 * 54.0 + t11)
    t5 = t4 * t4 * 3.0 + t5 * t5 * 10395.0 + t4 * t5 * 90.0
    t5 = (t2 * (t10 * t10 * 51840.0 + t4 * t6 * 216.0 + t11) + t5) / t7
    return (t8 * (0.5 / t7 * t5 - 0.5) * t9 + t3) / (t9 * t8 + t3)


@_form
def predictor(*, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = _u1 * _u1
    t2 = theta * theta
    t3 = _u0 * _u0
    t4 = sigma_v * sigma_v
    t5 = theta * _u0
    t4 = _u1 * t1 + theta * t2 * (_u0 * t3) + _u1 * t4 * 3.0 + t5 * t4 * 3.0
    return t5 * t1 * 3.0 + t4 + _u1 * t2 * t3 * 3.0


@_form
def bla_gaussian(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = sigma_u * sigma_u * (theta * theta + 1.0) * 3.0
    t1 = sigma_v * sigma_v * 3.0 + t1
    return [
        [theta * t1],
        [t1],
    ]


@_form
def bla_gain_gaussian(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = sigma_u * sigma_u * (theta * theta + 1.0) * 3.0
    return sigma_v * sigma_v * 3.0 + t1


@_form
def bla_jacobian_gaussian(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = theta * theta
    t2 = sigma_u * sigma_u
    return [
        [sigma_v * sigma_v * 3.0 + (t1 + 1.0) * t2 * 3.0 + t1 * t2 * 6.0,
                sigma_v * theta * 6.0, 0.0],
        [theta * t2 * 6.0, sigma_v * 6.0, 0.0],
    ]


@_form
def bla_cov_gaussian(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = sigma_e * sigma_e
    t2 = sigma_u * sigma_u
    t3 = sigma_u * t2
    t3 = t3 * t3
    t4 = t3 * 6.0
    t5 = sigma_v * sigma_v
    t6 = sigma_v * t5
    t6 = t6 * t6 * 15.0
    t7 = t2 * t2
    t8 = t5 * t7
    t9 = t5 * t5
    t10 = t2 * t9
    t11 = theta * theta
    t12 = theta * t11
    t12 = t12 * t12
    t13 = t3 * t11
    t14 = t11 * t11
    t15 = t3 * t14
    t16 = t10 * t11
    t17 = t8 * t14
    t18 = t8 * t11 * 162.0
    t19 = t1 + t4 + t6 + t8 * 27.0 + t10 * 36.0 + t3 * t12 * 42.0 + t13 * 54.0
    t20 = t7 * 3.0
    t5 = t2 * t5 * 9.0
    t11 = 6.0 * t9 + t20 + t20 * t14 + t5 + t7 * t11 * 11.0 + t5 * t11
    t11 = theta * t11 * 12.0
    t10 = t1 + t6 + t18 + t3 * 42.0 + t4 * t12 + t15 * 54.0 + t10 * 108.0
    return [
        [(t15 * 126.0 + t19 + t16 * 108.0 + t17 * 135.0 + t18) / t2, t11],
        [t11, (t13 * 126.0 + t10 + t8 * 135.0 + t17 * 27.0 + t16 * 36.0) / t2],
    ]


@_form
def bla_uniform(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_v * sigma_v * 3.0
    t3 = theta * theta * t1
    return [
        [theta * (t1 * 3.0 + t2 + t3 * 1.8)],
        [t1 * 1.8 + t2 + t3 * 3.0],
    ]


@_form
def bla_gain_uniform(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a uniform input."""
    t1 = sigma_u * sigma_u * (theta * theta + 1.0) * 3.0
    return sigma_v * sigma_v * 3.0 + t1


@_form
def bla_jacobian_uniform(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a uniform input."""
    t1 = sigma_u * sigma_u
    return [
        [t1 * 3.0 + sigma_v * sigma_v * 3.0 + theta * theta * t1 * 5.4, sigma_v * theta * 6.0, 0.0],
        [theta * t1 * 6.0, sigma_v * 6.0, 0.0],
    ]


@_form
def bla_cov_uniform(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a uniform input."""
    t1 = sigma_v * sigma_v
    t2 = sigma_v * t1
    t3 = sigma_u * sigma_u
    t4 = sigma_u * t3
    t4 = t4 * t4
    t5 = t1 * t1
    t6 = t3 * t5
    t7 = t3 * t3
    t8 = t1 * t7
    t9 = theta * theta
    t10 = t4 * t9
    t11 = theta * t9
    t11 = t11 * t11 * t4
    t12 = t9 * t9
    t13 = t4 * t12
    t14 = t8 * t12
    t15 = t6 * t9
    t16 = t8 * t9 * 97.2
    t2 = sigma_e * sigma_e + t2 * t2 * 15.0
    t17 = t4 * 0.6171428571428571 + t2 + t6 * 36.0 + t8 * 16.2 + t10 * 12.96
    t17 = t11 * 0.9462857142857143 + t17 + t13 * 15.017142857142858
    t1 = t1 * t3
    t5 = t5 * 72.0 + t7 * 3.702857142857143 + t1 * 64.8
    t5 = t7 * t12 * 3.702857142857143 + t5 + t7 * t9 * 19.666285714285713
    t5 = theta * (t1 * t9 * 64.8 + t5)
    t11 = t2 + t16 + t4 * 0.9462857142857143 + t11 * 0.6171428571428571
    t13 = t8 * 34.714285714285715 + t11 + t6 * 64.8 + t13 * 12.96
    return [
        [(t14 * 34.714285714285715 + t17 + t15 * 64.8 + t16) / t3, t5],
        [t5, (t10 * 15.017142857142858 + t13 + t15 * 36.0 + t14 * 16.2) / t3],
    ]
