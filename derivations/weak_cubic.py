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

import numpy as np

_SYMBOLS = {"a", "m", "sigma_e", "sigma_u", "sigma_v", "theta", "u"}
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
def mean(*, a, m, sigma_v):
    """Mean of y given m."""
    return (3.0 * a * (sigma_v * sigma_v) + 1.0 + m * m * a) * m


@_form
def variance(*, a, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = a * a
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = m * m
    t5 = 3.0 * a * t4 + 1.0
    t6 = t2 * sigma_v
    t7 = sigma_e * sigma_e + 15.0 * t1 * (t6 * t6) + t5 * t5 * t2
    return 6.0 * a * t3 * t5 + t7 + 18.0 * t1 * t3 * t4


@_form
def third_moment(*, a, m, sigma_v):
    """Third central moment of y given m."""
    t1 = a * a
    t2 = t1 * a
    t3 = sigma_v * sigma_v
    t4 = t3 * sigma_v
    t5 = t4 * t4
    t6 = t3 * t3
    t7 = m * m
    t8 = 3.0 * a * t7 + 1.0
    t9 = 810.0 * t2 * (t6 * t6) + 18.0 * a * t6 * (t8 * t8)
    return (216.0 * t1 * t5 * t8 + t9 + 216.0 * t2 * t5 * t7) * m


@_form
def fourth_moment(*, a, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = a * a
    t2 = t1 * t1
    t3 = sigma_v * sigma_v
    t4 = t3 * t3
    t5 = t4 * t4
    t6 = t4 * sigma_v
    t7 = t6 * t6
    t8 = sigma_e * sigma_e
    t9 = t3 * sigma_v
    t10 = t9 * t9
    t11 = m * m
    t12 = 3.0 * a * t11 + 1.0
    t13 = t12 * t12
    t14 = t1 * a
    t15 = 40500.0 * t2 * t7 + 108.0 * t1 * t8 * t4 + 540.0 * t1 * t10 * t13
    t16 = t8 * t8 * 3.0 + 10395.0 * t2 * (t10 * t10) + 90.0 * t1 * t8 * t10
    t17 = 3.0 * t4 * (t13 * t13) + t16 + 6.0 * t8 * t3 * t13
    t18 = 60.0 * a * t10 * (t13 * t12) + t17 + 630.0 * t1 * t5 * t13
    t19 = (8424.0 * t14 * t5 * t12 + t15 + 4860.0 * t2 * t5 * t11) * t11
    return 3780.0 * t14 * t7 * t12 + t18 + 36.0 * a * t8 * t4 * t12 + t19


@_form
def fim(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = 3.0 * a
    t2 = sigma_v * sigma_v
    t3 = m * m
    t4 = t1 * t3
    t5 = t1 * t2 + 1.0 + t4
    t6 = a * a
    t7 = t2 * t2
    t8 = 1.0 + t4
    t9 = t2 * sigma_v
    t10 = 6.0 * a
    t11 = sigma_e * sigma_e + 15.0 * t6 * (t9 * t9) + t8 * t8 * t2 + t10 * t7 * t8
    t12 = 18.0 * t6 * t7 * t3 + t11
    t13 = (72.0 * t6 * t7 + t10 * t2 * (t10 * t3 + 2.0)) * m / t12
    return t5 / t12 * t5 + 0.5 * t13 * t13


@_form
def fim_taylor1(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = 3.0 * a * t2 + 1.0
    t4 = sigma_e * sigma_e + t3 * t3 * t1
    t5 = (6.0 * a * t2 + 2.0) / t4
    return t3 / t4 * t3 + a * a * 18.0 * (t1 * t1) * t5 * t5 * t2


@_form
def fim_taylor2(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = 3.0 * a
    t2 = sigma_v * sigma_v
    t3 = m * m
    t4 = t1 * t3
    t5 = t1 * t2 + 1.0 + t4
    t6 = a * a
    t7 = t2 * t2
    t8 = 1.0 + t4
    t9 = sigma_e * sigma_e + t8 * t8 * t2 + 18.0 * t6 * t7 * t3
    t10 = 6.0 * a
    t11 = (36.0 * t6 * t7 + t10 * t2 * (t10 * t3 + 2.0)) * m / t9
    return t5 / t9 * t5 + 0.5 * t11 * t11


@_form
def kappa(*, a, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = a * a
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = sigma_e * sigma_e
    t5 = m * m
    t6 = 3.0 * a * t5 + 1.0
    t7 = t6 * t6
    t8 = t2 * sigma_v
    t9 = t8 * t8
    t10 = 15.0 * t1 * t9 + t4 + t2 * t7 + 6.0 * a * t3 * t6 + 18.0 * t1 * t3 * t5
    t11 = t1 * t1
    t12 = t3 * t3
    t13 = t3 * sigma_v
    t14 = t13 * t13
    t15 = t1 * a
    t16 = 40500.0 * t11 * t14 + 108.0 * t1 * t4 * t3 + 540.0 * t1 * t9 * t7
    t17 = t4 * t4 * 3.0 + 10395.0 * t11 * (t9 * t9) + 90.0 * t1 * t4 * t9
    t18 = 3.0 * t3 * (t7 * t7) + t17 + 6.0 * t4 * t2 * t7
    t19 = 60.0 * a * t9 * (t7 * t6) + t18 + 630.0 * t1 * t12 * t7
    t20 = (8424.0 * t15 * t12 * t6 + t16 + 4860.0 * t11 * t12 * t5) * t5
    t21 = (3780.0 * t15 * t14 * t6 + t19 + 36.0 * a * t4 * t3 * t6 + t20) / t10
    return 0.5 / t10 * t21 - 0.5


@_form
def gamma(*, a, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = a * a
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = 3.0 * a
    t5 = 6.0 * a
    t6 = m * m
    t7 = t4 * t6
    t8 = t5 * t2 + 1.0 + t7
    t9 = sigma_e * sigma_e
    t10 = 1.0 + t7
    t11 = t10 * t10
    t12 = t2 * sigma_v
    t13 = t12 * t12
    t14 = 15.0 * t1 * t13 + t9 + t2 * t11 + t5 * t3 * t10 + 18.0 * t1 * t3 * t6
    t15 = t8 / t14
    t16 = 72.0 * t1 * t3
    t17 = t4 * t2 + 1.0 + t7
    t18 = t17 / t14
    t19 = t17 * t18
    t20 = t1 * t1
    t21 = t3 * t3
    t22 = t3 * sigma_v
    t23 = t22 * t22
    t24 = t1 * a
    t25 = 40500.0 * t20 * t23 + 108.0 * t1 * t9 * t3 + 540.0 * t1 * t13 * t11
    t26 = t9 * t9 * 3.0 + 10395.0 * t20 * (t13 * t13) + 90.0 * t1 * t9 * t13
    t27 = 3.0 * t3 * (t11 * t11) + t26 + 6.0 * t9 * t2 * t11
    t28 = 60.0 * a * t13 * (t11 * t10) + t27 + 630.0 * t1 * t21 * t11
    t29 = (8424.0 * t24 * t21 * t10 + t25 + 4860.0 * t20 * t21 * t6) * t6
    t30 = (3780.0 * t24 * t23 * t10 + t28 + 36.0 * a * t9 * t3 * t10 + t29) / t14
    t31 = 810.0 * t24 * t21 + 18.0 * a * t3 * t11 + 216.0 * t1 * t13 * t10
    t32 = 12.0 * a * t2 * ((216.0 * t24 * t13 * t6 + t31) * m / t14) * t15 * t18
    t33 = (t16 * t8 * ((0.5 / t14 * t30 - 0.5) / t14) * t15 * m + t32) * m + t19
    return t33 / (t16 * t15 * t15 * t6 + t19)


@_form
def gamma_no_skew(*, a, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = a * a
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = 3.0 * a
    t5 = 6.0 * a
    t6 = m * m
    t7 = t4 * t6
    t8 = t5 * t2 + 1.0 + t7
    t9 = sigma_e * sigma_e
    t10 = 1.0 + t7
    t11 = t10 * t10
    t12 = t2 * sigma_v
    t13 = t12 * t12
    t14 = 15.0 * t1 * t13 + t9 + t2 * t11 + t5 * t3 * t10 + 18.0 * t1 * t3 * t6
    t15 = t8 / t14
    t16 = 72.0 * t1 * t3
    t17 = t4 * t2 + 1.0 + t7
    t18 = t17 / t14 * t17
    t19 = t1 * t1
    t20 = t3 * t3
    t21 = t3 * sigma_v
    t22 = t21 * t21
    t23 = t1 * a
    t24 = 40500.0 * t19 * t22 + 108.0 * t1 * t9 * t3 + 540.0 * t1 * t13 * t11
    t25 = t9 * t9 * 3.0 + 10395.0 * t19 * (t13 * t13) + 90.0 * t1 * t9 * t13
    t26 = 3.0 * t3 * (t11 * t11) + t25 + 6.0 * t9 * t2 * t11
    t27 = 60.0 * a * t13 * (t11 * t10) + t26 + 630.0 * t1 * t20 * t11
    t28 = (8424.0 * t23 * t20 * t10 + t24 + 4860.0 * t19 * t20 * t6) * t6
    t29 = (3780.0 * t23 * t22 * t10 + t27 + 36.0 * a * t9 * t3 * t10 + t28) / t14
    t30 = t16 * t8 * ((0.5 / t14 * t29 - 0.5) / t14) * t15 * t6 + t18
    return t30 / (t16 * t15 * t15 * t6 + t18)


@_form
def predictor(*, a, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = _u1 * _u1
    t2 = theta * theta
    t3 = _u0 * _u0
    t4 = sigma_v * sigma_v
    t5 = 3.0 * a
    t6 = t5 * theta
    t7 = t1 * _u1 * a + theta * _u0 + t2 * theta * a * (t3 * _u0) + t5 * t4 * _u1
    return t6 * t4 * _u0 + t7 + t6 * t1 * _u0 + t5 * t2 * t3 * _u1 + _u1


@_form
def bla_gaussian(*, a, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)
    t2 = 3.0 * a * t1 + 1.0
    return [
        [theta * t2],
        [t2],
    ]


@_form
def bla_gain_gaussian(*, a, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)
    return 3.0 * a * t1 + 1.0


@_form
def bla_jacobian_gaussian(*, a, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = sigma_v * sigma_v
    t2 = sigma_u * sigma_u
    t3 = theta * theta
    t4 = 1.0 + t3
    t5 = 6.0 * a
    t6 = 3.0 * t1 + 3.0 * t2 * t4
    t7 = t5 * sigma_v
    return [
        [3.0 * a * (t2 * t4 + t1) + 1.0 + t5 * t2 * t3, theta * t6, t7 * theta, 0.0],
        [t5 * theta * t2, t6, t7, 0.0],
    ]


@_form
def bla_cov_gaussian(*, a, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = 6.0 * a
    t5 = t4 * t3
    t6 = a * a
    t7 = t1 * sigma_u
    t8 = t7 * t7
    t9 = 6.0 * t6 * t8
    t10 = t2 * sigma_v
    t11 = 15.0 * t6 * (t10 * t10)
    t12 = t4 * t1 * t2
    t13 = t1 * t1
    t14 = 27.0 * t6 * t13 * t2
    t15 = 36.0 * t6 * t1 * t3
    t16 = theta * theta
    t17 = t16 * theta
    t18 = t17 * t17
    t19 = 42.0 * t6 * t8
    t20 = 54.0 * t6 * t8
    t21 = t16 * t16
    t22 = 126.0 * t6 * t8
    t23 = 18.0 * a * t1 * t2
    t24 = 108.0 * t6 * t1 * t3
    t25 = 135.0 * t6 * t13 * t2
    t26 = 162.0 * t6 * t13 * t2 * t16
    t27 = sigma_e * sigma_e + t2 + t5
    t28 = t27 + t9 + t11 + t12 + t14 + t15 + t19 * t18 + t20 * t16 + t22 * t21
    t29 = 3.0 * a * t13
    t30 = 9.0 * a * t1 * t2
    t31 = t2 + t29 + t5 + t29 * t21 + t30 + 11.0 * a * t13 * t16 + t30 * t16
    t32 = 12.0 * a * theta * t31
    t33 = t27 + t11 + t19 + t9 * t18 + t23 + t20 * t21 + t24 + t22 * t16 + t25
    return [
        [(t23 * t16 + t28 + t24 * t16 + t25 * t21 + t26) / t1, t32],
        [t32, (t12 * t16 + t33 + t14 * t21 + t15 * t16 + t26) / t1],
    ]


@_form
def bla_uniform(*, a, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = 3.0 * a
    t3 = t2 * t1
    t4 = sigma_v * sigma_v * t2
    t5 = theta * theta
    t6 = 1.8 * a * t1
    return [
        [theta * (1.0 + t3 + t4 + t6 * t5)],
        [1.0 + t4 + t6 + t3 * t5],
    ]


@_form
def bla_gain_uniform(*, a, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a uniform input."""
    t1 = sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)
    return 3.0 * a * t1 + 1.0


@_form
def bla_jacobian_uniform(*, a, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = 3.0 * a
    t3 = sigma_v * sigma_v
    t4 = theta * theta
    t5 = 3.0 * t1
    t6 = 3.0 * t3
    t7 = 1.8 * t1
    t8 = 6.0 * a
    t9 = t8 * sigma_v
    return [
        [t2 * t1 + 1.0 + t2 * t3 + 5.4 * a * t1 * t4, theta * (t5 + t6 + t7 * t4), t9 * theta, 0.0],
        [t8 * theta * t1, t6 + t7 + t5 * t4, t9, 0.0],
    ]


@_form
def bla_cov_uniform(*, a, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = 6.0 * a
    t5 = a * a
    t6 = t2 * sigma_v
    t7 = t1 * sigma_u
    t8 = t7 * t7
    t9 = 0.6171428571428571 * t5 * t8
    t10 = t4 * t1 * t2
    t11 = 36.0 * t5 * t1 * t3
    t12 = t1 * t1
    t13 = 16.2 * t5 * t12 * t2
    t14 = theta * theta
    t15 = 12.96 * t5 * t8
    t16 = t14 * theta
    t17 = t16 * t16
    t18 = 0.9462857142857143 * t5 * t8
    t19 = t14 * t14
    t20 = 15.017142857142858 * t5 * t8
    t21 = 10.8 * a * t1 * t2
    t22 = 34.714285714285715 * t5 * t12 * t2
    t23 = 64.8 * t5 * t1 * t3
    t24 = 97.2 * t5 * t12 * t2 * t14
    t25 = sigma_e * sigma_e + t2 + t4 * t3 + 15.0 * t5 * (t6 * t6)
    t26 = t25 + t9 + t10 + t11 + t13 + t15 * t14 + t18 * t17 + t20 * t19
    t27 = 3.702857142857143 * a * t12
    t28 = 64.8 * a * t1 * t2
    t29 = 12.0 * t2 + 72.0 * a * t3 + t27 + t28 + t27 * t19
    t30 = a * theta * (19.666285714285713 * a * t12 * t14 + t29 + t28 * t14)
    t31 = t25 + t18 + t21 + t9 * t17 + t22 + t23 + t15 * t19 + t20 * t14
    return [
        [(t21 * t14 + t26 + t22 * t19 + t23 * t14 + t24) / t1, t30],
        [t30, (t10 * t14 + t31 + t11 * t14 + t13 * t19 + t24) / t1],
    ]
