# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "sign(x)")
# Input: sw.Gaussian(var="sigma_u**2")
# Input: sw.Uniform(var="sigma_u**2")
# bla_cov_gaussian is left out: it has no closed form here, but lambdify gives its values.
# bla_uniform is left out: it has no closed form here, but lambdify gives its values.
# bla_gain_uniform is left out: it has no closed form here, but lambdify gives its values.
# bla_jacobian_uniform is left out: it has no closed form here, but lambdify gives its values.
# bla_cov_uniform is left out: it has no closed form here, but lambdify gives its values.

import functools
import inspect
import math

import numpy as np
from scipy import special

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


def _refine(f, value, size, *p):
    """A formula's value, or f(*p) where its terms, which add up to size, have cancelled."""
    value, size, *p = map(np.array, np.broadcast_arrays(value, size, *p))
    lost = size > 20000.0 * abs(value)
    if lost.any():
        better, rough = f(*(each[lost] for each in p)), value[lost]
        value[lost] = np.where(abs(better - rough) <= 7.105427357601002e-15 * size[lost],
                better, rough)
    return value


def _delayed(u, lag):
    """u(t - lag) from rest, with time along the last axis."""
    return np.pad(u, [(0, 0)] * (u.ndim - 1) + [(lag, 0)])[..., : u.shape[-1]]


def _by_quadrature1(p0, p1, p2):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p2 * 0.7071067811865476
    t4 = np.copysign(0.5, t3)
    t3 = special.erfcx(np.abs(t3)) * np.exp(-t3 * t3) * t4
    t5 = 0.5 + t4 - t3
    t1 = 1.0 + t1
    t3 = 0.5 - t4 + t3
    t4 = t1 * t3 - t2 * t5
    return t2 * t2 * t5 - t4 * t4 + t1 * t1 * t3 + p1 * p1


def _by_quadrature2(p0, p1):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p1 * 0.7071067811865476
    t4 = np.copysign(0.5, t3)
    t3 = special.erfcx(np.abs(t3)) * np.exp(-t3 * t3) * t4
    t5 = 0.5 + t4 - t3
    t1 = 1.0 + t1
    t3 = 0.5 - t4 + t3
    t4 = t1 * t3 - t2 * t5
    t6 = t2 * t2
    t7 = t1 * t1
    t4 = t4 * (3.0 * (t5 * t6 + t3 * t7) - t4 * t4 * 2.0)
    return t2 * t6 * t5 - t1 * t7 * t3 + t4


def _by_quadrature3(p0, p1, p2):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p2 * 0.7071067811865476
    t4 = np.copysign(0.5, t3)
    t3 = special.erfcx(np.abs(t3)) * np.exp(-t3 * t3) * t4
    t5 = 0.5 + t4 - t3
    t1 = 1.0 + t1
    t3 = 0.5 - t4 + t3
    t4 = t1 * t3 - t2 * t5
    t6 = t4 * t4
    t7 = t2 * t2
    t8 = t5 * t7
    t9 = t1 * t1
    t10 = t3 * t9
    t11 = p1 * p1
    t1 = 4.0 * (t2 * t7 * t5 - t1 * t9 * t3)
    t1 = t11 * t11 * 3.0 + t4 * (t4 * (6.0 * (t8 + t10) - 3.0 * t6) + t1)
    return 6.0 * (t8 - t6 + t10) * t11 + t1 + (t7 * t7 * t5 + t9 * t9 * t3)


def _by_quadrature4(p0, p1, p2):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p2 * 0.7071067811865476
    t4 = np.copysign(0.5, t3)
    t5 = np.exp(-t3 * t3)
    t3 = special.erfcx(np.abs(t3)) * t5 * t4
    t6 = 0.5 + t4 - t3
    t1 = 1.0 + t1
    t3 = 0.5 - t4 + t3
    t4 = t1 * t3 - t2 * t6
    t5 = 0.3989422804014327 * t5
    t3 = t2 * t2 * t6 - t4 * t4 + t1 * t1 * t3 + p1 * p1
    t4 = t5 * (t2 / p2 * t2 - t1 / p2 * t1) + 2.0 * t4 * (t5 / p2 * (t2 + t1))
    t4 = t4 / t3
    return t4 * t4 * 0.5 + t5 / t3 * (t5 / (p2 * p2)) * 4.0


def _by_quadrature5(p0, p1, p2):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p2 * 0.7071067811865476
    t4 = np.copysign(0.5, t3)
    t3 = special.erfcx(np.abs(t3)) * np.exp(-t3 * t3) * t4
    t5 = 0.5 + t4 - t3
    t1 = 1.0 + t1
    t3 = 0.5 - t4 + t3
    t4 = t1 * t3 - t2 * t5
    t6 = p1 * p1
    t7 = t4 * t4
    t8 = t2 * t2
    t9 = t5 * t8
    t10 = t1 * t1
    t11 = t3 * t10
    t12 = t9 - t7 + t11
    t13 = t6 + t12
    t1 = 4.0 * (t2 * t8 * t5 - t1 * t10 * t3)
    t1 = t6 * t6 * 3.0 + t4 * (t4 * (6.0 * (t9 + t11) - 3.0 * t7) + t1)
    t3 = (6.0 * t12 * t6 + t1 + (t8 * t8 * t5 + t10 * t10 * t3)) / t13
    return 0.5 / t13 * t3 - 0.5


def _by_quadrature6(p0, p1, p2):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p2 * 0.7071067811865476
    t4 = np.copysign(0.5, t3)
    t5 = np.exp(-t3 * t3)
    t3 = special.erfcx(np.abs(t3)) * t5 * t4
    t6 = 0.5 + t4 - t3
    t1 = 1.0 + t1
    t3 = 0.5 - t4 + t3
    t4 = t1 * t3 - t2 * t6
    t5 = 0.3989422804014327 * t5
    t7 = p1 * p1
    t8 = t4 * t4
    t9 = t2 * t2
    t10 = t6 * t9
    t11 = t1 * t1
    t12 = t3 * t11
    t13 = t10 - t8 + t12
    t14 = t7 + t13
    t15 = t5 * (t2 / p2 * t2 - t1 / p2 * t1) + 2.0 * t4 * (t5 / p2 * (t2 + t1))
    t15 = t15 / t14
    t16 = t5 / t14
    t5 = t5 / (p2 * p2) * t16 * 4.0
    t12 = t10 + t12
    t1 = t2 * t9 * t6 - t1 * t11 * t3
    t2 = t7 * t7 * 3.0 + t4 * (4.0 * t1 + t4 * (6.0 * t12 - 3.0 * t8))
    t3 = (6.0 * t13 * t7 + t2 + (t9 * t9 * t6 + t11 * t11 * t3)) / t14
    t16 = 2.0 / p2 * ((t4 * (3.0 * t12 - 2.0 * t8) + t1) / t14 * t16)
    t16 = t15 * (t15 * (0.5 / t14 * t3 - 0.5) * 0.5 + t16) + t5
    return t16 / (t15 * t15 * 0.5 + t5)


def _by_quadrature7(p0, p1, p2):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p2 * 0.7071067811865476
    t4 = np.copysign(0.5, t3)
    t5 = np.exp(-t3 * t3)
    t3 = special.erfcx(np.abs(t3)) * t5 * t4
    t6 = 0.5 + t4 - t3
    t1 = 1.0 + t1
    t3 = 0.5 - t4 + t3
    t4 = t1 * t3 - t2 * t6
    t5 = 0.3989422804014327 * t5
    t7 = p1 * p1
    t8 = t4 * t4
    t9 = t2 * t2
    t10 = t6 * t9
    t11 = t1 * t1
    t12 = t3 * t11
    t13 = t10 - t8 + t12
    t14 = t7 + t13
    t15 = t5 * (t2 / p2 * t2 - t1 / p2 * t1) + 2.0 * t4 * (t5 / p2 * (t2 + t1))
    t15 = t15 / t14
    t15 = t15 * t15
    t5 = t5 / t14 * (t5 / (p2 * p2)) * 4.0
    t1 = 4.0 * (t2 * t9 * t6 - t1 * t11 * t3)
    t1 = t7 * t7 * 3.0 + t4 * (t4 * (6.0 * (t10 + t12) - 3.0 * t8) + t1)
    t3 = (6.0 * t13 * t7 + t1 + (t9 * t9 * t6 + t11 * t11 * t3)) / t14
    return (t15 * (0.5 / t14 * t3 - 0.5) * 0.5 + t5) / (0.5 * t15 + t5)


@_form
def mean(*, m, sigma_v):
    """Mean of y given m."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t1 = special.erfcx(np.abs(t1)) * np.exp(-t1 * t1) * t2
    t1 = 0.5 + t2 - t1 - (0.5 - t2 + t1)
    t1 = np.where(sigma_v * sigma_v == 0.0, np.sign(m), t1)
    return np.where(np.isnan(m + sigma_v) | (sigma_v < 0.0), np.nan, t1)


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t1 = special.erfcx(np.abs(t1)) * np.exp(-t1 * t1) * t2
    t3 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t2 = sigma_e * sigma_e
    t1 = 4.0 * (t3 + t1) * (t3 * t1) + t2
    t1 = _refine(_by_quadrature1, t1, t1, m, sigma_e, sigma_v)
    t3 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t3, np.nan, np.where(sigma_v * sigma_v == 0.0, t2, t1))


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t1 = special.erfcx(np.abs(t1)) * np.exp(-t1 * t1) * t2
    t3 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t2 = t3 * t3
    t4 = t1 * t1
    t1 = t3 * t1
    t3 = 8.0 * (t4 - t2) * t1
    t1 = _refine(_by_quadrature2, t3, 8.0 * (t2 + t4) * t1, m, sigma_v)
    t1 = np.where(sigma_v * sigma_v == 0.0, 0.0, t1)
    return np.where(np.isnan(m + sigma_v) | (sigma_v < 0.0), np.nan, t1)


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t1 = special.erfcx(np.abs(t1)) * np.exp(-t1 * t1) * t2
    t3 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t2 = t3 * t1
    t4 = sigma_e * sigma_e
    t5 = t4 * t4 * 3.0
    t6 = 16.0 * (t3 * t3 * t3 + t1 * t1 * t1) * t2 + t5
    t6 = 24.0 * (t3 + t1) * t2 * t4 + t6
    t6 = _refine(_by_quadrature3, t6, t6, m, sigma_e, sigma_v)
    t4 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t4, np.nan, np.where(sigma_v * sigma_v == 0.0, t5, t6))


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = np.exp(-t1 * t1)
    t1 = special.erfcx(np.abs(t1)) * t3 * t2
    t4 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t2 = t4 + t1
    t5 = sigma_e * sigma_e + 4.0 * t2 * (t4 * t1)
    t3 = 0.3989422804014327 * t3
    t6 = sigma_v * sigma_v
    t7 = t3 / t5
    t4 = 2.0 * (t1 - t4)
    t1 = t4 / t6
    t8 = np.abs(t5)
    t9 = t3 / t8
    t10 = t7 * t7
    t2 = 2.0 * t2 * (np.abs(t4) / t6) * t10
    t2 = 4.0 * (t5 * t1 * (t4 / t8) * (t9 * t9) + t2)
    t1 = t7 * (t3 / t6 * 4.0 + t7 * t4 * t1 * 2.0)
    t2 = 4.0 * (t5 / t6 * t10 * 4.0 + t2)
    t2 = _refine(_by_quadrature4, t1, t2, m, sigma_e, sigma_v)
    t1 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t1, np.nan, np.where(t6 == 0.0, 0.0, t2))


@_form
def fim_taylor1():
    """Gaussian information about m, to first order in v."""
    return 0.0


@_form
def fim_taylor2():
    """Gaussian information about m, to second order in v."""
    return 0.0


@_form
def kappa(*, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t1 = special.erfcx(np.abs(t1)) * np.exp(-t1 * t1) * t2
    t3 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t2 = sigma_e * sigma_e
    t4 = t3 + t1
    t5 = t3 * t1
    t6 = 4.0 * t4 * t5 + t2
    t1 = t2 * t2 * 3.0 + 16.0 * (t3 * t3 * t3 + t1 * t1 * t1) * t5
    t1 = 24.0 * t4 * t5 * t2 + t1
    t2 = t1 / t6 * (0.5 / t6)
    t5 = np.abs(t6)
    t6 = 4.0 * (np.abs(t1) / t5 * (t6 / t5) * (2.0 / t5) * 0.5 + t2 + 0.5)
    t6 = _refine(_by_quadrature5, t2 - 0.5, t6, m, sigma_e, sigma_v)
    t2 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t2, np.nan, np.where(sigma_v * sigma_v == 0.0, 1.0, t6))


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = np.exp(-t1 * t1)
    t1 = special.erfcx(np.abs(t1)) * t3 * t2
    t4 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t2 = sigma_e * sigma_e
    t5 = t4 + t1
    t6 = t4 * t1
    t7 = 4.0 * t5 * t6 + t2
    t3 = 0.3989422804014327 * t3
    t8 = sigma_v * sigma_v
    t9 = t3 / t7
    t10 = 2.0 * (t1 - t4)
    t11 = t10 / t8
    t12 = t3 / t8 * 4.0
    t13 = t9 * (t9 * t10 * t11 * 2.0 + t12)
    t14 = t4 * t4
    t15 = t1 * t1
    t1 = t2 * t2 * 3.0 + 16.0 * (t4 * t14 + t1 * t15) * t6 + 24.0 * t5 * t6 * t2
    t4 = t1 / t7 * (0.5 / t7)
    t2 = t4 - 0.5
    t16 = 8.0 * (t15 - t14) * t6
    t12 = t9 * (t9 * t11 * (t10 * t2 * 2.0 + t16 / t7 * 4.0) + t12)
    t5 = 2.0 * t5
    t17 = np.abs(t10)
    t18 = np.abs(t7)
    t3 = t3 / t18
    t9 = t9 * t9
    t3 = t3 * t3
    t19 = 4.0 * (t17 / t8 * t5 * t9 + t7 * t11 * (t10 / t18) * t3)
    t20 = t7 / t8 * t9
    t21 = 4.0 * t20
    t4 = np.abs(t1) / t18 * (t7 / t18) * (2.0 / t18) * 0.5 + t4 + 0.5
    t16 = np.abs(t16)
    t6 = t16 / t18 * (t5 / t8) + t17 / t18 * (8.0 * (t14 + t15) * t6 / t8)
    t17 = 4.0 * t6 * t3 + t16 / t7 * t20 * (t17 / t7) * 12.0
    t17 = t19 * np.abs(t2) + t10 * t11 * t9 * t4 * 2.0 + t17 + t21
    t21 = 4.0 * (t17 / np.abs(t13) + np.abs(t12) / t13 * ((t19 + t21) / t13))
    t19 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    t21 = _refine(_by_quadrature6, t12 / t13, t21, m, sigma_e, sigma_v)
    return np.where(t19, np.nan, t21)


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = np.exp(-t1 * t1)
    t1 = special.erfcx(np.abs(t1)) * t3 * t2
    t4 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t2 = sigma_e * sigma_e
    t5 = t4 + t1
    t6 = t4 * t1
    t7 = 4.0 * t5 * t6 + t2
    t3 = 0.3989422804014327 * t3
    t8 = sigma_v * sigma_v
    t9 = t3 / t7
    t10 = 2.0 * (t1 - t4)
    t11 = t10 / t8
    t12 = t9 * t10 * t11
    t13 = t3 / t8 * 4.0
    t14 = t9 * (2.0 * t12 + t13)
    t1 = t2 * t2 * 3.0 + 16.0 * (t4 * t4 * t4 + t1 * t1 * t1) * t6
    t1 = 24.0 * t5 * t6 * t2 + t1
    t2 = t1 / t7 * (0.5 / t7)
    t6 = t2 - 0.5
    t13 = t9 * (t12 * t6 * 2.0 + t13)
    t12 = np.abs(t7)
    t3 = t3 / t12
    t9 = t9 * t9
    t3 = t7 * t11 * (t10 / t12) * (t3 * t3)
    t3 = 4.0 * (2.0 * t5 * (np.abs(t10) / t8) * t9 + t3)
    t8 = t7 / t8 * t9 * 4.0
    t2 = np.abs(t1) / t12 * (t7 / t12) * (2.0 / t12) * 0.5 + t2 + 0.5
    t2 = (t3 * np.abs(t6) + t10 * t11 * t9 * t2 * 2.0 + t8) / np.abs(t14)
    t2 = 4.0 * (np.abs(t13) / t14 * ((t3 + t8) / t14) + t2)
    t8 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    t2 = _refine(_by_quadrature7, t13 / t14, t2, m, sigma_e, sigma_v)
    return np.where(t8, np.nan, t2)


@_form
def predictor(*, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0 + _u1
    t2 = t1 / sigma_v * 0.7071067811865476
    t3 = np.copysign(0.5, t2)
    t2 = special.erfcx(np.abs(t2)) * np.exp(-t2 * t2) * t3
    t2 = t3 + 0.5 - t2 - (0.5 - t3 + t2)
    t3 = np.isnan(sigma_v + theta + _u0 + _u1) | (sigma_v < 0.0)
    t2 = np.where(sigma_v * sigma_v == 0.0, np.sign(t1), t2)
    return np.where(t3, np.nan, t2)


@_form
def bla_gaussian(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t1 = 0.5641895835477563 / t1
    return [
        [theta * t1 * 1.4142135623730951],
        [t1 * 1.4142135623730951],
    ]


@_form
def bla_gain_gaussian(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    return 0.5641895835477563 / t1 * 1.4142135623730951


@_form
def bla_jacobian_gaussian(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = theta * theta
    t2 = sigma_u * sigma_u
    t3 = np.sqrt(sigma_v * sigma_v + (t1 + 1.0) * t2)
    t4 = t3 * t3 * t3
    t1 = t1 / t4 * t2 * 0.5641895835477563 * 1.4142135623730951
    t5 = 0.5641895835477563 / t4
    return [
        [0.5641895835477563 / t3 * 1.4142135623730951 - t1,
                -sigma_v * theta * t5 * 1.4142135623730951, 0.0],
        [-t2 / t4 * theta * 0.5641895835477563 * 1.4142135623730951,
                -sigma_v * t5 * 1.4142135623730951, 0.0],
    ]
