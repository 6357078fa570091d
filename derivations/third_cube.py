# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "x**3/3")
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
    return m * (sigma_v * sigma_v + m * m * 0.3333333333333333)


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = sigma_v * sigma_v
    t2 = sigma_v * t1
    t3 = m * m
    t2 = sigma_e * sigma_e + t2 * t2 * 1.6666666666666667
    return t3 * (t1 * t1 * 4.0 + t1 * t3) + t2


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = sigma_v * sigma_v
    t2 = t1 * t1
    t1 = sigma_v * t1
    t3 = m * m
    return m * (t2 * t2 * 30.0 + t3 * (t1 * t1 * 32.0 + t2 * 6.0 * t3))


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = sigma_v * t2
    t3 = t3 * t3
    t4 = t2 * t2
    t5 = sigma_v * t4
    t6 = m * m
    t2 = t4 * t4 * 442.0 + t1 * t2 * 6.0 + t6 * (t3 * 80.0 + t4 * 3.0 * t6)
    t3 = t1 * t1 * 3.0 + t3 * t3 * 128.33333333333334 + t1 * t3 * 10.0
    return t6 * (t5 * t5 * 640.0 + t1 * t4 * 24.0 + t6 * t2) + t3


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 + t2
    t4 = sigma_v * t1
    t5 = t1 * t1
    t4 = sigma_e * sigma_e + t4 * t4 * 1.6666666666666667
    t4 = t2 * (t5 * 4.0 + t1 * t2) + t4
    t2 = m * (t5 * 8.0 + t1 * 4.0 * t2) / t4
    return t3 / t4 * t3 + t2 * t2 * 0.5


@_form
def fim_taylor1(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = sigma_e * sigma_e + t2 * t2 * t1
    t2 = m * t2
    return m / t3 * t2 + t2 * t2 / t3 * (t1 * t1 / t3) * 8.0


@_form
def fim_taylor2(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 + t2
    t4 = t1 * t1
    t5 = sigma_e * sigma_e + t2 * (t4 * 2.0 + t1 * t2)
    t2 = m * (t4 * 4.0 + t1 * 4.0 * t2) / t5
    return t3 / t5 * t3 + t2 * t2 * 0.5


@_form
def kappa(*, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = sigma_v * t2
    t3 = t3 * t3
    t4 = t2 * t2
    t5 = m * m
    t6 = t3 * 1.6666666666666667 + t1 + t5 * (t4 * 4.0 + t2 * t5)
    t7 = sigma_v * t4
    t2 = t4 * t4 * 442.0 + t1 * t2 * 6.0 + t5 * (t3 * 80.0 + t4 * 3.0 * t5)
    t3 = t1 * t1 * 3.0 + t3 * t3 * 128.33333333333334 + t1 * t3 * 10.0
    t3 = (t5 * (t7 * t7 * 640.0 + t1 * t4 * 24.0 + t5 * t2) + t3) / t6
    return 0.5 / t6 * t3 - 0.5


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 + t2
    t4 = sigma_e * sigma_e
    t5 = sigma_v * t1
    t5 = t5 * t5
    t6 = t1 * t1
    t7 = t5 * 1.6666666666666667 + t4 + t2 * (t6 * 4.0 + t1 * t2)
    t8 = t3 / t7
    t9 = (t1 * 2.0 + t2) / t7
    t10 = t6 * 8.0
    t11 = t9 * t9 * t2
    t12 = t6 * t6
    t13 = sigma_v * t6
    t14 = t2 * (t12 * 442.0 + t1 * t4 * 6.0 + t2 * (t5 * 80.0 + t6 * 3.0 * t2))
    t15 = t4 * t4 * 3.0 + t5 * t5 * 128.33333333333334 + t4 * t5 * 10.0
    t15 = (t2 * (t13 * t13 * 640.0 + t4 * t6 * 24.0 + t14) + t15) / t7
    t6 = m * t9 * (m * (t12 * 30.0 + t2 * (t5 * 32.0 + t6 * 6.0 * t2)) / t7)
    t15 = t8 * (t1 * 4.0 * t6 + t3) + t11 * (0.5 / t7 * t15 - 0.5) * t10
    return t15 / (t3 * t8 + t10 * t11)


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_v * sigma_v
    t2 = m * m
    t3 = t1 + t2
    t4 = sigma_e * sigma_e
    t5 = sigma_v * t1
    t5 = t5 * t5
    t6 = t1 * t1
    t7 = t5 * 1.6666666666666667 + t4 + t2 * (t6 * 4.0 + t1 * t2)
    t8 = (t1 * 2.0 + t2) / t7
    t9 = t6 * 8.0
    t3 = t3 / t7 * t3
    t8 = t8 * t8 * t2
    t10 = sigma_v * t6
    t1 = t6 * t6 * 442.0 + t1 * t4 * 6.0 + t2 * (t5 * 80.0 + t6 * 3.0 * t2)
    t5 = t4 * t4 * 3.0 + t5 * t5 * 128.33333333333334 + t4 * t5 * 10.0
    t5 = (t2 * (t10 * t10 * 640.0 + t4 * t6 * 24.0 + t2 * t1) + t5) / t7
    return (t8 * (0.5 / t7 * t5 - 0.5) * t9 + t3) / (t9 * t8 + t3)


@_form
def predictor(*, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = _u1 * _u1
    t2 = sigma_v * sigma_v
    t3 = theta * theta
    t4 = _u0 * _u0
    t5 = theta * _u0
    t6 = theta * t3 * (_u0 * t4) * 0.3333333333333333
    t5 = _u1 * t1 * 0.3333333333333333 + _u1 * t2 + t6 + t5 * t2 + t5 * t1
    return _u1 * t3 * t4 + t5


@_form
def bla_gaussian(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)
    return [
        [theta * t1],
        [t1],
    ]


@_form
def bla_gain_gaussian(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    return sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)


@_form
def bla_jacobian_gaussian(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = theta * theta
    t2 = sigma_u * sigma_u
    return [
        [sigma_v * sigma_v + (t1 + 1.0) * t2 + t1 * t2 * 2.0, sigma_v * theta * 2.0, 0.0],
        [theta * t2 * 2.0, sigma_v * 2.0, 0.0],
    ]


@_form
def bla_cov_gaussian(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a gaussian input."""
    t1 = sigma_e * sigma_e
    t2 = sigma_u * sigma_u
    t3 = sigma_u * t2
    t3 = t3 * t3
    t4 = sigma_v * sigma_v
    t5 = sigma_v * t4
    t5 = t5 * t5 * 1.6666666666666667
    t6 = t2 * t2
    t7 = t4 * t6
    t8 = t7 * 3.0
    t9 = t4 * t4
    t10 = t2 * 4.0 * t9
    t11 = theta * theta
    t12 = t3 * 6.0
    t13 = t11 * t11
    t14 = theta * t11
    t14 = t14 * t14 * t3
    t15 = t2 * t9
    t16 = t7 * t11 * 18.0
    t17 = t3 * 0.6666666666666666 + t1 + t5 + t8 + t10 + t12 * t11
    t17 = t3 * t13 * 14.0 + t17 + t14 * 4.666666666666667 + t15 * t11 * 12.0
    t18 = t6 * 4.0
    t4 = t2 * t4
    t6 = 8.0 * t9 + t18 + t18 * t13 + t4 * 12.0 + t6 * t11 * 14.666666666666666
    t6 = theta * (t4 * t11 * 12.0 + t6)
    t15 = t1 + t5 + t16 + t3 * 4.666666666666667 + t12 * t13 + t15 * 12.0
    t8 = t3 * t11 * 14.0 + t15 + t7 * 15.0 + t14 * 0.6666666666666666 + t8 * t13
    return [
        [(t7 * t13 * 15.0 + t17 + t16) / t2, t6],
        [t6, (t10 * t11 + t8) / t2],
    ]


@_form
def bla_uniform(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a uniform input."""
    t1 = sigma_u * sigma_u
    t2 = sigma_v * sigma_v
    t3 = theta * theta * t1
    return [
        [theta * (t1 + t2 + t3 * 0.6)],
        [t2 + t3 + t1 * 0.6],
    ]


@_form
def bla_gain_uniform(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a uniform input."""
    return sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0)


@_form
def bla_jacobian_uniform(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a uniform input."""
    t1 = sigma_u * sigma_u
    return [
        [sigma_v * sigma_v + t1 + theta * theta * t1 * 1.8, sigma_v * theta * 2.0, 0.0],
        [theta * t1 * 2.0, sigma_v * 2.0, 0.0],
    ]


@_form
def bla_cov_uniform(*, sigma_e, sigma_u, sigma_v, theta):
    """Long-run covariance of the estimated BLA, for a uniform input."""
    t1 = sigma_v * sigma_v
    t2 = sigma_v * t1
    t3 = sigma_u * sigma_u
    t4 = sigma_u * t3
    t4 = t4 * t4
    t5 = t1 * t1
    t6 = t3 * t5
    t7 = t6 * 4.0
    t8 = t3 * t3
    t9 = t1 * 1.8 * t8
    t10 = theta * theta
    t11 = t4 * t10
    t12 = theta * t10
    t12 = t12 * t12 * t4
    t13 = t10 * t10
    t14 = t4 * t13
    t15 = t1 * t8
    t6 = t6 * 7.2
    t16 = t15 * t10 * 10.8
    t2 = sigma_e * sigma_e + t2 * t2 * 1.6666666666666667
    t17 = t4 * 0.06857142857142857 + t2 + t7 + t9 + t11 * 1.44
    t17 = t12 * 0.10514285714285715 + t17 + t14 * 1.6685714285714286
    t1 = t1 * t3 * 7.2
    t5 = t5 * 8.0 + t8 * 0.4114285714285714 + t1 + t8 * t13 * 0.4114285714285714
    t1 = theta * (t8 * t10 * 2.185142857142857 + t5 + t1 * t10)
    t12 = t2 + t6 + t16 + t4 * 0.10514285714285715 + t12 * 0.06857142857142857
    t11 = t15 * 3.857142857142857 + t12 + t14 * 1.44 + t11 * 1.6685714285714286
    return [
        [(t15 * t13 * 3.857142857142857 + t17 + t6 * t10 + t16) / t3, t1],
        [t1, (t7 * t10 + t11 + t9 * t13) / t3],
    ]
