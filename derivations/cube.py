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
    return (sigma_v * sigma_v * 3.0 + m * m) * m


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 * sigma_v
    t4 = (t1 * t1 * 36.0 + 9.0 * t1 * t2) * t2
    return sigma_e * sigma_e + t3 * t3 * 15.0 + t4


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = t1 * sigma_v
    t4 = m * m
    return (t2 * t2 * 810.0 + (t3 * t3 * 864.0 + 162.0 * t2 * t4) * t4) * m


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = t1 * sigma_v
    t4 = t3 * t3
    t5 = m * m
    t6 = sigma_e * sigma_e
    t7 = (6480.0 * t4 + 243.0 * t2 * t5) * t5
    t8 = t2 * sigma_v
    t9 = (t2 * t2 * 35802.0 + 54.0 * t6 * t1 + t7) * t5
    t10 = t6 * t6 * 3.0 + t4 * t4 * 10395.0 + 90.0 * t6 * t4
    return (t8 * t8 * 51840.0 + 216.0 * t6 * t2 + t9) * t5 + t10


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = 3.0 * t1 + 3.0 * t2
    t4 = t1 * t1
    t5 = t1 * sigma_v
    t6 = sigma_e * sigma_e + t5 * t5 * 15.0 + (36.0 * t4 + 9.0 * t1 * t2) * t2
    t7 = (72.0 * t4 + 36.0 * t1 * t2) * m / t6
    return t3 / t6 * t3 + 0.5 * t7 * t7


@_form
def fim_taylor1(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t2 * t2
    t4 = sigma_e * sigma_e + 9.0 * t1 * t3
    return (9.0 / t4 + t1 * t1 / t4 * (648.0 / t4) * t2) * t3


@_form
def fim_taylor2(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = 3.0 * t1 + 3.0 * t2
    t4 = t1 * t1
    t5 = sigma_e * sigma_e + (18.0 * t4 + 9.0 * t1 * t2) * t2
    t6 = (36.0 * t4 + 36.0 * t1 * t2) * m / t5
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
    t7 = 15.0 * t6 + t4 + (36.0 * t2 + 9.0 * t1 * t3) * t3
    t8 = (6480.0 * t6 + 243.0 * t2 * t3) * t3
    t9 = t2 * sigma_v
    t10 = (t2 * t2 * 35802.0 + 54.0 * t4 * t1 + t8) * t3
    t11 = t4 * t4 * 3.0 + t6 * t6 * 10395.0 + 90.0 * t4 * t6
    t12 = ((t9 * t9 * 51840.0 + 216.0 * t4 * t2 + t10) * t3 + t11) / t7
    return 0.5 / t7 * t12 - 0.5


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
    t8 = 15.0 * t7 + t5 + (36.0 * t2 + 9.0 * t1 * t3) * t3
    t9 = t4 / t8
    t10 = 72.0 * t2
    t11 = t1 + t3
    t12 = t11 / t8
    t13 = t11 * t12
    t14 = t2 * t2
    t15 = t2 * sigma_v
    t16 = 35802.0 * t14 + 54.0 * t5 * t1 + (6480.0 * t7 + 243.0 * t2 * t3) * t3
    t17 = (t15 * t15 * 51840.0 + 216.0 * t5 * t2 + t16 * t3) * t3
    t18 = (t5 * t5 * 3.0 + t7 * t7 * 10395.0 + 90.0 * t5 * t7 + t17) / t8
    t19 = (810.0 * t14 + (864.0 * t7 + 162.0 * t2 * t3) * t3) * m / t8
    t20 = t10 * t4 * ((0.5 / t8 * t18 - 0.5) / t8) * t9 * m
    t21 = (12.0 * t1 * t19 * t9 * t12 + t20) * m + t13
    return t21 / (t10 * t9 * t9 * t3 + t13)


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
    t8 = 15.0 * t7 + t5 + (36.0 * t2 + 9.0 * t1 * t3) * t3
    t9 = t4 / t8
    t10 = 72.0 * t2
    t11 = t1 + t3
    t12 = t11 / t8 * t11
    t13 = (6480.0 * t7 + 243.0 * t2 * t3) * t3
    t14 = t2 * sigma_v
    t15 = (t2 * t2 * 35802.0 + 54.0 * t5 * t1 + t13) * t3
    t16 = t5 * t5 * 3.0 + t7 * t7 * 10395.0 + 90.0 * t5 * t7
    t17 = ((t14 * t14 * 51840.0 + 216.0 * t5 * t2 + t15) * t3 + t16) / t8
    t18 = t10 * t4 * ((0.5 / t8 * t17 - 0.5) / t8) * t9 * t3 + t12
    return t18 / (t10 * t9 * t9 * t3 + t12)


@_form
def predictor(*, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = _u1 * _u1
    t2 = theta * theta
    t3 = _u0 * _u0
    t4 = sigma_v * sigma_v
    t5 = 3.0 * theta
    t6 = t1 * _u1 + t2 * theta * (t3 * _u0) + 3.0 * t4 * _u1 + t5 * t4 * _u0
    return t5 * t1 * _u0 + t6 + 3.0 * t2 * t3 * _u1


@_form
def bla_gaussian(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = sigma_u * sigma_u * 3.0 * (theta * theta + 1.0)
    t2 = sigma_v * sigma_v * 3.0 + t1
    return [
        [theta * t2],
        [t2],
    ]


@_form
def bla_gain_gaussian(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = sigma_u * sigma_u * 3.0 * (theta * theta + 1.0)
    return sigma_v * sigma_v * 3.0 + t1


@_form
def bla_jacobian_gaussian(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = sigma_u * sigma_u
    t2 = theta * theta
    t3 = 6.0 * sigma_v
    return [
        [sigma_v * sigma_v * 3.0 + 3.0 * t1 * (1.0 + t2) + 6.0 * t1 * t2, t3 * theta, 0.0],
        [6.0 * theta * t1, t3, 0.0],
    ]


@_form
def bla_cov_gaussian(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_e * sigma_e
    t3 = t1 * sigma_u
    t4 = t3 * t3
    t5 = 6.0 * t4
    t6 = sigma_v * sigma_v
    t7 = t6 * sigma_v
    t8 = t7 * t7 * 15.0
    t9 = t1 * t1
    t10 = 27.0 * t9 * t6
    t11 = t6 * t6
    t12 = 36.0 * t1 * t11
    t13 = theta * theta
    t14 = t13 * theta
    t15 = t14 * t14
    t16 = 42.0 * t4
    t17 = 54.0 * t4
    t18 = t13 * t13
    t19 = 126.0 * t4
    t20 = 108.0 * t1 * t11
    t21 = 135.0 * t9 * t6
    t22 = 162.0 * t9 * t6 * t13
    t23 = t2 + t5 + t8 + t10 + t12 + t16 * t15 + t17 * t13 + t19 * t18 + t20 * t13
    t24 = 3.0 * t9
    t25 = 9.0 * t1 * t6
    t26 = 6.0 * t11 + t24 + t24 * t18 + t25 + 11.0 * t9 * t13 + t25 * t13
    t27 = 12.0 * theta * t26
    t28 = t2 + t8 + t16 + t5 * t15 + t17 * t18 + t20 + t19 * t13 + t21 + t10 * t18
    return [
        [(t21 * t18 + t23 + t22) / t1, t27],
        [t27, (t12 * t13 + t28 + t22) / t1],
    ]


@_form
def bla_uniform(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = 3.0 * t1
    t3 = sigma_v * sigma_v * 3.0
    t4 = theta * theta
    t5 = 1.8 * t1
    return [
        [theta * (t2 + t3 + t5 * t4)],
        [t3 + t5 + t2 * t4],
    ]


@_form
def bla_gain_uniform(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a uniform input."""
    t1 = sigma_u * sigma_u * 3.0 * (theta * theta + 1.0)
    return sigma_v * sigma_v * 3.0 + t1


@_form
def bla_jacobian_uniform(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = 6.0 * sigma_v
    return [
        [3.0 * t1 + sigma_v * sigma_v * 3.0 + 5.4 * t1 * (theta * theta), t2 * theta, 0.0],
        [6.0 * theta * t1, t2, 0.0],
    ]


@_form
def bla_cov_uniform(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_v * sigma_v
    t3 = t2 * sigma_v
    t4 = t1 * sigma_u
    t5 = t4 * t4
    t6 = 0.6171428571428571 * t5
    t7 = t2 * t2
    t8 = 36.0 * t1 * t7
    t9 = t1 * t1
    t10 = 16.2 * t9 * t2
    t11 = theta * theta
    t12 = 12.96 * t5
    t13 = t11 * theta
    t14 = t13 * t13
    t15 = 0.9462857142857143 * t5
    t16 = t11 * t11
    t17 = 15.017142857142858 * t5
    t18 = 34.714285714285715 * t9 * t2
    t19 = 64.8 * t1
    t20 = t19 * t7
    t21 = 97.2 * t9 * t2 * t11
    t22 = sigma_e * sigma_e + t3 * t3 * 15.0
    t23 = t22 + t6 + t8 + t10 + t12 * t11 + t15 * t14 + t17 * t16 + t18 * t16
    t24 = 3.702857142857143 * t9
    t25 = t19 * t2
    t26 = 72.0 * t7 + t24 + t25 + t24 * t16 + 19.666285714285713 * t9 * t11
    t27 = theta * (t25 * t11 + t26)
    t28 = t22 + t15 + t6 * t14 + t18 + t20 + t12 * t16 + t17 * t11 + t8 * t11
    return [
        [(t20 * t11 + t23 + t21) / t1, t27],
        [t27, (t10 * t16 + t28 + t21) / t1],
    ]
