# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "sat(x, -a, a)")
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
    return 0.3989422804014327 * np.exp(-z * z * 0.5)


def _cdf(z):
    """Standard normal distribution, accurate in both tails."""
    t1 = special.erfcx(0.7071067811865476 * np.abs(z))
    t2 = _density(z)
    t3 = 1.0 - 1.2533141373155003 * t1 * t2
    return np.where(z < 0.0, 1.2533141373155003 * t1 * t2, t3)


def _mass(a, b):
    """Standard normal probability of (a, b), mirrored into the lower tail."""
    return _cdf(-np.maximum(a, -b)) - _cdf(np.minimum(a, -b))


def _integrand1(w, p0, p1):
    return (p0 * w + p1) * _density(w)


def _by_quadrature1(p0, p1, p2):
    t1 = (-p0 - p1) / p2
    t2 = _integrate(_integrand1, t1, (p0 - p1) / p2, p2, p1)
    return p0 * _cdf((p1 - p0) / p2) - p0 * _cdf(t1) + t2


def _integrand2(w, p0, p1, p2):
    return (p0 * w + p1 + p2) * _density(w)


def _integrand3(w, p0, p1, p2):
    t1 = p0 * w + p1 + p2
    return t1 * t1 * _density(w)


def _by_quadrature2(p0, p1, p2, p3):
    t1 = (-p0 - p1) / p3
    t2 = (p0 - p1) / p3
    t3 = np.where(p0 < -p1, -p0, np.where(p0 > p1, p1, p0))
    t4 = p0 - t3
    t5 = _cdf((p1 - p0) / p3)
    t6 = -p0 - t3
    t7 = _cdf(t1)
    t8 = -t4 * t5 - _integrate(_integrand2, t1, t2, p3, -t3, p1) - t6 * t7
    t9 = p2 * p2 - t8 * t8 + t4 * t4 * t5 + t6 * t6 * t7
    return t9 + _integrate(_integrand3, t1, t2, p3, -t3, p1)


def _integrand4(w, p0, p1, p2):
    t1 = p0 * w + p1 + p2
    return t1 * t1 * t1 * _density(w)


def _by_quadrature3(p0, p1, p2):
    t1 = (-p0 - p1) / p2
    t2 = (p0 - p1) / p2
    t3 = np.where(p0 < -p1, -p0, np.where(p0 > p1, p1, p0))
    t4 = p0 - t3
    t5 = _cdf((p1 - p0) / p2)
    t6 = -p0 - t3
    t7 = _cdf(t1)
    t8 = -t4 * t5 - _integrate(_integrand2, t1, t2, p2, -t3, p1) - t6 * t7
    t9 = t4 * t4
    t10 = t6 * t6
    t11 = 3.0 * _integrate(_integrand3, t1, t2, p2, -t3, p1) + 3.0 * t9 * t5
    t12 = t9 * t4 * t5 - t8 * t8 * t8 * 2.0 + t10 * t6 * t7
    t13 = _integrate(_integrand4, t1, t2, p2, -t3, p1)
    return t8 * (3.0 * t10 * t7 + t11) + t12 + t13


def _integrand5(w, p0, p1, p2):
    t1 = p0 * w + p1 + p2
    t2 = t1 * t1
    return t2 * t2 * _density(w)


def _by_quadrature4(p0, p1, p2, p3):
    t1 = (-p0 - p1) / p3
    t2 = (p0 - p1) / p3
    t3 = np.where(p0 < -p1, -p0, np.where(p0 > p1, p1, p0))
    t4 = p0 - t3
    t5 = _cdf((p1 - p0) / p3)
    t6 = -p0 - t3
    t7 = _cdf(t1)
    t8 = -t4 * t5 - _integrate(_integrand2, t1, t2, p3, -t3, p1) - t6 * t7
    t9 = t8 * t8
    t10 = p2 * p2
    t11 = 6.0 * _integrate(_integrand3, t1, t2, p3, -t3, p1)
    t12 = t4 * t4
    t13 = 6.0 * t12 * t5
    t14 = t6 * t6
    t15 = 6.0 * t14 * t7
    t16 = 4.0 * _integrate(_integrand4, t1, t2, p3, -t3, p1) + t12 * t4 * 4.0 * t5
    t17 = t10 * t10 * 3.0 - t9 * t9 * 3.0 + t10 * (t11 - 6.0 * t9 + t13 + t15)
    t18 = t12 * t12 * t5 + t17 + t14 * t14 * t7 + t9 * (t11 + t13 + t15)
    t19 = _integrate(_integrand5, t1, t2, p3, -t3, p1)
    return t8 * (t14 * t6 * 4.0 * t7 + t16) + t18 + t19


def _integrand6(w):
    return _density(w)


def _integrand7(w, p0):
    return p0 * _density(w)


def _integrand8(w, p0, p1, p2, p3):
    return p3 * (p2 + p1 + 2.0 * p0 * w) * _density(w)


def _by_quadrature5(p0, p1, p2, p3):
    t1 = (-p0 - p1) / p3
    t2 = (p0 - p1) / p3
    t3 = p0 > p1
    t4 = p0 < -p1
    t5 = np.where(t4, -p0, np.where(t3, p1, p0))
    t6 = _integrate(_integrand2, t1, t2, p3, -t5, p1)
    t7 = p0 - t5
    t8 = _cdf((p1 - p0) / p3)
    t9 = -p0 - t5
    t10 = _cdf(t1)
    t11 = -t7 * t8 - t6 - t9 * t10
    t12 = p2 * p2 - t11 * t11 + t7 * t7 * t8 + t9 * t9 * t10
    t13 = t12 + _integrate(_integrand3, t1, t2, p3, -t5, p1)
    t14 = _integrate(_integrand6, t1, t2, )
    t15 = np.where(t4, 0.0, np.where(t3, 1.0, 0.0))
    t16 = 1.0 - t15
    t17 = t8 * t15 - _integrate(_integrand7, t1, t2, t16) + t10 * t15
    t18 = 2.0 * t5
    t19 = t17 * (-2.0 * t6 - 2.0 * t7 * t8 - 2.0 * t9 * t10)
    t20 = -(-2.0 * p0 - t18) * t10 * t15 - t19 - (2.0 * p0 - t18) * t8 * t15
    t21 = (t20 + _integrate(_integrand8, t1, t2, p3, 2.0 * p1, -t18, t16)) / t13
    return t14 / t13 * t14 + 0.5 * t21 * t21


def _by_quadrature6(p0, p1, p2, p3):
    t1 = p2 * p2
    t2 = (-p0 - p1) / p3
    t3 = (p0 - p1) / p3
    t4 = np.where(p0 < -p1, -p0, np.where(p0 > p1, p1, p0))
    t5 = p0 - t4
    t6 = _cdf((p1 - p0) / p3)
    t7 = -p0 - t4
    t8 = _cdf(t2)
    t9 = -t5 * t6 - _integrate(_integrand2, t2, t3, p3, -t4, p1) - t7 * t8
    t10 = t9 * t9
    t11 = t5 * t5
    t12 = t7 * t7
    t13 = _integrate(_integrand3, t2, t3, p3, -t4, p1)
    t14 = t1 - t10 + t11 * t6 + t12 * t8 + t13
    t15 = 6.0 * t13
    t16 = 6.0 * t11 * t6
    t17 = 6.0 * t12 * t8
    t18 = 4.0 * _integrate(_integrand4, t2, t3, p3, -t4, p1) + t11 * t5 * 4.0 * t6
    t19 = t1 * t1 * 3.0 - t10 * t10 * 3.0 + t1 * (t15 - 6.0 * t10 + t16 + t17)
    t20 = t11 * t11 * t6 + t19 + t12 * t12 * t8 + t10 * (t15 + t16 + t17)
    t21 = _integrate(_integrand5, t2, t3, p3, -t4, p1)
    return (t9 * (t12 * t7 * 4.0 * t8 + t18) + t20 + t21) / t14 * (0.5 / t14) - 0.5


def _by_quadrature7(p0, p1, p2, p3):
    t1 = p2 * p2
    t2 = (-p0 - p1) / p3
    t3 = (p0 - p1) / p3
    t4 = p0 > p1
    t5 = p0 < -p1
    t6 = np.where(t5, -p0, np.where(t4, p1, p0))
    t7 = _integrate(_integrand2, t2, t3, p3, -t6, p1)
    t8 = p0 - t6
    t9 = _cdf((p1 - p0) / p3)
    t10 = -p0 - t6
    t11 = _cdf(t2)
    t12 = -t8 * t9 - t7 - t10 * t11
    t13 = t12 * t12
    t14 = t8 * t8
    t15 = t10 * t10
    t16 = _integrate(_integrand3, t2, t3, p3, -t6, p1)
    t17 = t1 - t13 + t14 * t9 + t15 * t11 + t16
    t18 = _integrate(_integrand6, t2, t3, )
    t19 = t18 / t17
    t20 = t18 * t19
    t21 = np.where(t5, 0.0, np.where(t4, 1.0, 0.0))
    t22 = 1.0 - t21
    t23 = t9 * t21 - _integrate(_integrand7, t2, t3, t22) + t11 * t21
    t24 = 2.0 * t6
    t25 = t23 * (-2.0 * t7 - 2.0 * t8 * t9 - 2.0 * t10 * t11)
    t26 = -(-2.0 * p0 - t24) * t11 * t21 - t25 - (2.0 * p0 - t24) * t9 * t21
    t27 = t26 + _integrate(_integrand8, t2, t3, p3, 2.0 * p1, -t24, t22)
    t28 = t27 / t17
    t29 = 6.0 * t16
    t30 = 6.0 * t14 * t9
    t31 = 6.0 * t15 * t11
    t32 = _integrate(_integrand4, t2, t3, p3, -t6, p1)
    t33 = t14 * t8
    t34 = t15 * t10
    t35 = t1 * t1 * 3.0 - t13 * t13 * 3.0 + t1 * (t29 - 6.0 * t13 + t30 + t31)
    t36 = t14 * t14 * t9 + t35 + t15 * t15 * t11 + t13 * (t29 + t30 + t31)
    t37 = t12 * (4.0 * t32 + 4.0 * t33 * t9 + 4.0 * t34 * t11) + t36
    t38 = (t37 + _integrate(_integrand5, t2, t3, p3, -t6, p1)) / t17 * (0.5 / t17)
    t39 = t12 * (3.0 * t16 + 3.0 * t14 * t9 + 3.0 * t15 * t11)
    t40 = (t33 * t9 - t13 * t12 * 2.0 + t34 * t11 + t39 + t32) / t17 * t19 * t28
    t41 = 0.5 * t27 * ((t38 - 0.5) / t17) * t28 + t20 + t40
    return t41 / (0.5 * t28 * t28 + t20)


def _by_quadrature8(p0, p1, p2, p3):
    t1 = p2 * p2
    t2 = (-p0 - p1) / p3
    t3 = (p0 - p1) / p3
    t4 = p0 > p1
    t5 = p0 < -p1
    t6 = np.where(t5, -p0, np.where(t4, p1, p0))
    t7 = _integrate(_integrand2, t2, t3, p3, -t6, p1)
    t8 = p0 - t6
    t9 = _cdf((p1 - p0) / p3)
    t10 = -p0 - t6
    t11 = _cdf(t2)
    t12 = -t8 * t9 - t7 - t10 * t11
    t13 = t12 * t12
    t14 = t8 * t8
    t15 = t10 * t10
    t16 = _integrate(_integrand3, t2, t3, p3, -t6, p1)
    t17 = t1 - t13 + t14 * t9 + t15 * t11 + t16
    t18 = _integrate(_integrand6, t2, t3, )
    t19 = t18 / t17 * t18
    t20 = np.where(t5, 0.0, np.where(t4, 1.0, 0.0))
    t21 = 1.0 - t20
    t22 = t9 * t20 - _integrate(_integrand7, t2, t3, t21) + t11 * t20
    t23 = 2.0 * t6
    t24 = t22 * (-2.0 * t7 - 2.0 * t8 * t9 - 2.0 * t10 * t11)
    t25 = -(-2.0 * p0 - t23) * t11 * t20 - t24 - (2.0 * p0 - t23) * t9 * t20
    t26 = t25 + _integrate(_integrand8, t2, t3, p3, 2.0 * p1, -t23, t21)
    t27 = t26 / t17
    t28 = 6.0 * t16
    t29 = 6.0 * t14 * t9
    t30 = 6.0 * t15 * t11
    t31 = 4.0 * _integrate(_integrand4, t2, t3, p3, -t6, p1) + t14 * t8 * 4.0 * t9
    t32 = t1 * t1 * 3.0 - t13 * t13 * 3.0 + t1 * (t28 - 6.0 * t13 + t29 + t30)
    t33 = t14 * t14 * t9 + t32 + t15 * t15 * t11 + t13 * (t28 + t29 + t30)
    t34 = _integrate(_integrand5, t2, t3, p3, -t6, p1)
    t35 = (t12 * (t15 * t10 * 4.0 * t11 + t31) + t33 + t34) / t17 * (0.5 / t17)
    return (0.5 * t26 * ((t35 - 0.5) / t17) * t27 + t19) / (0.5 * t27 * t27 + t19)


def _integrand9(w, p0, p1, p2):
    return (p1 + p0 + p2 * w) * _density(w)


def _by_quadrature9(p0, p1, p2, p3, p4):
    t1 = p2 * p3
    t2 = p2 * p3
    t3 = (-p0 - p4 - t2) / p1
    t4 = _integrate(_integrand9, t3, (p0 - p4 - t2) / p1, p4, t1, p1)
    return p0 * _cdf((t1 - p0 + p4) / p1) - p0 * _cdf(t3) + t4


@_form
def mean(*, a, m, sigma_v):
    """Mean of y given m."""
    t1 = (-a - m) / sigma_v
    t2 = (a - m) / sigma_v
    t3 = _mass(t1, t2)
    t4 = _cdf((m - a) / sigma_v)
    t5 = a + m
    t6 = _density(t5 / sigma_v)
    t7 = _cdf(t1)
    t8 = _density(t2)
    t9 = np.abs(a)
    t10 = np.abs(sigma_v)
    t11 = t9 * np.abs(t4) + np.abs(m) * np.abs(t3) + t10 * np.abs(t6)
    t12 = a * t4 + sigma_v * t6 - a * t7 - sigma_v * t8 + t3 * m
    t13 = t9 * np.abs(t7) + t11 + t10 * np.abs(t8)
    t14 = _refine(_by_quadrature1, t12, t13, a, m, sigma_v)
    t15 = np.where(a < -m, -a, np.where(a > m, m, a))
    t16 = (np.isnan(t5 + sigma_v) | (2.0 * a < 0.0)) | (sigma_v < 0.0)
    return np.where(t16, np.nan, np.where(sigma_v * sigma_v == 0.0, t15, t14))


@_form
def variance(*, a, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = -a - m
    t4 = t3 / sigma_v
    t5 = a - m
    t6 = t5 / sigma_v
    t7 = _mass(t4, t6)
    t8 = _density(t6)
    t9 = a + m
    t10 = _density(t9 / sigma_v)
    t11 = m - a
    t12 = _cdf(t11 / sigma_v)
    t13 = sigma_v * t8 - sigma_v * t10
    t14 = t13 - t9 * t7 - 2.0 * a * t12
    t15 = _cdf(t4)
    t16 = t13 - t5 * t12 - t3 * t15
    t17 = 2.0 * a
    t18 = t13 - t11 * t7 + t17 * t15
    t19 = -2.0 * sigma_v * t10 - 2.0 * t5 * t12 - 2.0 * t3 * t15
    t20 = t2 * t7 + t1 + t14 * t14 * t15 + t16 * t16 * t7 + t18 * t18 * t12
    t21 = (sigma_v * t10 - sigma_v * t8) * (2.0 * sigma_v * t8 + t19) + t20
    t22 = np.abs(t7)
    t23 = np.abs(sigma_v)
    t24 = np.abs(t8)
    t25 = np.abs(t10)
    t26 = np.abs(t12)
    t27 = 2.0 * np.abs(a)
    t28 = t23 * t24 + t23 * t25
    t29 = np.abs(t9) * t22 + t28 + t27 * t26
    t30 = np.abs(t15)
    t31 = np.abs(t5)
    t32 = np.abs(t3)
    t33 = t31 * t26 + t28 + t32 * t30
    t34 = np.abs(t11) * t22 + t28 + t27 * t30
    t35 = 2.0 * t23
    t36 = t35 * t25 + 2.0 * t31 * t26 + 2.0 * t32 * t30 + t35 * t24
    t37 = np.abs(t2) * t22 + np.abs(t1) + t29 * t29 * t30 + t33 * t33 * t22
    t38 = t34 * t34 * t26 + t37 + (t23 * t25 + t23 * t24) * t36 + t23 * t32 * t25
    t39 = sigma_v * t3 * t10 + t21 - sigma_v * t5 * t8
    t40 = t23 * t31 * t24 + t38
    t41 = _refine(_by_quadrature2, t39, t40, a, m, sigma_e, sigma_v)
    t42 = (np.isnan(t9 + sigma_e + sigma_v) | (t17 < 0.0)) | (sigma_v < 0.0)
    return np.where(t42 | (sigma_e < 0.0), np.nan, np.where(t2 == 0.0, t1, t41))


@_form
def third_moment(*, a, m, sigma_v):
    """Third central moment of y given m."""
    t1 = a - m
    t2 = t1 / sigma_v
    t3 = _density(t2)
    t4 = a + m
    t5 = _density(t4 / sigma_v)
    t6 = -a - m
    t7 = t6 / sigma_v
    t8 = _mass(t7, t2)
    t9 = m - a
    t10 = _cdf(t9 / sigma_v)
    t11 = sigma_v * t3 - sigma_v * t5
    t12 = t11 - t4 * t8 - 2.0 * a * t10
    t13 = _cdf(t7)
    t14 = t11 - t1 * t10 - t6 * t13
    t15 = t14 * t14
    t16 = 2.0 * a
    t17 = t11 - t9 * t8 + t16 * t13
    t18 = -2.0 * sigma_v * t5 - 2.0 * t1 * t10 - 2.0 * t6 * t13
    t19 = sigma_v * sigma_v
    t20 = t19 * sigma_v * 2.0
    t21 = t6 * t6 * sigma_v + t20
    t22 = -3.0 * sigma_v * t5 - 3.0 * t1 * t10 - 3.0 * t6 * t13
    t23 = t19 * t8 + sigma_v * t6 * t5 - sigma_v * t1 * t3
    t24 = t1 * t1 * sigma_v + t20
    t25 = (t14 * (2.0 * sigma_v * t3 + t18) + t15) * (sigma_v * t5 - sigma_v * t3)
    t26 = t12 * t12 * t12 * t13 + t15 * t14 * t8 + t17 * t17 * t17 * t10 + t25
    t27 = np.abs(sigma_v)
    t28 = np.abs(t3)
    t29 = np.abs(t5)
    t30 = np.abs(t8)
    t31 = np.abs(t10)
    t32 = 2.0 * np.abs(a)
    t33 = t27 * t28 + t27 * t29
    t34 = np.abs(t4) * t30 + t33 + t32 * t31
    t35 = np.abs(t13)
    t36 = np.abs(t1)
    t37 = np.abs(t6)
    t38 = t36 * t31 + t33 + t37 * t35
    t39 = t38 * t38
    t40 = np.abs(t9) * t30 + t33 + t32 * t35
    t41 = 2.0 * t27
    t42 = t38 * (t41 * t29 + 2.0 * t36 * t31 + 2.0 * t37 * t35 + t41 * t28) + t39
    t43 = 3.0 * t27
    t44 = t43 * t29 + 3.0 * t36 * t31 + 3.0 * t37 * t35 + t43 * t28
    t45 = t34 * t34 * t34 * t35 + t39 * t38 * t30 + t40 * t40 * t40 * t31
    t46 = (np.abs(t19) * t30 + t27 * t37 * t29 + t27 * t36 * t28) * t44
    t47 = t42 * (t27 * t29 + t27 * t28) + t45 + np.abs(t21) * t29 + t46
    t48 = t21 * t5 + t26 + t23 * (3.0 * sigma_v * t3 + t22) - t24 * t3
    t49 = _refine(_by_quadrature3, t48, np.abs(t24) * t28 + t47, a, m, sigma_v)
    t50 = (np.isnan(t4 + sigma_v) | (t16 < 0.0)) | (sigma_v < 0.0)
    return np.where(t50, np.nan, np.where(t19 == 0.0, 0.0, t49))


@_form
def fourth_moment(*, a, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = sigma_e * sigma_e
    t2 = t1 * t1 * 3.0
    t3 = sigma_v * sigma_v
    t4 = -a - m
    t5 = t4 / sigma_v
    t6 = a - m
    t7 = t6 / sigma_v
    t8 = _mass(t5, t7)
    t9 = _density(t7)
    t10 = a + m
    t11 = _density(t10 / sigma_v)
    t12 = m - a
    t13 = _cdf(t12 / sigma_v)
    t14 = sigma_v * t9 - sigma_v * t11
    t15 = t14 - t10 * t8 - 2.0 * a * t13
    t16 = _cdf(t5)
    t17 = t15 * t15
    t18 = t14 - t6 * t13 - t4 * t16
    t19 = t18 * t18
    t20 = 2.0 * a
    t21 = t14 - t12 * t8 + t20 * t16
    t22 = t21 * t21
    t23 = sigma_v * t11 - sigma_v * t9
    t24 = -2.0 * sigma_v * t11 - 2.0 * t6 * t13 - 2.0 * t4 * t16
    t25 = 2.0 * sigma_v * t9 + t24
    t26 = 6.0 * t3 * t8 + 6.0 * t17 * t16 + 6.0 * t19 * t8 + 6.0 * t22 * t13
    t27 = 6.0 * t23 * t25 + t26 - 6.0 * sigma_v * t6 * t9
    t28 = t18 * t25
    t29 = t4 * t4
    t30 = t3 * sigma_v
    t31 = 3.0 * t30
    t32 = t29 * t4 * sigma_v + t31 * t4
    t33 = 2.0 * t30
    t34 = sigma_v * t29 + t33
    t35 = t6 * t6
    t36 = sigma_v * t35 + t33
    t37 = -4.0 * sigma_v * t11 - 4.0 * t6 * t13 - 4.0 * t4 * t16
    t38 = -3.0 * sigma_v * t11 - 3.0 * t6 * t13 - 3.0 * t4 * t16
    t39 = t3 * t8 + sigma_v * t4 * t11 - sigma_v * t6 * t9
    t40 = t35 * t6 * sigma_v + t31 * t6
    t41 = t3 * t3
    t42 = t1 * (6.0 * sigma_v * t4 * t11 + t27) + t2 + t17 * t17 * t16
    t43 = t19 * t19 * t8 + t42 + t22 * t22 * t13
    t44 = (t19 * t18 + (t19 + t28) * t18) * t23 + t43 + t32 * t11
    t45 = (t34 * t11 - t36 * t9) * (4.0 * sigma_v * t9 + t37) + t44
    t46 = (t18 * (3.0 * sigma_v * t9 + t38) + t19 + t28) * t39 + t45 - t40 * t9
    t47 = np.abs(t3)
    t48 = np.abs(t8)
    t49 = np.abs(sigma_v)
    t50 = np.abs(t9)
    t51 = np.abs(t11)
    t52 = np.abs(t13)
    t53 = 2.0 * np.abs(a)
    t54 = t49 * t50 + t49 * t51
    t55 = np.abs(t10) * t48 + t54 + t53 * t52
    t56 = np.abs(t16)
    t57 = t55 * t55
    t58 = np.abs(t6)
    t59 = np.abs(t4)
    t60 = t58 * t52 + t54 + t59 * t56
    t61 = t60 * t60
    t62 = np.abs(t12) * t48 + t54 + t53 * t56
    t63 = t62 * t62
    t64 = t49 * t51 + t49 * t50
    t65 = 2.0 * t49
    t66 = t65 * t51 + 2.0 * t58 * t52 + 2.0 * t59 * t56 + t65 * t50
    t67 = 6.0 * t49
    t68 = 6.0 * t47 * t48 + 6.0 * t57 * t56 + 6.0 * t61 * t48 + 6.0 * t63 * t52
    t69 = t60 * t66
    t70 = 4.0 * t49
    t71 = t70 * t51 + 4.0 * t58 * t52 + 4.0 * t59 * t56 + t70 * t50
    t72 = 3.0 * t49
    t73 = t60 * (t72 * t51 + 3.0 * t58 * t52 + 3.0 * t59 * t56 + t72 * t50) + t61
    t74 = np.abs(t1) * (6.0 * t64 * t66 + t68 + t67 * t58 * t50 + t67 * t59 * t51)
    t75 = np.abs(t2) + t74 + t57 * t57 * t56 + t61 * t61 * t48 + t63 * t63 * t52
    t76 = (t61 * t60 + (t61 + t69) * t60) * t64 + t75 + np.abs(t32) * t51
    t77 = (t73 + t69) * (t47 * t48 + t49 * t59 * t51 + t49 * t58 * t50)
    t78 = (np.abs(t34) * t51 + np.abs(t36) * t50) * t71 + t76 + t77
    t79 = np.abs(t40) * t50 + t78 + 3.0 * np.abs(t41) * t48
    t80 = 3.0 * t41 * t8 + t46
    t81 = _refine(_by_quadrature4, t80, t79, a, m, sigma_e, sigma_v)
    t82 = (np.isnan(t10 + sigma_e + sigma_v) | (t20 < 0.0)) | (sigma_v < 0.0)
    return np.where(t82 | (sigma_e < 0.0), np.nan, np.where(t3 == 0.0, t2, t81))


@_form
def fim(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = -a - m
    t4 = t3 / sigma_v
    t5 = a - m
    t6 = t5 / sigma_v
    t7 = _mass(t4, t6)
    t8 = _density(t6)
    t9 = a + m
    t10 = _density(t9 / sigma_v)
    t11 = m - a
    t12 = _cdf(t11 / sigma_v)
    t13 = sigma_v * t8 - sigma_v * t10
    t14 = t13 - t9 * t7 - 2.0 * a * t12
    t15 = _cdf(t4)
    t16 = t13 - t5 * t12 - t3 * t15
    t17 = 2.0 * a
    t18 = t13 - t11 * t7 + t17 * t15
    t19 = 2.0 * sigma_v
    t20 = 2.0 * sigma_v
    t21 = -t19 * t10 - 2.0 * t5 * t12 - 2.0 * t3 * t15 + t20 * t8
    t22 = t2 * t7 + t1 + t14 * t14 * t15 + t16 * t16 * t7 + t18 * t18 * t12
    t23 = (sigma_v * t10 - sigma_v * t8) * t21 + t22 + sigma_v * t3 * t10
    t24 = t23 - sigma_v * t5 * t8
    t25 = (t20 * t10 - t19 * t8 + 2.0 * t16 * t7) / t24
    t26 = 1.0 / t24
    t27 = np.abs(t7)
    t28 = np.abs(sigma_v)
    t29 = np.abs(t8)
    t30 = np.abs(t10)
    t31 = np.abs(t12)
    t32 = 2.0 * np.abs(a)
    t33 = t28 * t29 + t28 * t30
    t34 = np.abs(t9) * t27 + t33 + t32 * t31
    t35 = np.abs(t15)
    t36 = np.abs(t5)
    t37 = np.abs(t3)
    t38 = t36 * t31 + t33 + t37 * t35
    t39 = np.abs(t11) * t27 + t33 + t32 * t35
    t40 = 2.0 * t28
    t41 = t40 * t30
    t42 = t40 * t29
    t43 = 2.0 * t36 * t31 + t41 + 2.0 * t37 * t35 + t42
    t44 = np.abs(t2) * t27 + np.abs(t1) + t34 * t34 * t35 + t38 * t38 * t27
    t45 = t39 * t39 * t31 + t44 + (t28 * t30 + t28 * t29) * t43 + t28 * t37 * t30
    t46 = (t28 * t36 * t29 + t45) / np.abs(t24)
    t47 = t42 + t41 + 2.0 * t38 * t27
    t48 = t47 * t47 * 0.5 * (np.abs(t26 / t24) * t46)
    t49 = np.abs(t26) * t46 * np.abs(t7 * t7) + t48
    t50 = t7 / t24 * t7 + 0.5 * t25 * t25
    t51 = _refine(_by_quadrature5, t50, t49, a, m, sigma_e, sigma_v)
    t52 = np.where(a < -m, 0.0, np.where(a > m, 1.0, 0.0)) / t1
    t53 = (np.isnan(t9 + sigma_e + sigma_v) | (t17 < 0.0)) | (sigma_v < 0.0)
    return np.where(t53 | (sigma_e < 0.0), np.nan, np.where(t2 == 0.0, t52, t51))


@_form
def fim_taylor1(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = sigma_v * sigma_v
    t2 = np.where(a < -m, 0.0, np.where(a > m, 1.0, 0.0))
    t3 = t2 / (sigma_e * sigma_e + t1 * t2)
    t4 = np.isnan(a + m + sigma_e + sigma_v) | (2.0 * a < 0.0)
    t5 = (t4 | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t5, np.nan, np.where(t1 == 0.0, t3, t3))


@_form
def fim_taylor2(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = sigma_v * sigma_v
    t2 = np.where(a < -m, 0.0, np.where(a > m, 1.0, 0.0))
    t3 = t2 / (sigma_e * sigma_e + t1 * t2)
    t4 = np.isnan(a + m + sigma_e + sigma_v) | (2.0 * a < 0.0)
    t5 = (t4 | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t5, np.nan, np.where(t1 == 0.0, t3, t3))


@_form
def kappa(*, a, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = -a - m
    t4 = t3 / sigma_v
    t5 = a - m
    t6 = t5 / sigma_v
    t7 = _mass(t4, t6)
    t8 = t2 * t7
    t9 = _density(t6)
    t10 = a + m
    t11 = _density(t10 / sigma_v)
    t12 = m - a
    t13 = _cdf(t12 / sigma_v)
    t14 = sigma_v * t9 - sigma_v * t11
    t15 = t14 - t10 * t7 - 2.0 * a * t13
    t16 = _cdf(t4)
    t17 = t15 * t15
    t18 = t14 - t5 * t13 - t3 * t16
    t19 = t18 * t18
    t20 = 2.0 * a
    t21 = t14 - t12 * t7 + t20 * t16
    t22 = t21 * t21
    t23 = sigma_v * t11 - sigma_v * t9
    t24 = -2.0 * sigma_v * t11 - 2.0 * t5 * t13 - 2.0 * t3 * t16
    t25 = 2.0 * sigma_v * t9 + t24
    t26 = sigma_v * t3 * t11
    t27 = sigma_v * t5 * t9
    t28 = t1 + t8 + t17 * t16 + t19 * t7 + t22 * t13 + t23 * t25 + t26 - t27
    t29 = t1 * t1 * 3.0
    t30 = 6.0 * t2 * t7 + 6.0 * t17 * t16 + 6.0 * t19 * t7 + 6.0 * t22 * t13
    t31 = 6.0 * t23 * t25 + t30 - 6.0 * sigma_v * t5 * t9
    t32 = t18 * t25
    t33 = t3 * t3
    t34 = t2 * sigma_v
    t35 = 3.0 * t34
    t36 = t33 * t3 * sigma_v + t35 * t3
    t37 = 2.0 * t34
    t38 = sigma_v * t33 + t37
    t39 = t5 * t5
    t40 = sigma_v * t39 + t37
    t41 = -4.0 * sigma_v * t11 - 4.0 * t5 * t13 - 4.0 * t3 * t16
    t42 = -3.0 * sigma_v * t11 - 3.0 * t5 * t13 - 3.0 * t3 * t16
    t43 = t39 * t5 * sigma_v + t35 * t5
    t44 = t2 * t2
    t45 = t1 * (6.0 * sigma_v * t3 * t11 + t31) + t29 + t17 * t17 * t16
    t46 = t19 * t19 * t7 + t45 + t22 * t22 * t13
    t47 = (t19 * t18 + (t19 + t32) * t18) * t23 + t46 + t36 * t11
    t48 = (t18 * (3.0 * sigma_v * t9 + t42) + t19 + t32) * (t8 + t26 - t27)
    t49 = (t38 * t11 - t40 * t9) * (4.0 * sigma_v * t9 + t41) + t47 + t48
    t50 = np.abs(t1)
    t51 = np.abs(t2)
    t52 = np.abs(t7)
    t53 = t51 * t52
    t54 = np.abs(sigma_v)
    t55 = np.abs(t9)
    t56 = np.abs(t11)
    t57 = np.abs(t13)
    t58 = 2.0 * np.abs(a)
    t59 = t54 * t55 + t54 * t56
    t60 = np.abs(t10) * t52 + t59 + t58 * t57
    t61 = np.abs(t16)
    t62 = t60 * t60
    t63 = np.abs(t5)
    t64 = np.abs(t3)
    t65 = t63 * t57 + t59 + t64 * t61
    t66 = t65 * t65
    t67 = np.abs(t12) * t52 + t59 + t58 * t61
    t68 = t67 * t67
    t69 = t54 * t56 + t54 * t55
    t70 = 2.0 * t54
    t71 = t70 * t56 + 2.0 * t63 * t57 + 2.0 * t64 * t61 + t70 * t55
    t72 = t54 * t64 * t56
    t73 = t54 * t63 * t55
    t74 = t50 + t53 + t62 * t61 + t66 * t52 + t68 * t57 + t69 * t71 + t72 + t73
    t75 = 6.0 * t54
    t76 = 6.0 * t51 * t52 + 6.0 * t62 * t61 + 6.0 * t66 * t52 + 6.0 * t68 * t57
    t77 = t65 * t71
    t78 = 4.0 * t54
    t79 = t78 * t56 + 4.0 * t63 * t57 + 4.0 * t64 * t61 + t78 * t55
    t80 = 3.0 * t54
    t81 = t65 * (t80 * t56 + 3.0 * t63 * t57 + 3.0 * t64 * t61 + t80 * t55) + t66
    t82 = t50 * (6.0 * t69 * t71 + t76 + t75 * t63 * t55 + t75 * t64 * t56)
    t83 = np.abs(t29) + t82 + t62 * t62 * t61 + t66 * t66 * t52 + t68 * t68 * t57
    t84 = (t66 * t65 + (t66 + t77) * t65) * t69 + t83 + np.abs(t36) * t56
    t85 = (np.abs(t38) * t56 + np.abs(t40) * t55) * t79 + t84
    t86 = (t81 + t77) * (t53 + t72 + t73) + t85 + np.abs(t43) * t55
    t87 = t74 / np.abs(t28) * np.abs(1.0 / t28 / t28) * 0.5
    t88 = (t49 - t43 * t9 + 3.0 * t44 * t7) / t28 * (0.5 / t28) - 0.5
    t89 = t87 * (3.0 * np.abs(t44) * t52 + t86) + 0.5
    t90 = _refine(_by_quadrature6, t88, t89, a, m, sigma_e, sigma_v)
    t91 = (np.isnan(t10 + sigma_e + sigma_v) | (t20 < 0.0)) | (sigma_v < 0.0)
    return np.where(t91 | (sigma_e < 0.0), np.nan, np.where(t2 == 0.0, 1.0, t90))


@_form
def gamma(*, a, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = -a - m
    t4 = t3 / sigma_v
    t5 = a - m
    t6 = t5 / sigma_v
    t7 = _mass(t4, t6)
    t8 = t2 * t7
    t9 = _density(t6)
    t10 = a + m
    t11 = _density(t10 / sigma_v)
    t12 = m - a
    t13 = _cdf(t12 / sigma_v)
    t14 = sigma_v * t9 - sigma_v * t11
    t15 = t14 - t10 * t7 - 2.0 * a * t13
    t16 = _cdf(t4)
    t17 = t15 * t15
    t18 = t14 - t5 * t13 - t3 * t16
    t19 = t18 * t18
    t20 = 2.0 * a
    t21 = t14 - t12 * t7 + t20 * t16
    t22 = t21 * t21
    t23 = sigma_v * t11 - sigma_v * t9
    t24 = 2.0 * sigma_v
    t25 = 2.0 * sigma_v
    t26 = -t24 * t11 - 2.0 * t5 * t13 - 2.0 * t3 * t16 + t25 * t9
    t27 = sigma_v * t3 * t11
    t28 = sigma_v * t5 * t9
    t29 = t1 + t8 + t17 * t16 + t19 * t7 + t22 * t13 + t23 * t26 + t27 - t28
    t30 = t7 / t29
    t31 = t7 * t30
    t32 = t25 * t11 - t24 * t9 + 2.0 * t18 * t7
    t33 = t32 / t29
    t34 = 0.5 * t33 * t33 + t31
    t35 = t1 * t1 * 3.0
    t36 = 6.0 * t2 * t7 + 6.0 * t17 * t16 + 6.0 * t19 * t7 + 6.0 * t22 * t13
    t37 = 6.0 * t23 * t26 + t36 - 6.0 * sigma_v * t5 * t9
    t38 = t19 * t18
    t39 = t18 * t26
    t40 = t19 + t39
    t41 = t3 * t3
    t42 = t2 * sigma_v
    t43 = 3.0 * t42
    t44 = t41 * t3 * sigma_v + t43 * t3
    t45 = 2.0 * t42
    t46 = sigma_v * t41 + t45
    t47 = t46 * t11
    t48 = t5 * t5
    t49 = sigma_v * t48 + t45
    t50 = t49 * t9
    t51 = -4.0 * sigma_v * t11 - 4.0 * t5 * t13 - 4.0 * t3 * t16
    t52 = -3.0 * sigma_v * t11 - 3.0 * t5 * t13 - 3.0 * t3 * t16
    t53 = 3.0 * sigma_v * t9 + t52
    t54 = t8 + t27 - t28
    t55 = t48 * t5 * sigma_v + t43 * t5
    t56 = t2 * t2
    t57 = t1 * (6.0 * sigma_v * t3 * t11 + t37) + t35 + t17 * t17 * t16
    t58 = t19 * t19 * t7 + t57 + t22 * t22 * t13 + (t40 * t18 + t38) * t23
    t59 = t44 * t11 + t58 + (t47 - t50) * (4.0 * sigma_v * t9 + t51)
    t60 = ((t18 * t53 + t19 + t39) * t54 + t59 - t55 * t9 + 3.0 * t56 * t7) / t29
    t61 = t17 * t15 * t16 + t38 * t7 + t22 * t21 * t13 + t40 * t23 + t47
    t62 = 0.5 * t32 * ((0.5 / t29 * t60 - 0.5) / t29) * t33 + t31
    t63 = 1.0 / t29
    t64 = np.abs(t1)
    t65 = np.abs(t2)
    t66 = np.abs(t7)
    t67 = t65 * t66
    t68 = np.abs(sigma_v)
    t69 = np.abs(t9)
    t70 = np.abs(t11)
    t71 = np.abs(t13)
    t72 = 2.0 * np.abs(a)
    t73 = t68 * t69 + t68 * t70
    t74 = np.abs(t10) * t66 + t73 + t72 * t71
    t75 = np.abs(t16)
    t76 = t74 * t74
    t77 = np.abs(t5)
    t78 = np.abs(t3)
    t79 = t77 * t71 + t73 + t78 * t75
    t80 = t79 * t79
    t81 = np.abs(t12) * t66 + t73 + t72 * t75
    t82 = t81 * t81
    t83 = t68 * t70 + t68 * t69
    t84 = 2.0 * t68
    t85 = t84 * t70
    t86 = t84 * t69
    t87 = 2.0 * t77 * t71 + t85 + 2.0 * t78 * t75 + t86
    t88 = t68 * t78 * t70
    t89 = t68 * t77 * t69
    t90 = t64 + t67 + t76 * t75 + t80 * t66 + t82 * t71 + t83 * t87 + t88 + t89
    t91 = t90 / np.abs(t29)
    t92 = np.abs(t63) * t91 * np.abs(t7 * t7)
    t93 = t86 + t85 + 2.0 * t79 * t66
    t94 = t63 / t29
    t95 = np.abs(t94) * t91
    t96 = t93 * t93 * 0.5 * t95
    t97 = 6.0 * t68
    t98 = 6.0 * t65 * t66 + 6.0 * t76 * t75 + 6.0 * t80 * t66 + 6.0 * t82 * t71
    t99 = t80 * t79
    t100 = t79 * t87
    t101 = t80 + t100
    t102 = np.abs(t46) * t70
    t103 = np.abs(t49) * t69
    t104 = 4.0 * t68
    t105 = t104 * t70 + 4.0 * t77 * t71 + 4.0 * t78 * t75 + t104 * t69
    t106 = 3.0 * t68
    t107 = t106 * t70 + 3.0 * t77 * t71 + 3.0 * t78 * t75 + t106 * t69
    t108 = t67 + t88 + t89
    t109 = t64 * (6.0 * t83 * t87 + t98 + t97 * t77 * t69 + t97 * t78 * t70)
    t110 = np.abs(t35) + t109 + t76 * t76 * t75 + t80 * t80 * t66 + t82 * t82 * t71
    t111 = (t101 * t79 + t99) * t83 + t110 + np.abs(t44) * t70
    t112 = (t102 + t103) * t105 + t111 + (t79 * t107 + t80 + t100) * t108
    t113 = 0.5 * t95 * (np.abs(t55) * t69 + t112 + 3.0 * np.abs(t56) * t66) + 0.5
    t114 = t76 * t74 * t75 + t99 * t66 + t82 * t81 * t71 + t101 * t83 + t102
    t115 = np.abs(t94 / t29) * t91 * t93 * (t108 * t107 + t114 + t103) * t66
    t116 = (t92 + t96) / np.abs(t34) * np.abs(1.0 / t34)
    t117 = ((t54 * t53 + t61 - t50) / t29 * t30 * t33 + t62) / t34
    t118 = t116 * (t96 * t113 + t92 + t115)
    t119 = a > m
    t120 = a < -m
    t121 = np.where(t120, np.nan, np.where(t119, 1.0, np.nan))
    t122 = _refine(_by_quadrature7, t117, t118, a, m, sigma_e, sigma_v)
    t123 = np.where(t120, 0.0, np.where(t119, 1.0, 0.0)) * t121
    t124 = (np.isnan(t10 + sigma_e + sigma_v) | (t20 < 0.0)) | (sigma_v < 0.0)
    t125 = np.where(t2 == 0.0, t123, t122)
    return np.where(t124 | (sigma_e < 0.0), np.nan, t125)


@_form
def gamma_no_skew(*, a, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = sigma_e * sigma_e
    t2 = sigma_v * sigma_v
    t3 = -a - m
    t4 = t3 / sigma_v
    t5 = a - m
    t6 = t5 / sigma_v
    t7 = _mass(t4, t6)
    t8 = t2 * t7
    t9 = _density(t6)
    t10 = a + m
    t11 = _density(t10 / sigma_v)
    t12 = m - a
    t13 = _cdf(t12 / sigma_v)
    t14 = sigma_v * t9 - sigma_v * t11
    t15 = t14 - t10 * t7 - 2.0 * a * t13
    t16 = _cdf(t4)
    t17 = t15 * t15
    t18 = t14 - t5 * t13 - t3 * t16
    t19 = t18 * t18
    t20 = 2.0 * a
    t21 = t14 - t12 * t7 + t20 * t16
    t22 = t21 * t21
    t23 = sigma_v * t11 - sigma_v * t9
    t24 = 2.0 * sigma_v
    t25 = 2.0 * sigma_v
    t26 = -t24 * t11 - 2.0 * t5 * t13 - 2.0 * t3 * t16 + t25 * t9
    t27 = sigma_v * t3 * t11
    t28 = sigma_v * t5 * t9
    t29 = t1 + t8 + t17 * t16 + t19 * t7 + t22 * t13 + t23 * t26 + t27 - t28
    t30 = t7 / t29 * t7
    t31 = t25 * t11 - t24 * t9 + 2.0 * t18 * t7
    t32 = t31 / t29
    t33 = 0.5 * t32 * t32 + t30
    t34 = t1 * t1 * 3.0
    t35 = 6.0 * t2 * t7 + 6.0 * t17 * t16 + 6.0 * t19 * t7 + 6.0 * t22 * t13
    t36 = 6.0 * t23 * t26 + t35 - 6.0 * sigma_v * t5 * t9
    t37 = t18 * t26
    t38 = t3 * t3
    t39 = t2 * sigma_v
    t40 = 3.0 * t39
    t41 = t38 * t3 * sigma_v + t40 * t3
    t42 = 2.0 * t39
    t43 = sigma_v * t38 + t42
    t44 = t5 * t5
    t45 = sigma_v * t44 + t42
    t46 = -4.0 * sigma_v * t11 - 4.0 * t5 * t13 - 4.0 * t3 * t16
    t47 = -3.0 * sigma_v * t11 - 3.0 * t5 * t13 - 3.0 * t3 * t16
    t48 = t44 * t5 * sigma_v + t40 * t5
    t49 = t2 * t2
    t50 = t1 * (6.0 * sigma_v * t3 * t11 + t36) + t34 + t17 * t17 * t16
    t51 = t19 * t19 * t7 + t50 + t22 * t22 * t13
    t52 = (t19 * t18 + (t19 + t37) * t18) * t23 + t51 + t41 * t11
    t53 = (t18 * (3.0 * sigma_v * t9 + t47) + t19 + t37) * (t8 + t27 - t28)
    t54 = (t43 * t11 - t45 * t9) * (4.0 * sigma_v * t9 + t46) + t52 + t53
    t55 = ((t54 - t48 * t9 + 3.0 * t49 * t7) / t29 * (0.5 / t29) - 0.5) / t29
    t56 = 1.0 / t29
    t57 = np.abs(t1)
    t58 = np.abs(t2)
    t59 = np.abs(t7)
    t60 = t58 * t59
    t61 = np.abs(sigma_v)
    t62 = np.abs(t9)
    t63 = np.abs(t11)
    t64 = np.abs(t13)
    t65 = 2.0 * np.abs(a)
    t66 = t61 * t62 + t61 * t63
    t67 = np.abs(t10) * t59 + t66 + t65 * t64
    t68 = np.abs(t16)
    t69 = t67 * t67
    t70 = np.abs(t5)
    t71 = np.abs(t3)
    t72 = t70 * t64 + t66 + t71 * t68
    t73 = t72 * t72
    t74 = np.abs(t12) * t59 + t66 + t65 * t68
    t75 = t74 * t74
    t76 = t61 * t63 + t61 * t62
    t77 = 2.0 * t61
    t78 = t77 * t63
    t79 = t77 * t62
    t80 = 2.0 * t70 * t64 + t78 + 2.0 * t71 * t68 + t79
    t81 = t61 * t71 * t63
    t82 = t61 * t70 * t62
    t83 = t57 + t60 + t69 * t68 + t73 * t59 + t75 * t64 + t76 * t80 + t81 + t82
    t84 = t83 / np.abs(t29)
    t85 = np.abs(t56) * t84 * np.abs(t7 * t7)
    t86 = t79 + t78 + 2.0 * t72 * t59
    t87 = np.abs(t56 / t29) * t84
    t88 = t86 * t86 * 0.5 * t87
    t89 = 6.0 * t61
    t90 = 6.0 * t58 * t59 + 6.0 * t69 * t68 + 6.0 * t73 * t59 + 6.0 * t75 * t64
    t91 = t72 * t80
    t92 = 4.0 * t61
    t93 = t92 * t63 + 4.0 * t70 * t64 + 4.0 * t71 * t68 + t92 * t62
    t94 = 3.0 * t61
    t95 = t72 * (t94 * t63 + 3.0 * t70 * t64 + 3.0 * t71 * t68 + t94 * t62) + t73
    t96 = t57 * (6.0 * t76 * t80 + t90 + t89 * t70 * t62 + t89 * t71 * t63)
    t97 = np.abs(t34) + t96 + t69 * t69 * t68 + t73 * t73 * t59 + t75 * t75 * t64
    t98 = (t73 * t72 + (t73 + t91) * t72) * t76 + t97 + np.abs(t41) * t63
    t99 = (np.abs(t43) * t63 + np.abs(t45) * t62) * t93 + t98
    t100 = (t95 + t91) * (t60 + t81 + t82) + t99 + np.abs(t48) * t62
    t101 = t88 * (0.5 * t87 * (3.0 * np.abs(t49) * t59 + t100) + 0.5) + t85
    t102 = (t85 + t88) / np.abs(t33) * np.abs(1.0 / t33) * t101
    t103 = (0.5 * t31 * t55 * t32 + t30) / t33
    t104 = a > m
    t105 = a < -m
    t106 = np.where(t105, np.nan, np.where(t104, 1.0, np.nan))
    t107 = _refine(_by_quadrature8, t103, t102, a, m, sigma_e, sigma_v)
    t108 = np.where(t105, 0.0, np.where(t104, 1.0, 0.0)) * t106
    t109 = (np.isnan(t10 + sigma_e + sigma_v) | (t20 < 0.0)) | (sigma_v < 0.0)
    t110 = np.where(t2 == 0.0, t108, t107)
    return np.where(t109 | (sigma_e < 0.0), np.nan, t110)


@_form
def predictor(*, a, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0
    t2 = (t1 - a + _u1) / sigma_v
    t3 = _cdf(t2)
    t4 = _density((a + t1 + _u1) / sigma_v)
    t5 = t1 + _u1
    t6 = theta * _u0
    t7 = (-a - _u1 - t6) / sigma_v
    t8 = _mass(t7, (a - _u1 - t6) / sigma_v)
    t9 = _cdf(t7)
    t10 = _density(t2)
    t11 = np.abs(a)
    t12 = np.abs(sigma_v)
    t13 = (np.abs(theta) * np.abs(_u0) + np.abs(_u1)) * np.abs(t8)
    t14 = t11 * np.abs(t3) + t12 * np.abs(t4) + t13 + t11 * np.abs(t9)
    t15 = a * t3 + sigma_v * t4 + t5 * t8 - a * t9 - sigma_v * t10
    t16 = t12 * np.abs(t10) + t14
    t17 = _refine(_by_quadrature9, t15, t16, a, sigma_v, theta, _u0, _u1)
    t18 = np.where(a < -_u1 - t6, -a, np.where(a > t5, t5, a))
    t19 = np.isnan(a + sigma_v + theta + _u0 + _u1) | (2.0 * a < 0.0)
    t20 = np.where(sigma_v * sigma_v == 0.0, t18, t17)
    return np.where(t19 | (sigma_v < 0.0), np.nan, t20)


@_form
def bla_gaussian(*, a, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t2 = a / t1
    t3 = _mass(-t2, t2)
    t4 = np.isnan(a + sigma_u + sigma_v + theta) | (2.0 * a < 0.0)
    t5 = (t4 | (sigma_v < 0.0)) | (sigma_u < 0.0)
    return [
        [np.where(t5, np.nan, theta * t3)],
        [np.where(t5, np.nan, t3)],
    ]


@_form
def bla_gain_gaussian(*, a, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t2 = a / t1
    t3 = np.isnan(a + sigma_u + sigma_v + theta) | (2.0 * a < 0.0)
    t4 = (t3 | (sigma_v < 0.0)) | (sigma_u < 0.0)
    return np.where(t4, np.nan, _mass(-t2, t2))


@_form
def bla_jacobian_gaussian(*, a, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = sigma_u * sigma_u
    t2 = theta * theta
    t3 = np.sqrt(sigma_v * sigma_v + t1 * (1.0 + t2))
    t4 = a / t3
    t5 = _density(t4)
    t6 = t5 / (t3 * t3 * t3)
    t7 = 2.0 * a
    t8 = t5 / t3
    t9 = t7 * sigma_v
    t10 = np.isnan(a + sigma_u + sigma_v + theta) | (2.0 * a < 0.0)
    t11 = (t10 | (sigma_v < 0.0)) | (sigma_u < 0.0)
    t12 = np.where(t11, np.nan, 0.0)
    return [
        [np.where(t11, np.nan, _mass(-t4, t4) - t7 * t1 * t2 * t6), np.where(t11, np.nan,
                2.0 * theta * t8), np.where(t11, np.nan, -t9 * theta * t6), t12],
        [np.where(t11, np.nan, -t7 * theta * t1 * t6), np.where(t11, np.nan, 2.0 * t8),
                np.where(t11, np.nan, -t9 * t6), t12],
    ]
