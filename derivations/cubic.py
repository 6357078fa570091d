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
    t1 = sigma_v * sigma_v * (c3 * 3.0 * m + c2)
    return m * (m * (c3 * m + c2) + c1) + c0 + t1


@_form
def variance(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = c3 * 3.0 * m
    t2 = m * (c2 * 2.0 + t1) + c1
    t3 = c2 + t1
    t4 = sigma_v * sigma_v
    t5 = t4 * t4
    t6 = sigma_v * t4
    t7 = sigma_e * sigma_e + c3 * c3 * (t6 * t6) * 15.0
    return t2 * (c3 * t5 * 6.0 + t4 * t2) + t7 + t5 * 2.0 * (t3 * t3)


@_form
def third_moment(*, c1, c2, c3, m, sigma_v):
    """Third central moment of y given m."""
    t1 = c3 * 3.0 * m
    t2 = c2 + t1
    t3 = m * (c2 * 2.0 + t1) + c1
    t4 = sigma_v * sigma_v
    t5 = sigma_v * t4
    t6 = t5 * t5
    t7 = t4 * t4
    t8 = c3 * c3 * (t7 * t7) * 270.0 + t3 * (c3 * t6 * 72.0 + 6.0 * t7 * t3)
    return t2 * (t6 * 8.0 * (t2 * t2) + t8)


@_form
def fourth_moment(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = c3 * 3.0 * m
    t2 = m * (c2 * 2.0 + t1) + c1
    t3 = c2 + t1
    t4 = sigma_e * sigma_e
    t5 = sigma_v * sigma_v
    t6 = t5 * t5
    t7 = t6 * t6
    t8 = c3 * c3
    t9 = sigma_v * t5
    t10 = t9 * t9
    t11 = sigma_v * t6
    t12 = t11 * t11
    t13 = t3 * t3
    t14 = t4 * 6.0 * t5 + t7 * t8 * 630.0 + t2 * (c3 * t10 * 60.0 + 3.0 * t6 * t2)
    t15 = c3 * t8 * t12 * 3780.0 + c3 * t4 * t6 * 36.0
    t16 = t4 * t4 * 3.0 + t8 * t8 * (t10 * t10) * 10395.0 + t4 * t8 * t10 * 90.0
    t17 = t2 * (t2 * (t10 * 60.0 * t13 + t14) + t15 + c3 * t7 * 936.0 * t13) + t16
    return t13 * (t4 * t6 * 12.0 + t8 * t12 * 4500.0 + t7 * 60.0 * t13) + t17


@_form
def fim(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = c2 * 2.0
    t2 = sigma_v * sigma_v
    t3 = c3 * 3.0 * m
    t4 = m * (t1 + t3)
    t5 = c3 * t2 * 3.0 + c1 + t4
    t6 = c1 + t4
    t7 = c2 + t3
    t8 = t2 * t2
    t9 = sigma_v * t2
    t10 = c3 * 6.0
    t11 = sigma_e * sigma_e + c3 * c3 * (t9 * t9) * 15.0
    t12 = t6 * (t10 * t8 + t2 * t6) + t11 + 2.0 * t8 * (t7 * t7)
    t13 = t10 * m
    t14 = (t1 + t13) * (c3 * t8 * 12.0 + t2 * (c1 * 2.0 + m * (c2 * 4.0 + t13)))
    t15 = t14 / t12
    return t5 / t12 * t5 + t15 * t15 * 0.5


@_form
def fim_taylor1(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = c2 * 2.0
    t2 = m * (c3 * 3.0 * m + t1) + c1
    t3 = sigma_v * sigma_v
    t4 = sigma_e * sigma_e + t2 * t2 * t3
    t5 = c3 * 6.0 * m
    t6 = t1 + t5
    t7 = (c1 * 2.0 + m * (c2 * 4.0 + t5)) / t4
    return t2 / t4 * t2 + t3 * t3 * 0.5 * (t6 * t6 * (t7 * t7))


@_form
def fim_taylor2(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = c2 * 2.0
    t2 = c3 * 3.0 * m
    t3 = m * (t1 + t2)
    t4 = c1 + t3
    t5 = c2 + t2
    t6 = sigma_v * sigma_v
    t7 = t6 * t6
    t8 = sigma_e * sigma_e + t4 * t4 * t6 + t7 * 2.0 * (t5 * t5)
    t9 = c3 * t6 * 3.0 + c1 + t3
    t10 = c3 * 6.0 * m
    t11 = (t1 + t10) * (c3 * t7 * 6.0 + t6 * (c1 * 2.0 + m * (c2 * 4.0 + t10)))
    t12 = t11 / t8
    return t9 / t8 * t9 + t12 * t12 * 0.5


@_form
def kappa(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = c3 * 3.0 * m
    t2 = m * (c2 * 2.0 + t1) + c1
    t3 = c2 + t1
    t4 = sigma_e * sigma_e
    t5 = sigma_v * sigma_v
    t6 = t5 * t5
    t7 = c3 * c3
    t8 = sigma_v * t5
    t9 = t8 * t8
    t10 = t3 * t3
    t11 = t7 * t9 * 15.0 + t4 + t2 * (c3 * t6 * 6.0 + t5 * t2) + t6 * 2.0 * t10
    t12 = t6 * t6
    t13 = sigma_v * t6
    t14 = t13 * t13
    t15 = t4 * t5 * 6.0 + t7 * t12 * 630.0 + t2 * (c3 * t9 * 60.0 + t6 * 3.0 * t2)
    t16 = c3 * t7 * t14 * 3780.0 + c3 * t4 * t6 * 36.0
    t17 = t4 * t4 * 3.0 + t7 * t7 * (t9 * t9) * 10395.0 + t4 * t7 * t9 * 90.0
    t18 = t2 * (t2 * (t9 * 60.0 * t10 + t15) + t16 + c3 * t12 * 936.0 * t10) + t17
    t19 = t10 * (t4 * t6 * 12.0 + t7 * t14 * 4500.0 + t12 * 60.0 * t10) + t18
    t20 = np.isnan(c1 + c2 + c3 + m + sigma_e + sigma_v) | (sigma_v < 0.0)
    return np.where(t20 | (sigma_e < 0.0), np.nan, t19 / t11 * (0.5 / t11) - 0.5)


@_form
def gamma(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_v * sigma_v
    t2 = c3 * t1
    t3 = c3 * 3.0 * m
    t4 = m * (c2 * 2.0 + t3)
    t5 = t2 * 3.0 + c1 + t4
    t6 = c1 + t4
    t7 = c2 + t3
    t8 = sigma_e * sigma_e
    t9 = t1 * t1
    t10 = c3 * c3
    t11 = sigma_v * t1
    t12 = t11 * t11
    t13 = t7 * t7
    t14 = t10 * t12 * 15.0 + t8 + t6 * (c3 * 6.0 * t9 + t1 * t6) + 2.0 * t9 * t13
    t15 = t5 / t14
    t16 = t2 * 6.0 + c1 + t4
    t17 = t16 / t14
    t18 = 8.0 * t9
    t19 = t9 * t9
    t20 = c3 * t12
    t21 = t10 * t19
    t22 = sigma_v * t9
    t23 = t22 * t22
    t24 = t1 * 6.0 * t8 + t21 * 630.0 + t6 * (t20 * 60.0 + 3.0 * t9 * t6)
    t25 = c3 * t10 * t23 * 3780.0 + c3 * t8 * t9 * 36.0
    t26 = t8 * t8 * 3.0 + t10 * t10 * (t12 * t12) * 10395.0
    t27 = t6 * (t6 * (t12 * 60.0 * t13 + t24) + t25 + c3 * t19 * 936.0 * t13)
    t28 = t13 * (t8 * t9 * 12.0 + t10 * t23 * 4500.0 + t19 * 60.0 * t13)
    t29 = (t8 * t10 * t12 * 90.0 + t26 + t27 + t28) / t14 * (0.5 / t14) - 0.5
    t30 = t7 * (t21 * 270.0 + t6 * (t20 * 72.0 + 6.0 * t9 * t6) + 8.0 * t12 * t13)
    t31 = t5 * (t1 * 4.0 * (t30 / t14 * t17 * (t7 / t14)) + t15)
    t32 = t13 * t16 * t17 * (t29 / t14) * t18 + t31
    t33 = np.isnan(c1 + c2 + c3 + m + sigma_e + sigma_v) | (sigma_v < 0.0)
    t34 = t32 / (t5 * t15 + t17 * t17 * t13 * t18)
    return np.where(t33 | (sigma_e < 0.0), np.nan, t34)


@_form
def gamma_no_skew(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_v * sigma_v
    t2 = c3 * t1
    t3 = c3 * 3.0 * m
    t4 = m * (c2 * 2.0 + t3)
    t5 = t2 * 3.0 + c1 + t4
    t6 = c1 + t4
    t7 = c2 + t3
    t8 = sigma_e * sigma_e
    t9 = t1 * t1
    t10 = c3 * c3
    t11 = sigma_v * t1
    t12 = t11 * t11
    t13 = t7 * t7
    t14 = t10 * t12 * 15.0 + t8 + t6 * (c3 * 6.0 * t9 + t1 * t6) + 2.0 * t9 * t13
    t15 = t2 * 6.0 + c1 + t4
    t16 = t15 / t14
    t17 = 8.0 * t9
    t18 = t5 / t14 * t5
    t19 = t9 * t9
    t20 = sigma_v * t9
    t21 = t20 * t20
    t22 = t6 * (c3 * t12 * 60.0 + 3.0 * t9 * t6)
    t23 = t6 * (t1 * 6.0 * t8 + t10 * t19 * 630.0 + t22 + t12 * 60.0 * t13)
    t24 = c3 * t10 * t21 * 3780.0 + c3 * t8 * t9 * 36.0 + t23
    t25 = t8 * t8 * 3.0 + t10 * t10 * (t12 * t12) * 10395.0
    t26 = t8 * t10 * t12 * 90.0 + t25 + t6 * (c3 * t19 * 936.0 * t13 + t24)
    t27 = t13 * (t8 * t9 * 12.0 + t10 * t21 * 4500.0 + t19 * 60.0 * t13) + t26
    t28 = t13 * t15 * t16 * ((t27 / t14 * (0.5 / t14) - 0.5) / t14) * t17 + t18
    t29 = np.isnan(c1 + c2 + c3 + m + sigma_e + sigma_v) | (sigma_v < 0.0)
    t30 = t28 / (t16 * t16 * t13 * t17 + t18)
    return np.where(t29 | (sigma_e < 0.0), np.nan, t30)


@_form
def predictor(*, c0, c1, c2, c3, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0 + _u1
    t2 = t1 * t1
    t3 = sigma_v * sigma_v * (c3 * t1 * 3.0 + c2)
    return c1 * t1 + c0 + c2 * t2 + t1 * t2 * c3 + t3


@_form
def bla_gaussian(*, c1, c3, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = c3 * (sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t2 = t1 * 3.0 + c1
    return [
        [theta * t2],
        [t2],
    ]


@_form
def bla_gain_gaussian(*, c1, c3, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = c3 * (sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    return t1 * 3.0 + c1


@_form
def bla_jacobian_gaussian(*, c1, c3, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = theta * theta
    t2 = sigma_v * sigma_v
    t3 = sigma_u * sigma_u
    t4 = (t1 + 1.0) * t3
    t5 = t2 * 3.0 + t4 * 3.0
    t6 = c3 * sigma_v
    return [
        [c3 * (t2 + t4) * 3.0 + c1 + c3 * t1 * t3 * 6.0, 0.0, theta, 0.0, theta * t5,
                t6 * theta * 6.0, 0.0],
        [c3 * theta * t3 * 6.0, 0.0, 1.0, 0.0, t5, t6 * 6.0, 0.0],
    ]


@_form
def bla_cov_gaussian(*, c1, c2, c3, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = sigma_v * sigma_v
    t2 = c2 * c2
    t3 = sigma_u * sigma_u
    t4 = t3 * t3
    t5 = t2 * t4
    t6 = t5 * 2.0
    t7 = t1 * t1
    t8 = t2 * t7 * 2.0
    t9 = c3 * c3
    t10 = sigma_u * t3
    t11 = t10 * t10
    t12 = 6.0 * t9 * t11
    t13 = sigma_v * t1
    t14 = t13 * t13 * t9 * 15.0
    t15 = t1 * t2
    t16 = t15 * t3
    t17 = t16 * 4.0
    t18 = c1 * c3
    t19 = t18 * t7 * 6.0
    t20 = theta * theta
    t21 = theta * t20
    t22 = t20 * t20
    t23 = t5 * t20 * 12.0
    t24 = t1 * t4 * t9
    t25 = t3 * t7 * t9
    t26 = t21 * t21
    t27 = t9 * t11
    t28 = t27 * t20
    t29 = t27 * t22
    t30 = t18 * t1
    t31 = t30 * t3
    t32 = t31 * 6.0
    t33 = t25 * t20
    t34 = t24 * t22
    t35 = t24 * t20 * 162.0
    t36 = sigma_e * sigma_e + c1 * c1 * t1
    t37 = t36 + t6 + t8 + t12 + t14 + t17 + t19 + t5 * 8.0 * t21 + t5 * t22 * 10.0
    t38 = t37 + t23 + t24 * 27.0 + t25 * 36.0 + t27 * t26 * 42.0 + t28 * 54.0
    t39 = t29 * 126.0 + t38 + t32 + t16 * t20 * 12.0 + t33 * 108.0 + t34 * 135.0
    t40 = t2 * t3 * 4.0
    t41 = t4 * t9
    t42 = theta * t2
    t43 = t1 * t3 * t9
    t44 = t15 * 4.0 + t40 + t41 * 18.0 + t7 * t9 * 36.0 + t40 * t20 + t30 * 6.0
    t45 = t42 * t3 * 7.0 + t44 + t41 * t22 * 18.0 + t43 * 54.0 + t41 * t20 * 66.0
    t46 = theta * 2.0 * (t43 * t20 * 54.0 + t45)
    t47 = t36 + t8 + t14 + t19 + t23 + t35 + t5 * 10.0 + t27 * 42.0 + t6 * t22
    t48 = t12 * t26 + t47 + t42 * t4 * 8.0 + t16 * 12.0 + t29 * 54.0 + t25 * 108.0
    t49 = t28 * 126.0 + t48 + t24 * 135.0 + t17 * t20 + t31 * 18.0 + t34 * 27.0
    return [
        [(t39 + t35 + t31 * t20 * 18.0) / t3, t46],
        [t46, (t33 * 36.0 + t49 + t32 * t20) / t3],
    ]


@_form
def bla_uniform(*, c1, c3, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a uniform input."""
    t1 = sigma_u * sigma_u * c3
    t2 = sigma_v * sigma_v * c3 * 3.0
    t3 = theta * theta * t1
    return [
        [theta * (t1 * 3.0 + c1 + t2 + t3 * 1.8)],
        [c1 + t2 + t1 * 1.8 + t3 * 3.0],
    ]


@_form
def bla_gain_uniform(*, c1, c3, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a uniform input."""
    t1 = c3 * (sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    return t1 * 3.0 + c1


@_form
def bla_jacobian_uniform(*, c1, c3, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = c3 * t1
    t3 = sigma_v * sigma_v
    t4 = theta * theta
    t5 = t3 * 3.0
    t6 = t1 * t4
    t7 = c3 * sigma_v
    return [
        [t2 * 3.0 + c1 + c3 * t3 * 3.0 + t2 * t4 * 5.4, 0.0, theta, 0.0,
                theta * (t1 * 3.0 + t5 + t6 * 1.8), t7 * theta * 6.0, 0.0],
        [c3 * theta * t1 * 6.0, 0.0, 1.0, 0.0, t1 * 1.8 + t5 + t6 * 3.0, t7 * 6.0, 0.0],
    ]


@_form
def bla_cov_uniform(*, c1, c2, c3, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a uniform input."""
    t1 = sigma_v * sigma_v
    t2 = c2 * c2
    t3 = t1 * t1
    t4 = c3 * c3
    t5 = sigma_v * t1
    t6 = sigma_u * sigma_u
    t7 = t6 * t6
    t8 = t2 * 0.8 * t7
    t9 = sigma_u * t6
    t10 = t9 * t9 * t4
    t11 = t1 * t2
    t12 = t11 * 4.0 * t6
    t13 = c1 * c3
    t14 = t13 * t3 * 6.0
    t15 = t3 * t4
    t16 = t15 * t6
    t17 = theta * theta
    t18 = theta * t17
    t19 = t2 * 3.2
    t20 = t2 * 7.2 * t7 * t17
    t21 = t17 * t17
    t22 = t2 * t7
    t23 = t1 * t4
    t24 = t23 * t7
    t25 = t10 * t17
    t26 = t18 * t18 * t10
    t27 = t10 * t21
    t28 = t13 * t1
    t29 = t28 * 6.0 * t6
    t30 = t11 * 7.2 * t6
    t31 = t24 * t21
    t32 = t16 * t17
    t33 = t24 * t17 * 97.2
    t34 = t28 * t6
    t35 = sigma_e * sigma_e + c1 * c1 * t1 + t2 * t3 * 2.0 + t5 * t5 * t4 * 15.0
    t36 = t35 + t8 + t10 * 0.6171428571428571 + t12 + t14 + t16 * 36.0
    t37 = t19 * t7 * t18 + t36 + t20 + t22 * t21 * 1.2571428571428571 + t24 * 16.2
    t38 = t25 * 12.96 + t37 + t26 * 0.9462857142857143 + t27 * 15.017142857142858
    t39 = t38 + t29 + t30 * t17 + t31 * 34.714285714285715 + t32 * 64.8 + t33
    t40 = t19 * t6
    t41 = t4 * t7
    t42 = theta * t2
    t43 = t23 * t6
    t44 = t11 * 8.0 + t15 * 72.0 + t40 + t41 * 3.702857142857143 + t28 * 12.0
    t45 = t40 * t17 + t44 + t42 * t6 * 5.257142857142857 + t43 * 64.8
    t46 = t41 * t21 * 3.702857142857143 + t45 + t41 * t17 * 19.666285714285713
    t47 = theta * (t43 * t17 * 64.8 + t46)
    t48 = t35 + t14 + t20 + t30 + t33 + t22 * 1.2571428571428571
    t49 = t10 * 0.9462857142857143 + t48 + t8 * t21 + t42 * 3.2 * t7
    t50 = t26 * 0.6171428571428571 + t49 + t24 * 34.714285714285715 + t16 * 64.8
    t51 = t27 * 12.96 + t50 + t25 * 15.017142857142858 + t12 * t17 + t32 * 36.0
    return [
        [(t34 * t17 * 10.8 + t39) / t6, t47],
        [t47, (t34 * 10.8 + t51 + t31 * 16.2 + t29 * t17) / t6],
    ]
