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
import math

import numpy as np

_SYMBOLS = {"c0", "c1", "c2", "c3", "m", "sigma_e", "sigma_u", "sigma_v", "theta", "u"}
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
def mean(*, c0, c1, c2, c3, m, sigma_v):
    """Mean of y given m."""
    t1 = sigma_v * sigma_v * (c3 * 3.0 * m + c2)
    return m * (m * (c3 * m + c2) + c1) + c0 + t1


@_form
def variance(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = c3 * 3.0 * m
    t2 = m * (c2 * 2.0 + t1) + c1
    t1 = c2 + t1
    t3 = sigma_v * sigma_v
    t4 = t3 * t3
    t5 = sigma_v * t3
    t5 = sigma_e * sigma_e + c3 * c3 * (t5 * t5) * 15.0
    return t2 * (c3 * t4 * 6.0 + t3 * t2) + t5 + t4 * 2.0 * (t1 * t1)


@_form
def third_moment(*, c1, c2, c3, m, sigma_v):
    """Third central moment of y given m."""
    t1 = c3 * 3.0 * m
    t2 = c2 + t1
    t1 = m * (c2 * 2.0 + t1) + c1
    t3 = sigma_v * sigma_v
    t4 = sigma_v * t3
    t4 = t4 * t4
    t3 = t3 * t3
    t1 = c3 * c3 * (t3 * t3) * 270.0 + t1 * (c3 * t4 * 72.0 + 6.0 * t3 * t1)
    return t2 * (t4 * 8.0 * (t2 * t2) + t1)


@_form
def fourth_moment(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = c3 * 3.0 * m
    t2 = m * (c2 * 2.0 + t1) + c1
    t1 = c2 + t1
    t3 = sigma_e * sigma_e
    t4 = sigma_v * sigma_v
    t5 = t4 * t4
    t6 = t5 * t5
    t7 = c3 * c3
    t8 = sigma_v * t4
    t8 = t8 * t8
    t9 = sigma_v * t5
    t9 = t9 * t9
    t1 = t1 * t1
    t4 = t3 * 6.0 * t4 + t6 * t7 * 630.0 + t2 * (c3 * t8 * 60.0 + 3.0 * t5 * t2)
    t10 = c3 * t7 * t9 * 3780.0 + c3 * t3 * t5 * 36.0
    t11 = t3 * t3 * 3.0 + t7 * t7 * (t8 * t8) * 10395.0 + t3 * t7 * t8 * 90.0
    t11 = t2 * (t2 * (t8 * 60.0 * t1 + t4) + t10 + c3 * t6 * 936.0 * t1) + t11
    return t1 * (t3 * t5 * 12.0 + t7 * t9 * 4500.0 + t6 * 60.0 * t1) + t11


@_form
def fim(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = c2 * 2.0
    t2 = sigma_v * sigma_v
    t3 = c3 * 3.0 * m
    t4 = m * (t1 + t3)
    t5 = c3 * t2 * 3.0 + c1 + t4
    t4 = c1 + t4
    t3 = c2 + t3
    t6 = t2 * t2
    t7 = sigma_v * t2
    t8 = c3 * 6.0
    t7 = sigma_e * sigma_e + c3 * c3 * (t7 * t7) * 15.0
    t3 = t4 * (t8 * t6 + t2 * t4) + t7 + 2.0 * t6 * (t3 * t3)
    t8 = t8 * m
    t2 = (t1 + t8) * (c3 * t6 * 12.0 + t2 * (c1 * 2.0 + m * (c2 * 4.0 + t8)))
    t2 = t2 / t3
    return t5 / t3 * t5 + t2 * t2 * 0.5


@_form
def fim_taylor1(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = c2 * 2.0
    t2 = m * (c3 * 3.0 * m + t1) + c1
    t3 = sigma_v * sigma_v
    t4 = sigma_e * sigma_e + t2 * t2 * t3
    t5 = c3 * 6.0 * m
    t1 = t1 + t5
    t5 = (c1 * 2.0 + m * (c2 * 4.0 + t5)) / t4
    return t2 / t4 * t2 + t3 * t3 * 0.5 * (t1 * t1 * (t5 * t5))


@_form
def fim_taylor2(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = c2 * 2.0
    t2 = c3 * 3.0 * m
    t3 = m * (t1 + t2)
    t4 = c1 + t3
    t2 = c2 + t2
    t5 = sigma_v * sigma_v
    t6 = t5 * t5
    t2 = sigma_e * sigma_e + t4 * t4 * t5 + t6 * 2.0 * (t2 * t2)
    t3 = c3 * t5 * 3.0 + c1 + t3
    t4 = c3 * 6.0 * m
    t5 = (t1 + t4) * (c3 * t6 * 6.0 + t5 * (c1 * 2.0 + m * (c2 * 4.0 + t4)))
    t5 = t5 / t2
    return t3 / t2 * t3 + t5 * t5 * 0.5


@_form
def kappa(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = c3 * 3.0 * m
    t2 = m * (c2 * 2.0 + t1) + c1
    t1 = c2 + t1
    t3 = sigma_e * sigma_e
    t4 = sigma_v * sigma_v
    t5 = t4 * t4
    t6 = c3 * c3
    t7 = sigma_v * t4
    t7 = t7 * t7
    t1 = t1 * t1
    t8 = t6 * t7 * 15.0 + t3 + t2 * (c3 * t5 * 6.0 + t4 * t2) + t5 * 2.0 * t1
    t9 = t5 * t5
    t10 = sigma_v * t5
    t10 = t10 * t10
    t4 = t3 * t4 * 6.0 + t6 * t9 * 630.0 + t2 * (c3 * t7 * 60.0 + t5 * 3.0 * t2)
    t11 = c3 * t6 * t10 * 3780.0 + c3 * t3 * t5 * 36.0
    t12 = t3 * t3 * 3.0 + t6 * t6 * (t7 * t7) * 10395.0 + t3 * t6 * t7 * 90.0
    t12 = t2 * (t2 * (t7 * 60.0 * t1 + t4) + t11 + c3 * t9 * 936.0 * t1) + t12
    t12 = t1 * (t3 * t5 * 12.0 + t6 * t10 * 4500.0 + t9 * 60.0 * t1) + t12
    return t12 / t8 * (0.5 / t8) - 0.5


@_form
def gamma(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_v * sigma_v
    t2 = c3 * t1
    t3 = c3 * 3.0 * m
    t4 = m * (c2 * 2.0 + t3)
    t5 = t2 * 3.0 + c1 + t4
    t6 = c1 + t4
    t3 = c2 + t3
    t7 = sigma_e * sigma_e
    t8 = t1 * t1
    t9 = c3 * c3
    t10 = sigma_v * t1
    t10 = t10 * t10
    t11 = t3 * t3
    t12 = t9 * t10 * 15.0 + t7 + t6 * (c3 * 6.0 * t8 + t1 * t6) + 2.0 * t8 * t11
    t13 = t5 / t12
    t4 = (t2 * 6.0 + c1 + t4) / t12
    t2 = 8.0 * t8
    t14 = t4 * t4 * t11
    t15 = t8 * t8
    t16 = c3 * t10
    t17 = t9 * t15
    t18 = sigma_v * t8
    t18 = t18 * t18
    t19 = t1 * 6.0 * t7 + t17 * 630.0 + t6 * (t16 * 60.0 + 3.0 * t8 * t6)
    t20 = c3 * t9 * t18 * 3780.0 + c3 * t7 * t8 * 36.0
    t21 = t7 * t7 * 3.0 + t9 * t9 * (t10 * t10) * 10395.0
    t20 = t6 * (t6 * (t10 * 60.0 * t11 + t19) + t20 + c3 * t15 * 936.0 * t11)
    t15 = t11 * (t7 * t8 * 12.0 + t9 * t18 * 4500.0 + t15 * 60.0 * t11)
    t11 = t3 * (t17 * 270.0 + t6 * (t16 * 72.0 + 6.0 * t8 * t6) + 8.0 * t10 * t11)
    t15 = (t7 * t9 * t10 * 90.0 + t21 + t20 + t15) / t12 * (0.5 / t12) - 0.5
    t15 = t13 * (t1 * 4.0 * (t3 * t4 * (t11 / t12)) + t5) + t14 * t15 * t2
    return t15 / (t5 * t13 + t2 * t14)


@_form
def gamma_no_skew(*, c1, c2, c3, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_v * sigma_v
    t2 = c3 * t1
    t3 = c3 * 3.0 * m
    t4 = m * (c2 * 2.0 + t3)
    t5 = t2 * 3.0 + c1 + t4
    t6 = c1 + t4
    t3 = c2 + t3
    t7 = sigma_e * sigma_e
    t8 = t1 * t1
    t9 = c3 * c3
    t10 = sigma_v * t1
    t10 = t10 * t10
    t3 = t3 * t3
    t11 = t9 * t10 * 15.0 + t7 + t6 * (c3 * 6.0 * t8 + t1 * t6) + 2.0 * t8 * t3
    t4 = (t2 * 6.0 + c1 + t4) / t11
    t2 = 8.0 * t8
    t5 = t5 / t11 * t5
    t4 = t4 * t4 * t3
    t12 = t8 * t8
    t13 = sigma_v * t8
    t13 = t13 * t13
    t14 = t6 * (c3 * t10 * 60.0 + 3.0 * t8 * t6)
    t14 = t6 * (t1 * 6.0 * t7 + t9 * t12 * 630.0 + t14 + t10 * 60.0 * t3)
    t14 = c3 * t9 * t13 * 3780.0 + c3 * t7 * t8 * 36.0 + t14
    t1 = t7 * t7 * 3.0 + t9 * t9 * (t10 * t10) * 10395.0
    t14 = t7 * t9 * t10 * 90.0 + t1 + t6 * (c3 * t12 * 936.0 * t3 + t14)
    t14 = t3 * (t7 * t8 * 12.0 + t9 * t13 * 4500.0 + t12 * 60.0 * t3) + t14
    return (t4 * (t14 / t11 * (0.5 / t11) - 0.5) * t2 + t5) / (t2 * t4 + t5)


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
    t1 = t1 * 3.0 + c1
    return [
        [theta * t1],
        [t1],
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
    t10 = t10 * t10
    t11 = 6.0 * t9 * t10
    t12 = sigma_v * t1
    t12 = t12 * t12 * t9 * 15.0
    t13 = t1 * t2
    t14 = t13 * t3
    t15 = t14 * 4.0
    t16 = c1 * c3
    t17 = t16 * t7 * 6.0
    t18 = theta * theta
    t19 = theta * t18
    t20 = t18 * t18
    t21 = t5 * t18 * 12.0
    t22 = t1 * t4 * t9
    t23 = t3 * t7 * t9
    t24 = t19 * t19
    t10 = t9 * t10
    t25 = t10 * t18
    t26 = t10 * t20
    t16 = t16 * t1
    t27 = t16 * t3
    t28 = t27 * 6.0
    t29 = t23 * t18
    t30 = t22 * t20
    t31 = t22 * t18 * 162.0
    t32 = sigma_e * sigma_e + c1 * c1 * t1
    t19 = t32 + t6 + t8 + t11 + t12 + t15 + t17 + t5 * 8.0 * t19 + t5 * t20 * 10.0
    t19 = t19 + t21 + t22 * 27.0 + t23 * 36.0 + t10 * t24 * 42.0 + t25 * 54.0
    t19 = t26 * 126.0 + t19 + t28 + t14 * t18 * 12.0 + t29 * 108.0 + t30 * 135.0
    t33 = t2 * t3 * 4.0
    t34 = t4 * t9
    t2 = theta * t2
    t1 = t1 * t3 * t9
    t16 = t13 * 4.0 + t33 + t34 * 18.0 + t7 * t9 * 36.0 + t33 * t18 + t16 * 6.0
    t34 = t2 * t3 * 7.0 + t16 + t34 * t20 * 18.0 + t1 * 54.0 + t34 * t18 * 66.0
    t34 = theta * 2.0 * (t1 * t18 * 54.0 + t34)
    t20 = t32 + t8 + t12 + t17 + t21 + t31 + t5 * 10.0 + t10 * 42.0 + t6 * t20
    t23 = t11 * t24 + t20 + t2 * t4 * 8.0 + t14 * 12.0 + t26 * 54.0 + t23 * 108.0
    t30 = t25 * 126.0 + t23 + t22 * 135.0 + t15 * t18 + t27 * 18.0 + t30 * 27.0
    return [
        [(t19 + t31 + t27 * t18 * 18.0) / t3, t34],
        [t34, (t29 * 36.0 + t30 + t28 * t18) / t3],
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
    t9 = t9 * t9 * t4
    t10 = t1 * t2
    t11 = t10 * 4.0 * t6
    t12 = c1 * c3
    t13 = t12 * t3 * 6.0
    t14 = t3 * t4
    t15 = t14 * t6
    t16 = theta * theta
    t17 = theta * t16
    t18 = t2 * 3.2
    t19 = t2 * 7.2 * t7 * t16
    t20 = t16 * t16
    t21 = t2 * t7
    t22 = t1 * t4
    t23 = t22 * t7
    t24 = t9 * t16
    t25 = t17 * t17 * t9
    t26 = t9 * t20
    t12 = t12 * t1
    t27 = t12 * 6.0 * t6
    t28 = t10 * 7.2 * t6
    t29 = t23 * t20
    t30 = t15 * t16
    t31 = t23 * t16 * 97.2
    t32 = t12 * t6
    t5 = sigma_e * sigma_e + c1 * c1 * t1 + t2 * t3 * 2.0 + t5 * t5 * t4 * 15.0
    t3 = t5 + t8 + t9 * 0.6171428571428571 + t11 + t13 + t15 * 36.0
    t3 = t18 * t7 * t17 + t3 + t19 + t21 * t20 * 1.2571428571428571 + t23 * 16.2
    t3 = t24 * 12.96 + t3 + t25 * 0.9462857142857143 + t26 * 15.017142857142858
    t3 = t3 + t27 + t28 * t16 + t29 * 34.714285714285715 + t30 * 64.8 + t31
    t18 = t18 * t6
    t4 = t4 * t7
    t2 = theta * t2
    t22 = t22 * t6
    t12 = t10 * 8.0 + t14 * 72.0 + t18 + t4 * 3.702857142857143 + t12 * 12.0
    t12 = t18 * t16 + t12 + t2 * t6 * 5.257142857142857 + t22 * 64.8
    t12 = t4 * t20 * 3.702857142857143 + t12 + t4 * t16 * 19.666285714285713
    t12 = theta * (t22 * t16 * 64.8 + t12)
    t21 = t5 + t13 + t19 + t28 + t31 + t21 * 1.2571428571428571
    t7 = t9 * 0.9462857142857143 + t21 + t8 * t20 + t2 * 3.2 * t7
    t15 = t25 * 0.6171428571428571 + t7 + t23 * 34.714285714285715 + t15 * 64.8
    t30 = t26 * 12.96 + t15 + t24 * 15.017142857142858 + t11 * t16 + t30 * 36.0
    return [
        [(t32 * t16 * 10.8 + t3) / t6, t12],
        [t12, (t32 * 10.8 + t30 + t29 * 16.2 + t27 * t16) / t6],
    ]
