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
    t7 = sigma_e * sigma_e + t5 * t5 * t4 * 15.0 + t2 * (a * 6.0 * t6 + t3 * t2)
    return t4 * t6 * 18.0 * t1 + t7


@_form
def third_moment(*, a, m, sigma_v):
    """Third central moment of y given m."""
    t1 = m * m
    t2 = a * 3.0 * t1 + 1.0
    t3 = a * a
    t4 = a * t3
    t5 = sigma_v * sigma_v
    t6 = sigma_v * t5
    t7 = t6 * t6
    t8 = t5 * t5
    t9 = t8 * t8 * t4 * 810.0 + t2 * (t3 * t7 * 216.0 + a * t8 * 18.0 * t2)
    return m * (t4 * t7 * 216.0 * t1 + t9)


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
    t9 = t8 * t8
    t10 = t5 * t5
    t11 = a * t6
    t12 = sigma_v * t5
    t13 = t12 * t12
    t14 = t3 * t4 * 6.0 + t6 * t10 * 630.0 + t2 * (a * t9 * 60.0 + t5 * 3.0 * t2)
    t15 = t11 * t13 * 3780.0 + a * t3 * t5 * 36.0
    t16 = t7 * t13 * 40500.0 + t3 * t5 * t6 * 108.0 + t7 * t10 * 4860.0 * t1
    t17 = t2 * (t2 * (t6 * t9 * 540.0 * t1 + t14) + t15 + t10 * t11 * 8424.0 * t1)
    t18 = t3 * t3 * 3.0 + t9 * t9 * t7 * 10395.0 + t3 * t6 * t9 * 90.0 + t17
    return t1 * t16 + t18


@_form
def fim(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_v * sigma_v
    t2 = a * t1
    t3 = m * m
    t4 = a * 3.0 * t3
    t5 = t2 * 3.0 + 1.0 + t4
    t6 = 1.0 + t4
    t7 = a * a
    t8 = sigma_v * t1
    t9 = t1 * t1
    t10 = a * 6.0
    t11 = t7 * t9
    t12 = sigma_e * sigma_e + t8 * t8 * t7 * 15.0 + t6 * (t10 * t9 + t1 * t6)
    t13 = t11 * 18.0 * t3 + t12
    t14 = m * (t11 * 72.0 + t2 * 6.0 * (t10 * t3 + 2.0)) / t13
    return t5 / t13 * t5 + t14 * t14 * 0.5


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
    t6 = 1.0 + t4
    t7 = a * a * (t1 * t1)
    t8 = sigma_e * sigma_e + t6 * t6 * t1 + t7 * 18.0 * t3
    t9 = m * (t7 * 36.0 + t2 * 6.0 * (a * 6.0 * t3 + 2.0)) / t8
    return t5 / t8 * t5 + t9 * t9 * 0.5


@_form
def kappa(*, a, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = m * m
    t2 = a * 3.0 * t1 + 1.0
    t3 = sigma_e * sigma_e
    t4 = sigma_v * sigma_v
    t5 = a * a
    t6 = sigma_v * t4
    t7 = t6 * t6
    t8 = t5 * t7
    t9 = t4 * t4
    t10 = t8 * 15.0 + t3 + t2 * (a * 6.0 * t9 + t4 * t2) + t5 * t9 * 18.0 * t1
    t11 = t5 * t5
    t12 = t3 * t5
    t13 = t9 * t9
    t14 = a * t5
    t15 = sigma_v * t9
    t16 = t15 * t15
    t17 = t3 * t4 * 6.0 + t5 * t13 * 630.0 + t2 * (a * t7 * 60.0 + 3.0 * t9 * t2)
    t18 = t14 * t16 * 3780.0 + a * t3 * t9 * 36.0 + t2 * (t8 * 540.0 * t1 + t17)
    t19 = t3 * t3 * 3.0 + t7 * t7 * t11 * 10395.0 + t12 * t7 * 90.0
    t20 = t1 * (t11 * t16 * 40500.0 + t12 * t9 * 108.0 + t11 * t13 * 4860.0 * t1)
    t21 = (t2 * (t13 * t14 * 8424.0 * t1 + t18) + t19 + t20) / t10 * (0.5 / t10)
    t22 = np.isnan(a + m + sigma_e + sigma_v) | (sigma_v < 0.0)
    return np.where(t22 | (sigma_e < 0.0), np.nan, t21 - 0.5)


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
    t10 = t9 * t9
    t11 = t8 * t10
    t12 = t1 * t1
    t13 = t8 * t12
    t14 = t11 * 15.0 + t7 + t6 * (a * 6.0 * t12 + t1 * t6) + t13 * 18.0 * t3
    t15 = t5 / t14
    t16 = t2 * 6.0 + 1.0 + t4
    t17 = t16 / t14
    t18 = t13 * 72.0
    t19 = t8 * t8
    t20 = t7 * t8
    t21 = t12 * t12
    t22 = a * t8
    t23 = sigma_v * t12
    t24 = t23 * t23
    t25 = t21 * t22
    t26 = t6 * (a * t10 * 60.0 + 3.0 * t12 * t6)
    t27 = t6 * (t1 * t7 * 6.0 + t8 * t21 * 630.0 + t26 + t11 * 540.0 * t3)
    t28 = t22 * t24 * 3780.0 + a * t7 * t12 * 36.0 + t27 + t25 * 8424.0 * t3
    t29 = t3 * (t19 * t24 * 40500.0 + t20 * t12 * 108.0 + t19 * t21 * 4860.0 * t3)
    t30 = t7 * t7 * 3.0 + t10 * t10 * t19 * 10395.0 + t20 * t10 * 90.0 + t6 * t28
    t31 = t25 * 810.0 + t6 * (t11 * 216.0 + a * t12 * 18.0 * t6)
    t32 = t2 * 12.0 * (m * t17 * (m * (t10 * t22 * 216.0 * t3 + t31) / t14)) + t5
    t33 = t3 * t16 * t17 * (((t30 + t29) / t14 * (0.5 / t14) - 0.5) / t14) * t18
    t34 = np.isnan(a + m + sigma_e + sigma_v) | (sigma_v < 0.0)
    t35 = (t15 * t32 + t33) / (t5 * t15 + t17 * t17 * t3 * t18)
    return np.where(t34 | (sigma_e < 0.0), np.nan, t35)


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
    t10 = t9 * t9
    t11 = t8 * t10
    t12 = t1 * t1
    t13 = t8 * t12
    t14 = t11 * 15.0 + t7 + t6 * (a * 6.0 * t12 + t1 * t6) + t13 * 18.0 * t3
    t15 = t2 * 6.0 + 1.0 + t4
    t16 = t15 / t14
    t17 = t13 * 72.0
    t18 = t5 / t14 * t5
    t19 = t8 * t8
    t20 = t7 * t8
    t21 = t12 * t12
    t22 = a * t8
    t23 = sigma_v * t12
    t24 = t23 * t23
    t25 = t6 * (a * t10 * 60.0 + 3.0 * t12 * t6)
    t26 = t6 * (t1 * t7 * 6.0 + t8 * t21 * 630.0 + t25 + t11 * 540.0 * t3)
    t27 = t22 * t24 * 3780.0 + a * t7 * t12 * 36.0 + t26 + t21 * t22 * 8424.0 * t3
    t28 = t3 * (t19 * t24 * 40500.0 + t20 * t12 * 108.0 + t19 * t21 * 4860.0 * t3)
    t29 = t7 * t7 * 3.0 + t10 * t10 * t19 * 10395.0 + t20 * t10 * 90.0 + t6 * t27
    t30 = t3 * t15 * t16 * (((t29 + t28) / t14 * (0.5 / t14) - 0.5) / t14) * t17
    t31 = np.isnan(a + m + sigma_e + sigma_v) | (sigma_v < 0.0)
    t32 = (t18 + t30) / (t16 * t16 * t3 * t17 + t18)
    return np.where(t31 | (sigma_e < 0.0), np.nan, t32)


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
    t2 = t1 * 3.0 + 1.0
    return [
        [theta * t2],
        [t2],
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
    t7 = t6 * t6 * t4
    t8 = t7 * 6.0
    t9 = sigma_v * t1
    t10 = t9 * t9 * t4 * 15.0
    t11 = a * t1 * t5
    t12 = t11 * 6.0
    t13 = t5 * t5
    t14 = t1 * t4 * t13
    t15 = t2 * t4 * t5
    t16 = theta * theta
    t17 = theta * t16
    t18 = t17 * t17
    t19 = t7 * t16
    t20 = t16 * t16
    t21 = t7 * t20
    t22 = t15 * t16
    t23 = t14 * t20
    t24 = t14 * t16 * 162.0
    t25 = sigma_e * sigma_e + t1 + t3
    t26 = t25 + t8 + t10 + t12 + t14 * 27.0 + t15 * 36.0 + t7 * t18 * 42.0
    t27 = t19 * 54.0 + t26 + t21 * 126.0 + t11 * t16 * 18.0 + t22 * 108.0
    t28 = a * 3.0 * t13
    t29 = t11 * 9.0
    t30 = t1 + t3 + t28 + t28 * t20 + t29 + a * t13 * t16 * 11.0 + t29 * t16
    t31 = a * theta * t30 * 12.0
    t32 = t25 + t10 + t24 + t7 * 42.0 + t8 * t18 + t11 * 18.0 + t21 * 54.0
    t33 = t15 * 108.0 + t32 + t19 * 126.0 + t14 * 135.0 + t12 * t16 + t23 * 27.0
    return [
        [(t23 * 135.0 + t27 + t24) / t5, t31],
        [t31, (t22 * 36.0 + t33) / t5],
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
    t8 = t7 * t7 * t4
    t9 = a * t1
    t10 = t9 * 6.0 * t6
    t11 = t2 * t4 * t6
    t12 = t6 * t6
    t13 = t1 * t4 * t12
    t14 = theta * theta
    t15 = t8 * t14
    t16 = theta * t14
    t17 = t16 * t16 * t8
    t18 = t14 * t14
    t19 = t8 * t18
    t20 = t9 * t6
    t21 = t20 * t14
    t22 = t13 * t18
    t23 = t11 * t14
    t24 = t13 * t14 * 97.2
    t25 = sigma_e * sigma_e + t1 + t3 * 6.0 + t5 * t5 * t4 * 15.0
    t26 = t8 * 0.6171428571428571 + t25 + t10 + t11 * 36.0 + t13 * 16.2
    t27 = t15 * 12.96 + t26 + t17 * 0.9462857142857143 + t19 * 15.017142857142858
    t28 = a * t12
    t29 = t1 * 12.0 + t3 * 72.0 + t28 * 3.702857142857143 + t20 * 64.8
    t30 = t28 * t18 * 3.702857142857143 + t29 + t28 * t14 * 19.666285714285713
    t31 = a * theta * (t21 * 64.8 + t30)
    t32 = t25 + t24 + t8 * 0.9462857142857143 + t20 * 10.8
    t33 = t17 * 0.6171428571428571 + t32 + t13 * 34.714285714285715 + t11 * 64.8
    t34 = t19 * 12.96 + t33 + t15 * 15.017142857142858 + t10 * t14 + t23 * 36.0
    return [
        [(t21 * 10.8 + t27 + t22 * 34.714285714285715 + t23 * 64.8 + t24) / t6, t31],
        [t31, (t22 * 16.2 + t34) / t6],
    ]
