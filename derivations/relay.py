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

import numpy as np
from scipy import special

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


def _density(z):
    """Standard normal density."""
    return 0.3989422804014327 * np.exp(-z * z * 0.5)


def _cdf(z):
    """Standard normal distribution, accurate in both tails."""
    t1 = special.erfcx(0.7071067811865476 * np.abs(z))
    t2 = _density(z)
    t3 = 1.0 - 1.2533141373155003 * t1 * t2
    return np.where(z < 0.0, 1.2533141373155003 * t1 * t2, t3)


def _by_quadrature1(p0, p1, p2):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p2
    t4 = _cdf(t3)
    t5 = -1.0 - t1
    t6 = _cdf(-t3)
    t7 = -t2 * t4 - t5 * t6
    return p1 * p1 - t7 * t7 + t2 * t2 * t4 + t5 * t5 * t6


def _by_quadrature2(p0, p1):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p1
    t4 = _cdf(t3)
    t5 = -1.0 - t1
    t6 = _cdf(-t3)
    t7 = -t2 * t4 - t5 * t6
    t8 = t2 * t2
    t9 = t5 * t5
    t10 = t8 * t2 * t4 - t7 * t7 * t7 * 2.0 + t9 * t5 * t6
    return t7 * (3.0 * t8 * t4 + 3.0 * t9 * t6) + t10


def _by_quadrature3(p0, p1, p2):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p2
    t4 = _cdf(t3)
    t5 = -1.0 - t1
    t6 = _cdf(-t3)
    t7 = -t2 * t4 - t5 * t6
    t8 = t7 * t7
    t9 = p1 * p1
    t10 = t2 * t2
    t11 = 6.0 * t10 * t4
    t12 = t5 * t5
    t13 = 6.0 * t12 * t6
    t14 = t9 * t9 * 3.0 - t8 * t8 * 3.0 + t9 * (t11 - 6.0 * t8 + t13)
    t15 = t10 * t10 * t4 + t14 + t12 * t12 * t6 + t8 * (t11 + t13)
    return t7 * (t10 * t2 * 4.0 * t4 + t12 * t5 * 4.0 * t6) + t15


def _by_quadrature4(p0, p1, p2):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p2
    t4 = _cdf(t3)
    t5 = -1.0 - t1
    t6 = _cdf(-t3)
    t7 = _density(t3)
    t8 = t7 / p2
    t9 = t2 * t2
    t10 = t9 * t8 - (-2.0 * t2 * t4 - 2.0 * t5 * t6) * (t5 * t8 - t2 * t8)
    t11 = -t2 * t4 - t5 * t6
    t12 = p1 * p1 - t11 * t11 + t9 * t4 + t5 * t5 * t6
    t13 = (t10 - t5 * t5 * t8) / t12
    return 0.5 * t13 * t13 + t7 / t12 * 4.0 * (t7 / (p2 * p2))


def _by_quadrature5(p0, p1, p2):
    t1 = p1 * p1
    t2 = np.sign(p0)
    t3 = 1.0 - t2
    t4 = p0 / p2
    t5 = _cdf(t4)
    t6 = -1.0 - t2
    t7 = _cdf(-t4)
    t8 = -t3 * t5 - t6 * t7
    t9 = t8 * t8
    t10 = t3 * t3
    t11 = t6 * t6
    t12 = t1 - t9 + t10 * t5 + t11 * t7
    t13 = 6.0 * t10 * t5
    t14 = 6.0 * t11 * t7
    t15 = t1 * t1 * 3.0 - t9 * t9 * 3.0 + t1 * (t13 - 6.0 * t9 + t14)
    t16 = t10 * t10 * t5 + t15 + t11 * t11 * t7 + t9 * (t13 + t14)
    t17 = (t8 * (t10 * t3 * 4.0 * t5 + t11 * t6 * 4.0 * t7) + t16) / t12
    return 0.5 / t12 * t17 - 0.5


def _by_quadrature6(p0, p1, p2):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p2
    t4 = _cdf(t3)
    t5 = -1.0 - t1
    t6 = _cdf(-t3)
    t7 = _density(t3)
    t8 = t7 / p2
    t9 = t2 * t2
    t10 = t9 * t8 - (-2.0 * t2 * t4 - 2.0 * t5 * t6) * (t5 * t8 - t2 * t8)
    t11 = t10 - t5 * t5 * t8
    t12 = p1 * p1
    t13 = -t2 * t4 - t5 * t6
    t14 = t13 * t13
    t15 = t5 * t5
    t16 = t12 - t14 + t9 * t4 + t15 * t6
    t17 = t11 / t16
    t18 = t7 / t16
    t19 = 4.0 * t18 * (t7 / (p2 * p2))
    t20 = 6.0 * t9 * t4
    t21 = 6.0 * t15 * t6
    t22 = t9 * t2
    t23 = t15 * t5
    t24 = t12 * t12 * 3.0 - t14 * t14 * 3.0 + t12 * (t20 - 6.0 * t14 + t21)
    t25 = t9 * t9 * t4 + t24 + t15 * t15 * t6 + t14 * (t20 + t21)
    t26 = (t13 * (4.0 * t22 * t4 + 4.0 * t23 * t6) + t25) / t16 * (0.5 / t16)
    t27 = t13 * (3.0 * t9 * t4 + 3.0 * t15 * t6)
    t28 = 2.0 / p2 * t18 * ((t22 * t4 - t14 * t13 * 2.0 + t23 * t6 + t27) / t16)
    t29 = 0.5 * t11 * ((t26 - 0.5) / t16) * t17 + t19 + t28 * t17
    return t29 / (0.5 * t17 * t17 + t19)


def _by_quadrature7(p0, p1, p2):
    t1 = np.sign(p0)
    t2 = 1.0 - t1
    t3 = p0 / p2
    t4 = _cdf(t3)
    t5 = -1.0 - t1
    t6 = _cdf(-t3)
    t7 = _density(t3)
    t8 = t7 / p2
    t9 = t2 * t2
    t10 = t9 * t8 - (-2.0 * t2 * t4 - 2.0 * t5 * t6) * (t5 * t8 - t2 * t8)
    t11 = t10 - t5 * t5 * t8
    t12 = p1 * p1
    t13 = -t2 * t4 - t5 * t6
    t14 = t13 * t13
    t15 = t5 * t5
    t16 = t12 - t14 + t9 * t4 + t15 * t6
    t17 = t11 / t16
    t18 = t7 / t16 * 4.0 * (t7 / (p2 * p2))
    t19 = 6.0 * t9 * t4
    t20 = 6.0 * t15 * t6
    t21 = t12 * t12 * 3.0 - t14 * t14 * 3.0 + t12 * (t19 - 6.0 * t14 + t20)
    t22 = t9 * t9 * t4 + t21 + t15 * t15 * t6 + t14 * (t19 + t20)
    t23 = (t13 * (t9 * t2 * 4.0 * t4 + t15 * t5 * 4.0 * t6) + t22) / t16
    t24 = 0.5 * t11 * ((0.5 / t16 * t23 - 0.5) / t16) * t17 + t18
    return t24 / (0.5 * t17 * t17 + t18)


@_form
def mean(*, m, sigma_v):
    """Mean of y given m."""
    t1 = m / sigma_v
    t2 = np.where(sigma_v * sigma_v == 0.0, np.sign(m), _cdf(t1) - _cdf(-t1))
    return np.where(np.isnan(m + sigma_v) | (sigma_v < 0.0), np.nan, t2)


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = sigma_e * sigma_e
    t2 = m / sigma_v
    t3 = _cdf(t2)
    t4 = _cdf(-t2)
    t5 = t3 * t3
    t6 = t4 * t4
    t7 = 4.0 * np.abs(t5) * np.abs(t4) + np.abs(t1)
    t8 = 4.0 * t5 * t4 + t1 + 4.0 * t6 * t3
    t9 = 4.0 * np.abs(t6) * np.abs(t3) + t7
    t10 = _refine(_by_quadrature1, t8, t9, m, sigma_e, sigma_v)
    t11 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t11, np.nan, np.where(sigma_v * sigma_v == 0.0, t1, t10))


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = m / sigma_v
    t2 = _cdf(t1)
    t3 = _cdf(-t1)
    t4 = t2 * t2 * t2
    t5 = t3 * t3 * t3
    t6 = 8.0 * np.abs(t4) * np.abs(t3) + 8.0 * np.abs(t5) * np.abs(t2)
    t7 = _refine(_by_quadrature2, 8.0 * t5 * t2 - 8.0 * t4 * t3, t6, m, sigma_v)
    t8 = np.where(sigma_v * sigma_v == 0.0, 0.0, t7)
    return np.where(np.isnan(m + sigma_v) | (sigma_v < 0.0), np.nan, t8)


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_e * sigma_e
    t2 = t1 * t1 * 3.0
    t3 = m / sigma_v
    t4 = _cdf(t3)
    t5 = _cdf(-t3)
    t6 = t4 * t4
    t7 = t5 * t5
    t8 = t6 * t6
    t9 = t7 * t7
    t10 = t1 * (24.0 * t6 * t5 + 24.0 * t7 * t4) + t2 + 16.0 * t8 * t5
    t11 = np.abs(t5)
    t12 = np.abs(t4)
    t13 = np.abs(t1) * (24.0 * np.abs(t6) * t11 + 24.0 * np.abs(t7) * t12)
    t14 = np.abs(t2) + t13 + 16.0 * np.abs(t8) * t11 + 16.0 * np.abs(t9) * t12
    t15 = _refine(_by_quadrature3, 16.0 * t9 * t4 + t10, t14, m, sigma_e, sigma_v)
    t16 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t16, np.nan, np.where(sigma_v * sigma_v == 0.0, t2, t15))


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_v * sigma_v
    t2 = sigma_e * sigma_e
    t3 = m / sigma_v
    t4 = _cdf(t3)
    t5 = _cdf(-t3)
    t6 = t4 * t4
    t7 = t5 * t5
    t8 = 4.0 * t6 * t5 + t2 + 4.0 * t7 * t4
    t9 = _density(t3)
    t10 = t9 / t8
    t11 = 2.0 * t5 - 2.0 * t4
    t12 = np.abs(1.0 / t1)
    t13 = 1.0 / t8
    t14 = np.abs(t5)
    t15 = np.abs(t4)
    t16 = 4.0 * np.abs(t6) * t14 + np.abs(t2) + 4.0 * np.abs(t7) * t15
    t17 = t16 / np.abs(t8)
    t18 = np.abs(t9 * t9)
    t19 = 2.0 * t15 + 2.0 * t14
    t20 = 2.0 * t12 * (t19 * t19) * (np.abs(t13 / t8) * t17) * t18
    t21 = 4.0 * t10 * (t9 / t1) + 2.0 * t11 * t10 * t10 * (t11 / t1)
    t22 = 4.0 * t12 * (np.abs(t13) * t17) * t18 + t20
    t23 = _refine(_by_quadrature4, t21, t22, m, sigma_e, sigma_v)
    t24 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t24, np.nan, np.where(t1 == 0.0, 0.0, t23))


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
    t1 = sigma_e * sigma_e
    t2 = m / sigma_v
    t3 = _cdf(t2)
    t4 = _cdf(-t2)
    t5 = t3 * t3
    t6 = t4 * t4
    t7 = 4.0 * t5 * t4 + t1 + 4.0 * t6 * t3
    t8 = t1 * t1 * 3.0
    t9 = t5 * t5
    t10 = t6 * t6
    t11 = t1 * (24.0 * t5 * t4 + 24.0 * t6 * t3) + t8 + 16.0 * t9 * t4
    t12 = np.abs(t1)
    t13 = np.abs(t5)
    t14 = np.abs(t4)
    t15 = np.abs(t6)
    t16 = np.abs(t3)
    t17 = (4.0 * t13 * t14 + t12 + 4.0 * t15 * t16) / np.abs(t7)
    t18 = t12 * (24.0 * t13 * t14 + 24.0 * t15 * t16) + np.abs(t8)
    t19 = 16.0 * np.abs(t9) * t14 + t18 + 16.0 * np.abs(t10) * t16
    t20 = (16.0 * t10 * t3 + t11) / t7 * (0.5 / t7) - 0.5
    t21 = np.abs(1.0 / t7 / t7) * t17 * 0.5 * t19 + 0.5
    t22 = _refine(_by_quadrature5, t20, t21, m, sigma_e, sigma_v)
    t23 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t23, np.nan, np.where(sigma_v * sigma_v == 0.0, 1.0, t22))


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_v * sigma_v
    t2 = sigma_e * sigma_e
    t3 = m / sigma_v
    t4 = _cdf(t3)
    t5 = _cdf(-t3)
    t6 = t4 * t4
    t7 = t5 * t5
    t8 = 4.0 * t6 * t5 + t2 + 4.0 * t7 * t4
    t9 = _density(t3)
    t10 = t9 / t8
    t11 = t9 / t1
    t12 = 4.0 * t10 * t11
    t13 = 2.0 * t5 - 2.0 * t4
    t14 = 2.0 * t13
    t15 = t14 * t10 * t10 * (t13 / t1) + t12
    t16 = t2 * t2 * 3.0
    t17 = t6 * t6
    t18 = t7 * t7
    t19 = t2 * (24.0 * t6 * t5 + 24.0 * t7 * t4) + t16 + 16.0 * t17 * t5
    t20 = t14 * t13 * (((16.0 * t18 * t4 + t19) / t8 * (0.5 / t8) - 0.5) / t8)
    t21 = t6 * t4
    t22 = t7 * t5
    t23 = (8.0 * t22 * t4 - 8.0 * t21 * t5) / t8 * 4.0 * (t13 / t8) * t10 * t11
    t24 = np.abs(1.0 / t1)
    t25 = 1.0 / t8
    t26 = np.abs(t2)
    t27 = np.abs(t6)
    t28 = np.abs(t5)
    t29 = np.abs(t7)
    t30 = np.abs(t4)
    t31 = (4.0 * t27 * t28 + t26 + 4.0 * t29 * t30) / np.abs(t8)
    t32 = np.abs(t9 * t9)
    t33 = 4.0 * t24
    t34 = np.abs(t25) * t31 * t33 * t32
    t35 = 2.0 * t30 + 2.0 * t28
    t36 = t25 / t8
    t37 = np.abs(t36) * t31
    t38 = 2.0 * t24 * (t35 * t35) * t37 * t32
    t39 = t26 * (24.0 * t27 * t28 + 24.0 * t29 * t30) + np.abs(t16)
    t40 = 0.5 * t37 * (16.0 * np.abs(t17) * t28 + t39 + 16.0 * np.abs(t18) * t30)
    t41 = 8.0 * np.abs(t21) * t28 + 8.0 * np.abs(t22) * t30
    t42 = t38 * (0.5 + t40) + t34 + np.abs(t36 / t8) * t31 * t33 * t32 * t35 * t41
    t43 = (t34 + t38) / np.abs(t15) * np.abs(1.0 / t15) * t42
    t44 = (t20 * t10 * t11 + t12 + t23) / t15
    t45 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    t46 = _refine(_by_quadrature6, t44, t43, m, sigma_e, sigma_v)
    return np.where(t45, np.nan, t46)


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_v * sigma_v
    t2 = sigma_e * sigma_e
    t3 = m / sigma_v
    t4 = _cdf(t3)
    t5 = _cdf(-t3)
    t6 = t4 * t4
    t7 = t5 * t5
    t8 = 4.0 * t6 * t5 + t2 + 4.0 * t7 * t4
    t9 = _density(t3)
    t10 = t9 / t8
    t11 = t9 / t1
    t12 = 4.0 * t10 * t11
    t13 = 2.0 * t5 - 2.0 * t4
    t14 = 2.0 * t13
    t15 = t14 * t10 * t10 * (t13 / t1) + t12
    t16 = t2 * t2 * 3.0
    t17 = t6 * t6
    t18 = t7 * t7
    t19 = t2 * (24.0 * t6 * t5 + 24.0 * t7 * t4) + t16 + 16.0 * t17 * t5
    t20 = t14 * t13 * (((16.0 * t18 * t4 + t19) / t8 * (0.5 / t8) - 0.5) / t8)
    t21 = np.abs(1.0 / t1)
    t22 = 1.0 / t8
    t23 = np.abs(t2)
    t24 = np.abs(t6)
    t25 = np.abs(t5)
    t26 = np.abs(t7)
    t27 = np.abs(t4)
    t28 = (4.0 * t24 * t25 + t23 + 4.0 * t26 * t27) / np.abs(t8)
    t29 = np.abs(t9 * t9)
    t30 = 4.0 * t21 * (np.abs(t22) * t28) * t29
    t31 = 2.0 * t27 + 2.0 * t25
    t32 = np.abs(t22 / t8) * t28
    t33 = 2.0 * t21 * (t31 * t31) * t32 * t29
    t34 = t23 * (24.0 * t24 * t25 + 24.0 * t26 * t27) + np.abs(t16)
    t35 = 0.5 * t32 * (16.0 * np.abs(t17) * t25 + t34 + 16.0 * np.abs(t18) * t27)
    t36 = (t30 + t33) / np.abs(t15) * np.abs(1.0 / t15)
    t37 = t36 * (t33 * (0.5 + t35) + t30)
    t38 = (t20 * t10 * t11 + t12) / t15
    t39 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    t40 = _refine(_by_quadrature7, t38, t37, m, sigma_e, sigma_v)
    return np.where(t39, np.nan, t40)


@_form
def predictor(*, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0 + _u1
    t2 = t1 / sigma_v
    t3 = np.where(sigma_v * sigma_v == 0.0, np.sign(t1), _cdf(t2) - _cdf(-t2))
    t4 = np.isnan(sigma_v + theta + _u0 + _u1) | (sigma_v < 0.0)
    return np.where(t4, np.nan, t3)


@_form
def bla_gaussian(*, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t2 = 0.5641895835477563 / t1
    return [
        [theta * 1.4142135623730951 * t2],
        [1.4142135623730951 * t2],
    ]


@_form
def bla_gain_gaussian(*, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    return 0.5641895835477563 / t1 * 1.4142135623730951


@_form
def bla_jacobian_gaussian(*, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = sigma_u * sigma_u
    t2 = theta * theta
    t3 = np.sqrt(sigma_v * sigma_v + t1 * (1.0 + t2))
    t4 = t3 * t3 * t3
    t5 = 0.5641895835477563 / t3 * 1.4142135623730951
    t6 = 0.5641895835477563 / t4
    return [
        [t5 - 0.7978845608028654 * t1 * (t2 / t4), -sigma_v * theta * 1.4142135623730951 * t6, 0.0],
        [-theta * 1.4142135623730951 * 0.5641895835477563 * (t1 / t4),
                -sigma_v * 1.4142135623730951 * t6, 0.0],
    ]
