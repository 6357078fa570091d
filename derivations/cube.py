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
    return m * (sigma_v * sigma_v * 3.0 + m * m)


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = sigma_v * sigma_v
    t2 = sigma_v * t1
    t3 = m * m
    t4 = t3 * (t1 * t1 * 36.0 + t1 * 9.0 * t3)
    return sigma_e * sigma_e + t2 * t2 * 15.0 + t4


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = sigma_v * t1
    t4 = m * m
    return m * (t2 * t2 * 810.0 + t4 * (t3 * t3 * 864.0 + t2 * 162.0 * t4))


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = sigma_v * t2
    t4 = t3 * t3
    t5 = t2 * t2
    t6 = sigma_v * t5
    t7 = m * m
    t8 = t7 * (t4 * 6480.0 + t5 * 243.0 * t7)
    t9 = t7 * (t5 * t5 * 35802.0 + t1 * t2 * 54.0 + t8)
    t10 = t1 * t1 * 3.0 + t4 * t4 * 10395.0 + t1 * t4 * 90.0
    return t7 * (t6 * t6 * 51840.0 + t1 * t5 * 216.0 + t9) + t10


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 * 3.0 + 3.0 * t2
    t4 = sigma_v * t1
    t5 = t1 * t1
    t6 = sigma_e * sigma_e + t4 * t4 * 15.0 + t2 * (t5 * 36.0 + t1 * 9.0 * t2)
    t7 = m * (t5 * 72.0 + t1 * 36.0 * t2) / t6
    return t3 / t6 * t3 + t7 * t7 * 0.5


@_form
def fim_taylor1(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t2 * t2
    t4 = sigma_e * sigma_e + t1 * 9.0 * t3
    t5 = m * t2
    return t3 / t4 * 9.0 + t1 * t1 * (t5 * t5 / t4 * (648.0 / t4))


@_form
def fim_taylor2(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 * 3.0 + 3.0 * t2
    t4 = t1 * t1
    t5 = sigma_e * sigma_e + t2 * (t4 * 18.0 + t1 * 9.0 * t2)
    t6 = m * (t4 * 36.0 + t1 * 36.0 * t2) / t5
    return t3 / t5 * t3 + t6 * t6 * 0.5


@_form
def kappa(*, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = sigma_v * t2
    t4 = t3 * t3
    t5 = t2 * t2
    t6 = m * m
    t7 = t4 * 15.0 + t1 + t6 * (t5 * 36.0 + t2 * 9.0 * t6)
    t8 = sigma_v * t5
    t9 = t6 * (t4 * 6480.0 + t5 * 243.0 * t6)
    t10 = t6 * (t5 * t5 * 35802.0 + t1 * t2 * 54.0 + t9)
    t11 = t1 * t1 * 3.0 + t4 * t4 * 10395.0 + t1 * t4 * 90.0
    t12 = (t6 * (t8 * t8 * 51840.0 + t1 * t5 * 216.0 + t10) + t11) / t7
    t13 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t13, np.nan, 0.5 / t7 * t12 - 0.5)


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 + t2
    t4 = sigma_e * sigma_e
    t5 = sigma_v * t1
    t6 = t5 * t5
    t7 = t1 * t1
    t8 = t6 * 15.0 + t4 + t2 * (t7 * 36.0 + t1 * 9.0 * t2)
    t9 = t3 / t8
    t10 = t1 * 2.0 + t2
    t11 = t10 / t8
    t12 = t7 * 72.0
    t13 = t7 * t7
    t14 = sigma_v * t7
    t15 = t13 * 35802.0 + t1 * t4 * 54.0 + t2 * (t6 * 6480.0 + t7 * 243.0 * t2)
    t16 = t2 * (t14 * t14 * 51840.0 + t4 * t7 * 216.0 + t2 * t15)
    t17 = (t4 * t4 * 3.0 + t6 * t6 * 10395.0 + t4 * t6 * 90.0 + t16) / t8
    t18 = m * t11 * (m * (t13 * 810.0 + t2 * (t6 * 864.0 + t7 * 162.0 * t2)) / t8)
    t19 = t2 * t10 * t11 * ((0.5 / t8 * t17 - 0.5) / t8) * t12
    t20 = (t9 * (t1 * 12.0 * t18 + t3) + t19) / (t3 * t9 + t11 * t11 * t2 * t12)
    t21 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t21, np.nan, t20)


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 + t2
    t4 = sigma_e * sigma_e
    t5 = sigma_v * t1
    t6 = t5 * t5
    t7 = t1 * t1
    t8 = t6 * 15.0 + t4 + t2 * (t7 * 36.0 + t1 * 9.0 * t2)
    t9 = t1 * 2.0 + t2
    t10 = t9 / t8
    t11 = t7 * 72.0
    t12 = t3 / t8 * t3
    t13 = sigma_v * t7
    t14 = t2 * (t6 * 6480.0 + t7 * 243.0 * t2)
    t15 = t2 * (t7 * t7 * 35802.0 + t1 * t4 * 54.0 + t14)
    t16 = t4 * t4 * 3.0 + t6 * t6 * 10395.0 + t4 * t6 * 90.0
    t17 = (t2 * (t13 * t13 * 51840.0 + t4 * t7 * 216.0 + t15) + t16) / t8
    t18 = t2 * t9 * t10 * ((0.5 / t8 * t17 - 0.5) / t8) * t11 + t12
    t19 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t19, np.nan, t18 / (t10 * t10 * t2 * t11 + t12))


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
    t6 = _u1 * t1 + theta * t2 * (_u0 * t3) + _u1 * t4 * 3.0 + t5 * t4 * 3.0
    return t5 * t1 * 3.0 + t6 + _u1 * t2 * t3 * 3.0


@_form
def bla_gaussian(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = sigma_u * sigma_u * (theta * theta + 1.0) * 3.0
    t2 = sigma_v * sigma_v * 3.0 + t1
    return [
        [theta * t2],
        [t2],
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
    t4 = t3 * t3
    t5 = t4 * 6.0
    t6 = sigma_v * sigma_v
    t7 = sigma_v * t6
    t8 = t7 * t7 * 15.0
    t9 = t2 * t2
    t10 = t6 * t9
    t11 = t6 * t6
    t12 = t2 * t11
    t13 = theta * theta
    t14 = theta * t13
    t15 = t14 * t14
    t16 = t4 * t13
    t17 = t13 * t13
    t18 = t4 * t17
    t19 = t12 * t13
    t20 = t10 * t17
    t21 = t10 * t13 * 162.0
    t22 = t1 + t5 + t8 + t10 * 27.0 + t12 * 36.0 + t4 * t15 * 42.0 + t16 * 54.0
    t23 = t9 * 3.0
    t24 = t2 * t6 * 9.0
    t25 = 6.0 * t11 + t23 + t23 * t17 + t24 + t9 * t13 * 11.0 + t24 * t13
    t26 = theta * t25 * 12.0
    t27 = t1 + t8 + t21 + t4 * 42.0 + t5 * t15 + t18 * 54.0 + t12 * 108.0
    return [
        [(t18 * 126.0 + t22 + t19 * 108.0 + t20 * 135.0 + t21) / t2, t26],
        [t26, (t16 * 126.0 + t27 + t10 * 135.0 + t20 * 27.0 + t19 * 36.0) / t2],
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
    t5 = t4 * t4
    t6 = t1 * t1
    t7 = t3 * t6
    t8 = t3 * t3
    t9 = t1 * t8
    t10 = theta * theta
    t11 = t5 * t10
    t12 = theta * t10
    t13 = t12 * t12 * t5
    t14 = t10 * t10
    t15 = t5 * t14
    t16 = t9 * t14
    t17 = t7 * t10
    t18 = t9 * t10 * 97.2
    t19 = sigma_e * sigma_e + t2 * t2 * 15.0
    t20 = t5 * 0.6171428571428571 + t19 + t7 * 36.0 + t9 * 16.2 + t11 * 12.96
    t21 = t13 * 0.9462857142857143 + t20 + t15 * 15.017142857142858
    t22 = t1 * t3
    t23 = t6 * 72.0 + t8 * 3.702857142857143 + t22 * 64.8
    t24 = t8 * t14 * 3.702857142857143 + t23 + t8 * t10 * 19.666285714285713
    t25 = theta * (t22 * t10 * 64.8 + t24)
    t26 = t19 + t18 + t5 * 0.9462857142857143 + t13 * 0.6171428571428571
    t27 = t9 * 34.714285714285715 + t26 + t7 * 64.8 + t15 * 12.96
    return [
        [(t16 * 34.714285714285715 + t21 + t17 * 64.8 + t18) / t3, t25],
        [t25, (t11 * 15.017142857142858 + t27 + t17 * 36.0 + t16 * 16.2) / t3],
    ]
