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
    return (t1 * t1 * 15.0 + (10.0 * t1 + t2) * t2) * m


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = t1 * sigma_v
    t5 = (t4 * t4 * 2850.0 + (500.0 * t2 + 25.0 * t1 * t3) * t3) * t3
    t6 = t2 * sigma_v
    return sigma_e * sigma_e + t6 * t6 * 945.0 + (t2 * t2 * 4500.0 + t5) * t3


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = t1 * sigma_v
    t4 = t3 * t3
    t5 = m * m
    t6 = t2 * sigma_v
    t7 = (t2 * t2 * 549000.0 + (48500.0 * t4 + 1500.0 * t2 * t5) * t5) * t5
    t8 = t4 * sigma_v
    t9 = (t4 * t4 * 4495500.0 + (t6 * t6 * 2565000.0 + t7) * t5) * t5
    return (t8 * t8 * 1984500.0 + t9) * m


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = t1 * sigma_v
    t4 = t3 * t3
    t5 = m * m
    t6 = t2 * t2
    t7 = t2 * sigma_v
    t8 = t7 * t7
    t9 = (8167500.0 * t6 + (225000.0 * t4 + 1875.0 * t2 * t5) * t5) * t5
    t10 = sigma_e * sigma_e
    t11 = t4 * sigma_v
    t12 = t4 * t4 * 1146359250.0 + 150.0 * t10 * t1 + (135675000.0 * t8 + t9) * t5
    t13 = (t11 * t11 * 4883355000.0 + 3000.0 * t10 * t2 + t12 * t5) * t5
    t14 = t6 * sigma_v
    t15 = (t6 * t6 * 9463999500.0 + 17100.0 * t10 * t4 + t13) * t5
    t16 = t10 * t10 * 3.0 + t8 * t8 * 654729075.0 + 5670.0 * t10 * t8
    return (t14 * t14 * 6426945000.0 + 27000.0 * t10 * t6 + t15) * t5 + t16


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 * t1
    t4 = 15.0 * t3 + (30.0 * t1 + 5.0 * t2) * t2
    t5 = t1 * sigma_v
    t6 = t5 * t5
    t7 = t3 * t3
    t8 = t3 * sigma_v
    t9 = 4500.0 * t7 + (2850.0 * t6 + (500.0 * t3 + 25.0 * t1 * t2) * t2) * t2
    t10 = sigma_e * sigma_e + t8 * t8 * 945.0 + t9 * t2
    t11 = 9000.0 * t7 + (11400.0 * t6 + (3000.0 * t3 + 200.0 * t1 * t2) * t2) * t2
    t12 = t11 * m / t10
    return t4 / t10 * t4 + 0.5 * t12 * t12


@_form
def fim_taylor1(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t2 * t2
    t4 = t3 * t3
    t5 = sigma_e * sigma_e + 25.0 * t1 * t4
    t6 = t2 * m
    return (25.0 / t5 + t1 * t1 / t5 * (20000.0 / t5) * (t6 * t6)) * t4


@_form
def fim_taylor2(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = (30.0 * t1 + 5.0 * t2) * t2
    t4 = t1 * t1
    t5 = t2 * m
    t6 = sigma_e * sigma_e + t5 * t5 * (200.0 * t4 + 25.0 * t1 * t2)
    t7 = t2 * t2 * m * (1200.0 * t4 + 200.0 * t1 * t2) / t6
    return t3 / t6 * t3 + 0.5 * t7 * t7


@_form
def kappa(*, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = t1 * sigma_v
    t5 = t4 * t4
    t6 = t2 * t2
    t7 = sigma_e * sigma_e
    t8 = t2 * sigma_v
    t9 = t8 * t8
    t10 = 4500.0 * t6 + (2850.0 * t5 + (500.0 * t2 + 25.0 * t1 * t3) * t3) * t3
    t11 = 945.0 * t9 + t7 + t10 * t3
    t12 = (8167500.0 * t6 + (225000.0 * t5 + 1875.0 * t2 * t3) * t3) * t3
    t13 = t5 * sigma_v
    t14 = t5 * t5 * 1146359250.0 + 150.0 * t7 * t1 + (135675000.0 * t9 + t12) * t3
    t15 = (t13 * t13 * 4883355000.0 + 3000.0 * t7 * t2 + t14 * t3) * t3
    t16 = t6 * sigma_v
    t17 = (t6 * t6 * 9463999500.0 + 17100.0 * t7 * t5 + t15) * t3
    t18 = (t16 * t16 * 6426945000.0 + 27000.0 * t7 * t6 + t17) * t3
    t19 = (t7 * t7 * 3.0 + t9 * t9 * 654729075.0 + 5670.0 * t7 * t9 + t18) / t11
    return 0.5 / t11 * t19 - 0.5


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = t1 * sigma_v
    t5 = t4 * t4
    t6 = 45.0 * t5 + (57.0 * t2 + (15.0 * t1 + t3) * t3) * t3
    t7 = t2 * t2
    t8 = sigma_e * sigma_e
    t9 = t2 * sigma_v
    t10 = t9 * t9
    t11 = 4500.0 * t7 + (2850.0 * t5 + (500.0 * t2 + 25.0 * t1 * t3) * t3) * t3
    t12 = 945.0 * t10 + t8 + t11 * t3
    t13 = t6 / t12
    t14 = 800.0 * t2
    t15 = 3.0 * t2 + (6.0 * t1 + t3) * t3
    t16 = t15 / t12
    t17 = t15 * t16
    t18 = (8167500.0 * t7 + (225000.0 * t5 + 1875.0 * t2 * t3) * t3) * t3
    t19 = t5 * t5
    t20 = t5 * sigma_v
    t21 = t20 * t20
    t22 = 1146359250.0 * t19 + 150.0 * t8 * t1 + (135675000.0 * t10 + t18) * t3
    t23 = (4883355000.0 * t21 + 3000.0 * t8 * t2 + t22 * t3) * t3
    t24 = t7 * sigma_v
    t25 = (t7 * t7 * 9463999500.0 + 17100.0 * t8 * t5 + t23) * t3
    t26 = t8 * t8 * 3.0 + t10 * t10 * 654729075.0 + 5670.0 * t8 * t10
    t27 = ((t24 * t24 * 6426945000.0 + 27000.0 * t8 * t7 + t25) * t3 + t26) / t12
    t28 = (549000.0 * t7 + (48500.0 * t5 + 1500.0 * t2 * t3) * t3) * t3
    t29 = 1984500.0 * t21 + (4495500.0 * t19 + (2565000.0 * t10 + t28) * t3) * t3
    t30 = t14 * t6 * ((0.5 / t12 * t27 - 0.5) / t12) * t13 * m
    t31 = (40.0 * t1 * (t29 * m / t12) * t13 * t16 + t30) * m + t17
    return t31 / (t14 * t13 * t13 * t3 + t17)


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = t1 * sigma_v
    t5 = t4 * t4
    t6 = 45.0 * t5 + (57.0 * t2 + (15.0 * t1 + t3) * t3) * t3
    t7 = t2 * t2
    t8 = sigma_e * sigma_e
    t9 = t2 * sigma_v
    t10 = t9 * t9
    t11 = 4500.0 * t7 + (2850.0 * t5 + (500.0 * t2 + 25.0 * t1 * t3) * t3) * t3
    t12 = 945.0 * t10 + t8 + t11 * t3
    t13 = t6 / t12
    t14 = 800.0 * t2
    t15 = 3.0 * t2 + (6.0 * t1 + t3) * t3
    t16 = t15 / t12 * t15
    t17 = (8167500.0 * t7 + (225000.0 * t5 + 1875.0 * t2 * t3) * t3) * t3
    t18 = t5 * t5 * 1146359250.0 + 150.0 * t8 * t1
    t19 = t5 * sigma_v
    t20 = t19 * t19 * 4883355000.0 + 3000.0 * t8 * t2
    t21 = (((135675000.0 * t10 + t17) * t3 + t18) * t3 + t20) * t3
    t22 = t7 * sigma_v
    t23 = (t7 * t7 * 9463999500.0 + 17100.0 * t8 * t5 + t21) * t3
    t24 = t8 * t8 * 3.0 + t10 * t10 * 654729075.0 + 5670.0 * t8 * t10
    t25 = ((t22 * t22 * 6426945000.0 + 27000.0 * t8 * t7 + t23) * t3 + t24) / t12
    t26 = t14 * t6 * ((0.5 / t12 * t25 - 0.5) / t12) * t13 * t3 + t16
    return t26 / (t14 * t13 * t13 * t3 + t16)


@_form
def predictor(*, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0 + _u1
    t2 = t1 * t1
    t3 = sigma_v * sigma_v
    return t2 * t2 * t1 + 10.0 * t3 * (t2 * t1) + t3 * t3 * 15.0 * t1


@_form
def bla_gaussian(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)
    t2 = t1 * t1
    return [
        [15.0 * theta * t2],
        [15.0 * t2],
    ]


@_form
def bla_gain_gaussian(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)
    return t1 * t1 * 15.0


@_form
def bla_jacobian_gaussian(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = sigma_v * sigma_v
    t2 = sigma_u * sigma_u
    t3 = theta * theta
    t4 = 1.0 + t3
    t5 = t2 * t4 + t1
    t6 = 2.0 * t1 + 2.0 * t2 * t4
    t7 = 30.0 * sigma_v
    return [
        [t5 * t5 * 15.0 + 30.0 * t2 * t3 * t6, t7 * theta * t6, 0.0],
        [30.0 * theta * t2 * t6, t7 * t6, 0.0],
    ]


@_form
def bla_cov_gaussian(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_e * sigma_e
    t3 = t1 * t1
    t4 = t3 * sigma_u
    t5 = t4 * t4
    t6 = 720.0 * t5
    t7 = sigma_v * sigma_v
    t8 = t7 * t7
    t9 = t8 * sigma_v
    t10 = t9 * t9 * 945.0
    t11 = t3 * t3
    t12 = 3825.0 * t11 * t7
    t13 = t8 * t8
    t14 = 4500.0 * t1 * t13
    t15 = theta * theta
    t16 = t15 * t15
    t17 = t16 * theta
    t18 = t17 * t17
    t19 = 7920.0 * t5
    t20 = t1 * sigma_u
    t21 = t20 * t20
    t22 = 8100.0 * t21 * t8
    t23 = t7 * sigma_v
    t24 = t23 * t23
    t25 = 8550.0 * t3 * t24
    t26 = 10800.0 * t5
    t27 = t16 * t16
    t28 = 36000.0 * t5
    t29 = 42000.0 * t5
    t30 = t15 * theta
    t31 = t30 * t30
    t32 = 61200.0 * t5
    t33 = 13500.0 * t1 * t13
    t34 = 34425.0 * t11 * t7
    t35 = 42750.0 * t3 * t24
    t36 = 45900.0 * t11 * t7
    t37 = 51300.0 * t3 * t24 * t15
    t38 = 56700.0 * t21 * t8
    t39 = 72900.0 * t21 * t8
    t40 = 114300.0 * t11 * t7
    t41 = 124350.0 * t11 * t7 * t16
    t42 = 125100.0 * t21 * t8
    t43 = t2 + t6 + t10 + t12 + t14 + t19 * t18 + t22 + t25 + t26 * t15
    t44 = t28 * t27 + t43 + t29 * t16 + t32 * t31 + t33 * t15 + t34 * t27
    t45 = t35 * t16 + t44 + t36 * t15 + t37 + t38 * t31 + t39 * t15 + t40 * t31
    t46 = 60.0 * t11
    t47 = 255.0 * t21 * t7
    t48 = 285.0 * t1 * t24
    t49 = 300.0 * t11
    t50 = 405.0 * t3 * t8
    t51 = 875.0 * t21 * t7
    t52 = 75.0 * t13 + t46 + t46 * t27 + t47 + t48 + t49 * t15 + t49 * t31 + t50
    t53 = 496.0 * t11 * t16 + t52 + t47 * t31 + t48 * t15 + t50 * t16
    t54 = 120.0 * theta * (860.0 * t3 * t8 * t15 + t53 + t51 * t15 + t51 * t16)
    t55 = t2 + t10 + t19 + t6 * t18 + t26 * t27 + t33 + t34 + t28 * t15
    t56 = t29 * t31 + t55 + t35 + t38 + t32 * t16 + t12 * t27 + t14 * t15
    t57 = t22 * t31 + t56 + t25 * t16 + t36 * t31 + t37 + t39 * t16 + t40 * t15
    return [
        [(t45 + t41 + t42 * t16) / t1, t54],
        [t54, (t57 + t41 + t42 * t15) / t1],
    ]


@_form
def bla_uniform(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = t1 * t1
    t3 = 9.0 * t2
    t4 = sigma_v * sigma_v
    t5 = t4 * t4 * 15.0
    t6 = theta * theta
    t7 = 18.0 * t2 * t6
    t8 = 30.0 * t1 * t4
    t9 = t6 * t6
    t10 = 3.857142857142857 * t2
    t11 = 18.0 * t1 * t4
    return [
        [theta * (t3 + t5 + t7 + t8 + t10 * t9 + t11 * t6)],
        [t5 + t10 + t3 * t9 + t11 + t7 + t8 * t6],
    ]


@_form
def bla_gain_uniform(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = theta * theta
    t3 = sigma_v * sigma_v + t1 * (1.0 + t2)
    return t3 * t3 * 15.0 - t1 * t1 * 6.0 * (t2 * t2 + 1.0)


@_form
def bla_jacobian_uniform(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = t1 * t1
    t3 = sigma_v * sigma_v
    t4 = 36.0 * theta
    t5 = t4 * t2
    t6 = theta * theta
    t7 = t6 * theta
    t8 = theta * (15.428571428571429 * t2 * t7 + t5 + t4 * t1 * t3)
    t9 = 9.0 * t2 + t3 * t3 * 15.0 + t8 + 18.0 * t2 * t6 + 30.0 * t1 * t3
    t10 = t3 * sigma_v * 60.0
    t11 = 60.0 * sigma_v * t1
    t12 = 36.0 * sigma_v * t1
    return [
        [3.857142857142857 * t2 * (t6 * t6) + t9 + 18.0 * t1 * t3 * t6,
                theta * (t10 + t11 + t12 * t6), 0.0],
        [36.0 * t2 * t7 + t5 + 60.0 * theta * t1 * t3, t10 + t12 + t11 * t6, 0.0],
    ]


@_form
def bla_cov_uniform(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = t3 * sigma_v
    t5 = t1 * t1
    t6 = t5 * sigma_u
    t7 = t6 * t6
    t8 = 7.213358070500927 * t7
    t9 = t3 * t3
    t10 = 4500.0 * t1 * t9
    t11 = t2 * sigma_v
    t12 = t11 * t11
    t13 = 5130.0 * t5 * t12
    t14 = t5 * t5
    t15 = 266.14285714285717 * t14 * t2
    t16 = theta * theta
    t17 = 333.25714285714287 * t7
    t18 = t1 * sigma_u
    t19 = t18 * t18
    t20 = 1990.2857142857142 * t19 * t3
    t21 = t16 * t16
    t22 = t21 * theta
    t23 = t22 * t22
    t24 = 13.427943485086342 * t7
    t25 = t21 * t21
    t26 = 430.3970315398887 * t7
    t27 = 1644.538775510204 * t7
    t28 = t16 * theta
    t29 = t28 * t28
    t30 = 1775.447866419295 * t7
    t31 = 8100.0 * t1 * t9
    t32 = 25596.0 * t19 * t3
    t33 = 30780.0 * t5 * t12 * t16
    t34 = 7945.714285714285 * t14 * t2
    t35 = 10992.857142857143 * t5 * t12
    t36 = 15935.142857142857 * t14 * t2 * t21
    t37 = 4594.628571428571 * t19 * t3
    t38 = 30430.285714285714 * t19 * t3
    t39 = 6193.028571428571 * t14 * t2
    t40 = 622.4827458256029 * t14 * t2
    t41 = sigma_e * sigma_e + t4 * t4 * 945.0
    t42 = t41 + t8 + t10 + t13 + t15 + t17 * t16 + t20 + t24 * t23 + t26 * t25
    t43 = t27 * t21 + t42 + t30 * t29 + t31 * t16 + t32 * t16 + t33 + t34 * t29
    t44 = t35 * t21 + t43 + t36 + t37 * t29 + t38 * t21 + t39 * t16 + t40 * t25
    t45 = 72.13358070500928 * t14
    t46 = 20520.0 * t1 * t12
    t47 = 2129.1428571428573 * t19 * t2
    t48 = 11941.714285714286 * t5 * t3
    t49 = 960.8192949907235 * t14
    t50 = 12663.905009276437 * t19 * t2
    t51 = 9000.0 * t9 + t45 + t46 + t47 + t45 * t25 + t48 + t49 * t16 + t49 * t29
    t52 = 2013.5585557299844 * t14 * t21 + t51 + t46 * t16 + t47 * t29 + t48 * t21
    t53 = 34366.62857142857 * t5 * t3 * t16 + t52 + t50 * t16 + t50 * t21
    t54 = theta * t53
    t55 = t41 + t24 + t31 + t8 * t23 + t17 * t25 + t35 + t37 + t26 * t16
    t56 = t27 * t29 + t55 + t40 + t30 * t21 + t10 * t16 + t13 * t21 + t32 * t21
    t57 = t56 + t33 + t15 * t25 + t20 * t29 + t34 * t16 + t36 + t38 * t16
    return [
        [t44 / t1, t54],
        [t54, (t39 * t29 + t57) / t1],
    ]
