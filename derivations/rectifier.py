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
    return np.exp(-z * z * 0.5) * 0.5 * 0.5641895835477563 * 1.4142135623730951


def _cdf(z):
    """Standard normal distribution, accurate in both tails."""
    t1 = special.erfcx(np.abs(z) * 0.5 * 1.4142135623730951) * _density(z) * 0.5
    t2 = t1 * 1.772453850905516 * 1.4142135623730951
    return np.where(z < 0.0, t2, 1.0 - t2)


def _integrand1(w, p0, p1):
    return (p0 * w + p1) * _density(w)


def _by_quadrature1(p0, p1):
    return _integrate(_integrand1, -p0 / p1, np.inf, p1, p0)


def _integrand2(w, p0, p1, p2):
    return (p1 + p2 + p0 * w) * _density(w)


def _integrand3(w, p0, p1, p2):
    t1 = p1 + p2 + p0 * w
    return t1 * t1 * _density(w)


def _by_quadrature2(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = _cdf(-t1)
    t5 = t3 * t4 - _integrate(_integrand2, -t1, np.inf, p2, -t3, p0)
    t6 = _integrate(_integrand3, -t1, np.inf, p2, -t3, p0) - t5 * t5
    return t4 * np.where(t2, 0.0, p0 * p0) + t6 + p1 * p1


def _integrand4(w, p0, p1, p2):
    t1 = p1 + p2 + p0 * w
    return t1 * t1 * t1 * _density(w)


def _by_quadrature3(p0, p1):
    t1 = p0 / p1
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = _cdf(-t1)
    t5 = t3 * t4
    t6 = t5 - _integrate(_integrand2, -t1, np.inf, p1, -t3, p0)
    t7 = np.where(t2, 0.0, p0 * p0)
    t8 = 3.0 * (t4 * t7 + _integrate(_integrand3, -t1, np.inf, p1, -t3, p0))
    t9 = _integrate(_integrand4, -t1, np.inf, p1, -t3, p0) - t5 * t7
    return t6 * (t8 - t6 * t6 * 2.0) + t9


def _integrand5(w, p0, p1, p2):
    t1 = p1 + p2 + p0 * w
    t2 = t1 * t1
    return t2 * t2 * _density(w)


def _by_quadrature4(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = _cdf(-t1)
    t5 = t3 * t4
    t6 = t5 - _integrate(_integrand2, -t1, np.inf, p2, -t3, p0)
    t7 = _integrate(_integrand3, -t1, np.inf, p2, -t3, p0)
    t8 = p0 * p0
    t9 = np.where(t2, 0.0, t8)
    t10 = t6 * t6
    t11 = t4 * t9
    t12 = p1 * p1
    t13 = 4.0 * (_integrate(_integrand4, -t1, np.inf, p2, -t3, p0) - t5 * t9)
    t14 = _integrate(_integrand5, -t1, np.inf, p2, -t3, p0)
    t15 = t12 * t12 * 3.0 + t6 * (t6 * (6.0 * (t7 + t11) - 3.0 * t10) + t13)
    t16 = t4 * np.where(t2, 0.0, t8 * t8) + t14
    return 6.0 * (t7 - t10 + t11) * t12 + t15 + t16


def _integrand6(w):
    return _density(w)


def _integrand7(w, p0):
    return p0 * _density(w)


def _integrand8(w, p0, p1, p2, p3):
    return (p1 + p2 + p0 * 2.0 * w) * _density(w) * p3


def _by_quadrature5(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = _cdf(-t1)
    t5 = t3 * t4 - _integrate(_integrand2, -t1, np.inf, p2, -t3, p0)
    t6 = _integrate(_integrand3, -t1, np.inf, p2, -t3, p0) - t5 * t5
    t7 = t4 * np.where(t2, 0.0, p0 * p0) + t6 + p1 * p1
    t8 = _integrate(_integrand6, -t1, np.inf, )
    t9 = 2.0 * p0
    t10 = np.where(t2, 0.0, 1.0)
    t11 = 1.0 - t10
    t12 = _integrate(_integrand8, -t1, np.inf, p2, t9, -2.0 * t3, t11)
    t13 = 2.0 * t5 * (t4 * t10 - _integrate(_integrand7, -t1, np.inf, t11))
    t14 = (t4 * np.where(t2, 0.0, t9) + t12 - t13) / t7
    return t8 / t7 * t8 + t14 * t14 * 0.5


def _by_quadrature6(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = _cdf(-t1)
    t5 = t3 * t4
    t6 = t5 - _integrate(_integrand2, -t1, np.inf, p2, -t3, p0)
    t7 = p0 * p0
    t8 = np.where(t2, 0.0, t7)
    t9 = _integrate(_integrand3, -t1, np.inf, p2, -t3, p0)
    t10 = p1 * p1
    t11 = t6 * t6
    t12 = t4 * t8
    t13 = t9 - t11 + t12
    t14 = t10 + t13
    t15 = 4.0 * (_integrate(_integrand4, -t1, np.inf, p2, -t3, p0) - t5 * t8)
    t16 = _integrate(_integrand5, -t1, np.inf, p2, -t3, p0)
    t17 = t10 * t10 * 3.0 + t6 * (t6 * (6.0 * (t9 + t12) - 3.0 * t11) + t15)
    t18 = (6.0 * t13 * t10 + t17 + (t4 * np.where(t2, 0.0, t7 * t7) + t16)) / t14
    return 0.5 / t14 * t18 - 0.5


def _by_quadrature7(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = _cdf(-t1)
    t5 = t3 * t4
    t6 = t5 - _integrate(_integrand2, -t1, np.inf, p2, -t3, p0)
    t7 = p0 * p0
    t8 = np.where(t2, 0.0, t7)
    t9 = _integrate(_integrand3, -t1, np.inf, p2, -t3, p0)
    t10 = p1 * p1
    t11 = t6 * t6
    t12 = t4 * t8
    t13 = t9 - t11 + t12
    t14 = t10 + t13
    t15 = _integrate(_integrand6, -t1, np.inf, )
    t16 = t15 / t14
    t17 = 2.0 * p0
    t18 = np.where(t2, 0.0, 1.0)
    t19 = 1.0 - t18
    t20 = _integrate(_integrand8, -t1, np.inf, p2, t17, -2.0 * t3, t19)
    t21 = 2.0 * t6 * (t4 * t18 - _integrate(_integrand7, -t1, np.inf, t19))
    t22 = t4 * np.where(t2, 0.0, t17) + t20 - t21
    t23 = t22 / t14
    t24 = t9 + t12
    t25 = _integrate(_integrand4, -t1, np.inf, p2, -t3, p0) - t5 * t8
    t26 = _integrate(_integrand5, -t1, np.inf, p2, -t3, p0)
    t27 = t10 * t10 * 3.0 + t6 * (4.0 * t25 + t6 * (6.0 * t24 - 3.0 * t11))
    t28 = (6.0 * t13 * t10 + t27 + (t4 * np.where(t2, 0.0, t7 * t7) + t26)) / t14
    t29 = t16 * ((t6 * (3.0 * t24 - 2.0 * t11) + t25) / t14 * t23 + t15)
    t30 = t22 * t23 * ((0.5 / t14 * t28 - 0.5) / t14) * 0.5 + t29
    return t30 / (t15 * t16 + t23 * t23 * 0.5)


def _by_quadrature8(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = _cdf(-t1)
    t5 = t3 * t4
    t6 = t5 - _integrate(_integrand2, -t1, np.inf, p2, -t3, p0)
    t7 = p0 * p0
    t8 = np.where(t2, 0.0, t7)
    t9 = _integrate(_integrand3, -t1, np.inf, p2, -t3, p0)
    t10 = p1 * p1
    t11 = t6 * t6
    t12 = t4 * t8
    t13 = t9 - t11 + t12
    t14 = t10 + t13
    t15 = _integrate(_integrand6, -t1, np.inf, )
    t16 = 2.0 * p0
    t17 = np.where(t2, 0.0, 1.0)
    t18 = 1.0 - t17
    t19 = _integrate(_integrand8, -t1, np.inf, p2, t16, -2.0 * t3, t18)
    t20 = 2.0 * t6 * (t4 * t17 - _integrate(_integrand7, -t1, np.inf, t18))
    t21 = t4 * np.where(t2, 0.0, t16) + t19 - t20
    t22 = t21 / t14
    t23 = t15 / t14 * t15
    t24 = 4.0 * (_integrate(_integrand4, -t1, np.inf, p2, -t3, p0) - t5 * t8)
    t25 = _integrate(_integrand5, -t1, np.inf, p2, -t3, p0)
    t26 = t10 * t10 * 3.0 + t6 * (t6 * (6.0 * (t9 + t12) - 3.0 * t11) + t24)
    t27 = (6.0 * t13 * t10 + t26 + (t4 * np.where(t2, 0.0, t7 * t7) + t25)) / t14
    t28 = t21 * t22 * ((0.5 / t14 * t27 - 0.5) / t14) * 0.5 + t23
    return t28 / (t22 * t22 * 0.5 + t23)


def _integrand9(w, p0, p1, p2):
    return (p0 + p1 + p2 * w) * _density(w)


def _by_quadrature9(p0, p1, p2, p3):
    t1 = p1 * p2
    return _integrate(_integrand9, -1.0 / p0 * (p3 + t1), np.inf, p3, t1, p0)


@_form
def mean(*, m, sigma_v):
    """Mean of y given m."""
    t1 = m / sigma_v
    t2 = _cdf(t1)
    t3 = _density(t1)
    t4 = np.abs(m) * np.abs(t2) + np.abs(sigma_v) * np.abs(t3)
    t5 = _refine(_by_quadrature1, m * t2 + sigma_v * t3, t4, m, sigma_v)
    t6 = np.where(sigma_v * sigma_v == 0.0, np.where(m < 0.0, 0.0, m), t5)
    return np.where(np.isnan(m + sigma_v) | (sigma_v < 0.0), np.nan, t6)


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = m / sigma_v
    t2 = _cdf(t1)
    t3 = _cdf(-t1)
    t4 = _density(t1)
    t5 = m * t3
    t6 = sigma_v * t4
    t7 = t5 - t6
    t8 = m * t2 + t6
    t9 = sigma_e * sigma_e
    t10 = sigma_v * sigma_v
    t11 = sigma_v * (2.0 * t5 - sigma_v * 2.0 * t4 - m) * t4
    t12 = np.abs(t2)
    t13 = np.abs(m)
    t14 = np.abs(t3)
    t15 = np.abs(sigma_v)
    t16 = np.abs(t4)
    t17 = t13 * t14
    t18 = t15 * t16
    t19 = t17 + t18
    t20 = t12 * t13 + t18
    t21 = t15 * (2.0 * t15 * t16 + 2.0 * t17 + t13) * t16
    t22 = t12 * (t19 * t19 + np.abs(t10)) + np.abs(t9) + t21 + t20 * t20 * t14
    t23 = t2 * (t7 * t7 + t10) + t9 + t11 + t8 * t8 * t3
    t24 = _refine(_by_quadrature2, t23, t22, m, sigma_e, sigma_v)
    t25 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t25, np.nan, np.where(t10 == 0.0, t9, t24))


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = m / sigma_v
    t2 = _cdf(-t1)
    t3 = _density(t1)
    t4 = m * t2
    t5 = sigma_v * t3
    t6 = t4 - t5
    t7 = _cdf(t1)
    t8 = m * t7 + t5
    t9 = sigma_v * sigma_v
    t10 = sigma_v * t9 * 2.0 + m * m * sigma_v
    t11 = (t9 * t7 - m * t3 * sigma_v) * (3.0 * t4 - sigma_v * 3.0 * t3)
    t12 = t3 * (t6 * (2.0 * t4 - sigma_v * 2.0 * t3 + t6) * sigma_v + t10)
    t13 = np.abs(m)
    t14 = np.abs(t2)
    t15 = np.abs(sigma_v)
    t16 = np.abs(t3)
    t17 = t13 * t14
    t18 = t15 * t16
    t19 = t17 + t18
    t20 = np.abs(t7)
    t21 = t13 * t20 + t18
    t22 = (np.abs(t9) * t20 + t13 * t16 * t15) * (3.0 * t15 * t16 + 3.0 * t17)
    t23 = t16 * (t19 * (2.0 * t15 * t16 + 2.0 * t17 + t19) * t15 + np.abs(t10))
    t24 = t19 * t19 * t19 * t20 + t21 * t21 * t21 * t14 + t22 + t23
    t25 = t6 * t6 * t6 * t7 - t8 * t8 * t8 * t2 + t11 + t12
    t26 = np.where(t9 == 0.0, 0.0, _refine(_by_quadrature3, t25, t24, m, sigma_v))
    return np.where(np.isnan(m + sigma_v) | (sigma_v < 0.0), np.nan, t26)


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = m / sigma_v
    t2 = _cdf(t1)
    t3 = _cdf(-t1)
    t4 = _density(t1)
    t5 = m * t3
    t6 = sigma_v * t4
    t7 = t5 - t6
    t8 = m * t2 + t6
    t9 = 2.0 * t5 - sigma_v * 2.0 * t4
    t10 = sigma_v * sigma_v
    t11 = t7 * t7
    t12 = t8 * t8
    t13 = t2 * (6.0 * t10 + 6.0 * t11) + sigma_v * 6.0 * (t9 - m) * t4
    t14 = t7 + t9
    t15 = sigma_v * t10
    t16 = m * m * sigma_v
    t17 = m * (3.0 * t15 + t16)
    t18 = 2.0 * t15 + t16
    t19 = sigma_e * sigma_e
    t20 = t19 * t19 * 3.0
    t21 = t10 * t10
    t22 = t18 * (4.0 * t5 - sigma_v * 4.0 * t4) - t17
    t23 = t7 * (3.0 * t5 - sigma_v * 3.0 * t4 + t14)
    t24 = t4 * (t7 * (t7 * t14 + t11) * sigma_v + t22) + t20
    t25 = t2 * (3.0 * t21 + t11 * t11) + t24 + t19 * (t3 * t12 * 6.0 + t13)
    t26 = np.abs(t10)
    t27 = np.abs(t2)
    t28 = np.abs(m)
    t29 = np.abs(t3)
    t30 = np.abs(sigma_v)
    t31 = np.abs(t4)
    t32 = t28 * t29
    t33 = t30 * t31
    t34 = t32 + t33
    t35 = t27 * t28 + t33
    t36 = 2.0 * t30 * t31 + 2.0 * t32
    t37 = t34 * t34
    t38 = t35 * t35
    t39 = t27 * (6.0 * t26 + 6.0 * t37) + 6.0 * t30 * (t28 + t36) * t31
    t40 = t34 + t36
    t41 = np.abs(t18) * (4.0 * t30 * t31 + 4.0 * t32) + np.abs(t17)
    t42 = t34 * (3.0 * t30 * t31 + 3.0 * t32 + t40)
    t43 = t31 * (t34 * (t34 * t40 + t37) * t30 + t41) + np.abs(t20)
    t44 = t27 * (3.0 * np.abs(t21) + t37 * t37) + t43
    t45 = t38 * t38 * t29 + (t26 * t27 + t28 * t31 * t30) * t42
    t46 = t12 * t12 * t3 + (t10 * t2 - m * t4 * sigma_v) * t23 + t25
    t47 = np.abs(t19) * (t29 * t38 * 6.0 + t39) + t44 + t45
    t48 = _refine(_by_quadrature4, t46, t47, m, sigma_e, sigma_v)
    t49 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t49, np.nan, np.where(t10 == 0.0, t20, t48))


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = m / sigma_v
    t2 = _cdf(t1)
    t3 = _cdf(-t1)
    t4 = _density(t1)
    t5 = m * t3
    t6 = sigma_v * t4
    t7 = t5 - t6
    t8 = m * t2 + t6
    t9 = sigma_v * 2.0 * t4
    t10 = sigma_e * sigma_e
    t11 = sigma_v * sigma_v
    t12 = t2 * (t7 * t7 + t11) + t10 + sigma_v * (2.0 * t5 - t9 - m) * t4
    t13 = t8 * t8 * t3 + t12
    t14 = (t2 * t7 * 2.0 + t9) / t13
    t15 = 1.0 / t13
    t16 = np.abs(t2)
    t17 = np.abs(m)
    t18 = np.abs(t3)
    t19 = np.abs(sigma_v)
    t20 = np.abs(t4)
    t21 = t17 * t18
    t22 = t19 * t20
    t23 = t21 + t22
    t24 = t16 * t17 + t22
    t25 = 2.0 * t19 * t20
    t26 = t16 * (t23 * t23 + np.abs(t11)) + np.abs(t10)
    t27 = t19 * (2.0 * t21 + t25 + t17) * t20 + t26 + t24 * t24 * t18
    t28 = np.abs(t13)
    t29 = t16 * t23 * 2.0 + t25
    t30 = np.abs(t15 / t13) / t28 * t27 * (t29 * t29) * 0.5
    t31 = t27 / t28 * np.abs(t15) * np.abs(t2 * t2) + t30
    t32 = t2 / t13 * t2 + t14 * t14 * 0.5
    t33 = _refine(_by_quadrature5, t32, t31, m, sigma_e, sigma_v)
    t34 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    t35 = np.where(t11 == 0.0, np.where(m < 0.0, 0.0, 1.0) / t10, t33)
    return np.where(t34, np.nan, t35)


@_form
def fim_taylor1(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = np.where(m < 0.0, 0.0, 1.0)
    t2 = sigma_v * sigma_v
    t3 = t1 / (sigma_e * sigma_e + t2 * t1)
    t4 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t4, np.nan, np.where(t2 == 0.0, t3, t3))


@_form
def fim_taylor2(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = np.where(m < 0.0, 0.0, 1.0)
    t2 = sigma_v * sigma_v
    t3 = t1 / (sigma_e * sigma_e + t2 * t1)
    t4 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t4, np.nan, np.where(t2 == 0.0, t3, t3))


@_form
def kappa(*, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = m / sigma_v
    t2 = _cdf(t1)
    t3 = _cdf(-t1)
    t4 = _density(t1)
    t5 = m * t3
    t6 = sigma_v * t4
    t7 = t5 - t6
    t8 = m * t2 + t6
    t9 = 2.0 * t5 - sigma_v * 2.0 * t4
    t10 = sigma_e * sigma_e
    t11 = sigma_v * sigma_v
    t12 = t7 * t7
    t13 = t9 - m
    t14 = t8 * t8
    t15 = t3 * t14
    t16 = t2 * (t11 + t12) + t10 + sigma_v * t13 * t4 + t15
    t17 = t7 + t9
    t18 = sigma_v * t11
    t19 = m * m * sigma_v
    t20 = m * (3.0 * t18 + t19)
    t21 = 2.0 * t18 + t19
    t22 = t10 * t10 * 3.0
    t23 = t11 * t11
    t24 = t21 * (4.0 * t5 - sigma_v * 4.0 * t4) - t20
    t25 = t7 * (3.0 * t5 - sigma_v * 3.0 * t4 + t17)
    t26 = t2 * (6.0 * t11 + 6.0 * t12) + sigma_v * 6.0 * t13 * t4 + 6.0 * t15
    t27 = t4 * (t7 * (t7 * t17 + t12) * sigma_v + t24) + t22
    t28 = t14 * t14 * t3 + (t11 * t2 - m * t4 * sigma_v) * t25
    t29 = (t2 * (3.0 * t23 + t12 * t12) + t27 + t10 * t26 + t28) / t16
    t30 = np.abs(t10)
    t31 = np.abs(t11)
    t32 = np.abs(t2)
    t33 = np.abs(m)
    t34 = np.abs(t3)
    t35 = np.abs(sigma_v)
    t36 = np.abs(t4)
    t37 = t33 * t34
    t38 = t35 * t36
    t39 = t37 + t38
    t40 = t32 * t33 + t38
    t41 = 2.0 * t35 * t36 + 2.0 * t37
    t42 = t39 * t39
    t43 = t33 + t41
    t44 = t40 * t40
    t45 = t34 * t44
    t46 = (t32 * (t31 + t42) + t30 + t35 * t43 * t36 + t45) / np.abs(t16)
    t47 = t39 + t41
    t48 = np.abs(t21) * (4.0 * t35 * t36 + 4.0 * t37) + np.abs(t20)
    t49 = t39 * (3.0 * t35 * t36 + 3.0 * t37 + t47)
    t50 = t32 * (6.0 * t31 + 6.0 * t42) + 6.0 * t35 * t43 * t36 + 6.0 * t45
    t51 = t36 * (t39 * (t39 * t47 + t42) * t35 + t48) + np.abs(t22)
    t52 = t32 * (3.0 * np.abs(t23) + t42 * t42) + t51 + t30 * t50
    t53 = t44 * t44 * t34 + (t31 * t32 + t33 * t36 * t35) * t49 + t52
    t54 = np.abs(1.0 / t16 / t16) * t46 * t53 * 0.5 + 0.5
    t55 = 0.5 / t16 * t29 - 0.5
    t56 = _refine(_by_quadrature6, t55, t54, m, sigma_e, sigma_v)
    t57 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t57, np.nan, np.where(t11 == 0.0, 1.0, t56))


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = m / sigma_v
    t2 = _cdf(t1)
    t3 = _cdf(-t1)
    t4 = _density(t1)
    t5 = m * t3
    t6 = sigma_v * t4
    t7 = t5 - t6
    t8 = m * t2 + t6
    t9 = sigma_v * 2.0 * t4
    t10 = 2.0 * t5 - t9
    t11 = sigma_e * sigma_e
    t12 = sigma_v * sigma_v
    t13 = t7 * t7
    t14 = t10 - m
    t15 = t8 * t8
    t16 = t3 * t15
    t17 = t2 * (t12 + t13) + t11 + sigma_v * t14 * t4 + t16
    t18 = t2 / t17
    t19 = t2 * t7 * 2.0 + t9
    t20 = t19 / t17
    t21 = t2 * t18 + t20 * t20 * 0.5
    t22 = t12 * t2 - m * t4 * sigma_v
    t23 = 3.0 * t5 - sigma_v * 3.0 * t4
    t24 = t7 + t10
    t25 = sigma_v * t12
    t26 = m * m * sigma_v
    t27 = m * (3.0 * t25 + t26)
    t28 = t7 * t24
    t29 = 2.0 * t25 + t26
    t30 = t11 * t11 * 3.0
    t31 = t12 * t12
    t32 = t29 * (4.0 * t5 - sigma_v * 4.0 * t4) - t27 + t7 * (t13 + t28) * sigma_v
    t33 = t2 * (6.0 * t12 + 6.0 * t13) + sigma_v * 6.0 * t14 * t4 + 6.0 * t16
    t34 = t4 * t32 + t30 + t2 * (3.0 * t31 + t13 * t13) + t11 * t33
    t35 = (t15 * t15 * t3 + t7 * (t24 + t23) * t22 + t34) / t17 * (0.5 / t17)
    t36 = t7 * t13 * t2 - t8 * t15 * t3 + t22 * t23 + t4 * (sigma_v * t28 + t29)
    t37 = t18 * (t36 / t17 * t20 + t2) + t19 * t20 * ((t35 - 0.5) / t17) * 0.5
    t38 = 1.0 / t17
    t39 = np.abs(t11)
    t40 = np.abs(t12)
    t41 = np.abs(t2)
    t42 = np.abs(m)
    t43 = np.abs(t3)
    t44 = np.abs(sigma_v)
    t45 = np.abs(t4)
    t46 = t42 * t43
    t47 = t44 * t45
    t48 = t46 + t47
    t49 = t41 * t42 + t47
    t50 = 2.0 * t44 * t45
    t51 = 2.0 * t46 + t50
    t52 = t48 * t48
    t53 = t42 + t51
    t54 = t49 * t49
    t55 = t43 * t54
    t56 = t41 * (t40 + t52) + t39 + t44 * t53 * t45 + t55
    t57 = np.abs(t17)
    t58 = t41 * t48 * 2.0 + t50
    t59 = t38 / t17
    t60 = np.abs(t59) / t57 * t56
    t61 = t56 / t57 * np.abs(t38) * np.abs(t2 * t2)
    t62 = t40 * t41 + t42 * t45 * t44
    t63 = 3.0 * t44 * t45 + 3.0 * t46
    t64 = t48 + t51
    t65 = t48 * t64
    t66 = np.abs(t29)
    t67 = t66 * (4.0 * t44 * t45 + 4.0 * t46) + np.abs(t27)
    t68 = t41 * (6.0 * t40 + 6.0 * t52) + 6.0 * t44 * t53 * t45 + 6.0 * t55
    t69 = t45 * (t48 * (t52 + t65) * t44 + t67) + np.abs(t30)
    t70 = t41 * (3.0 * np.abs(t31) + t52 * t52) + t69 + t39 * t68
    t71 = t60 * (t54 * t54 * t43 + t48 * (t64 + t63) * t62 + t70) * 0.5 + 0.5
    t72 = t48 * t52 * t41 + t49 * t54 * t43 + t62 * t63 + t45 * (t44 * t65 + t66)
    t73 = np.abs(t59 / t17) / t57 * t56 * t41 * t72 + t58 * t60 * t71 * 0.5
    t74 = (t58 * t58 * t60 * 0.5 + t61) / np.abs(t21) * np.abs(1.0 / t21)
    t75 = t74 * (t58 * t73 + t61)
    t76 = m < 0.0
    t77 = _refine(_by_quadrature7, t37 / t21, t75, m, sigma_e, sigma_v)
    t78 = np.where(t76, 0.0, 1.0) * np.where(t76, np.nan, 1.0)
    t79 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t79, np.nan, np.where(t12 == 0.0, t78, t77))


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = m / sigma_v
    t2 = _cdf(t1)
    t3 = _cdf(-t1)
    t4 = _density(t1)
    t5 = m * t3
    t6 = sigma_v * t4
    t7 = t5 - t6
    t8 = m * t2 + t6
    t9 = sigma_v * 2.0 * t4
    t10 = 2.0 * t5 - t9
    t11 = sigma_e * sigma_e
    t12 = sigma_v * sigma_v
    t13 = t7 * t7
    t14 = t10 - m
    t15 = t8 * t8
    t16 = t3 * t15
    t17 = t2 * (t12 + t13) + t11 + sigma_v * t14 * t4 + t16
    t18 = t2 * t7 * 2.0 + t9
    t19 = t18 / t17
    t20 = t2 / t17 * t2
    t21 = t19 * t19 * 0.5 + t20
    t22 = t7 + t10
    t23 = sigma_v * t12
    t24 = m * m * sigma_v
    t25 = m * (3.0 * t23 + t24)
    t26 = 2.0 * t23 + t24
    t27 = t11 * t11 * 3.0
    t28 = t12 * t12
    t29 = t26 * (4.0 * t5 - sigma_v * 4.0 * t4) - t25
    t30 = t7 * (3.0 * t5 - sigma_v * 3.0 * t4 + t22)
    t31 = t2 * (6.0 * t12 + 6.0 * t13) + sigma_v * 6.0 * t14 * t4 + 6.0 * t16
    t32 = t4 * (t7 * (t7 * t22 + t13) * sigma_v + t29) + t27
    t33 = t15 * t15 * t3 + (t12 * t2 - m * t4 * sigma_v) * t30
    t34 = (t2 * (3.0 * t28 + t13 * t13) + t32 + t11 * t31 + t33) / t17
    t35 = 1.0 / t17
    t36 = np.abs(t11)
    t37 = np.abs(t12)
    t38 = np.abs(t2)
    t39 = np.abs(m)
    t40 = np.abs(t3)
    t41 = np.abs(sigma_v)
    t42 = np.abs(t4)
    t43 = t39 * t40
    t44 = t41 * t42
    t45 = t43 + t44
    t46 = t38 * t39 + t44
    t47 = 2.0 * t41 * t42
    t48 = 2.0 * t43 + t47
    t49 = t45 * t45
    t50 = t39 + t48
    t51 = t46 * t46
    t52 = t40 * t51
    t53 = t38 * (t37 + t49) + t36 + t41 * t50 * t42 + t52
    t54 = np.abs(t17)
    t55 = t38 * t45 * 2.0 + t47
    t56 = np.abs(t35 / t17) / t54 * t53
    t57 = t53 / t54 * np.abs(t35) * np.abs(t2 * t2)
    t58 = t55 * t55 * t56
    t59 = t45 + t48
    t60 = np.abs(t26) * (4.0 * t41 * t42 + 4.0 * t43) + np.abs(t25)
    t61 = t45 * (3.0 * t41 * t42 + 3.0 * t43 + t59)
    t62 = t38 * (6.0 * t37 + 6.0 * t49) + 6.0 * t41 * t50 * t42 + 6.0 * t52
    t63 = t42 * (t45 * (t45 * t59 + t49) * t41 + t60) + np.abs(t27)
    t64 = t38 * (3.0 * np.abs(t28) + t49 * t49) + t63 + t36 * t62
    t65 = t56 * (t51 * t51 * t40 + (t37 * t38 + t39 * t42 * t41) * t61 + t64)
    t66 = (0.5 * t58 + t57) / np.abs(t21) * np.abs(1.0 / t21)
    t67 = (t18 * t19 * ((0.5 / t17 * t34 - 0.5) / t17) * 0.5 + t20) / t21
    t68 = t66 * (t58 * (0.5 * t65 + 0.5) * 0.5 + t57)
    t69 = m < 0.0
    t70 = _refine(_by_quadrature8, t67, t68, m, sigma_e, sigma_v)
    t71 = np.where(t69, 0.0, 1.0) * np.where(t69, np.nan, 1.0)
    t72 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t72, np.nan, np.where(t12 == 0.0, t71, t70))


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
        [theta * 0.5],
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
