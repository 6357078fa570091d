# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "c0 + c1*x + c2*x**2 + c3*x**3")
# Input: sw.Gaussian(var="sigma_u**2")
# Input: sw.Uniform(var="sigma_u**2")

import functools
import inspect

import numpy as np

_SYMBOLS = {"c0", "c1", "c2", "c3", "m", "sigma_e", "sigma_u", "sigma_v", "theta", "u"}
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
def mean(*, c0, c1, c2, c3, m, sigma_v):
    """Mean of y given m."""
    t1 = sigma_v * sigma_v * (3.0 * c3 * m + c2) + c0
    return ((c3 * m + c2) * m + c1) * m + t1


@_form
def variance(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = sigma_v * sigma_v
    t2 = 3.0 * c3 * m
    t3 = (2.0 * c2 + t2) * m + c1
    t4 = t1 * t1
    t5 = c2 + t2
    t6 = t1 * sigma_v
    t7 = sigma_e * sigma_e + c3 * c3 * 15.0 * (t6 * t6) + t3 * t3 * t1
    return 2.0 * t4 * (t5 * t5) + t7 + 6.0 * c3 * t4 * t3


@_form
def third_moment(*, c1, c2, c3, m, sigma_v):
    """Third central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * sigma_v
    t3 = t2 * t2
    t4 = 3.0 * c3 * m
    t5 = c2 + t4
    t6 = t1 * t1
    t7 = (2.0 * c2 + t4) * m + c1
    t8 = 8.0 * t3 * (t5 * t5 * t5) + 6.0 * t6 * (t7 * t7) * t5
    return c3 * c3 * 270.0 * (t6 * t6) * t5 + t8 + 72.0 * c3 * t3 * t5 * t7


@_form
def fourth_moment(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = 3.0 * c3 * m
    t5 = (2.0 * c2 + t4) * m + c1
    t6 = t5 * t5
    t7 = t3 * t3
    t8 = c2 + t4
    t9 = t8 * t8
    t10 = c3 * c3
    t11 = t2 * sigma_v
    t12 = t11 * t11
    t13 = t3 * sigma_v
    t14 = t13 * t13
    t15 = t1 * t1 * 3.0 + t10 * t10 * 10395.0 * (t12 * t12)
    t16 = 90.0 * t10 * t1 * t12 + t15 + 3.0 * t3 * (t6 * t6)
    t17 = 60.0 * t7 * (t9 * t9) + t16 + 6.0 * t1 * t2 * t6 + 12.0 * t1 * t3 * t9
    t18 = 60.0 * c3 * t12 * (t6 * t5) + t17 + 60.0 * t12 * t9 * t6
    t19 = 630.0 * t10 * t7 * t6 + t18 + t10 * c3 * 3780.0 * t14 * t5
    t20 = 4500.0 * t10 * t14 * t9 + t19 + 36.0 * c3 * t1 * t3 * t5
    return 936.0 * c3 * t7 * t9 * t5 + t20


@_form
def fim(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = 3.0 * c3
    t2 = 2.0 * c2
    t3 = t1 * m
    t4 = sigma_v * sigma_v
    t5 = (t2 + t3) * m
    t6 = t1 * t4 + c1 + t5
    t7 = c1 + t5
    t8 = t4 * t4
    t9 = c2 + t3
    t10 = t4 * sigma_v
    t11 = 6.0 * c3
    t12 = sigma_e * sigma_e + c3 * c3 * 15.0 * (t10 * t10) + t7 * t7 * t4
    t13 = 2.0 * t8 * (t9 * t9) + t12 + t11 * t8 * t7
    t14 = t11 * m
    t15 = t2 + t14
    t16 = t4 * t15 * (2.0 * c1 + (4.0 * c2 + t14) * m) + 12.0 * c3 * t8 * t15
    t17 = t16 / t13
    return t6 / t13 * t6 + 0.5 * t17 * t17


@_form
def fim_taylor1(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = 2.0 * c2
    t3 = (3.0 * c3 * m + t2) * m + c1
    t4 = sigma_e * sigma_e + t3 * t3 * t1
    t5 = 6.0 * c3 * m
    t6 = t2 + t5
    t7 = (2.0 * c1 + (4.0 * c2 + t5) * m) / t4
    return t3 / t4 * t3 + t1 * t1 * 0.5 * t6 * t6 * t7 * t7


@_form
def fim_taylor2(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = 3.0 * c3
    t3 = 2.0 * c2
    t4 = t2 * m
    t5 = (t3 + t4) * m
    t6 = c1 + t5
    t7 = t1 * t1
    t8 = c2 + t4
    t9 = sigma_e * sigma_e + t6 * t6 * t1 + 2.0 * t7 * (t8 * t8)
    t10 = t2 * t1 + c1 + t5
    t11 = 6.0 * c3
    t12 = t11 * m
    t13 = t3 + t12
    t14 = (t1 * t13 * (2.0 * c1 + (4.0 * c2 + t12) * m) + t11 * t7 * t13) / t9
    return t10 / t9 * t10 + 0.5 * t14 * t14


@_form
def kappa(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = 3.0 * c3 * m
    t4 = (2.0 * c2 + t3) * m + c1
    t5 = t4 * t4
    t6 = t2 * t2
    t7 = c2 + t3
    t8 = t7 * t7
    t9 = c3 * c3
    t10 = t2 * sigma_v
    t11 = t10 * t10
    t12 = 15.0 * t9 * t11 + t1 + t2 * t5 + 2.0 * t6 * t8 + 6.0 * c3 * t6 * t4
    t13 = t6 * t6
    t14 = t6 * sigma_v
    t15 = t14 * t14
    t16 = t1 * t1 * 3.0 + t9 * t9 * 10395.0 * (t11 * t11) + 90.0 * t9 * t1 * t11
    t17 = 3.0 * t6 * (t5 * t5) + t16 + 60.0 * t13 * (t8 * t8) + 6.0 * t1 * t2 * t5
    t18 = 12.0 * t1 * t6 * t8 + t17 + 60.0 * c3 * t11 * (t5 * t4)
    t19 = 60.0 * t11 * t8 * t5 + t18 + 630.0 * t9 * t13 * t5
    t20 = t9 * c3 * 3780.0 * t15 * t4 + t19 + 4500.0 * t9 * t15 * t8
    t21 = (36.0 * c3 * t1 * t6 * t4 + t20 + 936.0 * c3 * t13 * t8 * t4) / t12
    return 0.5 / t12 * t21 - 0.5


@_form
def gamma(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = 3.0 * c3
    t2 = t1 * m
    t3 = sigma_v * sigma_v
    t4 = (2.0 * c2 + t2) * m
    t5 = t1 * t3 + c1 + t4
    t6 = sigma_e * sigma_e
    t7 = c1 + t4
    t8 = t7 * t7
    t9 = t3 * t3
    t10 = c2 + t2
    t11 = t10 * t10
    t12 = c3 * c3
    t13 = t3 * sigma_v
    t14 = t13 * t13
    t15 = 6.0 * c3
    t16 = 15.0 * t12 * t14 + t6 + t3 * t8 + 2.0 * t9 * t11 + t15 * t9 * t7
    t17 = t5 / t16
    t18 = t5 * t17
    t19 = t15 * t3 + c1 + t4
    t20 = t19 / t16
    t21 = 8.0 * t9 * t10 * t10
    t22 = t9 * t9
    t23 = t9 * sigma_v
    t24 = t23 * t23
    t25 = t6 * t6 * 3.0 + t12 * t12 * 10395.0 * (t14 * t14)
    t26 = 90.0 * t12 * t6 * t14 + t25 + 3.0 * t9 * (t8 * t8)
    t27 = 60.0 * t22 * (t11 * t11) + t26 + 6.0 * t6 * t3 * t8
    t28 = 12.0 * t6 * t9 * t11 + t27 + 60.0 * c3 * t14 * (t8 * t7)
    t29 = 60.0 * t14 * t11 * t8 + t28 + 630.0 * t12 * t22 * t8
    t30 = t12 * c3 * 3780.0 * t24 * t7 + t29 + 4500.0 * t12 * t24 * t11
    t31 = (36.0 * c3 * t6 * t9 * t7 + t30 + 936.0 * c3 * t22 * t11 * t7) / t16
    t32 = 8.0 * t14 * (t11 * t10) + 6.0 * t9 * t8 * t10 + 270.0 * t12 * t22 * t10
    t33 = 4.0 * t3 * t10 * ((72.0 * c3 * t14 * t10 * t7 + t32) / t16) * t20 * t17
    t34 = t21 * t19 * ((0.5 / t16 * t31 - 0.5) / t16) * t20 + t18 + t33
    return t34 / (t21 * t20 * t20 + t18)


@_form
def gamma_no_skew(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = 3.0 * c3
    t2 = t1 * m
    t3 = sigma_v * sigma_v
    t4 = (2.0 * c2 + t2) * m
    t5 = t1 * t3 + c1 + t4
    t6 = sigma_e * sigma_e
    t7 = c1 + t4
    t8 = t7 * t7
    t9 = t3 * t3
    t10 = c2 + t2
    t11 = t10 * t10
    t12 = c3 * c3
    t13 = t3 * sigma_v
    t14 = t13 * t13
    t15 = 6.0 * c3
    t16 = 15.0 * t12 * t14 + t6 + t3 * t8 + 2.0 * t9 * t11 + t15 * t9 * t7
    t17 = t5 / t16 * t5
    t18 = t15 * t3 + c1 + t4
    t19 = t18 / t16
    t20 = 8.0 * t9 * t10 * t10
    t21 = t9 * t9
    t22 = t9 * sigma_v
    t23 = t22 * t22
    t24 = t6 * t6 * 3.0 + t12 * t12 * 10395.0 * (t14 * t14)
    t25 = 90.0 * t12 * t6 * t14 + t24 + 3.0 * t9 * (t8 * t8)
    t26 = 60.0 * t21 * (t11 * t11) + t25 + 6.0 * t6 * t3 * t8
    t27 = 12.0 * t6 * t9 * t11 + t26 + 60.0 * c3 * t14 * (t8 * t7)
    t28 = 60.0 * t14 * t11 * t8 + t27 + 630.0 * t12 * t21 * t8
    t29 = t12 * c3 * 3780.0 * t23 * t7 + t28 + 4500.0 * t12 * t23 * t11
    t30 = (36.0 * c3 * t6 * t9 * t7 + t29 + 936.0 * c3 * t21 * t11 * t7) / t16
    t31 = t20 * t18 * ((0.5 / t16 * t30 - 0.5) / t16) * t19 + t17
    return t31 / (t20 * t19 * t19 + t17)


@_form
def predictor(*, c0, c1, c2, c3, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0 + _u1
    t2 = t1 * t1
    t3 = sigma_v * sigma_v * (3.0 * c3 * t1 + c2)
    return c1 * t1 + c0 + c2 * t2 + t2 * t1 * c3 + t3


@_form
def bla_gaussian(*, c1, c3, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)
    t2 = 3.0 * c3 * t1 + c1
    return [
        [theta * t2],
        [t2],
    ]


@_form
def bla_gain_gaussian(*, c1, c3, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)
    return 3.0 * c3 * t1 + c1


@_form
def bla_jacobian_gaussian(*, c1, c3, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = sigma_v * sigma_v
    t2 = sigma_u * sigma_u
    t3 = theta * theta
    t4 = 1.0 + t3
    t5 = 6.0 * c3
    t6 = 3.0 * t1 + 3.0 * t2 * t4
    t7 = t5 * sigma_v
    return [
        [3.0 * c3 * (t2 * t4 + t1) + c1 + t5 * t2 * t3, 0.0, theta, 0.0, theta * t6,
                t7 * theta, 0.0],
        [t5 * theta * t2, 0.0, 1.0, 0.0, t6, t7, 0.0],
    ]


@_form
def bla_cov_gaussian(*, c1, c2, c3, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_v * sigma_v
    t3 = c2 * c2
    t4 = t1 * t1
    t5 = 2.0 * t3
    t6 = t5 * t4
    t7 = t2 * t2
    t8 = t5 * t7
    t9 = c3 * c3
    t10 = t1 * sigma_u
    t11 = t10 * t10
    t12 = 6.0 * t9 * t11
    t13 = t2 * sigma_v
    t14 = 15.0 * t9 * (t13 * t13)
    t15 = 4.0 * t3
    t16 = t15 * t1
    t17 = t16 * t2
    t18 = 6.0 * c1 * c3
    t19 = t18 * t7
    t20 = theta * theta
    t21 = t20 * theta
    t22 = t20 * t20
    t23 = 10.0 * t3 * t4
    t24 = 12.0 * t3
    t25 = t24 * t4 * t20
    t26 = 27.0 * t9 * t4 * t2
    t27 = 36.0 * t9
    t28 = t27 * t1 * t7
    t29 = t21 * t21
    t30 = 42.0 * t9 * t11
    t31 = 54.0 * t9
    t32 = t31 * t11
    t33 = 126.0 * t9 * t11
    t34 = t18 * t1 * t2
    t35 = t24 * t1 * t2
    t36 = 108.0 * t9 * t1 * t7
    t37 = 135.0 * t9 * t4 * t2
    t38 = 162.0 * t9 * t4 * t2 * t20
    t39 = 18.0 * c1 * c3 * t1 * t2
    t40 = sigma_e * sigma_e + c1 * c1 * t2
    t41 = t40 + t6 + t8 + t12 + t14 + t17 + t19 + 8.0 * t3 * t4 * t21 + t23 * t22
    t42 = t41 + t25 + t26 + t28 + t30 * t29 + t32 * t20 + t33 * t22 + t34
    t43 = 18.0 * t9 * t4
    t44 = t31 * t1 * t2
    t45 = t15 * t2 + t16 + t43 + t27 * t7 + t16 * t20 + t18 * t2
    t46 = 7.0 * theta * t3 * t1 + t45 + t43 * t22 + t44 + 66.0 * t9 * t4 * t20
    t47 = 2.0 * theta * (t44 * t20 + t46)
    t48 = t40 + t8 + t23 + t14 + t30 + t6 * t22 + t19 + t12 * t29
    t49 = 8.0 * theta * t3 * t4 + t48 + t35 + t25 + t32 * t22 + t36 + t33 * t20
    t50 = t49 + t37 + t17 * t20 + t39 + t26 * t22 + t28 * t20 + t38 + t34 * t20
    return [
        [(t35 * t20 + t42 + t36 * t20 + t37 * t22 + t38 + t39 * t20) / t1, t47],
        [t47, t50 / t1],
    ]


@_form
def bla_uniform(*, c1, c3, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = 3.0 * c3
    t3 = t2 * t1
    t4 = sigma_v * sigma_v * t2
    t5 = theta * theta
    t6 = 1.8 * c3 * t1
    return [
        [theta * (c1 + t3 + t4 + t6 * t5)],
        [c1 + t4 + t6 + t3 * t5],
    ]


@_form
def bla_gain_uniform(*, c1, c3, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a uniform input."""
    t1 = sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)
    return 3.0 * c3 * t1 + c1


@_form
def bla_jacobian_uniform(*, c1, c3, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = 3.0 * c3
    t3 = sigma_v * sigma_v
    t4 = theta * theta
    t5 = 3.0 * t1
    t6 = 3.0 * t3
    t7 = 1.8 * t1
    t8 = 6.0 * c3
    t9 = t8 * sigma_v
    return [
        [t2 * t1 + c1 + t2 * t3 + 5.4 * c3 * t1 * t4, 0.0, theta, 0.0,
                theta * (t5 + t6 + t7 * t4), t9 * theta, 0.0],
        [t8 * theta * t1, 0.0, 1.0, 0.0, t6 + t7 + t5 * t4, t9, 0.0],
    ]


@_form
def bla_cov_uniform(*, c1, c2, c3, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_v * sigma_v
    t3 = c2 * c2
    t4 = t2 * t2
    t5 = c3 * c3
    t6 = t2 * sigma_v
    t7 = t1 * t1
    t8 = 0.8 * t3 * t7
    t9 = t1 * sigma_u
    t10 = t9 * t9
    t11 = 0.6171428571428571 * t5 * t10
    t12 = 4.0 * t3 * t1 * t2
    t13 = 6.0 * c1 * c3
    t14 = t13 * t4
    t15 = 36.0 * t5 * t1 * t4
    t16 = theta * theta
    t17 = t16 * theta
    t18 = 3.2 * t3
    t19 = 7.2 * t3
    t20 = t19 * t7 * t16
    t21 = t16 * t16
    t22 = 1.2571428571428571 * t3 * t7
    t23 = 16.2 * t5 * t7 * t2
    t24 = 12.96 * t5 * t10
    t25 = t17 * t17
    t26 = 0.9462857142857143 * t5 * t10
    t27 = 15.017142857142858 * t5 * t10
    t28 = t13 * t1 * t2
    t29 = t19 * t1 * t2
    t30 = 34.714285714285715 * t5 * t7 * t2
    t31 = 64.8 * t5 * t1
    t32 = t31 * t4
    t33 = 97.2 * t5 * t7 * t2 * t16
    t34 = 10.8 * c1 * c3 * t1 * t2
    t35 = sigma_e * sigma_e + c1 * c1 * t2 + 2.0 * t3 * t4 + 15.0 * t5 * (t6 * t6)
    t36 = t35 + t8 + t11 + t12 + t14 + t15 + t18 * t7 * t17 + t20 + t22 * t21
    t37 = t36 + t23 + t24 * t16 + t26 * t25 + t27 * t21 + t28 + t29 * t16
    t38 = t18 * t1
    t39 = 3.702857142857143 * t5 * t7
    t40 = t31 * t2
    t41 = 8.0 * t3 * t2 + 72.0 * t5 * t4 + t38 + t39 + 12.0 * c1 * c3 * t2
    t42 = t38 * t16 + t41 + 5.257142857142857 * theta * t3 * t1 + t40 + t39 * t21
    t43 = theta * (19.666285714285713 * t5 * t7 * t16 + t42 + t40 * t16)
    t44 = t35 + t22 + t26 + t14 + t8 * t21 + 3.2 * theta * t3 * t7 + t29 + t20
    t45 = t11 * t25 + t44 + t30 + t32 + t24 * t21 + t27 * t16 + t12 * t16
    return [
        [(t30 * t21 + t37 + t32 * t16 + t33 + t34 * t16) / t1, t43],
        [t43, (t15 * t16 + t45 + t34 + t23 * t21 + t33 + t28 * t16) / t1],
    ]
