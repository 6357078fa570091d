# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "relu(x)")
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


_NODES = np.array([1.00000000000000000, 0.99518472667219693, 0.98078528040323043,
        0.95694033573220882, 0.92387953251128674, 0.88192126434835505, 0.83146961230254524,
        0.77301045336273699, 0.70710678118654757, 0.63439328416364549, 0.55557023301960229,
        0.47139673682599781, 0.38268343236508984, 0.29028467725446233, 0.19509032201612833,
        0.09801714032956077, 0.00000000000000006])
_WEIGHTS = np.array([0.00097751710654937, 0.00939319796295501, 0.01923424513268115,
        0.02845791667723369, 0.03759434191404720, 0.04626276283775175, 0.05455501630398031,
        0.06227210954529400, 0.06942757563043545, 0.07588380044138847, 0.08163481765493852,
        0.08657753844182743, 0.09070611286772100, 0.09394324443876874, 0.09629232594548817,
        0.09769818820805559, 0.04908928889088415])
_CHECKS = np.array([-0.00294405152090161, 0.00939319796295501, -0.01813445770452445,
        0.02845791667723369, -0.03788798962910463, 0.04626276283775175,
        -0.05435053627791062, 0.06227210954529400, -0.06952889273779764,
        0.07588380044138847, -0.08153784662676478, 0.08657753844182743,
        -0.09076767136877235, 0.09394324443876874, -0.09622153866743746,
        0.09769818820805559, -0.04911577402006111])


def _measure(f, p, row, start, end):
    """Clenshaw-Curtis on 33 points: the integrals of f and |f|, and the gap to the rule on 17."""
    middle, half = (start + end)[:, None] / 2, abs(end - start)[:, None] / 2
    w = middle + half * np.array([[-_NODES], [_NODES]])
    y = np.full(w.shape, half * f(w, *(each[row, None] for each in p)))
    y[~np.isfinite(y) & ((_NODES == 1) | (half < 1e-09))] = 0  # f may be singular at an end
    return y.sum(0) @ _WEIGHTS, abs(y).sum(0) @ _WEIGHTS, abs(y.sum(0) @ _CHECKS)


def _integrate(f, *arguments):
    """The integral of f(w, *p) from lower to upper. f holds a density of unit scale about zero."""
    arrays = np.array(np.broadcast_arrays(*arguments))
    chunks = np.array_split(arrays.reshape(len(arrays), -1), arrays[0].size // 200 + 1, axis=1)
    return np.concatenate([_integrate_rows(f, *chunk) for chunk in chunks]).reshape(arrays[0].shape)


def _integrate_rows(f, lower, upper, *p):
    """Panels advance from the centre until f has died away, and rough ones are halved."""
    total, size, count = np.zeros((3, len(lower)))
    row, limit = np.tile(np.arange(len(lower)), 2), np.r_[lower, upper]
    start = np.tile(np.clip(0, lower, upper), 2)
    end = np.clip(limit, start - 10.0, start + 10.0)
    while len(row):
        value, part, error = _measure(f, p, row, start, end)
        scale = (size + np.bincount(row, part, len(size)))[row]
        count += np.bincount(row, minlength=len(count))
        rough = (error > 1e-13 * scale) & (count[row] < 2 * 600)
        alive = (part > 1e-17 * scale) & (end != limit) & (count[row] < 2 * 600)
        np.add.at(total, row[~rough], value[~rough])
        np.add.at(size, row[~rough], part[~rough])
        middle, further = (start + end) / 2, np.clip(limit, end - 10.0, end + 10.0)
        kept, row = np.r_[rough, rough, alive], np.tile(row, 3)
        panels = np.r_[start, middle, end], np.r_[middle, end, further], np.r_[middle, end, limit]
        row, start, end, limit = (each[kept] for each in (row, *panels))
    return total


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


def _integrand1(w, p0, p1):
    return (p0 * w + p1) * _density(w)


def _by_quadrature1(p0, p1):
    return _integrate(_integrand1, -p0 / p1, np.inf, p1, p0)


def _integrand2(w, p0, p1, p2):
    return (p0 * w + p1 + p2) * _density(w)


def _integrand3(w, p0, p1, p2):
    t1 = p0 * w + p1 + p2
    return t1 * t1 * _density(w)


def _by_quadrature2(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = _cdf(-t1)
    t5 = t4 * t3 - _integrate(_integrand2, -t1, np.inf, p2, -t3, p0)
    t6 = p1 * p1 - t5 * t5 + t4 * np.where(t2, 0.0, p0 * p0)
    return t6 + _integrate(_integrand3, -t1, np.inf, p2, -t3, p0)


def _integrand4(w, p0, p1, p2):
    t1 = p0 * w + p1 + p2
    return t1 * t1 * t1 * _density(w)


def _by_quadrature3(p0, p1):
    t1 = p0 / p1
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = _cdf(-t1)
    t5 = t4 * t3 - _integrate(_integrand2, -t1, np.inf, p1, -t3, p0)
    t6 = np.where(t2, 0.0, p0 * p0)
    t7 = 3.0 * _integrate(_integrand3, -t1, np.inf, p1, -t3, p0) + 3.0 * t4 * t6
    t8 = _integrate(_integrand4, -t1, np.inf, p1, -t3, p0)
    return t5 * t7 - t5 * t5 * t5 * 2.0 - t4 * t3 * t6 + t8


def _integrand5(w, p0, p1, p2):
    t1 = p0 * w + p1 + p2
    t2 = t1 * t1
    return t2 * t2 * _density(w)


def _by_quadrature4(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = _cdf(-t1)
    t5 = t4 * t3 - _integrate(_integrand2, -t1, np.inf, p2, -t3, p0)
    t6 = t5 * t5
    t7 = p1 * p1
    t8 = 6.0 * _integrate(_integrand3, -t1, np.inf, p2, -t3, p0)
    t9 = p0 * p0
    t10 = np.where(t2, 0.0, t9)
    t11 = 6.0 * t4 * t10
    t12 = 4.0 * _integrate(_integrand4, -t1, np.inf, p2, -t3, p0)
    t13 = t7 * t7 * 3.0 - t6 * t6 * 3.0 + t7 * (t8 - 6.0 * t6 + t11)
    t14 = t6 * (t8 + t11) + t13 + t5 * (t12 - 4.0 * t4 * t3 * t10)
    t15 = _integrate(_integrand5, -t1, np.inf, p2, -t3, p0)
    return t4 * np.where(t2, 0.0, t9 * t9) + t14 + t15


def _integrand6(w):
    return _density(w)


def _integrand7(w, p0):
    return p0 * _density(w)


def _integrand8(w, p0, p1, p2, p3):
    return p3 * (p2 + p1 + 2.0 * p0 * w) * _density(w)


def _by_quadrature5(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = _integrate(_integrand2, -t1, np.inf, p2, -t3, p0)
    t5 = _cdf(-t1)
    t6 = t5 * t3 - t4
    t7 = p1 * p1 - t6 * t6 + t5 * np.where(t2, 0.0, p0 * p0)
    t8 = t7 + _integrate(_integrand3, -t1, np.inf, p2, -t3, p0)
    t9 = _integrate(_integrand6, -t1, np.inf, )
    t10 = 2.0 * p0
    t11 = np.where(t2, 0.0, 1.0)
    t12 = 1.0 - t11
    t13 = t5 * t11 - _integrate(_integrand7, -t1, np.inf, t12)
    t14 = t5 * np.where(t2, 0.0, t10) - t13 * (2.0 * t5 * t3 - 2.0 * t4)
    t15 = t14 + _integrate(_integrand8, -t1, np.inf, p2, t10, -2.0 * t3, t12)
    t16 = t15 / t8
    return t9 / t8 * t9 + 0.5 * t16 * t16


def _by_quadrature6(p0, p1, p2):
    t1 = p1 * p1
    t2 = p0 / p2
    t3 = p0 < 0.0
    t4 = np.where(t3, 0.0, p0)
    t5 = _cdf(-t2)
    t6 = t5 * t4 - _integrate(_integrand2, -t2, np.inf, p2, -t4, p0)
    t7 = t6 * t6
    t8 = p0 * p0
    t9 = np.where(t3, 0.0, t8)
    t10 = _integrate(_integrand3, -t2, np.inf, p2, -t4, p0)
    t11 = t1 - t7 + t5 * t9 + t10
    t12 = 6.0 * t10
    t13 = 6.0 * t5 * t9
    t14 = 4.0 * _integrate(_integrand4, -t2, np.inf, p2, -t4, p0)
    t15 = t1 * t1 * 3.0 - t7 * t7 * 3.0 + t1 * (t12 - 6.0 * t7 + t13)
    t16 = t7 * (t12 + t13) + t15 + t6 * (t14 - 4.0 * t5 * t4 * t9)
    t17 = _integrate(_integrand5, -t2, np.inf, p2, -t4, p0)
    return (t5 * np.where(t3, 0.0, t8 * t8) + t16 + t17) / t11 * (0.5 / t11) - 0.5


def _by_quadrature7(p0, p1, p2):
    t1 = p1 * p1
    t2 = p0 / p2
    t3 = p0 < 0.0
    t4 = np.where(t3, 0.0, p0)
    t5 = _integrate(_integrand2, -t2, np.inf, p2, -t4, p0)
    t6 = _cdf(-t2)
    t7 = t6 * t4 - t5
    t8 = t7 * t7
    t9 = p0 * p0
    t10 = np.where(t3, 0.0, t9)
    t11 = _integrate(_integrand3, -t2, np.inf, p2, -t4, p0)
    t12 = t1 - t8 + t6 * t10 + t11
    t13 = _integrate(_integrand6, -t2, np.inf, )
    t14 = t13 / t12
    t15 = t13 * t14
    t16 = 2.0 * p0
    t17 = np.where(t3, 0.0, 1.0)
    t18 = 1.0 - t17
    t19 = t6 * t17 - _integrate(_integrand7, -t2, np.inf, t18)
    t20 = t6 * np.where(t3, 0.0, t16) - t19 * (2.0 * t6 * t4 - 2.0 * t5)
    t21 = t20 + _integrate(_integrand8, -t2, np.inf, p2, t16, -2.0 * t4, t18)
    t22 = t21 / t12
    t23 = 6.0 * t11
    t24 = 6.0 * t6 * t10
    t25 = _integrate(_integrand4, -t2, np.inf, p2, -t4, p0)
    t26 = t1 * t1 * 3.0 - t8 * t8 * 3.0 + t1 * (t23 - 6.0 * t8 + t24)
    t27 = t8 * (t23 + t24) + t26 + t7 * (4.0 * t25 - 4.0 * t6 * t4 * t10)
    t28 = _integrate(_integrand5, -t2, np.inf, p2, -t4, p0)
    t29 = (t6 * np.where(t3, 0.0, t9 * t9) + t27 + t28) / t12 * (0.5 / t12) - 0.5
    t30 = t7 * (3.0 * t11 + 3.0 * t6 * t10) - t8 * t7 * 2.0 - t6 * t4 * t10 + t25
    t31 = 0.5 * t21 * (t29 / t12) * t22 + t15 + t30 / t12 * t14 * t22
    return t31 / (0.5 * t22 * t22 + t15)


def _by_quadrature8(p0, p1, p2):
    t1 = p1 * p1
    t2 = p0 / p2
    t3 = p0 < 0.0
    t4 = np.where(t3, 0.0, p0)
    t5 = _integrate(_integrand2, -t2, np.inf, p2, -t4, p0)
    t6 = _cdf(-t2)
    t7 = t6 * t4 - t5
    t8 = t7 * t7
    t9 = p0 * p0
    t10 = np.where(t3, 0.0, t9)
    t11 = _integrate(_integrand3, -t2, np.inf, p2, -t4, p0)
    t12 = t1 - t8 + t6 * t10 + t11
    t13 = _integrate(_integrand6, -t2, np.inf, )
    t14 = t13 / t12 * t13
    t15 = 2.0 * p0
    t16 = np.where(t3, 0.0, 1.0)
    t17 = 1.0 - t16
    t18 = t6 * t16 - _integrate(_integrand7, -t2, np.inf, t17)
    t19 = t6 * np.where(t3, 0.0, t15) - t18 * (2.0 * t6 * t4 - 2.0 * t5)
    t20 = t19 + _integrate(_integrand8, -t2, np.inf, p2, t15, -2.0 * t4, t17)
    t21 = t20 / t12
    t22 = 6.0 * t11
    t23 = 6.0 * t6 * t10
    t24 = 4.0 * _integrate(_integrand4, -t2, np.inf, p2, -t4, p0)
    t25 = t1 * t1 * 3.0 - t8 * t8 * 3.0 + t1 * (t22 - 6.0 * t8 + t23)
    t26 = t8 * (t22 + t23) + t25 + t7 * (t24 - 4.0 * t6 * t4 * t10)
    t27 = _integrate(_integrand5, -t2, np.inf, p2, -t4, p0)
    t28 = (t6 * np.where(t3, 0.0, t9 * t9) + t26 + t27) / t12 * (0.5 / t12) - 0.5
    return (0.5 * t20 * (t28 / t12) * t21 + t14) / (0.5 * t21 * t21 + t14)


def _integrand9(w, p0, p1, p2):
    return (p1 + p0 + p2 * w) * _density(w)


def _by_quadrature9(p0, p1, p2, p3):
    t1 = p1 * p2
    return _integrate(_integrand9, -(t1 + p3) / p0, np.inf, p3, t1, p0)


@_form
def mean(*, m, sigma_v):
    """Mean of y given m."""
    t1 = m / sigma_v
    t2 = _cdf(t1)
    t3 = _density(t1)
    t4 = np.abs(m) * np.abs(t2) + np.abs(sigma_v) * np.abs(t3)
    t5 = _refine(_by_quadrature1, sigma_v * t3 + t2 * m, t4, m, sigma_v)
    t6 = np.where(sigma_v * sigma_v == 0.0, np.where(m < 0.0, 0.0, m), t5)
    return np.where(np.isnan(m + sigma_v) | (sigma_v < 0.0), np.nan, t6)


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = m / sigma_v
    t2 = _density(t1)
    t3 = sigma_v * t2
    t4 = sigma_e * sigma_e
    t5 = sigma_v * sigma_v
    t6 = _cdf(t1)
    t7 = _cdf(-t1)
    t8 = t7 * m - t3
    t9 = -t6 * m - t3
    t10 = sigma_v * (2.0 * t7 * m - 2.0 * sigma_v * t2) * t2
    t11 = np.abs(t6)
    t12 = np.abs(m)
    t13 = np.abs(t7)
    t14 = np.abs(sigma_v)
    t15 = np.abs(t2)
    t16 = t14 * t15
    t17 = t12 * t13 + t16
    t18 = t12 * t11 + t16
    t19 = np.abs(t5) * t11 + np.abs(t4) + t17 * t17 * t11 + t18 * t18 * t13
    t20 = t14 * (2.0 * t14 * t15 + 2.0 * t12 * t13) * t15 + t19 + t14 * t12 * t15
    t21 = t5 * t6 + t4 + t8 * t8 * t6 + t9 * t9 * t7 + t10 - t3 * m
    t22 = _refine(_by_quadrature2, t21, t20, m, sigma_e, sigma_v)
    t23 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t23, np.nan, np.where(t5 == 0.0, t4, t22))


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = m / sigma_v
    t2 = _cdf(-t1)
    t3 = _density(t1)
    t4 = sigma_v * t3
    t5 = t2 * m - t4
    t6 = _cdf(t1)
    t7 = t5 * t5
    t8 = -t6 * m - t4
    t9 = sigma_v * sigma_v
    t10 = t9 * sigma_v * 2.0 + m * m * sigma_v
    t11 = (t9 * t6 - t4 * m) * (3.0 * t2 * m - 3.0 * sigma_v * t3)
    t12 = sigma_v * (t5 * (2.0 * t2 * m - 2.0 * sigma_v * t3) + t7) * t3
    t13 = np.abs(m)
    t14 = np.abs(t2)
    t15 = np.abs(sigma_v)
    t16 = np.abs(t3)
    t17 = t15 * t16
    t18 = t13 * t14 + t17
    t19 = np.abs(t6)
    t20 = t18 * t18
    t21 = t13 * t19 + t17
    t22 = np.abs(t9) * t19 + t15 * t13 * t16
    t23 = t20 * t18 * t19 + t21 * t21 * t21 * t14 + np.abs(t10) * t16
    t24 = t15 * (t18 * (2.0 * t15 * t16 + 2.0 * t13 * t14) + t20) * t16
    t25 = t7 * t5 * t6 + t8 * t8 * t8 * t2 + t10 * t3 + t11 + t12
    t26 = t22 * (3.0 * t15 * t16 + 3.0 * t13 * t14) + t23 + t24
    t27 = np.where(t9 == 0.0, 0.0, _refine(_by_quadrature3, t25, t26, m, sigma_v))
    return np.where(np.isnan(m + sigma_v) | (sigma_v < 0.0), np.nan, t27)


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_e * sigma_e
    t2 = t1 * t1 * 3.0
    t3 = m / sigma_v
    t4 = _density(t3)
    t5 = sigma_v * sigma_v
    t6 = _cdf(t3)
    t7 = _cdf(-t3)
    t8 = sigma_v * t4
    t9 = t7 * m - t8
    t10 = t9 * t9
    t11 = -t6 * m - t8
    t12 = t11 * t11
    t13 = 2.0 * t7 * m - 2.0 * sigma_v * t4
    t14 = 6.0 * t5 * t6 + 6.0 * t10 * t6 + 6.0 * t12 * t7
    t15 = t9 * t13
    t16 = t9 * (3.0 * t7 * m - 3.0 * sigma_v * t4) + t10 + t15
    t17 = t5 * sigma_v
    t18 = m * m
    t19 = (-3.0 * t17 - sigma_v * t18) * m
    t20 = t5 * t5
    t21 = 2.0 * t17 + sigma_v * t18
    t22 = t1 * (6.0 * sigma_v * t13 * t4 + t14 - 6.0 * sigma_v * t4 * m) + t2
    t23 = t10 * t10 * t6 + t22 + t12 * t12 * t7 + (t5 * t6 - t8 * m) * t16
    t24 = sigma_v * (t10 * t9 + (t10 + t15) * t9) * t4
    t25 = t21 * (4.0 * t7 * m - 4.0 * sigma_v * t4) * t4
    t26 = np.abs(t5)
    t27 = np.abs(t6)
    t28 = np.abs(m)
    t29 = np.abs(t7)
    t30 = np.abs(sigma_v)
    t31 = np.abs(t4)
    t32 = t30 * t31
    t33 = t28 * t29 + t32
    t34 = t33 * t33
    t35 = t28 * t27 + t32
    t36 = t35 * t35
    t37 = 6.0 * t30
    t38 = 2.0 * t30 * t31 + 2.0 * t28 * t29
    t39 = 6.0 * t26 * t27 + 6.0 * t34 * t27 + 6.0 * t36 * t29 + t37 * t28 * t31
    t40 = t33 * t38
    t41 = t33 * (3.0 * t30 * t31 + 3.0 * t28 * t29) + t34 + t40
    t42 = np.abs(t1) * (t37 * t38 * t31 + t39) + np.abs(t2) + t34 * t34 * t27
    t43 = t36 * t36 * t29 + t42 + (t26 * t27 + t30 * t28 * t31) * t41
    t44 = np.abs(t19) * t31 + t43 + 3.0 * np.abs(t20) * t27
    t45 = np.abs(t21) * (4.0 * t30 * t31 + 4.0 * t28 * t29) * t31
    t46 = t30 * (t34 * t33 + (t34 + t40) * t33) * t31 + t44 + t45
    t47 = t19 * t4 + t23 + 3.0 * t20 * t6 + t24 + t25
    t48 = _refine(_by_quadrature4, t47, t46, m, sigma_e, sigma_v)
    t49 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t49, np.nan, np.where(t5 == 0.0, t2, t48))


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = m / sigma_v
    t2 = _density(t1)
    t3 = sigma_v * t2
    t4 = sigma_e * sigma_e
    t5 = sigma_v * sigma_v
    t6 = _cdf(t1)
    t7 = _cdf(-t1)
    t8 = t7 * m - t3
    t9 = -t6 * m - t3
    t10 = sigma_v * (2.0 * t7 * m - 2.0 * sigma_v * t2) * t2
    t11 = t5 * t6 + t4 + t8 * t8 * t6 + t9 * t9 * t7 + t10 - t3 * m
    t12 = (2.0 * sigma_v * t2 + 2.0 * t8 * t6) / t11
    t13 = 1.0 / t11
    t14 = np.abs(t6)
    t15 = np.abs(m)
    t16 = np.abs(t7)
    t17 = np.abs(sigma_v)
    t18 = np.abs(t2)
    t19 = t17 * t18
    t20 = t15 * t16 + t19
    t21 = t15 * t14 + t19
    t22 = 2.0 * t17 * t18
    t23 = np.abs(t5) * t14 + np.abs(t4) + t20 * t20 * t14 + t21 * t21 * t16
    t24 = t17 * (2.0 * t15 * t16 + t22) * t18 + t23 + t17 * t15 * t18
    t25 = t24 / np.abs(t11)
    t26 = 2.0 * t20 * t14 + t22
    t27 = t26 * t26 * 0.5 * (np.abs(t13 / t11) * t25)
    t28 = np.abs(t13) * t25 * np.abs(t6 * t6) + t27
    t29 = t6 / t11 * t6 + 0.5 * t12 * t12
    t30 = _refine(_by_quadrature5, t29, t28, m, sigma_e, sigma_v)
    t31 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    t32 = np.where(t5 == 0.0, np.where(m < 0.0, 0.0, 1.0) / t4, t30)
    return np.where(t31, np.nan, t32)


@_form
def fim_taylor1(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = np.where(m < 0.0, 0.0, 1.0)
    t3 = t2 / (sigma_e * sigma_e + t1 * t2)
    t4 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t4, np.nan, np.where(t1 == 0.0, t3, t3))


@_form
def fim_taylor2(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = np.where(m < 0.0, 0.0, 1.0)
    t3 = t2 / (sigma_e * sigma_e + t1 * t2)
    t4 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t4, np.nan, np.where(t1 == 0.0, t3, t3))


@_form
def kappa(*, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = m / sigma_v
    t2 = _density(t1)
    t3 = sigma_v * t2
    t4 = sigma_e * sigma_e
    t5 = sigma_v * sigma_v
    t6 = _cdf(t1)
    t7 = t5 * t6
    t8 = _cdf(-t1)
    t9 = t8 * m - t3
    t10 = t9 * t9
    t11 = -t6 * m - t3
    t12 = t11 * t11
    t13 = 2.0 * t8 * m - 2.0 * sigma_v * t2
    t14 = t3 * m
    t15 = t4 + t7 + t10 * t6 + t12 * t8 + sigma_v * t13 * t2 - t14
    t16 = t4 * t4 * 3.0
    t17 = 6.0 * t5 * t6 + 6.0 * t10 * t6 + 6.0 * t12 * t8
    t18 = t9 * t13
    t19 = t5 * sigma_v
    t20 = m * m
    t21 = (-3.0 * t19 - sigma_v * t20) * m
    t22 = t5 * t5
    t23 = 2.0 * t19 + sigma_v * t20
    t24 = t4 * (6.0 * sigma_v * t13 * t2 + t17 - 6.0 * sigma_v * t2 * m) + t16
    t25 = (t7 - t14) * (t9 * (3.0 * t8 * m - 3.0 * sigma_v * t2) + t10 + t18)
    t26 = t10 * t10 * t6 + t24 + t12 * t12 * t8 + t25 + t21 * t2 + 3.0 * t22 * t6
    t27 = sigma_v * (t10 * t9 + (t10 + t18) * t9) * t2 + t26
    t28 = (t23 * (4.0 * t8 * m - 4.0 * sigma_v * t2) * t2 + t27) / t15
    t29 = np.abs(t4)
    t30 = np.abs(t5)
    t31 = np.abs(t6)
    t32 = t30 * t31
    t33 = np.abs(m)
    t34 = np.abs(t8)
    t35 = np.abs(sigma_v)
    t36 = np.abs(t2)
    t37 = t35 * t36
    t38 = t33 * t34 + t37
    t39 = t38 * t38
    t40 = t33 * t31 + t37
    t41 = t40 * t40
    t42 = 2.0 * t35 * t36 + 2.0 * t33 * t34
    t43 = t35 * t33 * t36
    t44 = t29 + t32 + t39 * t31 + t41 * t34 + t35 * t42 * t36 + t43
    t45 = 6.0 * t35
    t46 = 6.0 * t30 * t31 + 6.0 * t39 * t31 + 6.0 * t41 * t34 + t45 * t33 * t36
    t47 = t38 * t42
    t48 = t29 * (t45 * t42 * t36 + t46) + np.abs(t16) + t39 * t39 * t31
    t49 = (t32 + t43) * (t38 * (3.0 * t35 * t36 + 3.0 * t33 * t34) + t39 + t47)
    t50 = t41 * t41 * t34 + t48 + t49 + np.abs(t21) * t36
    t51 = t35 * (t39 * t38 + (t39 + t47) * t38) * t36
    t52 = np.abs(t23) * (4.0 * t35 * t36 + 4.0 * t33 * t34) * t36
    t53 = t44 / np.abs(t15) * np.abs(1.0 / t15 / t15) * 0.5
    t54 = t53 * (3.0 * np.abs(t22) * t31 + t50 + t51 + t52) + 0.5
    t55 = 0.5 / t15 * t28 - 0.5
    t56 = _refine(_by_quadrature6, t55, t54, m, sigma_e, sigma_v)
    t57 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t57, np.nan, np.where(t5 == 0.0, 1.0, t56))


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = m / sigma_v
    t2 = _density(t1)
    t3 = sigma_v * t2
    t4 = sigma_e * sigma_e
    t5 = sigma_v * sigma_v
    t6 = _cdf(t1)
    t7 = t5 * t6
    t8 = _cdf(-t1)
    t9 = t8 * m - t3
    t10 = t9 * t9
    t11 = -t6 * m - t3
    t12 = t11 * t11
    t13 = 2.0 * t8 * m - 2.0 * sigma_v * t2
    t14 = t3 * m
    t15 = t4 + t7 + t10 * t6 + t12 * t8 + sigma_v * t13 * t2 - t14
    t16 = t6 / t15
    t17 = t6 * t16
    t18 = 2.0 * sigma_v * t2 + 2.0 * t9 * t6
    t19 = t18 / t15
    t20 = 0.5 * t19 * t19 + t17
    t21 = t4 * t4 * 3.0
    t22 = 6.0 * t5 * t6 + 6.0 * t10 * t6 + 6.0 * t12 * t8
    t23 = t7 - t14
    t24 = 3.0 * t8 * m - 3.0 * sigma_v * t2
    t25 = t9 * t13
    t26 = t5 * sigma_v
    t27 = m * m
    t28 = (-3.0 * t26 - sigma_v * t27) * m
    t29 = t5 * t5
    t30 = t10 * t9
    t31 = t10 + t25
    t32 = 2.0 * t26 + sigma_v * t27
    t33 = t4 * (6.0 * sigma_v * t13 * t2 + t22 - 6.0 * sigma_v * t2 * m) + t21
    t34 = t10 * t10 * t6 + t33 + t12 * t12 * t8 + t23 * (t9 * t24 + t10 + t25)
    t35 = t28 * t2 + t34 + 3.0 * t29 * t6 + sigma_v * (t31 * t9 + t30) * t2
    t36 = (t32 * (4.0 * t8 * m - 4.0 * sigma_v * t2) * t2 + t35) / t15
    t37 = t30 * t6 + t12 * t11 * t8 + t32 * t2 + t23 * t24 + sigma_v * t31 * t2
    t38 = 0.5 * t18 * ((0.5 / t15 * t36 - 0.5) / t15) * t19 + t17
    t39 = 1.0 / t15
    t40 = np.abs(t4)
    t41 = np.abs(t5)
    t42 = np.abs(t6)
    t43 = t41 * t42
    t44 = np.abs(m)
    t45 = np.abs(t8)
    t46 = np.abs(sigma_v)
    t47 = np.abs(t2)
    t48 = t46 * t47
    t49 = t44 * t45 + t48
    t50 = t49 * t49
    t51 = t44 * t42 + t48
    t52 = t51 * t51
    t53 = 2.0 * t46 * t47
    t54 = 2.0 * t44 * t45 + t53
    t55 = t46 * t44 * t47
    t56 = t40 + t43 + t50 * t42 + t52 * t45 + t46 * t54 * t47 + t55
    t57 = t56 / np.abs(t15)
    t58 = np.abs(t39) * t57 * np.abs(t6 * t6)
    t59 = 2.0 * t49 * t42 + t53
    t60 = t39 / t15
    t61 = np.abs(t60) * t57
    t62 = t59 * t59 * 0.5 * t61
    t63 = 6.0 * t46
    t64 = 6.0 * t41 * t42 + 6.0 * t50 * t42 + 6.0 * t52 * t45 + t63 * t44 * t47
    t65 = t43 + t55
    t66 = 3.0 * t46 * t47 + 3.0 * t44 * t45
    t67 = t49 * t54
    t68 = t50 * t49
    t69 = t50 + t67
    t70 = np.abs(t32)
    t71 = t40 * (t63 * t54 * t47 + t64) + np.abs(t21) + t50 * t50 * t42
    t72 = t52 * t52 * t45 + t71 + t65 * (t49 * t66 + t50 + t67)
    t73 = np.abs(t28) * t47 + t72 + 3.0 * np.abs(t29) * t42
    t74 = t70 * (4.0 * t46 * t47 + 4.0 * t44 * t45) * t47
    t75 = t68 * t42 + t52 * t51 * t45 + t70 * t47 + t65 * t66 + t46 * t69 * t47
    t76 = t62 * (0.5 * t61 * (t46 * (t69 * t49 + t68) * t47 + t73 + t74) + 0.5)
    t77 = t58 + t76 + np.abs(t60 / t15) * t57 * t59 * t75 * t42
    t78 = (t58 + t62) / np.abs(t20) * np.abs(1.0 / t20) * t77
    t79 = (t37 / t15 * t16 * t19 + t38) / t20
    t80 = m < 0.0
    t81 = _refine(_by_quadrature7, t79, t78, m, sigma_e, sigma_v)
    t82 = np.where(t80, 0.0, 1.0) * np.where(t80, np.nan, 1.0)
    t83 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t83, np.nan, np.where(t5 == 0.0, t82, t81))


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = m / sigma_v
    t2 = _density(t1)
    t3 = sigma_v * t2
    t4 = sigma_e * sigma_e
    t5 = sigma_v * sigma_v
    t6 = _cdf(t1)
    t7 = t5 * t6
    t8 = _cdf(-t1)
    t9 = t8 * m - t3
    t10 = t9 * t9
    t11 = -t6 * m - t3
    t12 = t11 * t11
    t13 = 2.0 * t8 * m - 2.0 * sigma_v * t2
    t14 = t3 * m
    t15 = t4 + t7 + t10 * t6 + t12 * t8 + sigma_v * t13 * t2 - t14
    t16 = t6 / t15 * t6
    t17 = 2.0 * sigma_v * t2 + 2.0 * t9 * t6
    t18 = t17 / t15
    t19 = 0.5 * t18 * t18 + t16
    t20 = t4 * t4 * 3.0
    t21 = 6.0 * t5 * t6 + 6.0 * t10 * t6 + 6.0 * t12 * t8
    t22 = t9 * t13
    t23 = t5 * sigma_v
    t24 = m * m
    t25 = (-3.0 * t23 - sigma_v * t24) * m
    t26 = t5 * t5
    t27 = 2.0 * t23 + sigma_v * t24
    t28 = t4 * (6.0 * sigma_v * t13 * t2 + t21 - 6.0 * sigma_v * t2 * m) + t20
    t29 = (t7 - t14) * (t9 * (3.0 * t8 * m - 3.0 * sigma_v * t2) + t10 + t22)
    t30 = t10 * t10 * t6 + t28 + t12 * t12 * t8 + t29 + t25 * t2 + 3.0 * t26 * t6
    t31 = sigma_v * (t10 * t9 + (t10 + t22) * t9) * t2 + t30
    t32 = (t27 * (4.0 * t8 * m - 4.0 * sigma_v * t2) * t2 + t31) / t15
    t33 = 1.0 / t15
    t34 = np.abs(t4)
    t35 = np.abs(t5)
    t36 = np.abs(t6)
    t37 = t35 * t36
    t38 = np.abs(m)
    t39 = np.abs(t8)
    t40 = np.abs(sigma_v)
    t41 = np.abs(t2)
    t42 = t40 * t41
    t43 = t38 * t39 + t42
    t44 = t43 * t43
    t45 = t38 * t36 + t42
    t46 = t45 * t45
    t47 = 2.0 * t40 * t41
    t48 = 2.0 * t38 * t39 + t47
    t49 = t40 * t38 * t41
    t50 = t34 + t37 + t44 * t36 + t46 * t39 + t40 * t48 * t41 + t49
    t51 = t50 / np.abs(t15)
    t52 = np.abs(t33) * t51 * np.abs(t6 * t6)
    t53 = 2.0 * t43 * t36 + t47
    t54 = np.abs(t33 / t15) * t51
    t55 = t53 * t53 * 0.5 * t54
    t56 = 6.0 * t40
    t57 = 6.0 * t35 * t36 + 6.0 * t44 * t36 + 6.0 * t46 * t39 + t56 * t38 * t41
    t58 = t43 * t48
    t59 = t34 * (t56 * t48 * t41 + t57) + np.abs(t20) + t44 * t44 * t36
    t60 = (t37 + t49) * (t43 * (3.0 * t40 * t41 + 3.0 * t38 * t39) + t44 + t58)
    t61 = t46 * t46 * t39 + t59 + t60 + np.abs(t25) * t41
    t62 = t40 * (t44 * t43 + (t44 + t58) * t43) * t41
    t63 = np.abs(t27) * (4.0 * t40 * t41 + 4.0 * t38 * t39) * t41
    t64 = t55 * (0.5 * t54 * (3.0 * np.abs(t26) * t36 + t61 + t62 + t63) + 0.5)
    t65 = (0.5 * t17 * ((0.5 / t15 * t32 - 0.5) / t15) * t18 + t16) / t19
    t66 = (t52 + t55) / np.abs(t19) * np.abs(1.0 / t19) * (t52 + t64)
    t67 = m < 0.0
    t68 = _refine(_by_quadrature8, t65, t66, m, sigma_e, sigma_v)
    t69 = np.where(t67, 0.0, 1.0) * np.where(t67, np.nan, 1.0)
    t70 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t70, np.nan, np.where(t5 == 0.0, t69, t68))


@_form
def predictor(*, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0 + _u1
    t2 = t1 / sigma_v
    t3 = _density(t2)
    t4 = _cdf(t2)
    t5 = (np.abs(theta) * np.abs(_u0) + np.abs(_u1)) * np.abs(t4)
    t6 = np.abs(sigma_v) * np.abs(t3) + t5
    t7 = sigma_v * t3 + t1 * t4
    t8 = _refine(_by_quadrature9, t7, t6, sigma_v, theta, _u0, _u1)
    t9 = np.where(sigma_v * sigma_v == 0.0, np.where(t1 < 0.0, 0.0, t1), t8)
    t10 = np.isnan(sigma_v + theta + _u0 + _u1) | (sigma_v < 0.0)
    return np.where(t10, np.nan, t9)


@_form
def bla_gaussian(*, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    return [
        [0.5 * theta],
        [0.5],
    ]


@_form
def bla_gain_gaussian():
    """Bussgang's gain, for a gaussian input."""
    return 0.5


@_form
def bla_jacobian_gaussian():
    """Derivative of the BLA in the parameters, for a gaussian input."""
    return [
        [0.5, 0.0, 0.0],
        [0.0, 0.0, 0.0],
    ]
