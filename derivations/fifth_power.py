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
import math

import numpy as np

_SYMBOLS = {"m", "sigma_e", "sigma_u", "sigma_v", "theta", "u"}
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
    t1 = t5 * (t4 * t4 * 2850.0 + t5 * (t2 * 500.0 + t1 * 25.0 * t5))
    return sigma_e * sigma_e + t3 * t3 * 945.0 + t5 * (t2 * t2 * 4500.0 + t1)


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t1 = sigma_v * t1
    t1 = t1 * t1
    t3 = sigma_v * t1
    t4 = sigma_v * t2
    t5 = m * m
    t2 = t5 * (t2 * t2 * 549000.0 + t5 * (t1 * 48500.0 + t2 * 1500.0 * t5))
    t2 = t5 * (t1 * t1 * 4495500.0 + t5 * (t4 * t4 * 2565000.0 + t2))
    return m * (t3 * t3 * 1984500.0 + t2)


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = sigma_v * t3
    t4 = t4 * t4
    t5 = sigma_v * t2
    t5 = t5 * t5
    t6 = t3 * t3
    t7 = sigma_v * t5
    t8 = sigma_v * t6
    t9 = m * m
    t10 = t9 * (t6 * 8167500.0 + t9 * (t5 * 225000.0 + t3 * 1875.0 * t9))
    t2 = t5 * t5 * 1146359250.0 + t1 * t2 * 150.0
    t2 = t9 * (t9 * (t4 * 135675000.0 + t10) + t2)
    t2 = t9 * (t7 * t7 * 4883355000.0 + t1 * t3 * 3000.0 + t2)
    t2 = t9 * (t6 * t6 * 9463999500.0 + t1 * t5 * 17100.0 + t2)
    t2 = t9 * (t8 * t8 * 6426945000.0 + t1 * t6 * 27000.0 + t2)
    return t1 * t1 * 3.0 + t4 * t4 * 654729075.0 + t1 * t4 * 5670.0 + t2


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = t2 * 15.0 + t3 * (t1 * 30.0 + 5.0 * t3)
    t5 = sigma_v * t2
    t6 = sigma_v * t1
    t6 = t6 * t6
    t7 = t2 * t2
    t8 = t7 * 4500.0 + t3 * (t6 * 2850.0 + t3 * (t2 * 500.0 + t1 * 25.0 * t3))
    t8 = sigma_e * sigma_e + t5 * t5 * 945.0 + t3 * t8
    t1 = t7 * 9000.0 + t3 * (t6 * 11400.0 + t3 * (t2 * 3000.0 + t1 * 200.0 * t3))
    t1 = m * t1 / t8
    return t4 / t8 * t4 + t1 * t1 * 0.5


@_form
def fim_taylor1(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t2 * t2
    t3 = t3 * t3
    t4 = sigma_e * sigma_e + t1 * 25.0 * t3
    t2 = m * t2
    t2 = t2 * t2 * m
    return t3 / t4 * 25.0 + t2 * t2 / t4 * (t1 * t1 / t4) * 20000.0


@_form
def fim_taylor2(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t2 * (t1 * 30.0 + 5.0 * t2)
    t4 = t1 * t1
    t5 = m * t2
    t5 = sigma_e * sigma_e + t5 * t5 * (t4 * 200.0 + t1 * 25.0 * t2)
    t1 = t2 * t2 * m * (t4 * 1200.0 + t1 * 200.0 * t2) / t5
    return t3 / t5 * t3 + t1 * t1 * 0.5


@_form
def kappa(*, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = t2 * t2
    t4 = sigma_v * t3
    t4 = t4 * t4
    t5 = sigma_v * t2
    t5 = t5 * t5
    t6 = t3 * t3
    t7 = m * m
    t8 = t6 * 4500.0 + t7 * (t5 * 2850.0 + t7 * (t3 * 500.0 + t2 * 25.0 * t7))
    t8 = t4 * 945.0 + t1 + t7 * t8
    t9 = sigma_v * t5
    t10 = sigma_v * t6
    t11 = t7 * (t6 * 8167500.0 + t7 * (t5 * 225000.0 + t3 * 1875.0 * t7))
    t11 = t5 * t5 * 1146359250.0 + t1 * t2 * 150.0 + t7 * (t4 * 135675000.0 + t11)
    t11 = t7 * (t9 * t9 * 4883355000.0 + t1 * t3 * 3000.0 + t7 * t11)
    t11 = t7 * (t6 * t6 * 9463999500.0 + t1 * t5 * 17100.0 + t11)
    t11 = t7 * (t10 * t10 * 6426945000.0 + t1 * t6 * 27000.0 + t11)
    t11 = (t1 * t1 * 3.0 + t4 * t4 * 654729075.0 + t1 * t4 * 5670.0 + t11) / t8
    return 0.5 / t8 * t11 - 0.5


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = t2 * 3.0 + t3 * (t1 * 6.0 + t3)
    t5 = sigma_e * sigma_e
    t6 = sigma_v * t2
    t6 = t6 * t6
    t7 = sigma_v * t1
    t7 = t7 * t7
    t8 = t2 * t2
    t9 = t8 * 4500.0 + t3 * (t7 * 2850.0 + t3 * (t2 * 500.0 + t1 * 25.0 * t3))
    t9 = t6 * 945.0 + t5 + t3 * t9
    t10 = t4 / t9
    t11 = (t7 * 45.0 + t3 * (t2 * 57.0 + t3 * (t1 * 15.0 + t3))) / t9
    t12 = t2 * 800.0
    t13 = t11 * t11 * t3
    t14 = t7 * t7
    t15 = sigma_v * t7
    t15 = t15 * t15
    t16 = sigma_v * t8
    t17 = t3 * (t8 * 8167500.0 + t3 * (t7 * 225000.0 + t2 * 1875.0 * t3))
    t17 = t14 * 1146359250.0 + t1 * t5 * 150.0 + t3 * (t6 * 135675000.0 + t17)
    t17 = t3 * (t15 * 4883355000.0 + t2 * t5 * 3000.0 + t3 * t17)
    t17 = t3 * (t8 * t8 * 9463999500.0 + t5 * t7 * 17100.0 + t17)
    t17 = t3 * (t16 * t16 * 6426945000.0 + t5 * t8 * 27000.0 + t17)
    t17 = (t5 * t5 * 3.0 + t6 * t6 * 654729075.0 + t5 * t6 * 5670.0 + t17) / t9
    t2 = t3 * (t8 * 549000.0 + t3 * (t7 * 48500.0 + t2 * 1500.0 * t3))
    t2 = t15 * 1984500.0 + t3 * (t14 * 4495500.0 + t3 * (t6 * 2565000.0 + t2))
    t2 = t10 * (t1 * 40.0 * (m * t11 * (m * t2 / t9)) + t4)
    return (t13 * (0.5 / t9 * t17 - 0.5) * t12 + t2) / (t4 * t10 + t12 * t13)


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t3 = m * m
    t4 = t2 * 3.0 + t3 * (t1 * 6.0 + t3)
    t5 = sigma_e * sigma_e
    t6 = sigma_v * t2
    t6 = t6 * t6
    t7 = sigma_v * t1
    t7 = t7 * t7
    t8 = t2 * t2
    t9 = t8 * 4500.0 + t3 * (t7 * 2850.0 + t3 * (t2 * 500.0 + t1 * 25.0 * t3))
    t9 = t6 * 945.0 + t5 + t3 * t9
    t10 = (t7 * 45.0 + t3 * (t2 * 57.0 + t3 * (t1 * 15.0 + t3))) / t9
    t11 = t2 * 800.0
    t4 = t4 / t9 * t4
    t10 = t10 * t10 * t3
    t12 = sigma_v * t7
    t13 = sigma_v * t8
    t14 = t3 * (t8 * 8167500.0 + t3 * (t7 * 225000.0 + t2 * 1875.0 * t3))
    t14 = t7 * t7 * 1146359250.0 + t1 * t5 * 150.0 + t3 * (t6 * 135675000.0 + t14)
    t14 = t3 * (t12 * t12 * 4883355000.0 + t2 * t5 * 3000.0 + t3 * t14)
    t14 = t3 * (t8 * t8 * 9463999500.0 + t5 * t7 * 17100.0 + t14)
    t14 = t3 * (t13 * t13 * 6426945000.0 + t5 * t8 * 27000.0 + t14)
    t14 = (t5 * t5 * 3.0 + t6 * t6 * 654729075.0 + t5 * t6 * 5670.0 + t14) / t9
    return (t10 * (0.5 / t9 * t14 - 0.5) * t11 + t4) / (t11 * t10 + t4)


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
    t1 = t1 * t1
    return [
        [theta * t1 * 15.0],
        [t1 * 15.0],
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
    t4 = t2 * 2.0 + t4 * 2.0
    return [
        [t5 * t5 * 15.0 + t1 * t3 * t4 * 30.0, sigma_v * theta * t4 * 30.0, 0.0],
        [theta * t3 * t4 * 30.0, sigma_v * t4 * 30.0, 0.0],
    ]


@_form
def bla_cov_gaussian(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = sigma_e * sigma_e
    t2 = sigma_u * sigma_u
    t3 = t2 * t2
    t4 = sigma_u * t3
    t4 = t4 * t4
    t5 = sigma_v * sigma_v
    t6 = t5 * t5
    t7 = sigma_v * t6
    t7 = t7 * t7 * 945.0
    t8 = t3 * t3
    t9 = t5 * t8
    t10 = t6 * t6
    t11 = t2 * t10
    t12 = theta * theta
    t13 = t12 * t12
    t14 = theta * t13
    t14 = t14 * t14 * t4
    t15 = sigma_u * t2
    t15 = t15 * t15
    t16 = t6 * t15
    t17 = sigma_v * t5
    t17 = t17 * t17
    t18 = t3 * t17
    t19 = t4 * t12
    t20 = t13 * t13
    t21 = t4 * t20
    t22 = t4 * t13
    t23 = theta * t12
    t23 = t23 * t23
    t24 = t4 * t23
    t25 = t11 * t12
    t26 = t9 * t20
    t27 = t3 * t13 * t17
    t28 = t9 * t12
    t29 = t3 * t12 * t17 * 51300.0
    t30 = t16 * t23
    t31 = t6 * t12 * t15
    t32 = t9 * t23
    t33 = t9 * t13 * 124350.0
    t34 = t6 * t13 * t15
    t35 = t4 * 720.0 + t1 + t7 + t9 * 3825.0 + t11 * 4500.0 + t14 * 7920.0
    t35 = t16 * 8100.0 + t35 + t18 * 8550.0 + t19 * 10800.0 + t21 * 36000.0
    t35 = t22 * 42000.0 + t35 + t24 * 61200.0 + t25 * 13500.0 + t26 * 34425.0
    t35 = t27 * 42750.0 + t35 + t28 * 45900.0 + t29 + t30 * 56700.0
    t36 = t5 * t15
    t6 = t3 * t6
    t20 = t8 * 60.0 + t10 * 75.0 + t8 * t20 * 60.0 + t36 * 255.0
    t20 = t2 * t17 * 285.0 + t20 + t8 * t12 * 300.0 + t8 * t23 * 300.0
    t23 = t6 * 405.0 + t20 + t8 * t13 * 496.0 + t36 * t23 * 255.0
    t6 = t2 * t12 * t17 * 285.0 + t23 + t6 * t13 * 405.0 + t6 * t12 * 860.0
    t13 = theta * (t5 * t12 * t15 * 875.0 + t6 + t5 * t13 * t15 * 875.0) * 120.0
    t21 = t1 + t7 + t29 + t33 + t4 * 7920.0 + t14 * 720.0 + t21 * 10800.0
    t24 = t11 * 13500.0 + t21 + t9 * 34425.0 + t19 * 36000.0 + t24 * 42000.0
    t26 = t18 * 42750.0 + t24 + t16 * 56700.0 + t22 * 61200.0 + t26 * 3825.0
    t27 = t25 * 4500.0 + t26 + t30 * 8100.0 + t27 * 8550.0 + t32 * 45900.0
    return [
        [(t31 * 72900.0 + t35 + t32 * 114300.0 + t33 + t34 * 125100.0) / t2, t13],
        [t13, (t34 * 72900.0 + t27 + t28 * 114300.0 + t31 * 125100.0) / t2],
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
    t4 = t1 * t4
    t1 = t6 * t6
    t6 = t4 * t6
    t8 = t3 + t5 + t7 + t4 * 30.0 + t2 * t1 * 3.857142857142857 + t6 * 18.0
    return [
        [theta * t8],
        [t5 + t7 + t2 * 3.857142857142857 + t3 * t1 + t4 * 18.0 + t6 * 30.0],
    ]


@_form
def bla_gain_uniform(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a uniform input."""
    t1 = theta * theta
    t2 = sigma_u * sigma_u
    t3 = sigma_v * sigma_v + (t1 + 1.0) * t2
    return t3 * t3 * 15.0 - (t1 * t1 + 1.0) * 6.0 * (t2 * t2)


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
    t8 = t2 * 9.0 + t6 * t6 * 15.0 + t8 + t2 * t4 * 18.0 + t1 * t6 * 30.0
    t9 = sigma_v * t6 * 60.0
    t10 = sigma_v * t1
    t11 = t10 * t4
    return [
        [t4 * t4 * t2 * 3.857142857142857 + t8 + t1 * t4 * t6 * 18.0,
                theta * (t10 * 60.0 + t9 + t11 * 36.0), 0.0],
        [t5 * 36.0 + t3 + t7 * 60.0, t10 * 36.0 + t9 + t11 * 60.0, 0.0],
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
    t6 = t6 * t6
    t7 = t2 * t2
    t8 = t4 * t7
    t9 = sigma_v * t1
    t9 = t9 * t9
    t10 = t5 * t9
    t11 = t5 * t5
    t12 = t1 * t11
    t13 = theta * theta
    t14 = t6 * t13
    t15 = sigma_u * t4
    t15 = t15 * t15
    t16 = t2 * t15
    t17 = t13 * t13
    t18 = theta * t17
    t18 = t18 * t18 * t6
    t19 = t17 * t17
    t20 = t6 * t19
    t21 = t6 * t17
    t22 = theta * t13
    t22 = t22 * t22
    t23 = t6 * t22
    t24 = t8 * t13
    t25 = t2 * t13 * t15
    t26 = t10 * t13 * 30780.0
    t27 = t12 * t22
    t28 = t10 * t17
    t29 = t12 * t17 * 15935.142857142857
    t30 = t16 * t22
    t31 = t16 * t17
    t32 = t12 * t13
    t33 = t12 * t19
    t3 = sigma_e * sigma_e + t3 * t3 * 945.0
    t34 = t6 * 7.213358070500927 + t3 + t8 * 4500.0 + t10 * 5130.0
    t34 = t12 * 266.14285714285717 + t34 + t14 * 333.25714285714287
    t34 = t16 * 1990.2857142857142 + t34 + t18 * 13.427943485086342
    t34 = t20 * 430.3970315398887 + t34 + t21 * 1644.538775510204
    t34 = t23 * 1775.447866419295 + t34 + t24 * 8100.0 + t25 * 25596.0 + t26
    t34 = t27 * 7945.714285714285 + t34 + t28 * 10992.857142857143 + t29
    t34 = t30 * 4594.628571428571 + t34 + t31 * 30430.285714285714
    t9 = t4 * t9
    t35 = t1 * t15
    t5 = t2 * t5
    t7 = t7 * 9000.0 + t11 * 72.13358070500928 + t9 * 20520.0
    t19 = t35 * 2129.1428571428573 + t7 + t11 * t19 * 72.13358070500928
    t19 = t5 * 11941.714285714286 + t19 + t11 * t13 * 960.8192949907235
    t19 = t11 * t22 * 960.8192949907235 + t19 + t11 * t17 * 2013.5585557299844
    t22 = t9 * t13 * 20520.0 + t19 + t35 * t22 * 2129.1428571428573
    t22 = t5 * t17 * 11941.714285714286 + t22 + t5 * t13 * 34366.62857142857
    t22 = t1 * t13 * t15 * 12663.905009276437 + t22
    t22 = theta * (t35 * t17 * 12663.905009276437 + t22)
    t8 = t3 + t26 + t29 + t6 * 13.427943485086342 + t8 * 8100.0
    t20 = t18 * 7.213358070500927 + t8 + t20 * 333.25714285714287
    t16 = t10 * 10992.857142857143 + t20 + t16 * 4594.628571428571
    t23 = t14 * 430.3970315398887 + t16 + t23 * 1644.538775510204
    t24 = t12 * 622.4827458256029 + t23 + t21 * 1775.447866419295 + t24 * 4500.0
    t31 = t28 * 5130.0 + t24 + t31 * 25596.0 + t33 * 266.14285714285717
    t31 = t30 * 1990.2857142857142 + t31 + t32 * 7945.714285714285
    return [
        [(t32 * 6193.028571428571 + t34 + t33 * 622.4827458256029) / t4, t22],
        [t22, (t25 * 30430.285714285714 + t31 + t27 * 6193.028571428571) / t4],
    ]
