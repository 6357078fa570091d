# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "x**5")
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
    t1 = sigma_v * sigma_v
    t2 = m * m
    return m * (t1 * t1 * 15.0 + t2 * (t1 * 10.0 + t2))


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = sigma_v * t2
    t4 = sigma_v * t1
    t5 = m * m
    t6 = t5 * (t4 * t4 * 2850.0 + t5 * (t2 * 500.0 + t1 * 25.0 * t5))
    return sigma_e * sigma_e + t3 * t3 * 945.0 + t5 * (t2 * t2 * 4500.0 + t6)


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = sigma_v * t1
    t4 = t3 * t3
    t5 = sigma_v * t4
    t6 = sigma_v * t2
    t7 = m * m
    t8 = t7 * (t2 * t2 * 549000.0 + t7 * (t4 * 48500.0 + t2 * 1500.0 * t7))
    t9 = t7 * (t4 * t4 * 4495500.0 + t7 * (t6 * t6 * 2565000.0 + t8))
    return m * (t5 * t5 * 1984500.0 + t9)


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = sigma_v * t3
    t5 = t4 * t4
    t6 = sigma_v * t2
    t7 = t6 * t6
    t8 = t3 * t3
    t9 = sigma_v * t7
    t10 = sigma_v * t8
    t11 = m * m
    t12 = t11 * (t8 * 8167500.0 + t11 * (t7 * 225000.0 + t3 * 1875.0 * t11))
    t13 = t7 * t7 * 1146359250.0 + t1 * t2 * 150.0
    t14 = t11 * (t11 * (t5 * 135675000.0 + t12) + t13)
    t15 = t11 * (t9 * t9 * 4883355000.0 + t1 * t3 * 3000.0 + t14)
    t16 = t11 * (t8 * t8 * 9463999500.0 + t1 * t7 * 17100.0 + t15)
    t17 = t11 * (t10 * t10 * 6426945000.0 + t1 * t8 * 27000.0 + t16)
    return t1 * t1 * 3.0 + t5 * t5 * 654729075.0 + t1 * t5 * 5670.0 + t17


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = t2 * 15.0 + t3 * (t1 * 30.0 + 5.0 * t3)
    t5 = sigma_v * t2
    t6 = sigma_v * t1
    t7 = t6 * t6
    t8 = t2 * t2
    t9 = t8 * 4500.0 + t3 * (t7 * 2850.0 + t3 * (t2 * 500.0 + t1 * 25.0 * t3))
    t10 = sigma_e * sigma_e + t5 * t5 * 945.0 + t3 * t9
    t11 = t8 * 9000.0 + t3 * (t7 * 11400.0 + t3 * (t2 * 3000.0 + t1 * 200.0 * t3))
    t12 = m * t11 / t10
    return t4 / t10 * t4 + t12 * t12 * 0.5


@_form
def fim_taylor1(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t2 * t2
    t4 = t3 * t3
    t5 = sigma_e * sigma_e + t1 * 25.0 * t4
    t6 = m * t2
    t7 = t6 * t6 * m
    return t4 / t5 * 25.0 + t1 * t1 * (t7 * t7 / t5 * (20000.0 / t5))


@_form
def fim_taylor2(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t2 * (t1 * 30.0 + 5.0 * t2)
    t4 = t1 * t1
    t5 = m * t2
    t6 = sigma_e * sigma_e + t5 * t5 * (t4 * 200.0 + t1 * 25.0 * t2)
    t7 = t2 * t2 * m * (t4 * 1200.0 + t1 * 200.0 * t2) / t6
    return t3 / t6 * t3 + t7 * t7 * 0.5


@_form
def kappa(*, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = sigma_v * t3
    t5 = t4 * t4
    t6 = sigma_v * t2
    t7 = t6 * t6
    t8 = t3 * t3
    t9 = m * m
    t10 = t8 * 4500.0 + t9 * (t7 * 2850.0 + t9 * (t3 * 500.0 + t2 * 25.0 * t9))
    t11 = t5 * 945.0 + t1 + t9 * t10
    t12 = sigma_v * t7
    t13 = sigma_v * t8
    t14 = t9 * (t8 * 8167500.0 + t9 * (t7 * 225000.0 + t3 * 1875.0 * t9))
    t15 = t7 * t7 * 1146359250.0 + t1 * t2 * 150.0 + t9 * (t5 * 135675000.0 + t14)
    t16 = t9 * (t12 * t12 * 4883355000.0 + t1 * t3 * 3000.0 + t9 * t15)
    t17 = t9 * (t8 * t8 * 9463999500.0 + t1 * t7 * 17100.0 + t16)
    t18 = t9 * (t13 * t13 * 6426945000.0 + t1 * t8 * 27000.0 + t17)
    t19 = (t1 * t1 * 3.0 + t5 * t5 * 654729075.0 + t1 * t5 * 5670.0 + t18) / t11
    t20 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t20, np.nan, 0.5 / t11 * t19 - 0.5)


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = t2 * 3.0 + t3 * (t1 * 6.0 + t3)
    t5 = sigma_e * sigma_e
    t6 = sigma_v * t2
    t7 = t6 * t6
    t8 = sigma_v * t1
    t9 = t8 * t8
    t10 = t2 * t2
    t11 = t10 * 4500.0 + t3 * (t9 * 2850.0 + t3 * (t2 * 500.0 + t1 * 25.0 * t3))
    t12 = t7 * 945.0 + t5 + t3 * t11
    t13 = t4 / t12
    t14 = t9 * 45.0 + t3 * (t2 * 57.0 + t3 * (t1 * 15.0 + t3))
    t15 = t14 / t12
    t16 = t2 * 800.0
    t17 = t9 * t9
    t18 = sigma_v * t9
    t19 = t18 * t18
    t20 = sigma_v * t10
    t21 = t3 * (t10 * 8167500.0 + t3 * (t9 * 225000.0 + t2 * 1875.0 * t3))
    t22 = t17 * 1146359250.0 + t1 * t5 * 150.0 + t3 * (t7 * 135675000.0 + t21)
    t23 = t3 * (t19 * 4883355000.0 + t2 * t5 * 3000.0 + t3 * t22)
    t24 = t3 * (t10 * t10 * 9463999500.0 + t5 * t9 * 17100.0 + t23)
    t25 = t3 * (t20 * t20 * 6426945000.0 + t5 * t10 * 27000.0 + t24)
    t26 = (t5 * t5 * 3.0 + t7 * t7 * 654729075.0 + t5 * t7 * 5670.0 + t25) / t12
    t27 = t3 * (t10 * 549000.0 + t3 * (t9 * 48500.0 + t2 * 1500.0 * t3))
    t28 = t19 * 1984500.0 + t3 * (t17 * 4495500.0 + t3 * (t7 * 2565000.0 + t27))
    t29 = t3 * t14 * t15 * ((0.5 / t12 * t26 - 0.5) / t12) * t16
    t30 = t13 * (t1 * 40.0 * (m * t15 * (m * t28 / t12)) + t4) + t29
    t31 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t31, np.nan, t30 / (t4 * t13 + t15 * t15 * t3 * t16))


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = t2 * 3.0 + t3 * (t1 * 6.0 + t3)
    t5 = sigma_e * sigma_e
    t6 = sigma_v * t2
    t7 = t6 * t6
    t8 = sigma_v * t1
    t9 = t8 * t8
    t10 = t2 * t2
    t11 = t10 * 4500.0 + t3 * (t9 * 2850.0 + t3 * (t2 * 500.0 + t1 * 25.0 * t3))
    t12 = t7 * 945.0 + t5 + t3 * t11
    t13 = t9 * 45.0 + t3 * (t2 * 57.0 + t3 * (t1 * 15.0 + t3))
    t14 = t13 / t12
    t15 = t2 * 800.0
    t16 = t4 / t12 * t4
    t17 = sigma_v * t9
    t18 = sigma_v * t10
    t19 = t3 * (t10 * 8167500.0 + t3 * (t9 * 225000.0 + t2 * 1875.0 * t3))
    t20 = t9 * t9 * 1146359250.0 + t1 * t5 * 150.0 + t3 * (t7 * 135675000.0 + t19)
    t21 = t3 * (t17 * t17 * 4883355000.0 + t2 * t5 * 3000.0 + t3 * t20)
    t22 = t3 * (t10 * t10 * 9463999500.0 + t5 * t9 * 17100.0 + t21)
    t23 = t3 * (t18 * t18 * 6426945000.0 + t5 * t10 * 27000.0 + t22)
    t24 = (t5 * t5 * 3.0 + t7 * t7 * 654729075.0 + t5 * t7 * 5670.0 + t23) / t12
    t25 = t3 * t13 * t14 * ((0.5 / t12 * t24 - 0.5) / t12) * t15 + t16
    t26 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t26, np.nan, t25 / (t14 * t14 * t3 * t15 + t16))


@_form
def predictor(*, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0 + _u1
    t2 = t1 * t1
    t3 = sigma_v * sigma_v
    return t2 * t2 * t1 + t1 * t2 * t3 * 10.0 + t3 * t3 * t1 * 15.0


@_form
def bla_gaussian(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)
    t2 = t1 * t1
    return [
        [theta * t2 * 15.0],
        [t2 * 15.0],
    ]


@_form
def bla_gain_gaussian(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)
    return t1 * t1 * 15.0


@_form
def bla_jacobian_gaussian(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = theta * theta
    t2 = sigma_v * sigma_v
    t3 = sigma_u * sigma_u
    t4 = (t1 + 1.0) * t3
    t5 = t2 + t4
    t6 = t2 * 2.0 + t4 * 2.0
    return [
        [t5 * t5 * 15.0 + t1 * t3 * t6 * 30.0, sigma_v * theta * t6 * 30.0, 0.0],
        [theta * t3 * t6 * 30.0, sigma_v * t6 * 30.0, 0.0],
    ]


@_form
def bla_cov_gaussian(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = sigma_e * sigma_e
    t2 = sigma_u * sigma_u
    t3 = t2 * t2
    t4 = sigma_u * t3
    t5 = t4 * t4
    t6 = sigma_v * sigma_v
    t7 = t6 * t6
    t8 = sigma_v * t7
    t9 = t8 * t8 * 945.0
    t10 = t3 * t3
    t11 = t6 * t10
    t12 = t7 * t7
    t13 = t2 * t12
    t14 = theta * theta
    t15 = t14 * t14
    t16 = theta * t15
    t17 = t16 * t16 * t5
    t18 = sigma_u * t2
    t19 = t18 * t18
    t20 = t7 * t19
    t21 = sigma_v * t6
    t22 = t21 * t21
    t23 = t3 * t22
    t24 = t5 * t14
    t25 = t15 * t15
    t26 = t5 * t25
    t27 = t5 * t15
    t28 = theta * t14
    t29 = t28 * t28
    t30 = t5 * t29
    t31 = t13 * t14
    t32 = t11 * t25
    t33 = t3 * t15 * t22
    t34 = t11 * t14
    t35 = t3 * t14 * t22 * 51300.0
    t36 = t20 * t29
    t37 = t7 * t14 * t19
    t38 = t11 * t29
    t39 = t11 * t15 * 124350.0
    t40 = t7 * t15 * t19
    t41 = t5 * 720.0 + t1 + t9 + t11 * 3825.0 + t13 * 4500.0 + t17 * 7920.0
    t42 = t20 * 8100.0 + t41 + t23 * 8550.0 + t24 * 10800.0 + t26 * 36000.0
    t43 = t27 * 42000.0 + t42 + t30 * 61200.0 + t31 * 13500.0 + t32 * 34425.0
    t44 = t33 * 42750.0 + t43 + t34 * 45900.0 + t35 + t36 * 56700.0
    t45 = t6 * t19
    t46 = t3 * t7
    t47 = t10 * 60.0 + t12 * 75.0 + t10 * t25 * 60.0 + t45 * 255.0
    t48 = t2 * t22 * 285.0 + t47 + t10 * t14 * 300.0 + t10 * t29 * 300.0
    t49 = t46 * 405.0 + t48 + t10 * t15 * 496.0 + t45 * t29 * 255.0
    t50 = t2 * t14 * t22 * 285.0 + t49 + t46 * t15 * 405.0 + t46 * t14 * 860.0
    t51 = theta * (t6 * t14 * t19 * 875.0 + t50 + t6 * t15 * t19 * 875.0) * 120.0
    t52 = t1 + t9 + t35 + t39 + t5 * 7920.0 + t17 * 720.0 + t26 * 10800.0
    t53 = t13 * 13500.0 + t52 + t11 * 34425.0 + t24 * 36000.0 + t30 * 42000.0
    t54 = t23 * 42750.0 + t53 + t20 * 56700.0 + t27 * 61200.0 + t32 * 3825.0
    t55 = t31 * 4500.0 + t54 + t36 * 8100.0 + t33 * 8550.0 + t38 * 45900.0
    return [
        [(t37 * 72900.0 + t44 + t38 * 114300.0 + t39 + t40 * 125100.0) / t2, t51],
        [t51, (t40 * 72900.0 + t55 + t34 * 114300.0 + t37 * 125100.0) / t2],
    ]


@_form
def bla_uniform(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = t1 * t1
    t3 = t2 * 9.0
    t4 = sigma_v * sigma_v
    t5 = t4 * t4 * 15.0
    t6 = theta * theta
    t7 = t2 * t6 * 18.0
    t8 = t1 * t4
    t9 = t6 * t6
    t10 = t8 * t6
    t11 = t3 + t5 + t7 + t8 * 30.0 + t2 * t9 * 3.857142857142857 + t10 * 18.0
    return [
        [theta * t11],
        [t5 + t7 + t2 * 3.857142857142857 + t3 * t9 + t8 * 18.0 + t10 * 30.0],
    ]


@_form
def bla_gain_uniform(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a uniform input."""
    t1 = theta * theta
    t2 = sigma_u * sigma_u
    t3 = sigma_v * sigma_v + (t1 + 1.0) * t2
    t4 = np.isnan(sigma_u + sigma_v + theta) | (sigma_v < 0.0)
    t5 = t3 * t3 * 15.0 - (t1 * t1 + 1.0) * 6.0 * (t2 * t2)
    return np.where(t4 | (sigma_u < 0.0), np.nan, t5)


@_form
def bla_jacobian_uniform(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = t1 * t1
    t3 = theta * t2 * 36.0
    t4 = theta * theta
    t5 = theta * t4 * t2
    t6 = sigma_v * sigma_v
    t7 = theta * t1 * t6
    t8 = theta * (t5 * 15.428571428571429 + t3 + t7 * 36.0)
    t9 = t2 * 9.0 + t6 * t6 * 15.0 + t8 + t2 * t4 * 18.0 + t1 * t6 * 30.0
    t10 = sigma_v * t6 * 60.0
    t11 = sigma_v * t1
    t12 = t11 * t4
    return [
        [t4 * t4 * t2 * 3.857142857142857 + t9 + t1 * t4 * t6 * 18.0,
                theta * (t11 * 60.0 + t10 + t12 * 36.0), 0.0],
        [t5 * 36.0 + t3 + t7 * 60.0, t11 * 36.0 + t10 + t12 * 60.0, 0.0],
    ]


@_form
def bla_cov_uniform(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a uniform input."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = sigma_v * t2
    t4 = sigma_u * sigma_u
    t5 = t4 * t4
    t6 = sigma_u * t5
    t7 = t6 * t6
    t8 = t2 * t2
    t9 = t4 * t8
    t10 = sigma_v * t1
    t11 = t10 * t10
    t12 = t5 * t11
    t13 = t5 * t5
    t14 = t1 * t13
    t15 = theta * theta
    t16 = t7 * t15
    t17 = sigma_u * t4
    t18 = t17 * t17
    t19 = t2 * t18
    t20 = t15 * t15
    t21 = theta * t20
    t22 = t21 * t21 * t7
    t23 = t20 * t20
    t24 = t7 * t23
    t25 = t7 * t20
    t26 = theta * t15
    t27 = t26 * t26
    t28 = t7 * t27
    t29 = t9 * t15
    t30 = t2 * t15 * t18
    t31 = t12 * t15 * 30780.0
    t32 = t14 * t27
    t33 = t12 * t20
    t34 = t14 * t20 * 15935.142857142857
    t35 = t19 * t27
    t36 = t19 * t20
    t37 = t14 * t15
    t38 = t14 * t23
    t39 = sigma_e * sigma_e + t3 * t3 * 945.0
    t40 = t7 * 7.213358070500927 + t39 + t9 * 4500.0 + t12 * 5130.0
    t41 = t14 * 266.14285714285717 + t40 + t16 * 333.25714285714287
    t42 = t19 * 1990.2857142857142 + t41 + t22 * 13.427943485086342
    t43 = t24 * 430.3970315398887 + t42 + t25 * 1644.538775510204
    t44 = t28 * 1775.447866419295 + t43 + t29 * 8100.0 + t30 * 25596.0 + t31
    t45 = t32 * 7945.714285714285 + t44 + t33 * 10992.857142857143 + t34
    t46 = t35 * 4594.628571428571 + t45 + t36 * 30430.285714285714
    t47 = t4 * t11
    t48 = t1 * t18
    t49 = t2 * t5
    t50 = t8 * 9000.0 + t13 * 72.13358070500928 + t47 * 20520.0
    t51 = t48 * 2129.1428571428573 + t50 + t13 * t23 * 72.13358070500928
    t52 = t49 * 11941.714285714286 + t51 + t13 * t15 * 960.8192949907235
    t53 = t13 * t27 * 960.8192949907235 + t52 + t13 * t20 * 2013.5585557299844
    t54 = t47 * t15 * 20520.0 + t53 + t48 * t27 * 2129.1428571428573
    t55 = t49 * t20 * 11941.714285714286 + t54 + t49 * t15 * 34366.62857142857
    t56 = t1 * t15 * t18 * 12663.905009276437 + t55
    t57 = theta * (t48 * t20 * 12663.905009276437 + t56)
    t58 = t39 + t31 + t34 + t7 * 13.427943485086342 + t9 * 8100.0
    t59 = t22 * 7.213358070500927 + t58 + t24 * 333.25714285714287
    t60 = t12 * 10992.857142857143 + t59 + t19 * 4594.628571428571
    t61 = t16 * 430.3970315398887 + t60 + t28 * 1644.538775510204
    t62 = t14 * 622.4827458256029 + t61 + t25 * 1775.447866419295 + t29 * 4500.0
    t63 = t33 * 5130.0 + t62 + t36 * 25596.0 + t38 * 266.14285714285717
    t64 = t35 * 1990.2857142857142 + t63 + t37 * 7945.714285714285
    return [
        [(t37 * 6193.028571428571 + t46 + t38 * 622.4827458256029) / t4, t57],
        [t57, (t30 * 30430.285714285714 + t64 + t32 * 6193.028571428571) / t4],
    ]
