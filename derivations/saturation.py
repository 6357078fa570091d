# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "sat(x, a)")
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

_SYMBOLS = {"a", "m", "sigma_e", "sigma_u", "sigma_v", "theta", "u"}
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


def _mass(a, b):
    """Standard normal probability of (a, b), mirrored into the lower tail."""
    return _cdf(-np.maximum(a, -b)) - _cdf(np.minimum(a, -b))


def _integrand1(w, p0, p1):
    return (p0 * w + p1) * _density(w)


def _by_quadrature1(p0, p1, p2):
    t1 = (p1 - p0) / p2
    t2 = (p0 + p1) / p2
    return p0 * (_cdf(t1) - _cdf(-t2)) + _integrate(_integrand1, -t2, -t1, p2, p1)


def _integrand2(w, p0, p1, p2):
    return (p1 + p2 + p0 * w) * _density(w)


def _integrand3(w, p0, p1, p2):
    t1 = p1 + p2 + p0 * w
    return t1 * t1 * _density(w)


def _by_quadrature2(p0, p1, p2, p3):
    t1 = (p0 + p1) / p3
    t2 = (p0 - p1) / p3
    t3 = np.where(p0 < -p1, -p0, np.where(p0 > p1, p1, p0))
    t4 = p0 - t3
    t5 = _cdf(-t2)
    t6 = p0 + t3
    t7 = _cdf(-t1)
    t8 = t6 * t7 - (t4 * t5 + _integrate(_integrand2, -t1, t2, p3, -t3, p1))
    t9 = _integrate(_integrand3, -t1, t2, p3, -t3, p1) - t8 * t8 + t4 * t4 * t5
    return t6 * t6 * t7 + t9 + p2 * p2


def _integrand4(w, p0, p1, p2):
    t1 = p1 + p2 + p0 * w
    return t1 * t1 * t1 * _density(w)


def _by_quadrature3(p0, p1, p2):
    t1 = (p0 + p1) / p2
    t2 = (p0 - p1) / p2
    t3 = np.where(p0 < -p1, -p0, np.where(p0 > p1, p1, p0))
    t4 = p0 - t3
    t5 = _cdf(-t2)
    t6 = p0 + t3
    t7 = _cdf(-t1)
    t8 = t6 * t7 - (t4 * t5 + _integrate(_integrand2, -t1, t2, p2, -t3, p1))
    t9 = t4 * t4
    t10 = t6 * t6
    t11 = t5 * t9 + _integrate(_integrand3, -t1, t2, p2, -t3, p1) + t7 * t10
    t12 = t4 * t9 * t5 + _integrate(_integrand4, -t1, t2, p2, -t3, p1)
    return t12 - t6 * t10 * t7 + t8 * (3.0 * t11 - t8 * t8 * 2.0)


def _integrand5(w, p0, p1, p2):
    t1 = p1 + p2 + p0 * w
    t2 = t1 * t1
    return t2 * t2 * _density(w)


def _by_quadrature4(p0, p1, p2, p3):
    t1 = (p0 + p1) / p3
    t2 = (p0 - p1) / p3
    t3 = np.where(p0 < -p1, -p0, np.where(p0 > p1, p1, p0))
    t4 = p0 - t3
    t5 = _cdf(-t2)
    t6 = p0 + t3
    t7 = _cdf(-t1)
    t8 = t6 * t7 - (t4 * t5 + _integrate(_integrand2, -t1, t2, p3, -t3, p1))
    t9 = _integrate(_integrand3, -t1, t2, p3, -t3, p1)
    t10 = t8 * t8
    t11 = t4 * t4
    t12 = t5 * t11
    t13 = t6 * t6
    t14 = t7 * t13
    t15 = t4 * t11 * t5 + _integrate(_integrand4, -t1, t2, p3, -t3, p1)
    t16 = p2 * p2
    t17 = 4.0 * (t15 - t6 * t13 * t7) + t8 * (6.0 * (t9 + t12 + t14) - 3.0 * t10)
    t18 = t11 * t11 * t5 + _integrate(_integrand5, -t1, t2, p3, -t3, p1)
    t19 = t16 * t16 * 3.0 + t8 * t17 + 6.0 * (t9 - t10 + t12 + t14) * t16
    return t13 * t13 * t7 + t18 + t19


def _integrand6(w):
    return _density(w)


def _integrand7(w, p0):
    return p0 * _density(w)


def _integrand8(w, p0, p1, p2, p3):
    return (p1 + p2 + p0 * 2.0 * w) * _density(w) * p3


def _by_quadrature5(p0, p1, p2, p3):
    t1 = (p0 + p1) / p3
    t2 = (p0 - p1) / p3
    t3 = p0 > p1
    t4 = p0 < -p1
    t5 = np.where(t4, -p0, np.where(t3, p1, p0))
    t6 = p0 - t5
    t7 = _cdf(-t2)
    t8 = p0 + t5
    t9 = _cdf(-t1)
    t10 = t8 * t9 - (t6 * t7 + _integrate(_integrand2, -t1, t2, p3, -t5, p1))
    t11 = _integrate(_integrand3, -t1, t2, p3, -t5, p1) - t10 * t10 + t6 * t6 * t7
    t12 = t8 * t8 * t9 + t11 + p2 * p2
    t13 = _integrate(_integrand6, -t1, t2, )
    t14 = np.where(t4, 0.0, np.where(t3, 1.0, 0.0))
    t15 = 1.0 - t14
    t16 = p0 * 2.0
    t17 = 2.0 * t5
    t18 = 2.0 * t10 * (t14 * (t7 + t9) - _integrate(_integrand7, -t1, t2, t15))
    t19 = _integrate(_integrand8, -t1, t2, p3, 2.0 * p1, -t17, t15) - t18
    t20 = (t14 * (t9 * (t16 + t17) - t7 * (t16 - t17)) + t19) / t12
    return t13 / t12 * t13 + t20 * t20 * 0.5


def _by_quadrature6(p0, p1, p2, p3):
    t1 = (p0 + p1) / p3
    t2 = (p0 - p1) / p3
    t3 = np.where(p0 < -p1, -p0, np.where(p0 > p1, p1, p0))
    t4 = p0 - t3
    t5 = _cdf(-t2)
    t6 = p0 + t3
    t7 = _cdf(-t1)
    t8 = t6 * t7 - (t4 * t5 + _integrate(_integrand2, -t1, t2, p3, -t3, p1))
    t9 = _integrate(_integrand3, -t1, t2, p3, -t3, p1)
    t10 = p2 * p2
    t11 = t8 * t8
    t12 = t4 * t4
    t13 = t5 * t12
    t14 = t6 * t6
    t15 = t7 * t14
    t16 = t9 - t11 + t13 + t15
    t17 = t10 + t16
    t18 = t4 * t12 * t5 + _integrate(_integrand4, -t1, t2, p3, -t3, p1)
    t19 = 4.0 * (t18 - t6 * t14 * t7) + t8 * (6.0 * (t9 + t13 + t15) - 3.0 * t11)
    t20 = t12 * t12 * t5 + _integrate(_integrand5, -t1, t2, p3, -t3, p1)
    t21 = t10 * t10 * 3.0 + t8 * t19 + 6.0 * t16 * t10 + (t14 * t14 * t7 + t20)
    return t21 / t17 * (0.5 / t17) - 0.5


def _by_quadrature7(p0, p1, p2, p3):
    t1 = (p0 + p1) / p3
    t2 = (p0 - p1) / p3
    t3 = p0 > p1
    t4 = p0 < -p1
    t5 = np.where(t4, -p0, np.where(t3, p1, p0))
    t6 = p0 - t5
    t7 = _cdf(-t2)
    t8 = p0 + t5
    t9 = _cdf(-t1)
    t10 = t8 * t9 - (t6 * t7 + _integrate(_integrand2, -t1, t2, p3, -t5, p1))
    t11 = _integrate(_integrand3, -t1, t2, p3, -t5, p1)
    t12 = p2 * p2
    t13 = t10 * t10
    t14 = t6 * t6
    t15 = t7 * t14
    t16 = t8 * t8
    t17 = t9 * t16
    t18 = t11 - t13 + t15 + t17
    t19 = t12 + t18
    t20 = _integrate(_integrand6, -t1, t2, )
    t21 = t20 / t19
    t22 = np.where(t4, 0.0, np.where(t3, 1.0, 0.0))
    t23 = 1.0 - t22
    t24 = p0 * 2.0
    t25 = 2.0 * t5
    t26 = 2.0 * t10 * (t22 * (t7 + t9) - _integrate(_integrand7, -t1, t2, t23))
    t27 = _integrate(_integrand8, -t1, t2, p3, 2.0 * p1, -t25, t23) - t26
    t28 = t22 * (t9 * (t24 + t25) - t7 * (t24 - t25)) + t27
    t29 = t28 / t19
    t30 = t11 + t15 + t17
    t31 = t6 * t14 * t7 + _integrate(_integrand4, -t1, t2, p3, -t5, p1)
    t32 = t31 - t8 * t16 * t9
    t33 = t14 * t14 * t7 + _integrate(_integrand5, -t1, t2, p3, -t5, p1)
    t34 = t12 * t12 * 3.0 + t10 * (4.0 * t32 + t10 * (6.0 * t30 - 3.0 * t13))
    t35 = (6.0 * t18 * t12 + t34 + (t16 * t16 * t9 + t33)) / t19 * (0.5 / t19)
    t36 = t21 * ((t10 * (3.0 * t30 - 2.0 * t13) + t32) / t19 * t29 + t20)
    t37 = t28 * t29 * ((t35 - 0.5) / t19) * 0.5 + t36
    return t37 / (t20 * t21 + t29 * t29 * 0.5)


def _by_quadrature8(p0, p1, p2, p3):
    t1 = (p0 + p1) / p3
    t2 = (p0 - p1) / p3
    t3 = p0 > p1
    t4 = p0 < -p1
    t5 = np.where(t4, -p0, np.where(t3, p1, p0))
    t6 = p0 - t5
    t7 = _cdf(-t2)
    t8 = p0 + t5
    t9 = _cdf(-t1)
    t10 = t8 * t9 - (t6 * t7 + _integrate(_integrand2, -t1, t2, p3, -t5, p1))
    t11 = _integrate(_integrand3, -t1, t2, p3, -t5, p1)
    t12 = p2 * p2
    t13 = t10 * t10
    t14 = t6 * t6
    t15 = t7 * t14
    t16 = t8 * t8
    t17 = t9 * t16
    t18 = t11 - t13 + t15 + t17
    t19 = t12 + t18
    t20 = _integrate(_integrand6, -t1, t2, )
    t21 = np.where(t4, 0.0, np.where(t3, 1.0, 0.0))
    t22 = 1.0 - t21
    t23 = p0 * 2.0
    t24 = 2.0 * t5
    t25 = 2.0 * t10 * (t21 * (t7 + t9) - _integrate(_integrand7, -t1, t2, t22))
    t26 = _integrate(_integrand8, -t1, t2, p3, 2.0 * p1, -t24, t22) - t25
    t27 = t21 * (t9 * (t23 + t24) - t7 * (t23 - t24)) + t26
    t28 = t27 / t19
    t29 = t20 / t19 * t20
    t30 = t6 * t14 * t7 + _integrate(_integrand4, -t1, t2, p3, -t5, p1)
    t31 = t10 * (6.0 * (t11 + t15 + t17) - 3.0 * t13)
    t32 = t14 * t14 * t7 + _integrate(_integrand5, -t1, t2, p3, -t5, p1)
    t33 = t12 * t12 * 3.0 + t10 * (4.0 * (t30 - t8 * t16 * t9) + t31)
    t34 = (6.0 * t18 * t12 + t33 + (t16 * t16 * t9 + t32)) / t19 * (0.5 / t19)
    return (t27 * t28 * ((t34 - 0.5) / t19) * 0.5 + t29) / (t28 * t28 * 0.5 + t29)


def _integrand9(w, p0, p1, p2):
    return (p0 + p1 + p2 * w) * _density(w)


def _by_quadrature9(p0, p1, p2, p3, p4):
    t1 = p2 * p3
    t2 = (p4 - p0 + t1) / p1
    t3 = (p0 + p4 + t1) / p1
    t4 = p0 * _cdf(t2) + _integrate(_integrand9, -t3, -t2, p4, t1, p1)
    return t4 - p0 * _cdf(-t3)


@_form
def mean(*, a, m, sigma_v):
    """Mean of y given m."""
    t1 = (m - a) / sigma_v
    t2 = _cdf(t1)
    t3 = a + m
    t4 = t3 / sigma_v
    t5 = _mass(-t4, -t1)
    t6 = _density(t4)
    t7 = _cdf(-t4)
    t8 = _density(t1)
    t9 = np.abs(m) * np.abs(t5) + np.abs(a) * (np.abs(t2) + np.abs(t7))
    t10 = np.abs(sigma_v) * (np.abs(t6) + np.abs(t8)) + t9
    t11 = m * t5 + a * (t2 - t7) + sigma_v * (t6 - t8)
    t12 = _refine(_by_quadrature1, t11, t10, a, m, sigma_v)
    t13 = np.where(a < -m, -a, np.where(a > m, m, a))
    t14 = (np.isnan(t3 + sigma_v) | (a * 2.0 < 0.0)) | (sigma_v < 0.0)
    return np.where(t14, np.nan, np.where(sigma_v * sigma_v == 0.0, t13, t12))


@_form
def variance(*, a, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = a + m
    t2 = t1 / sigma_v
    t3 = a - m
    t4 = t3 / sigma_v
    t5 = _mass(-t2, t4)
    t6 = _density(t4)
    t7 = _density(t2)
    t8 = _cdf(-t4)
    t9 = a * 2.0
    t10 = t6 - t7
    t11 = sigma_v * t10
    t12 = t11 - t1 * t5 - t9 * t8
    t13 = _cdf(-t2)
    t14 = t1 * t13 - t3 * t8
    t15 = t11 + t14
    t16 = t3 * t5 + t11 + t9 * t13
    t17 = sigma_e * sigma_e
    t18 = sigma_v * sigma_v
    t19 = t11 * (sigma_v * 2.0 * t10 + 2.0 * t14)
    t20 = t5 * (t15 * t15 + t18) + t17 + (t12 * t12 * t13 + t16 * t16 * t8 - t19)
    t21 = np.abs(t5)
    t22 = np.abs(sigma_v)
    t23 = np.abs(t6)
    t24 = np.abs(t7)
    t25 = np.abs(t1)
    t26 = np.abs(t8)
    t27 = 2.0 * np.abs(a)
    t28 = t23 + t24
    t29 = t22 * t28
    t30 = t21 * t25 + t29 + t27 * t26
    t31 = np.abs(t13)
    t32 = np.abs(t3)
    t33 = t26 * t32 + t25 * t31
    t34 = t29 + t33
    t35 = t21 * t32 + t29 + t27 * t31
    t36 = t30 * t30 * t31 + t35 * t35 * t26 + t29 * (2.0 * t22 * t28 + 2.0 * t33)
    t37 = t21 * (t34 * t34 + np.abs(t18)) + np.abs(t17) + t36
    t38 = t20 - sigma_v * (t1 * t7 + t3 * t6)
    t39 = t22 * (t24 * t25 + t23 * t32) + t37
    t40 = _refine(_by_quadrature2, t38, t39, a, m, sigma_e, sigma_v)
    t41 = (np.isnan(t1 + sigma_e + sigma_v) | (t9 < 0.0)) | (sigma_v < 0.0)
    return np.where(t41 | (sigma_e < 0.0), np.nan, np.where(t18 == 0.0, t17, t40))


@_form
def third_moment(*, a, m, sigma_v):
    """Third central moment of y given m."""
    t1 = a - m
    t2 = t1 / sigma_v
    t3 = _density(t2)
    t4 = a + m
    t5 = t4 / sigma_v
    t6 = _density(t5)
    t7 = _mass(-t5, t2)
    t8 = _cdf(-t2)
    t9 = a * 2.0
    t10 = t3 - t6
    t11 = sigma_v * t10
    t12 = t11 - t4 * t7 - t9 * t8
    t13 = _cdf(-t5)
    t14 = t4 * t13 - t1 * t8
    t15 = t11 + t14
    t16 = t1 * t7 + t11 + t9 * t13
    t17 = sigma_v * sigma_v
    t18 = sigma_v * t17 * 2.0
    t19 = t4 * t4 * sigma_v + t18
    t20 = t1 * t1 * sigma_v + t18
    t21 = t17 * t7 - sigma_v * (t4 * t6 + t1 * t3)
    t22 = t12 * t12 * t12 * t13 + t15 * t15 * t15 * t7 + t16 * t16 * t16 * t8
    t23 = t22 - t15 * (sigma_v * 2.0 * t10 + 2.0 * t14 + t15) * t11 + t6 * t19
    t24 = np.abs(sigma_v)
    t25 = np.abs(t3)
    t26 = np.abs(t6)
    t27 = np.abs(t4)
    t28 = np.abs(t7)
    t29 = np.abs(t8)
    t30 = 2.0 * np.abs(a)
    t31 = t25 + t26
    t32 = t24 * t31
    t33 = t27 * t28 + t32 + t30 * t29
    t34 = np.abs(t13)
    t35 = np.abs(t1)
    t36 = t29 * t35 + t27 * t34
    t37 = t32 + t36
    t38 = t28 * t35 + t32 + t30 * t34
    t39 = np.abs(t17) * t28 + t24 * (t26 * t27 + t25 * t35)
    t40 = t33 * t33 * t33 * t34 + t37 * t37 * t37 * t28 + t38 * t38 * t38 * t29
    t41 = t37 * (2.0 * t24 * t31 + 2.0 * t36 + t37) * t32 + t40
    t42 = t26 * np.abs(t19) + t41 + t39 * (3.0 * t24 * t31 + 3.0 * t36)
    t43 = t21 * (sigma_v * 3.0 * t10 + 3.0 * t14) + t23 - t3 * t20
    t44 = _refine(_by_quadrature3, t43, t25 * np.abs(t20) + t42, a, m, sigma_v)
    t45 = (np.isnan(t4 + sigma_v) | (t9 < 0.0)) | (sigma_v < 0.0)
    return np.where(t45, np.nan, np.where(t17 == 0.0, 0.0, t44))


@_form
def fourth_moment(*, a, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = a + m
    t2 = t1 / sigma_v
    t3 = a - m
    t4 = t3 / sigma_v
    t5 = _mass(-t2, t4)
    t6 = _density(t4)
    t7 = _density(t2)
    t8 = _cdf(-t4)
    t9 = a * 2.0
    t10 = t6 - t7
    t11 = sigma_v * t10
    t12 = t11 - t1 * t5 - t9 * t8
    t13 = _cdf(-t2)
    t14 = t1 * t13 - t3 * t8
    t15 = t11 + t14
    t16 = t3 * t5 + t11 + t9 * t13
    t17 = sigma_v * 2.0 * t10 + 2.0 * t14
    t18 = sigma_v * sigma_v
    t19 = t15 * t15
    t20 = t12 * t12
    t21 = t16 * t16
    t22 = t3 * t6 + t1 * t7
    t23 = t5 * (6.0 * t18 + 6.0 * t19) + 6.0 * (t13 * t20 + t8 * t21 - t11 * t17)
    t24 = t15 + t17
    t25 = sigma_v * t18
    t26 = 3.0 * t25
    t27 = t1 * t1 * sigma_v
    t28 = t1 * (t26 + t27)
    t29 = 2.0 * t25
    t30 = t29 + t27
    t31 = t3 * t3 * sigma_v
    t32 = t29 + t31
    t33 = t3 * (t26 + t31)
    t34 = sigma_e * sigma_e
    t35 = t34 * t34 * 3.0
    t36 = t18 * t18
    t37 = t15 * (sigma_v * 3.0 * t10 + 3.0 * t14 + t24)
    t38 = t20 * t20 * t13 + t21 * t21 * t8 - t15 * (t15 * t24 + t19) * t11
    t39 = (t7 * t30 - t6 * t32) * (sigma_v * 4.0 * t10 + 4.0 * t14)
    t40 = t5 * (3.0 * t36 + t19 * t19) + t35 + t34 * (t23 - sigma_v * 6.0 * t22)
    t41 = np.abs(t18)
    t42 = np.abs(t5)
    t43 = np.abs(sigma_v)
    t44 = np.abs(t6)
    t45 = np.abs(t7)
    t46 = np.abs(t1)
    t47 = np.abs(t8)
    t48 = 2.0 * np.abs(a)
    t49 = t44 + t45
    t50 = t43 * t49
    t51 = t42 * t46 + t50 + t48 * t47
    t52 = np.abs(t13)
    t53 = np.abs(t3)
    t54 = t47 * t53 + t46 * t52
    t55 = t50 + t54
    t56 = t42 * t53 + t50 + t48 * t52
    t57 = 2.0 * t43 * t49 + 2.0 * t54
    t58 = t55 * t55
    t59 = t51 * t51
    t60 = t56 * t56
    t61 = t44 * t53 + t45 * t46
    t62 = 6.0 * (t52 * t59 + t47 * t60 + t50 * t57)
    t63 = t55 + t57
    t64 = t59 * t59 * t52 + t60 * t60 * t47 + t55 * (t55 * t63 + t58) * t50
    t65 = (t45 * np.abs(t30) + t44 * np.abs(t32)) * (4.0 * t43 * t49 + 4.0 * t54)
    t66 = t55 * (3.0 * t43 * t49 + 3.0 * t54 + t63) * (t41 * t42 + t43 * t61)
    t67 = np.abs(t34) * (t42 * (6.0 * t41 + 6.0 * t58) + t62 + 6.0 * t43 * t61)
    t68 = t42 * (3.0 * np.abs(t36) + t58 * t58) + np.abs(t35) + t67
    t69 = t38 - t7 * t28 + t39 + t37 * (t18 * t5 - sigma_v * t22) - t6 * t33 + t40
    t70 = t45 * np.abs(t28) + t64 + t65 + t66 + t44 * np.abs(t33) + t68
    t71 = _refine(_by_quadrature4, t69, t70, a, m, sigma_e, sigma_v)
    t72 = (np.isnan(t1 + sigma_e + sigma_v) | (t9 < 0.0)) | (sigma_v < 0.0)
    return np.where(t72 | (sigma_e < 0.0), np.nan, np.where(t18 == 0.0, t35, t71))


@_form
def fim(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = a + m
    t2 = t1 / sigma_v
    t3 = a - m
    t4 = t3 / sigma_v
    t5 = _mass(-t2, t4)
    t6 = _density(t4)
    t7 = _density(t2)
    t8 = _cdf(-t4)
    t9 = a * 2.0
    t10 = t6 - t7
    t11 = sigma_v * t10
    t12 = t11 - t1 * t5 - t9 * t8
    t13 = _cdf(-t2)
    t14 = t1 * t13 - t3 * t8
    t15 = t11 + t14
    t16 = t3 * t5 + t11 + t9 * t13
    t17 = sigma_v * 2.0 * t10
    t18 = sigma_e * sigma_e
    t19 = sigma_v * sigma_v
    t20 = t12 * t12 * t13 + t16 * t16 * t8 - t11 * (2.0 * t14 + t17)
    t21 = t5 * (t15 * t15 + t19) + t18 + t20 - sigma_v * (t1 * t7 + t3 * t6)
    t22 = (t5 * t15 * 2.0 - t17) / t21
    t23 = 1.0 / t21
    t24 = np.abs(t5)
    t25 = np.abs(sigma_v)
    t26 = np.abs(t6)
    t27 = np.abs(t7)
    t28 = np.abs(t1)
    t29 = np.abs(t8)
    t30 = 2.0 * np.abs(a)
    t31 = t26 + t27
    t32 = t25 * t31
    t33 = t24 * t28 + t32 + t30 * t29
    t34 = np.abs(t13)
    t35 = np.abs(t3)
    t36 = t29 * t35 + t28 * t34
    t37 = t32 + t36
    t38 = t24 * t35 + t32 + t30 * t34
    t39 = 2.0 * t25 * t31
    t40 = t33 * t33 * t34 + t38 * t38 * t29 + t32 * (2.0 * t36 + t39)
    t41 = t24 * (t37 * t37 + np.abs(t19)) + np.abs(t18) + t40
    t42 = t25 * (t27 * t28 + t26 * t35) + t41
    t43 = np.abs(t21)
    t44 = t24 * t37 * 2.0 + t39
    t45 = np.abs(t23 / t21) / t43 * t42 * (t44 * t44) * 0.5
    t46 = t42 / t43 * np.abs(t23) * np.abs(t5 * t5) + t45
    t47 = t5 / t21 * t5 + t22 * t22 * 0.5
    t48 = _refine(_by_quadrature5, t47, t46, a, m, sigma_e, sigma_v)
    t49 = np.where(a < -m, 0.0, np.where(a > m, 1.0, 0.0)) / t18
    t50 = (np.isnan(t1 + sigma_e + sigma_v) | (t9 < 0.0)) | (sigma_v < 0.0)
    return np.where(t50 | (sigma_e < 0.0), np.nan, np.where(t19 == 0.0, t49, t48))


@_form
def fim_taylor1(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = np.where(a < -m, 0.0, np.where(a > m, 1.0, 0.0))
    t2 = sigma_v * sigma_v
    t3 = t1 / (sigma_e * sigma_e + t2 * t1)
    t4 = np.isnan(a + m + sigma_e + sigma_v) | (a * 2.0 < 0.0)
    t5 = (t4 | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t5, np.nan, np.where(t2 == 0.0, t3, t3))


@_form
def fim_taylor2(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = np.where(a < -m, 0.0, np.where(a > m, 1.0, 0.0))
    t2 = sigma_v * sigma_v
    t3 = t1 / (sigma_e * sigma_e + t2 * t1)
    t4 = np.isnan(a + m + sigma_e + sigma_v) | (a * 2.0 < 0.0)
    t5 = (t4 | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t5, np.nan, np.where(t2 == 0.0, t3, t3))


@_form
def kappa(*, a, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = a + m
    t2 = t1 / sigma_v
    t3 = a - m
    t4 = t3 / sigma_v
    t5 = _mass(-t2, t4)
    t6 = _density(t4)
    t7 = _density(t2)
    t8 = _cdf(-t4)
    t9 = a * 2.0
    t10 = t6 - t7
    t11 = sigma_v * t10
    t12 = t11 - t1 * t5 - t9 * t8
    t13 = _cdf(-t2)
    t14 = t1 * t13 - t3 * t8
    t15 = t11 + t14
    t16 = t3 * t5 + t11 + t9 * t13
    t17 = sigma_v * 2.0 * t10 + 2.0 * t14
    t18 = sigma_e * sigma_e
    t19 = sigma_v * sigma_v
    t20 = t15 * t15
    t21 = t12 * t12
    t22 = t16 * t16
    t23 = t13 * t21 + t8 * t22 - t11 * t17
    t24 = t1 * t7 + t3 * t6
    t25 = sigma_v * t24
    t26 = t5 * (t19 + t20) + t18 + t23 - t25
    t27 = t15 + t17
    t28 = sigma_v * t19
    t29 = 3.0 * t28
    t30 = t1 * t1 * sigma_v
    t31 = t1 * (t29 + t30)
    t32 = 2.0 * t28
    t33 = t32 + t30
    t34 = t3 * t3 * sigma_v
    t35 = t32 + t34
    t36 = t3 * (t29 + t34)
    t37 = t18 * t18 * 3.0
    t38 = t19 * t19
    t39 = t21 * t21 * t13 + t22 * t22 * t8 - t15 * (t15 * t27 + t20) * t11
    t40 = (t7 * t33 - t6 * t35) * (sigma_v * 4.0 * t10 + 4.0 * t14)
    t41 = t15 * (sigma_v * 3.0 * t10 + 3.0 * t14 + t27) * (t19 * t5 - t25)
    t42 = t18 * (t5 * (6.0 * t19 + 6.0 * t20) + 6.0 * t23 - sigma_v * 6.0 * t24)
    t43 = t5 * (3.0 * t38 + t20 * t20) + t37 + t42
    t44 = np.abs(t18)
    t45 = np.abs(t19)
    t46 = np.abs(t5)
    t47 = np.abs(sigma_v)
    t48 = np.abs(t6)
    t49 = np.abs(t7)
    t50 = np.abs(t1)
    t51 = np.abs(t8)
    t52 = 2.0 * np.abs(a)
    t53 = t48 + t49
    t54 = t47 * t53
    t55 = t46 * t50 + t54 + t52 * t51
    t56 = np.abs(t13)
    t57 = np.abs(t3)
    t58 = t51 * t57 + t50 * t56
    t59 = t54 + t58
    t60 = t46 * t57 + t54 + t52 * t56
    t61 = 2.0 * t47 * t53 + 2.0 * t58
    t62 = t59 * t59
    t63 = t55 * t55
    t64 = t60 * t60
    t65 = t56 * t63 + t51 * t64 + t54 * t61
    t66 = t49 * t50 + t48 * t57
    t67 = t47 * t66
    t68 = (t46 * (t45 + t62) + t44 + t65 + t67) / np.abs(t26)
    t69 = t59 + t61
    t70 = t63 * t63 * t56 + t64 * t64 * t51 + t59 * (t59 * t69 + t62) * t54
    t71 = (t49 * np.abs(t33) + t48 * np.abs(t35)) * (4.0 * t47 * t53 + 4.0 * t58)
    t72 = t59 * (3.0 * t47 * t53 + 3.0 * t58 + t69) * (t45 * t46 + t67)
    t73 = t44 * (t46 * (6.0 * t45 + 6.0 * t62) + 6.0 * t65 + 6.0 * t47 * t66)
    t74 = t46 * (3.0 * np.abs(t38) + t62 * t62) + np.abs(t37) + t73
    t75 = t49 * np.abs(t31) + t70 + t71 + t72 + t48 * np.abs(t36) + t74
    t76 = (t39 - t7 * t31 + t40 + t41 - t6 * t36 + t43) / t26 * (0.5 / t26) - 0.5
    t77 = np.abs(1.0 / t26 / t26) * t68 * t75 * 0.5 + 0.5
    t78 = _refine(_by_quadrature6, t76, t77, a, m, sigma_e, sigma_v)
    t79 = (np.isnan(t1 + sigma_e + sigma_v) | (t9 < 0.0)) | (sigma_v < 0.0)
    return np.where(t79 | (sigma_e < 0.0), np.nan, np.where(t19 == 0.0, 1.0, t78))


@_form
def gamma(*, a, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = a + m
    t2 = t1 / sigma_v
    t3 = a - m
    t4 = t3 / sigma_v
    t5 = _mass(-t2, t4)
    t6 = _density(t4)
    t7 = _density(t2)
    t8 = _cdf(-t4)
    t9 = a * 2.0
    t10 = t6 - t7
    t11 = sigma_v * t10
    t12 = t11 - t1 * t5 - t9 * t8
    t13 = _cdf(-t2)
    t14 = t1 * t13 - t3 * t8
    t15 = t11 + t14
    t16 = t3 * t5 + t11 + t9 * t13
    t17 = sigma_v * 2.0 * t10
    t18 = 2.0 * t14 + t17
    t19 = sigma_e * sigma_e
    t20 = sigma_v * sigma_v
    t21 = t15 * t15
    t22 = t12 * t12
    t23 = t16 * t16
    t24 = t13 * t22 + t8 * t23 - t11 * t18
    t25 = t1 * t7 + t3 * t6
    t26 = sigma_v * t25
    t27 = t5 * (t20 + t21) + t19 + t24 - t26
    t28 = t5 / t27
    t29 = t5 * t15 * 2.0 - t17
    t30 = t29 / t27
    t31 = t5 * t28 + t30 * t30 * 0.5
    t32 = t15 + t18
    t33 = t15 * t32
    t34 = sigma_v * t20
    t35 = 3.0 * t34
    t36 = t1 * t1 * sigma_v
    t37 = t1 * (t35 + t36)
    t38 = 2.0 * t34
    t39 = t38 + t36
    t40 = t3 * t3 * sigma_v
    t41 = t38 + t40
    t42 = t7 * t39 - t6 * t41
    t43 = sigma_v * 3.0 * t10 + 3.0 * t14
    t44 = t20 * t5 - t26
    t45 = t3 * (t35 + t40)
    t46 = t19 * t19 * 3.0
    t47 = t20 * t20
    t48 = t22 * t22 * t13 + t23 * t23 * t8 - t15 * (t21 + t33) * t11 - t7 * t37
    t49 = t42 * (sigma_v * 4.0 * t10 + 4.0 * t14) + t48 + t15 * (t32 + t43) * t44
    t50 = t19 * (t5 * (6.0 * t20 + 6.0 * t21) + 6.0 * t24 - sigma_v * 6.0 * t25)
    t51 = (t5 * (3.0 * t47 + t21 * t21) + t46 + t50 + (t49 - t6 * t45)) / t27
    t52 = t12 * t22 * t13 + t42 + t15 * t21 * t5 + t16 * t23 * t8 - t11 * t33
    t53 = t29 * t30 * ((0.5 / t27 * t51 - 0.5) / t27) * 0.5
    t54 = 1.0 / t27
    t55 = np.abs(t19)
    t56 = np.abs(t20)
    t57 = np.abs(t5)
    t58 = np.abs(sigma_v)
    t59 = np.abs(t6)
    t60 = np.abs(t7)
    t61 = np.abs(t1)
    t62 = np.abs(t8)
    t63 = 2.0 * np.abs(a)
    t64 = t59 + t60
    t65 = t58 * t64
    t66 = t57 * t61 + t65 + t63 * t62
    t67 = np.abs(t13)
    t68 = np.abs(t3)
    t69 = t62 * t68 + t61 * t67
    t70 = t65 + t69
    t71 = t57 * t68 + t65 + t63 * t67
    t72 = 2.0 * t58 * t64
    t73 = 2.0 * t69 + t72
    t74 = t70 * t70
    t75 = t66 * t66
    t76 = t71 * t71
    t77 = t67 * t75 + t62 * t76 + t65 * t73
    t78 = t60 * t61 + t59 * t68
    t79 = t58 * t78
    t80 = t57 * (t56 + t74) + t55 + t77 + t79
    t81 = np.abs(t27)
    t82 = t57 * t70 * 2.0 + t72
    t83 = t54 / t27
    t84 = np.abs(t83) / t81 * t80
    t85 = t80 / t81 * np.abs(t54) * np.abs(t5 * t5)
    t86 = t70 + t73
    t87 = t70 * t86
    t88 = t60 * np.abs(t39) + t59 * np.abs(t41)
    t89 = 3.0 * t58 * t64 + 3.0 * t69
    t90 = t56 * t57 + t79
    t91 = t75 * t75 * t67 + t76 * t76 * t62 + t70 * (t74 + t87) * t65
    t92 = t60 * np.abs(t37) + t91 + t88 * (4.0 * t58 * t64 + 4.0 * t69)
    t93 = t55 * (t57 * (6.0 * t56 + 6.0 * t74) + 6.0 * t77 + 6.0 * t58 * t78)
    t94 = t57 * (3.0 * np.abs(t47) + t74 * t74) + np.abs(t46) + t93
    t95 = t84 * (t70 * (t86 + t89) * t90 + t92 + t59 * np.abs(t45) + t94) * 0.5
    t96 = t66 * t75 * t67 + t88 + t70 * t74 * t57 + t71 * t76 * t62 + t65 * t87
    t97 = np.abs(t83 / t27) / t81 * t80 * t57 * (t89 * t90 + t96)
    t98 = (t82 * t82 * t84 * 0.5 + t85) / np.abs(t31) * np.abs(1.0 / t31)
    t99 = t98 * (t82 * (t82 * t84 * (0.5 + t95) * 0.5 + t97) + t85)
    t100 = (t28 * ((t43 * t44 + t52) / t27 * t30 + t5) + t53) / t31
    t101 = a > m
    t102 = a < -m
    t103 = np.where(t102, np.nan, np.where(t101, 1.0, np.nan))
    t104 = _refine(_by_quadrature7, t100, t99, a, m, sigma_e, sigma_v)
    t105 = np.where(t102, 0.0, np.where(t101, 1.0, 0.0)) * t103
    t106 = (np.isnan(t1 + sigma_e + sigma_v) | (t9 < 0.0)) | (sigma_v < 0.0)
    t107 = np.where(t20 == 0.0, t105, t104)
    return np.where(t106 | (sigma_e < 0.0), np.nan, t107)


@_form
def gamma_no_skew(*, a, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = a + m
    t2 = t1 / sigma_v
    t3 = a - m
    t4 = t3 / sigma_v
    t5 = _mass(-t2, t4)
    t6 = _density(t4)
    t7 = _density(t2)
    t8 = _cdf(-t4)
    t9 = a * 2.0
    t10 = t6 - t7
    t11 = sigma_v * t10
    t12 = t11 - t1 * t5 - t9 * t8
    t13 = _cdf(-t2)
    t14 = t1 * t13 - t3 * t8
    t15 = t11 + t14
    t16 = t3 * t5 + t11 + t9 * t13
    t17 = sigma_v * 2.0 * t10
    t18 = 2.0 * t14 + t17
    t19 = sigma_e * sigma_e
    t20 = sigma_v * sigma_v
    t21 = t15 * t15
    t22 = t12 * t12
    t23 = t16 * t16
    t24 = t13 * t22 + t8 * t23 - t11 * t18
    t25 = t1 * t7 + t3 * t6
    t26 = sigma_v * t25
    t27 = t5 * (t20 + t21) + t19 + t24 - t26
    t28 = t5 * t15 * 2.0 - t17
    t29 = t28 / t27
    t30 = t5 / t27 * t5
    t31 = t29 * t29 * 0.5 + t30
    t32 = t15 + t18
    t33 = sigma_v * t20
    t34 = 3.0 * t33
    t35 = t1 * t1 * sigma_v
    t36 = t1 * (t34 + t35)
    t37 = 2.0 * t33
    t38 = t37 + t35
    t39 = t3 * t3 * sigma_v
    t40 = t37 + t39
    t41 = t3 * (t34 + t39)
    t42 = t19 * t19 * 3.0
    t43 = t20 * t20
    t44 = t22 * t22 * t13 + t23 * t23 * t8 - t15 * (t15 * t32 + t21) * t11
    t45 = (t7 * t38 - t6 * t40) * (sigma_v * 4.0 * t10 + 4.0 * t14)
    t46 = t15 * (sigma_v * 3.0 * t10 + 3.0 * t14 + t32) * (t20 * t5 - t26)
    t47 = t19 * (t5 * (6.0 * t20 + 6.0 * t21) + 6.0 * t24 - sigma_v * 6.0 * t25)
    t48 = t5 * (3.0 * t43 + t21 * t21) + t42 + t47
    t49 = (t44 - t7 * t36 + t45 + t46 - t6 * t41 + t48) / t27 * (0.5 / t27) - 0.5
    t50 = 1.0 / t27
    t51 = np.abs(t19)
    t52 = np.abs(t20)
    t53 = np.abs(t5)
    t54 = np.abs(sigma_v)
    t55 = np.abs(t6)
    t56 = np.abs(t7)
    t57 = np.abs(t1)
    t58 = np.abs(t8)
    t59 = 2.0 * np.abs(a)
    t60 = t55 + t56
    t61 = t54 * t60
    t62 = t53 * t57 + t61 + t59 * t58
    t63 = np.abs(t13)
    t64 = np.abs(t3)
    t65 = t58 * t64 + t57 * t63
    t66 = t61 + t65
    t67 = t53 * t64 + t61 + t59 * t63
    t68 = 2.0 * t54 * t60
    t69 = 2.0 * t65 + t68
    t70 = t66 * t66
    t71 = t62 * t62
    t72 = t67 * t67
    t73 = t63 * t71 + t58 * t72 + t61 * t69
    t74 = t56 * t57 + t55 * t64
    t75 = t54 * t74
    t76 = t53 * (t52 + t70) + t51 + t73 + t75
    t77 = np.abs(t27)
    t78 = t53 * t66 * 2.0 + t68
    t79 = np.abs(t50 / t27) / t77 * t76
    t80 = t76 / t77 * np.abs(t50) * np.abs(t5 * t5)
    t81 = t78 * t78 * t79
    t82 = t66 + t69
    t83 = t71 * t71 * t63 + t72 * t72 * t58 + t66 * (t66 * t82 + t70) * t61
    t84 = (t56 * np.abs(t38) + t55 * np.abs(t40)) * (4.0 * t54 * t60 + 4.0 * t65)
    t85 = t66 * (3.0 * t54 * t60 + 3.0 * t65 + t82) * (t52 * t53 + t75)
    t86 = t51 * (t53 * (6.0 * t52 + 6.0 * t70) + 6.0 * t73 + 6.0 * t54 * t74)
    t87 = t53 * (3.0 * np.abs(t43) + t70 * t70) + np.abs(t42) + t86
    t88 = t79 * (t56 * np.abs(t36) + t83 + t84 + t85 + t55 * np.abs(t41) + t87)
    t89 = (0.5 * t81 + t80) / np.abs(t31) * np.abs(1.0 / t31)
    t90 = (t28 * t29 * (t49 / t27) * 0.5 + t30) / t31
    t91 = t89 * (t81 * (0.5 * t88 + 0.5) * 0.5 + t80)
    t92 = a > m
    t93 = a < -m
    t94 = np.where(t93, np.nan, np.where(t92, 1.0, np.nan))
    t95 = _refine(_by_quadrature8, t90, t91, a, m, sigma_e, sigma_v)
    t96 = np.where(t93, 0.0, np.where(t92, 1.0, 0.0)) * t94
    t97 = (np.isnan(t1 + sigma_e + sigma_v) | (t9 < 0.0)) | (sigma_v < 0.0)
    return np.where(t97 | (sigma_e < 0.0), np.nan, np.where(t20 == 0.0, t96, t95))


@_form
def predictor(*, a, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0
    t2 = (_u1 - a + t1) / sigma_v
    t3 = _cdf(t2)
    t4 = (a + _u1 + t1) / sigma_v
    t5 = _density(t4)
    t6 = _u1 + t1
    t7 = _mass(-t4, -t2)
    t8 = _cdf(-t4)
    t9 = _density(t2)
    t10 = np.abs(a)
    t11 = np.abs(sigma_v)
    t12 = (np.abs(theta) * np.abs(_u0) + np.abs(_u1)) * np.abs(t7)
    t13 = t10 * np.abs(t3) + t11 * np.abs(t5) + t12 + t10 * np.abs(t8)
    t14 = a * t3 + sigma_v * t5 + t6 * t7 - a * t8 - sigma_v * t9
    t15 = t11 * np.abs(t9) + t13
    t16 = _refine(_by_quadrature9, t14, t15, a, sigma_v, theta, _u0, _u1)
    t17 = np.where(a < -t6, -a, np.where(a > t6, t6, a))
    t18 = np.isnan(a + sigma_v + theta + _u0 + _u1) | (a * 2.0 < 0.0)
    t19 = np.where(sigma_v * sigma_v == 0.0, t17, t16)
    return np.where(t18 | (sigma_v < 0.0), np.nan, t19)


@_form
def bla_gaussian(*, a, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t2 = _mass(-1.0 / t1 * a, a / t1)
    t3 = np.isnan(a + sigma_u + sigma_v + theta) | (a * 2.0 < 0.0)
    t4 = (t3 | (sigma_v < 0.0)) | (sigma_u < 0.0)
    return [
        [np.where(t4, np.nan, theta * t2)],
        [np.where(t4, np.nan, t2)],
    ]


@_form
def bla_gain_gaussian(*, a, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t2 = np.isnan(a + sigma_u + sigma_v + theta) | (a * 2.0 < 0.0)
    t3 = (t2 | (sigma_v < 0.0)) | (sigma_u < 0.0)
    return np.where(t3, np.nan, _mass(-1.0 / t1 * a, a / t1))


@_form
def bla_jacobian_gaussian(*, a, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = theta * theta
    t2 = sigma_u * sigma_u
    t3 = np.sqrt(sigma_v * sigma_v + (t1 + 1.0) * t2)
    t4 = a / t3
    t5 = _density(t4)
    t6 = 2.0 / (t3 * t3 * t3)
    t7 = 2.0 / t3
    t8 = a * sigma_v
    t9 = np.isnan(a + sigma_u + sigma_v + theta) | (a * 2.0 < 0.0)
    t10 = (t9 | (sigma_v < 0.0)) | (sigma_u < 0.0)
    t11 = np.where(t10, np.nan, 0.0)
    return [
        [np.where(t10, np.nan, _mass(-1.0 / t3 * a, t4) - a * t1 * t2 * t5 * t6),
                np.where(t10, np.nan, theta * t5 * t7), np.where(t10, np.nan,
                -t8 * theta * t5 * t6), t11],
        [np.where(t10, np.nan, -a * theta * t2 * t5 * t6), np.where(t10, np.nan, t5 * t7),
                np.where(t10, np.nan, -t8 * t5 * t6), t11],
    ]
