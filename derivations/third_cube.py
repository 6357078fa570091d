# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "x**3/3")
# Input: sw.Gaussian(var="sigma_u**2")
# Input: sw.Uniform(var="sigma_u**2")

import functools
import inspect

import numpy as np

_SYMBOLS = {"m", "sigma_e", "sigma_u", "sigma_v", "theta", "u"}
_RENAMED = {}


def _form(function):
    """Let a form take any symbol of the model, as floats or arrays that broadcast together."""
    own = inspect.signature(function).parameters

    @functools.wraps(function)
    def evaluate(**given):
        values = {_RENAMED.get(name, name): np.asarray(given[name], float) for name in given}
        shape = np.broadcast_shapes(*(value.shape for value in values.values()))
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
    return (sigma_v * sigma_v + m * m * 0.3333333333333333) * m


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 * sigma_v
    t4 = sigma_e * sigma_e + t3 * t3 * 1.6666666666666667
    return (t1 * t1 * 4.0 + t1 * t2) * t2 + t4


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = t1 * sigma_v
    t4 = m * m
    return (t2 * t2 * 30.0 + (t3 * t3 * 32.0 + 6.0 * t2 * t4) * t4) * m


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = t1 * sigma_v
    t4 = t3 * t3
    t5 = m * m
    t6 = sigma_e * sigma_e
    t7 = t2 * sigma_v
    t8 = t2 * t2 * 442.0 + 6.0 * t6 * t1 + (80.0 * t4 + 3.0 * t2 * t5) * t5
    t9 = t6 * t6 * 3.0 + t4 * t4 * 128.33333333333334 + 10.0 * t6 * t4
    return (t7 * t7 * 640.0 + 24.0 * t6 * t2 + t8 * t5) * t5 + t9


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 + t2
    t4 = t1 * t1
    t5 = t1 * sigma_v
    t6 = sigma_e * sigma_e + t5 * t5 * 1.6666666666666667
    t7 = (4.0 * t4 + t1 * t2) * t2 + t6
    t8 = (8.0 * t4 + 4.0 * t1 * t2) * m / t7
    return t3 / t7 * t3 + 0.5 * t8 * t8


@_form
def fim_taylor1(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t2 * t2
    t4 = sigma_e * sigma_e + t1 * t3
    return (1.0 / t4 + t1 * t1 / t4 * (8.0 / t4) * t2) * t3


@_form
def fim_taylor2(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 + t2
    t4 = t1 * t1
    t5 = sigma_e * sigma_e + (2.0 * t4 + t1 * t2) * t2
    t6 = (4.0 * t4 + 4.0 * t1 * t2) * m / t5
    return t3 / t5 * t3 + 0.5 * t6 * t6


@_form
def kappa(*, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = sigma_e * sigma_e
    t5 = t1 * sigma_v
    t6 = t5 * t5
    t7 = 1.6666666666666667 * t6 + t4 + (4.0 * t2 + t1 * t3) * t3
    t8 = t2 * sigma_v
    t9 = t2 * t2 * 442.0 + 6.0 * t4 * t1 + (80.0 * t6 + 3.0 * t2 * t3) * t3
    t10 = t4 * t4 * 3.0 + t6 * t6 * 128.33333333333334 + 10.0 * t4 * t6
    t11 = ((t8 * t8 * 640.0 + 24.0 * t4 * t2 + t9 * t3) * t3 + t10) / t7
    return 0.5 / t7 * t11 - 0.5


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = 2.0 * t1 + t3
    t5 = sigma_e * sigma_e
    t6 = t1 * sigma_v
    t7 = t6 * t6
    t8 = 1.6666666666666667 * t7 + t5 + (4.0 * t2 + t1 * t3) * t3
    t9 = t4 / t8
    t10 = 8.0 * t2
    t11 = t1 + t3
    t12 = t11 / t8
    t13 = t11 * t12
    t14 = t2 * t2
    t15 = t2 * sigma_v
    t16 = (442.0 * t14 + 6.0 * t5 * t1 + (80.0 * t7 + 3.0 * t2 * t3) * t3) * t3
    t17 = t5 * t5 * 3.0 + t7 * t7 * 128.33333333333334 + 10.0 * t5 * t7
    t18 = ((t15 * t15 * 640.0 + 24.0 * t5 * t2 + t16) * t3 + t17) / t8
    t19 = 4.0 * t1 * ((30.0 * t14 + (32.0 * t7 + 6.0 * t2 * t3) * t3) * m / t8)
    t20 = (t19 * t9 * t12 + t10 * t4 * ((0.5 / t8 * t18 - 0.5) / t8) * t9 * m) * m
    return (t13 + t20) / (t10 * t9 * t9 * t3 + t13)


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = 2.0 * t1 + t3
    t5 = sigma_e * sigma_e
    t6 = t1 * sigma_v
    t7 = t6 * t6
    t8 = 1.6666666666666667 * t7 + t5 + (4.0 * t2 + t1 * t3) * t3
    t9 = t4 / t8
    t10 = 8.0 * t2
    t11 = t1 + t3
    t12 = t11 / t8 * t11
    t13 = t2 * sigma_v
    t14 = t2 * t2 * 442.0 + 6.0 * t5 * t1 + (80.0 * t7 + 3.0 * t2 * t3) * t3
    t15 = t5 * t5 * 3.0 + t7 * t7 * 128.33333333333334 + 10.0 * t5 * t7
    t16 = ((t13 * t13 * 640.0 + 24.0 * t5 * t2 + t14 * t3) * t3 + t15) / t8
    t17 = t10 * t4 * ((0.5 / t8 * t16 - 0.5) / t8) * t9 * t3 + t12
    return t17 / (t10 * t9 * t9 * t3 + t12)


@_form
def predictor(*, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = _u1 * _u1
    t2 = sigma_v * sigma_v
    t3 = theta * theta
    t4 = _u0 * _u0
    t5 = t3 * theta * 0.3333333333333333 * (t4 * _u0)
    t6 = t1 * _u1 * 0.3333333333333333 + t2 * _u1 + t5 + theta * t2 * _u0
    return theta * t1 * _u0 + t6 + t3 * t4 * _u1


@_form
def bla_gaussian(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)
    return [
        [theta * t1],
        [t1],
    ]


@_form
def bla_gain_gaussian(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    return sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)


@_form
def bla_jacobian_gaussian(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = sigma_u * sigma_u
    t2 = theta * theta
    t3 = 2.0 * sigma_v
    return [
        [sigma_v * sigma_v + t1 * (1.0 + t2) + 2.0 * t1 * t2, t3 * theta, 0.0],
        [2.0 * theta * t1, t3, 0.0],
    ]


@_form
def bla_cov_gaussian(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_e * sigma_e
    t3 = t1 * sigma_u
    t4 = t3 * t3
    t5 = 0.6666666666666666 * t4
    t6 = sigma_v * sigma_v
    t7 = t6 * sigma_v
    t8 = t7 * t7 * 1.6666666666666667
    t9 = t1 * t1
    t10 = 3.0 * t9 * t6
    t11 = t6 * t6
    t12 = 4.0 * t1 * t11
    t13 = theta * theta
    t14 = 6.0 * t4
    t15 = t13 * t13
    t16 = 14.0 * t4
    t17 = t13 * theta
    t18 = t17 * t17
    t19 = 4.666666666666667 * t4
    t20 = 12.0 * t1
    t21 = t20 * t11
    t22 = 15.0 * t9 * t6
    t23 = 18.0 * t9 * t6 * t13
    t24 = t2 + t5 + t8 + t10 + t12 + t14 * t13 + t16 * t15 + t19 * t18 + t21 * t13
    t25 = 4.0 * t9
    t26 = t20 * t6
    t27 = 8.0 * t11 + t25 + t25 * t15 + t26 + 14.666666666666666 * t9 * t13
    t28 = theta * (t26 * t13 + t27)
    t29 = t2 + t8 + t19 + t14 * t15 + t21 + t16 * t13 + t22 + t5 * t18 + t10 * t15
    return [
        [(t22 * t15 + t24 + t23) / t1, t28],
        [t28, (t12 * t13 + t29 + t23) / t1],
    ]


@_form
def bla_uniform(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_v * sigma_v
    t3 = theta * theta
    t4 = 0.6 * t1
    return [
        [theta * (t1 + t2 + t4 * t3)],
        [t2 + t4 + t1 * t3],
    ]


@_form
def bla_gain_uniform(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a uniform input."""
    return sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)


@_form
def bla_jacobian_uniform(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = 2.0 * sigma_v
    return [
        [sigma_v * sigma_v + t1 + 1.8 * t1 * (theta * theta), t2 * theta, 0.0],
        [2.0 * theta * t1, t2, 0.0],
    ]


@_form
def bla_cov_uniform(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_v * sigma_v
    t3 = t2 * sigma_v
    t4 = t1 * sigma_u
    t5 = t4 * t4
    t6 = 0.06857142857142857 * t5
    t7 = t2 * t2
    t8 = 4.0 * t1 * t7
    t9 = t1 * t1
    t10 = 1.8 * t9 * t2
    t11 = theta * theta
    t12 = 1.44 * t5
    t13 = t11 * theta
    t14 = t13 * t13
    t15 = 0.10514285714285715 * t5
    t16 = t11 * t11
    t17 = 1.6685714285714286 * t5
    t18 = 3.857142857142857 * t9 * t2
    t19 = 7.2 * t1
    t20 = t19 * t7
    t21 = 10.8 * t9 * t2 * t11
    t22 = sigma_e * sigma_e + t3 * t3 * 1.6666666666666667
    t23 = t22 + t6 + t8 + t10 + t12 * t11 + t15 * t14 + t17 * t16 + t18 * t16
    t24 = 0.4114285714285714 * t9
    t25 = t19 * t2
    t26 = 8.0 * t7 + t24 + t25 + t24 * t16 + 2.185142857142857 * t9 * t11
    t27 = theta * (t25 * t11 + t26)
    t28 = t22 + t15 + t6 * t14 + t18 + t20 + t12 * t16 + t17 * t11 + t8 * t11
    return [
        [(t20 * t11 + t23 + t21) / t1, t27],
        [t27, (t10 * t16 + t28 + t21) / t1],
    ]
