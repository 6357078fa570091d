# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "a*x**3 + x")
# Input: sw.Gaussian(var="sigma_u**2")
# Input: sw.Uniform(var="sigma_u**2")

import functools
import inspect
import math

import numpy as np

_SYMBOLS = {"a", "m", "sigma_e", "sigma_u", "sigma_v", "theta", "u"}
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
def mean(*, a, m, sigma_v):
    """Mean of y given m."""
    return m * (sigma_v * sigma_v * a * 3.0 + 1.0 + m * m * a)


@_form
def variance(*, a, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = m * m
    t2 = a * 3.0 * t1 + 1.0
    t3 = sigma_v * sigma_v
    t4 = a * a
    t5 = sigma_v * t3
    t6 = t3 * t3
    t3 = sigma_e * sigma_e + t5 * t5 * t4 * 15.0 + t2 * (a * 6.0 * t6 + t3 * t2)
    return t4 * t6 * 18.0 * t1 + t3


@_form
def third_moment(*, a, m, sigma_v):
    """Third central moment of y given m."""
    t1 = m * m
    t2 = a * 3.0 * t1 + 1.0
    t3 = a * a
    t4 = a * t3
    t5 = sigma_v * sigma_v
    t6 = sigma_v * t5
    t6 = t6 * t6
    t5 = t5 * t5
    t3 = t5 * t5 * t4 * 810.0 + t2 * (t3 * t6 * 216.0 + a * t5 * 18.0 * t2)
    return m * (t4 * t6 * 216.0 * t1 + t3)


@_form
def fourth_moment(*, a, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = m * m
    t2 = a * 3.0 * t1 + 1.0
    t3 = sigma_e * sigma_e
    t4 = sigma_v * sigma_v
    t5 = t4 * t4
    t6 = a * a
    t7 = t6 * t6
    t8 = sigma_v * t4
    t8 = t8 * t8
    t9 = t5 * t5
    t10 = a * t6
    t11 = sigma_v * t5
    t11 = t11 * t11
    t4 = t3 * t4 * 6.0 + t6 * t9 * 630.0 + t2 * (a * t8 * 60.0 + t5 * 3.0 * t2)
    t12 = t10 * t11 * 3780.0 + a * t3 * t5 * 36.0
    t5 = t7 * t11 * 40500.0 + t3 * t5 * t6 * 108.0 + t7 * t9 * 4860.0 * t1
    t10 = t2 * (t2 * (t6 * t8 * 540.0 * t1 + t4) + t12 + t9 * t10 * 8424.0 * t1)
    t10 = t3 * t3 * 3.0 + t8 * t8 * t7 * 10395.0 + t3 * t6 * t8 * 90.0 + t10
    return t1 * t5 + t10


@_form
def fim(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_v * sigma_v
    t2 = a * t1
    t3 = m * m
    t4 = a * 3.0 * t3
    t5 = t2 * 3.0 + 1.0 + t4
    t4 = 1.0 + t4
    t6 = a * a
    t7 = sigma_v * t1
    t8 = t1 * t1
    t9 = a * 6.0
    t10 = t6 * t8
    t1 = sigma_e * sigma_e + t7 * t7 * t6 * 15.0 + t4 * (t9 * t8 + t1 * t4)
    t1 = t10 * 18.0 * t3 + t1
    t3 = m * (t10 * 72.0 + t2 * 6.0 * (t9 * t3 + 2.0)) / t1
    return t5 / t1 * t5 + t3 * t3 * 0.5


@_form
def fim_taylor1(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = m * m
    t2 = a * 3.0 * t1 + 1.0
    t3 = sigma_v * sigma_v
    t4 = sigma_e * sigma_e + t2 * t2 * t3
    t5 = (a * 6.0 * t1 + 2.0) / t4
    return t2 / t4 * t2 + a * a * (t3 * t3) * 18.0 * (t5 * t5 * t1)


@_form
def fim_taylor2(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = a * t1
    t3 = m * m
    t4 = a * 3.0 * t3
    t5 = t2 * 3.0 + 1.0 + t4
    t4 = 1.0 + t4
    t6 = a * a * (t1 * t1)
    t1 = sigma_e * sigma_e + t4 * t4 * t1 + t6 * 18.0 * t3
    t3 = m * (t6 * 36.0 + t2 * 6.0 * (a * 6.0 * t3 + 2.0)) / t1
    return t5 / t1 * t5 + t3 * t3 * 0.5


@_form
def kappa(*, a, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = m * m
    t2 = a * 3.0 * t1 + 1.0
    t3 = sigma_e * sigma_e
    t4 = sigma_v * sigma_v
    t5 = a * a
    t6 = sigma_v * t4
    t6 = t6 * t6
    t7 = t5 * t6
    t8 = t4 * t4
    t9 = t7 * 15.0 + t3 + t2 * (a * 6.0 * t8 + t4 * t2) + t5 * t8 * 18.0 * t1
    t10 = t5 * t5
    t11 = t3 * t5
    t12 = t8 * t8
    t13 = a * t5
    t14 = sigma_v * t8
    t14 = t14 * t14
    t5 = t3 * t4 * 6.0 + t5 * t12 * 630.0 + t2 * (a * t6 * 60.0 + 3.0 * t8 * t2)
    t5 = t13 * t14 * 3780.0 + a * t3 * t8 * 36.0 + t2 * (t7 * 540.0 * t1 + t5)
    t6 = t3 * t3 * 3.0 + t6 * t6 * t10 * 10395.0 + t11 * t6 * 90.0
    t8 = t1 * (t10 * t14 * 40500.0 + t11 * t8 * 108.0 + t10 * t12 * 4860.0 * t1)
    t9 = (t2 * (t12 * t13 * 8424.0 * t1 + t5) + t6 + t8) / t9 * (0.5 / t9)
    return t9 - 0.5


@_form
def gamma(*, a, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_v * sigma_v
    t2 = a * t1
    t3 = m * m
    t4 = a * 3.0 * t3
    t5 = t2 * 3.0 + 1.0 + t4
    t6 = 1.0 + t4
    t7 = sigma_e * sigma_e
    t8 = a * a
    t9 = sigma_v * t1
    t9 = t9 * t9
    t10 = t8 * t9
    t11 = t1 * t1
    t12 = t8 * t11
    t13 = t10 * 15.0 + t7 + t6 * (a * 6.0 * t11 + t1 * t6) + t12 * 18.0 * t3
    t14 = t5 / t13
    t4 = (t2 * 6.0 + 1.0 + t4) / t13
    t12 = t12 * 72.0
    t15 = t4 * t4 * t3
    t16 = t8 * t8
    t17 = t7 * t8
    t18 = t11 * t11
    t19 = a * t8
    t20 = sigma_v * t11
    t20 = t20 * t20
    t21 = t18 * t19
    t22 = t6 * (a * t9 * 60.0 + 3.0 * t11 * t6)
    t22 = t6 * (t1 * t7 * 6.0 + t8 * t18 * 630.0 + t22 + t10 * 540.0 * t3)
    t22 = t19 * t20 * 3780.0 + a * t7 * t11 * 36.0 + t22 + t21 * 8424.0 * t3
    t18 = t3 * (t16 * t20 * 40500.0 + t17 * t11 * 108.0 + t16 * t18 * 4860.0 * t3)
    t22 = t7 * t7 * 3.0 + t9 * t9 * t16 * 10395.0 + t17 * t9 * 90.0 + t6 * t22
    t11 = t21 * 810.0 + t6 * (t10 * 216.0 + a * t11 * 18.0 * t6)
    t11 = t2 * 12.0 * (m * t4 * (m * (t9 * t19 * 216.0 * t3 + t11) / t13)) + t5
    t13 = t14 * t11 + t15 * ((t22 + t18) / t13 * (0.5 / t13) - 0.5) * t12
    return t13 / (t5 * t14 + t12 * t15)


@_form
def gamma_no_skew(*, a, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_v * sigma_v
    t2 = a * t1
    t3 = m * m
    t4 = a * 3.0 * t3
    t5 = t2 * 3.0 + 1.0 + t4
    t6 = 1.0 + t4
    t7 = sigma_e * sigma_e
    t8 = a * a
    t9 = sigma_v * t1
    t9 = t9 * t9
    t10 = t8 * t9
    t11 = t1 * t1
    t12 = t8 * t11
    t13 = t10 * 15.0 + t7 + t6 * (a * 6.0 * t11 + t1 * t6) + t12 * 18.0 * t3
    t4 = (t2 * 6.0 + 1.0 + t4) / t13
    t12 = t12 * 72.0
    t5 = t5 / t13 * t5
    t4 = t4 * t4 * t3
    t2 = t8 * t8
    t14 = t7 * t8
    t15 = t11 * t11
    t16 = a * t8
    t17 = sigma_v * t11
    t17 = t17 * t17
    t18 = t6 * (a * t9 * 60.0 + 3.0 * t11 * t6)
    t10 = t6 * (t1 * t7 * 6.0 + t8 * t15 * 630.0 + t18 + t10 * 540.0 * t3)
    t10 = t16 * t17 * 3780.0 + a * t7 * t11 * 36.0 + t10 + t15 * t16 * 8424.0 * t3
    t15 = t3 * (t2 * t17 * 40500.0 + t14 * t11 * 108.0 + t2 * t15 * 4860.0 * t3)
    t10 = t7 * t7 * 3.0 + t9 * t9 * t2 * 10395.0 + t14 * t9 * 90.0 + t6 * t10
    t13 = t4 * ((t10 + t15) / t13 * (0.5 / t13) - 0.5) * t12 + t5
    return t13 / (t12 * t4 + t5)


@_form
def predictor(*, a, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = _u1 * _u1
    t2 = theta * theta
    t3 = _u0 * _u0
    t4 = sigma_v * sigma_v
    t5 = a * _u1
    t6 = a * theta * _u0
    t7 = _u1 * t1 * a + _u1 + theta * _u0 + theta * t2 * a * (_u0 * t3)
    return t5 * 3.0 * t4 + t7 + t6 * 3.0 * t4 + t6 * t1 * 3.0 + t5 * t2 * t3 * 3.0


@_form
def bla_gaussian(*, a, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = a * (sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t1 = t1 * 3.0 + 1.0
    return [
        [theta * t1],
        [t1],
    ]


@_form
def bla_gain_gaussian(*, a, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = a * (sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    return t1 * 3.0 + 1.0


@_form
def bla_jacobian_gaussian(*, a, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = theta * theta
    t2 = sigma_v * sigma_v
    t3 = sigma_u * sigma_u
    t4 = (t1 + 1.0) * t3
    t5 = t2 * 3.0 + t4 * 3.0
    t6 = a * sigma_v
    return [
        [a * (t2 + t4) * 3.0 + 1.0 + a * t1 * t3 * 6.0, theta * t5, t6 * theta * 6.0, 0.0],
        [a * theta * t3 * 6.0, t5, t6 * 6.0, 0.0],
    ]


@_form
def bla_cov_gaussian(*, a, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = a * t2 * 6.0
    t4 = a * a
    t5 = sigma_u * sigma_u
    t6 = sigma_u * t5
    t6 = t6 * t6 * t4
    t7 = t6 * 6.0
    t8 = sigma_v * t1
    t8 = t8 * t8 * t4 * 15.0
    t9 = a * t1 * t5
    t10 = t9 * 6.0
    t11 = t5 * t5
    t12 = t1 * t4 * t11
    t4 = t2 * t4 * t5
    t2 = theta * theta
    t13 = theta * t2
    t13 = t13 * t13
    t14 = t6 * t2
    t15 = t2 * t2
    t16 = t6 * t15
    t17 = t4 * t2
    t18 = t12 * t15
    t19 = t12 * t2 * 162.0
    t20 = sigma_e * sigma_e + t1 + t3
    t21 = t20 + t7 + t8 + t10 + t12 * 27.0 + t4 * 36.0 + t6 * t13 * 42.0
    t21 = t14 * 54.0 + t21 + t16 * 126.0 + t9 * t2 * 18.0 + t17 * 108.0
    t22 = a * 3.0 * t11
    t23 = t9 * 9.0
    t11 = t1 + t3 + t22 + t22 * t15 + t23 + a * t11 * t2 * 11.0 + t23 * t2
    t11 = a * theta * t11 * 12.0
    t16 = t20 + t8 + t19 + t6 * 42.0 + t7 * t13 + t9 * 18.0 + t16 * 54.0
    t2 = t4 * 108.0 + t16 + t14 * 126.0 + t12 * 135.0 + t10 * t2 + t18 * 27.0
    return [
        [(t18 * 135.0 + t21 + t19) / t5, t11],
        [t11, (t17 * 36.0 + t2) / t5],
    ]


@_form
def bla_uniform(*, a, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a uniform input."""
    t1 = sigma_u * sigma_u * a
    t2 = sigma_v * sigma_v * a * 3.0
    t3 = theta * theta * t1
    return [
        [theta * (t1 * 3.0 + t2 + t3 * 1.8 + 1.0)],
        [t2 + 1.0 + t1 * 1.8 + t3 * 3.0],
    ]


@_form
def bla_gain_uniform(*, a, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a uniform input."""
    t1 = a * (sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    return t1 * 3.0 + 1.0


@_form
def bla_jacobian_uniform(*, a, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = a * t1
    t3 = sigma_v * sigma_v
    t4 = theta * theta
    t5 = t3 * 3.0
    t6 = t1 * t4
    t7 = a * sigma_v
    return [
        [t2 * 3.0 + a * t3 * 3.0 + t2 * t4 * 5.4 + 1.0, theta * (t1 * 3.0 + t5 + t6 * 1.8),
                t7 * theta * 6.0, 0.0],
        [a * theta * t1 * 6.0, t1 * 1.8 + t5 + t6 * 3.0, t7 * 6.0, 0.0],
    ]


@_form
def bla_cov_uniform(*, a, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a uniform input."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = a * t2
    t4 = a * a
    t5 = sigma_v * t1
    t6 = sigma_u * sigma_u
    t7 = sigma_u * t6
    t7 = t7 * t7 * t4
    t8 = a * t1
    t9 = t8 * 6.0 * t6
    t2 = t2 * t4 * t6
    t10 = t6 * t6
    t11 = t1 * t4 * t10
    t12 = theta * theta
    t13 = t7 * t12
    t14 = theta * t12
    t14 = t14 * t14 * t7
    t15 = t12 * t12
    t16 = t7 * t15
    t8 = t8 * t6
    t17 = t8 * t12
    t18 = t11 * t15
    t19 = t2 * t12
    t20 = t11 * t12 * 97.2
    t4 = sigma_e * sigma_e + t1 + t3 * 6.0 + t5 * t5 * t4 * 15.0
    t5 = t7 * 0.6171428571428571 + t4 + t9 + t2 * 36.0 + t11 * 16.2
    t5 = t13 * 12.96 + t5 + t14 * 0.9462857142857143 + t16 * 15.017142857142858
    t10 = a * t10
    t3 = t1 * 12.0 + t3 * 72.0 + t10 * 3.702857142857143 + t8 * 64.8
    t3 = t10 * t15 * 3.702857142857143 + t3 + t10 * t12 * 19.666285714285713
    t3 = a * theta * (t17 * 64.8 + t3)
    t8 = t4 + t20 + t7 * 0.9462857142857143 + t8 * 10.8
    t2 = t14 * 0.6171428571428571 + t8 + t11 * 34.714285714285715 + t2 * 64.8
    t12 = t16 * 12.96 + t2 + t13 * 15.017142857142858 + t9 * t12 + t19 * 36.0
    return [
        [(t17 * 10.8 + t5 + t18 * 34.714285714285715 + t19 * 64.8 + t20) / t6, t3],
        [t3, (t18 * 16.2 + t12) / t6],
    ]
