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


def _integrand1(w, p0, p1):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p0 * w + p1)


def _by_quadrature1(p0, p1):
    return _integrate(_integrand1, -p0 / p1, np.inf, p1, p0)


def _integrand2(w, p0, p1, p2):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p1 + p2 + p0 * w)


def _integrand3(w, p0, p1, p2):
    t1 = 0.7071067811865476 * w
    t2 = p1 + p2 + p0 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (t2 * t2)


def _by_quadrature2(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = 0.7071067811865476 * t1
    t5 = np.copysign(0.5, t4)
    t4 = 0.5 - t5 + special.erfcx(np.abs(t4)) * np.exp(-t4 * t4) * t5
    t5 = t3 * t4 - _integrate(_integrand2, -t1, np.inf, p2, -t3, p0)
    t5 = _integrate(_integrand3, -t1, np.inf, p2, -t3, p0) - t5 * t5
    return t4 * np.where(t2, 0.0, p0 * p0) + t5 + p1 * p1


def _integrand4(w, p0, p1, p2):
    t1 = 0.7071067811865476 * w
    t2 = p1 + p2 + p0 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (t2 * t2 * t2)


def _by_quadrature3(p0, p1):
    t1 = p0 / p1
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = 0.7071067811865476 * t1
    t5 = np.copysign(0.5, t4)
    t4 = 0.5 - t5 + special.erfcx(np.abs(t4)) * np.exp(-t4 * t4) * t5
    t5 = t3 * t4
    t6 = t5 - _integrate(_integrand2, -t1, np.inf, p1, -t3, p0)
    t2 = np.where(t2, 0.0, p0 * p0)
    t4 = 3.0 * (t4 * t2 + _integrate(_integrand3, -t1, np.inf, p1, -t3, p0))
    t2 = _integrate(_integrand4, -t1, np.inf, p1, -t3, p0) - t5 * t2
    return t6 * (t4 - t6 * t6 * 2.0) + t2


def _integrand5(w, p0, p1, p2):
    t1 = 0.7071067811865476 * w
    t2 = p1 + p2 + p0 * w
    t2 = t2 * t2
    return 0.3989422804014327 * np.exp(-t1 * t1) * (t2 * t2)


def _by_quadrature4(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = 0.7071067811865476 * t1
    t5 = np.copysign(0.5, t4)
    t4 = 0.5 - t5 + special.erfcx(np.abs(t4)) * np.exp(-t4 * t4) * t5
    t5 = t3 * t4
    t6 = t5 - _integrate(_integrand2, -t1, np.inf, p2, -t3, p0)
    t7 = _integrate(_integrand3, -t1, np.inf, p2, -t3, p0)
    t8 = p0 * p0
    t9 = np.where(t2, 0.0, t8)
    t10 = t6 * t6
    t11 = t4 * t9
    t12 = p1 * p1
    t9 = 4.0 * (_integrate(_integrand4, -t1, np.inf, p2, -t3, p0) - t5 * t9)
    t3 = _integrate(_integrand5, -t1, np.inf, p2, -t3, p0)
    t9 = t12 * t12 * 3.0 + t6 * (t6 * (6.0 * (t7 + t11) - 3.0 * t10) + t9)
    t3 = t4 * np.where(t2, 0.0, t8 * t8) + t3
    return 6.0 * (t7 - t10 + t11) * t12 + t9 + t3


def _integrand6(w):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1)


def _integrand7(w, p0):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * p0


def _integrand8(w, p0, p1, p2, p3):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p1 + p2 + p0 * 2.0 * w) * p3


def _by_quadrature5(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = 0.7071067811865476 * t1
    t5 = np.copysign(0.5, t4)
    t4 = 0.5 - t5 + special.erfcx(np.abs(t4)) * np.exp(-t4 * t4) * t5
    t5 = t3 * t4 - _integrate(_integrand2, -t1, np.inf, p2, -t3, p0)
    t6 = _integrate(_integrand3, -t1, np.inf, p2, -t3, p0) - t5 * t5
    t6 = t4 * np.where(t2, 0.0, p0 * p0) + t6 + p1 * p1
    t7 = _integrate(_integrand6, -t1, np.inf, )
    t8 = 2.0 * p0
    t9 = np.where(t2, 0.0, 1.0)
    t10 = 1.0 - t9
    t3 = _integrate(_integrand8, -t1, np.inf, p2, t8, -2.0 * t3, t10)
    t10 = 2.0 * t5 * (t4 * t9 - _integrate(_integrand7, -t1, np.inf, t10))
    t10 = (t4 * np.where(t2, 0.0, t8) + t3 - t10) / t6
    return t7 / t6 * t7 + t10 * t10 * 0.5


def _by_quadrature6(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = 0.7071067811865476 * t1
    t5 = np.copysign(0.5, t4)
    t4 = 0.5 - t5 + special.erfcx(np.abs(t4)) * np.exp(-t4 * t4) * t5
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
    t8 = 4.0 * (_integrate(_integrand4, -t1, np.inf, p2, -t3, p0) - t5 * t8)
    t3 = _integrate(_integrand5, -t1, np.inf, p2, -t3, p0)
    t8 = t10 * t10 * 3.0 + t6 * (t6 * (6.0 * (t9 + t12) - 3.0 * t11) + t8)
    t3 = (6.0 * t13 * t10 + t8 + (t4 * np.where(t2, 0.0, t7 * t7) + t3)) / t14
    return 0.5 / t14 * t3 - 0.5


def _by_quadrature7(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = 0.7071067811865476 * t1
    t5 = np.copysign(0.5, t4)
    t4 = 0.5 - t5 + special.erfcx(np.abs(t4)) * np.exp(-t4 * t4) * t5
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
    t19 = 2.0 * t6 * (t4 * t18 - _integrate(_integrand7, -t1, np.inf, t19))
    t19 = (t4 * np.where(t2, 0.0, t17) + t20 - t19) / t14
    t20 = t19 * t19
    t12 = t9 + t12
    t8 = _integrate(_integrand4, -t1, np.inf, p2, -t3, p0) - t5 * t8
    t3 = _integrate(_integrand5, -t1, np.inf, p2, -t3, p0)
    t1 = t10 * t10 * 3.0 + t6 * (4.0 * t8 + t6 * (6.0 * t12 - 3.0 * t11))
    t3 = (6.0 * t13 * t10 + t1 + (t4 * np.where(t2, 0.0, t7 * t7) + t3)) / t14
    t19 = t16 * ((t6 * (3.0 * t12 - 2.0 * t11) + t8) / t14 * t19 + t15)
    return (t20 * (0.5 / t14 * t3 - 0.5) * 0.5 + t19) / (t15 * t16 + 0.5 * t20)


def _by_quadrature8(p0, p1, p2):
    t1 = p0 / p2
    t2 = p0 < 0.0
    t3 = np.where(t2, 0.0, p0)
    t4 = 0.7071067811865476 * t1
    t5 = np.copysign(0.5, t4)
    t4 = 0.5 - t5 + special.erfcx(np.abs(t4)) * np.exp(-t4 * t4) * t5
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
    t18 = 2.0 * t6 * (t4 * t17 - _integrate(_integrand7, -t1, np.inf, t18))
    t18 = (t4 * np.where(t2, 0.0, t16) + t19 - t18) / t14
    t15 = t15 / t14 * t15
    t18 = t18 * t18
    t8 = 4.0 * (_integrate(_integrand4, -t1, np.inf, p2, -t3, p0) - t5 * t8)
    t3 = _integrate(_integrand5, -t1, np.inf, p2, -t3, p0)
    t8 = t10 * t10 * 3.0 + t6 * (t6 * (6.0 * (t9 + t12) - 3.0 * t11) + t8)
    t3 = (6.0 * t13 * t10 + t8 + (t4 * np.where(t2, 0.0, t7 * t7) + t3)) / t14
    return (t18 * (0.5 / t14 * t3 - 0.5) * 0.5 + t15) / (0.5 * t18 + t15)


def _integrand9(w, p0, p1, p2):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p0 + p1 + p2 * w)


def _by_quadrature9(p0, p1, p2, p3):
    t1 = p1 * p2
    return _integrate(_integrand9, -(p3 + t1) / p0, np.inf, p3, t1, p0)


@_form
def mean(*, m, sigma_v):
    """Mean of y given m."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = np.exp(-t1 * t1)
    t1 = 0.5 + t2 - special.erfcx(np.abs(t1)) * t3 * t2
    t3 = 0.3989422804014327 * t3
    t2 = t1 * np.abs(m) + np.abs(sigma_v) * t3
    t2 = _refine(_by_quadrature1, m * t1 + sigma_v * t3, t2, m, sigma_v)
    t2 = np.where(sigma_v * sigma_v == 0.0, np.where(m < 0.0, 0.0, m), t2)
    return np.where(np.isnan(m + sigma_v) | (sigma_v < 0.0), np.nan, t2)


@_form
def variance(*, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = np.exp(-t1 * t1)
    t1 = special.erfcx(np.abs(t1)) * t3 * t2
    t4 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t3 = 0.3989422804014327 * t3
    t2 = m * t1
    t5 = sigma_v * t3
    t6 = t2 - t5
    t5 = m * t4 + t5
    t7 = sigma_e * sigma_e
    t8 = sigma_v * sigma_v
    t2 = sigma_v * (2.0 * t2 - sigma_v * 2.0 * t3 - m) * t3
    t9 = np.abs(m)
    t10 = np.abs(sigma_v)
    t11 = t1 * t9
    t12 = t10 * t3
    t13 = t4 * ((t11 + t12) * np.abs(t6) * 2.0 + t8) + t7
    t13 = t10 * (2.0 * t10 * t3 + 2.0 * t11 + t9) * t3 + t13
    t2 = t4 * (t6 * t6 + t8) + t7 + t2 + t5 * t5 * t1
    t13 = t1 * (t4 * t9 + t12) * np.abs(t5) * 2.0 + t13
    t13 = _refine(_by_quadrature2, t2, t13, m, sigma_e, sigma_v)
    t2 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t2, np.nan, np.where(t8 == 0.0, t7, t13))


@_form
def third_moment(*, m, sigma_v):
    """Third central moment of y given m."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = np.exp(-t1 * t1)
    t1 = special.erfcx(np.abs(t1)) * t3 * t2
    t4 = 0.5 - t2 + t1
    t3 = 0.3989422804014327 * t3
    t5 = m * t4
    t6 = sigma_v * t3
    t7 = t5 - t6
    t1 = 0.5 + t2 - t1
    t6 = m * t1 + t6
    t2 = sigma_v * sigma_v
    t8 = sigma_v * t2 * 2.0 + m * m * sigma_v
    t9 = t2 * t1
    t10 = t9 - m * t3 * sigma_v
    t11 = 3.0 * t5 - sigma_v * 3.0 * t3
    t5 = 2.0 * t5 - sigma_v * 2.0 * t3
    t12 = t7 * t7
    t13 = t6 * t6
    t6 = t7 * t12 * t1 - t6 * t13 * t4 + t10 * t11
    t14 = np.abs(m)
    t15 = np.abs(sigma_v)
    t16 = t4 * t14
    t17 = t15 * t3
    t18 = t16 + t17
    t10 = (3.0 * t15 * t3 + 3.0 * t16) * np.abs(t10)
    t19 = np.abs(t7)
    t16 = t18 * np.abs(t5) + t19 * (2.0 * t15 * t3 + 2.0 * t16) + t18 * t19 * 2.0
    t10 = (t3 * t14 * t15 + t9) * np.abs(t11) + t10
    t17 = 3.0 * (t1 * t12 * t18 + t4 * t13 * (t1 * t14 + t17))
    t6 = t3 * (t7 * (t7 + t5) * sigma_v + t8) + t6
    t17 = t3 * (t15 * t16 + np.abs(t8)) + t10 + t17
    t17 = _refine(_by_quadrature3, t6, t17, m, sigma_v)
    t6 = np.isnan(m + sigma_v) | (sigma_v < 0.0)
    return np.where(t6, np.nan, np.where(t2 == 0.0, 0.0, t17))


@_form
def fourth_moment(*, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = np.exp(-t1 * t1)
    t1 = special.erfcx(np.abs(t1)) * t3 * t2
    t4 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t3 = 0.3989422804014327 * t3
    t2 = m * t1
    t5 = sigma_v * t3
    t6 = t2 - t5
    t5 = m * t4 + t5
    t7 = 2.0 * t2 - sigma_v * 2.0 * t3
    t8 = sigma_v * sigma_v
    t9 = 6.0 * t8
    t10 = t6 * t6
    t11 = t5 * t5
    t12 = t8 * t4
    t13 = t12 - m * t3 * sigma_v
    t14 = 3.0 * t2 - sigma_v * 3.0 * t3
    t15 = t6 + t7
    t16 = t6 * (t15 + t14)
    t17 = sigma_v * t8
    t18 = m * m * sigma_v
    t19 = m * (3.0 * t17 + t18)
    t15 = t6 * t15
    t18 = 2.0 * t17 + t18
    t17 = sigma_e * sigma_e
    t20 = t17 * t17 * 3.0
    t21 = t8 * t8 * 3.0
    t2 = t18 * (4.0 * t2 - sigma_v * 4.0 * t3) - t19
    t22 = t4 * (6.0 * t10 + t9) + sigma_v * 6.0 * (t7 - m) * t3 + t1 * t11 * 6.0
    t2 = t3 * (t6 * (t10 + t15) * sigma_v + t2) + t20 + t4 * (t10 * t10 + t21)
    t23 = np.abs(m)
    t24 = np.abs(sigma_v)
    t25 = t1 * t23
    t26 = t24 * t3
    t27 = t25 + t26
    t6 = np.abs(t6)
    t5 = np.abs(t5)
    t28 = 2.0 * t24 * t3 + 2.0 * t25
    t29 = t27 * t6
    t26 = t1 * (t4 * t23 + t26)
    t9 = t4 * (12.0 * t29 + t9) + 6.0 * t24 * (t23 + t28) * t3
    t28 = t27 * np.abs(t7) + t6 * t28
    t29 = 2.0 * t29
    t14 = t27 * np.abs(t14) + t6 * (3.0 * t24 * t3 + 3.0 * t25) + t28 + t29
    t10 = t24 * (t6 * (t28 + t29) + t27 * np.abs(t15) + t10 * t27 * 3.0)
    t10 = t3 * ((4.0 * t24 * t3 + 4.0 * t25) * np.abs(t18) + np.abs(t19) + t10)
    t10 = (t3 * t23 * t24 + t12) * np.abs(t16) + t14 * np.abs(t13) + t20 + t10
    t10 = t4 * (t6 * t6 * t6 * t27 * 4.0 + t21) + t10
    t10 = t17 * (t26 * t5 * 12.0 + t9) + t10 + t5 * t5 * t5 * t26 * 4.0
    t16 = t17 * t22 + t2 + (t11 * t11 * t1 + t13 * t16)
    t10 = _refine(_by_quadrature4, t16, t10, m, sigma_e, sigma_v)
    t16 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t16, np.nan, np.where(t8 == 0.0, t20, t10))


@_form
def fim(*, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = np.exp(-t1 * t1)
    t1 = special.erfcx(np.abs(t1)) * t3 * t2
    t4 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t3 = 0.3989422804014327 * t3
    t2 = m * t1
    t5 = sigma_v * t3
    t6 = t2 - t5
    t5 = m * t4 + t5
    t7 = sigma_v * 2.0 * t3
    t8 = sigma_e * sigma_e
    t9 = sigma_v * sigma_v
    t2 = t4 * (t6 * t6 + t9) + t8 + sigma_v * (2.0 * t2 - t7 - m) * t3
    t2 = t5 * t5 * t1 + t2
    t10 = t4 / t2
    t7 = t4 * t6 * 2.0 + t7
    t11 = t7 / t2
    t12 = np.abs(m)
    t13 = np.abs(sigma_v)
    t14 = t1 * t12
    t15 = t13 * t3
    t16 = t14 + t15
    t17 = 2.0 * t13 * t3
    t6 = t4 * (t16 * np.abs(t6) * 2.0 + t9) + t8
    t5 = t1 * (t4 * t12 + t15) * np.abs(t5) * 2.0
    t5 = t13 * (2.0 * t14 + t17 + t12) * t3 + t6 + t5
    t6 = np.abs(t2)
    t3 = t7 / t6
    t17 = np.abs(t7) / t2 * ((t4 * t16 * 2.0 + t17) / t2)
    t17 = 4.0 * (t5 / t6 * (t3 * t3) + t17 + t10 * t10 * t5)
    t11 = t4 * t10 + t11 * t11 * 0.5
    t17 = _refine(_by_quadrature5, t11, t17, m, sigma_e, sigma_v)
    t11 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    t17 = np.where(t9 == 0.0, np.where(m < 0.0, 0.0, 1.0) / t8, t17)
    return np.where(t11, np.nan, t17)


@_form
def fim_taylor1(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = np.where(m < 0.0, 0.0, 1.0)
    t2 = sigma_v * sigma_v
    t1 = t1 / (sigma_e * sigma_e + t2 * t1)
    t3 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t3, np.nan, np.where(t2 == 0.0, t1, t1))


@_form
def fim_taylor2(*, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = np.where(m < 0.0, 0.0, 1.0)
    t2 = sigma_v * sigma_v
    t1 = t1 / (sigma_e * sigma_e + t2 * t1)
    t3 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t3, np.nan, np.where(t2 == 0.0, t1, t1))


@_form
def kappa(*, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = np.exp(-t1 * t1)
    t1 = special.erfcx(np.abs(t1)) * t3 * t2
    t4 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t3 = 0.3989422804014327 * t3
    t2 = m * t1
    t5 = sigma_v * t3
    t6 = t2 - t5
    t5 = m * t4 + t5
    t7 = 2.0 * t2 - sigma_v * 2.0 * t3
    t8 = sigma_e * sigma_e
    t9 = sigma_v * sigma_v
    t10 = t6 * t6
    t11 = t7 - m
    t12 = t5 * t5
    t13 = t1 * t12
    t14 = t4 * (t9 + t10) + t8 + sigma_v * t11 * t3 + t13
    t15 = 6.0 * t9
    t16 = t9 * t4
    t17 = t16 - m * t3 * sigma_v
    t18 = 3.0 * t2 - sigma_v * 3.0 * t3
    t19 = t6 + t7
    t20 = t6 * (t19 + t18)
    t21 = sigma_v * t9
    t22 = m * m * sigma_v
    t23 = m * (3.0 * t21 + t22)
    t19 = t6 * t19
    t22 = 2.0 * t21 + t22
    t21 = t8 * t8 * 3.0
    t24 = t9 * t9 * 3.0
    t2 = t22 * (4.0 * t2 - sigma_v * 4.0 * t3) - t23
    t2 = t3 * (t6 * (t10 + t19) * sigma_v + t2) + t21 + t4 * (t10 * t10 + t24)
    t13 = t8 * (t4 * (6.0 * t10 + t15) + sigma_v * 6.0 * t11 * t3 + 6.0 * t13)
    t12 = t2 + t13 + (t12 * t12 * t1 + t17 * t20)
    t13 = 0.5 / t14
    t2 = np.abs(m)
    t11 = np.abs(sigma_v)
    t25 = t1 * t2
    t26 = t11 * t3
    t27 = t25 + t26
    t6 = np.abs(t6)
    t5 = np.abs(t5)
    t28 = 2.0 * t11 * t3 + 2.0 * t25
    t29 = t27 * t6
    t30 = 2.0 * t29
    t31 = t2 + t28
    t26 = t1 * (t4 * t2 + t26)
    t1 = t26 * t5
    t32 = np.abs(t14)
    t28 = t27 * np.abs(t7) + t6 * t28
    t18 = t27 * np.abs(t18) + t6 * (3.0 * t11 * t3 + 3.0 * t25) + t28 + t30
    t10 = t11 * (t6 * (t30 + t28) + t27 * np.abs(t19) + t10 * t27 * 3.0)
    t10 = t3 * ((4.0 * t11 * t3 + 4.0 * t25) * np.abs(t22) + np.abs(t23) + t10)
    t10 = (t3 * t2 * t11 + t16) * np.abs(t20) + t18 * np.abs(t17) + t21 + t10
    t15 = t8 * (t4 * (12.0 * t29 + t15) + 6.0 * t11 * t31 * t3 + 12.0 * t1)
    t15 = t4 * (t6 * t6 * t6 * t27 * 4.0 + t24) + t10 + t15
    t1 = (t4 * (t9 + t30) + t8 + t11 * t31 * t3 + 2.0 * t1) / t32
    t15 = (t5 * t5 * t5 * t26 * 4.0 + t15) / t14 * t13
    t15 = 4.0 * (np.abs(t12) / t32 * t1 * (2.0 / t32) * 0.5 + t15 + 0.5)
    t13 = t12 / t14 * t13 - 0.5
    t15 = _refine(_by_quadrature6, t13, t15, m, sigma_e, sigma_v)
    t13 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t13, np.nan, np.where(t9 == 0.0, 1.0, t15))


@_form
def gamma(*, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = np.exp(-t1 * t1)
    t1 = special.erfcx(np.abs(t1)) * t3 * t2
    t4 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t3 = 0.3989422804014327 * t3
    t2 = m * t1
    t5 = sigma_v * t3
    t6 = t2 - t5
    t5 = m * t4 + t5
    t7 = sigma_v * 2.0 * t3
    t8 = 2.0 * t2 - t7
    t9 = sigma_e * sigma_e
    t10 = sigma_v * sigma_v
    t11 = t6 * t6
    t12 = t8 - m
    t13 = t5 * t5
    t14 = t1 * t13
    t15 = t4 * (t10 + t11) + t9 + sigma_v * t12 * t3 + t14
    t16 = t4 / t15
    t7 = t4 * t6 * 2.0 + t7
    t17 = t7 / t15
    t18 = t17 * t17
    t19 = t4 * t16 + 0.5 * t18
    t20 = 6.0 * t10
    t21 = t10 * t4
    t22 = t21 - m * t3 * sigma_v
    t23 = 3.0 * t2 - sigma_v * 3.0 * t3
    t24 = t6 + t8
    t25 = t6 * (t24 + t23)
    t26 = sigma_v * t10
    t27 = m * m * sigma_v
    t28 = m * (3.0 * t26 + t27)
    t24 = t6 * t24
    t27 = 2.0 * t26 + t27
    t26 = t9 * t9 * 3.0
    t29 = t10 * t10 * 3.0
    t2 = t27 * (4.0 * t2 - sigma_v * 4.0 * t3) - t28
    t2 = t3 * (t6 * (t11 + t24) * sigma_v + t2) + t26 + t4 * (t11 * t11 + t29)
    t12 = t9 * (t4 * (6.0 * t11 + t20) + sigma_v * 6.0 * t12 * t3 + 6.0 * t14)
    t12 = t2 + t12 + (t13 * t13 * t1 + t22 * t25)
    t2 = 0.5 / t15
    t30 = t12 / t15 * t2 - 0.5
    t13 = t6 * t11 * t4 - t5 * t13 * t1 + t22 * t23 + t3 * (sigma_v * t24 + t27)
    t17 = t16 * (t13 / t15 * t17 + t4) + t18 * t30 * 0.5
    t31 = np.abs(m)
    t32 = np.abs(sigma_v)
    t33 = t1 * t31
    t34 = t32 * t3
    t35 = t33 + t34
    t6 = np.abs(t6)
    t34 = t4 * t31 + t34
    t5 = np.abs(t5)
    t36 = 2.0 * t32 * t3
    t37 = 2.0 * t33 + t36
    t38 = t35 * t6
    t39 = 2.0 * t38
    t40 = t31 + t37
    t1 = t1 * t34
    t41 = t1 * t5
    t42 = t4 * (t10 + t39) + t9 + t32 * t40 * t3 + 2.0 * t41
    t36 = t4 * t35 * 2.0 + t36
    t43 = np.abs(t7)
    t44 = t43 / t15
    t45 = np.abs(t15)
    t7 = t7 / t45
    t46 = t42 / t45
    t7 = t7 * t7
    t47 = t16 * t16 * t42
    t30 = np.abs(t30)
    t21 = t3 * t31 * t32 + t21
    t23 = np.abs(t23)
    t31 = 3.0 * t32 * t3 + 3.0 * t33
    t37 = t35 * np.abs(t8) + t6 * t37
    t22 = np.abs(t22)
    t8 = t39 + t37
    t27 = np.abs(t27)
    t24 = t32 * (t6 * t8 + t35 * np.abs(t24) + t11 * t35 * 3.0)
    t26 = t21 * np.abs(t25) + (t35 * t23 + t6 * t31 + t37 + t39) * t22 + t26
    t26 = t3 * ((4.0 * t32 * t3 + 4.0 * t33) * t27 + np.abs(t28) + t24) + t26
    t41 = t9 * (t4 * (12.0 * t38 + t20) + 6.0 * t32 * t40 * t3 + 12.0 * t41)
    t41 = t4 * (t6 * t6 * t6 * t35 * 4.0 + t29) + t26 + t41
    t2 = (t5 * t5 * t5 * t1 * 4.0 + t41) / t15 * t2
    t2 = t18 * (np.abs(t12) / t45 * t46 * (2.0 / t45) * 0.5 + t2 + 0.5) * 0.5
    t13 = np.abs(t13)
    t27 = t21 * t23 + t31 * t22 + t3 * (t32 * t8 + t27)
    t27 = t43 / t45 * ((3.0 * (t4 * t11 * t35 + t14 * t34) + t27) / t45)
    t16 = t16 * t44 * (t13 / t15) * (t42 / t15) * 3.0
    t2 = t36 * t44 * (t30 / t15) + t42 * t7 * (t30 / t45) + t2 + t47
    t2 = (t4 / t45 * (t13 / t45 * (t36 / t45) + t27) + t16 + t2) / np.abs(t19)
    t2 = np.abs(t17) / t19 * ((t36 / t15 * t44 + t46 * t7 + t47) / t19) + t2
    t47 = m < 0.0
    t2 = _refine(_by_quadrature7, t17 / t19, 4.0 * t2, m, sigma_e, sigma_v)
    t47 = np.where(t47, 0.0, 1.0) * np.where(t47, np.nan, 1.0)
    t19 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t19, np.nan, np.where(t10 == 0.0, t47, t2))


@_form
def gamma_no_skew(*, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = m / sigma_v * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = np.exp(-t1 * t1)
    t1 = special.erfcx(np.abs(t1)) * t3 * t2
    t4 = 0.5 + t2 - t1
    t1 = 0.5 - t2 + t1
    t3 = 0.3989422804014327 * t3
    t2 = m * t1
    t5 = sigma_v * t3
    t6 = t2 - t5
    t5 = m * t4 + t5
    t7 = sigma_v * 2.0 * t3
    t8 = 2.0 * t2 - t7
    t9 = sigma_e * sigma_e
    t10 = sigma_v * sigma_v
    t11 = t6 * t6
    t12 = t8 - m
    t13 = t5 * t5
    t14 = t1 * t13
    t15 = t4 * (t10 + t11) + t9 + sigma_v * t12 * t3 + t14
    t16 = t4 / t15
    t7 = t4 * t6 * 2.0 + t7
    t17 = t7 / t15
    t18 = t4 * t16
    t17 = t17 * t17
    t19 = 0.5 * t17 + t18
    t20 = 6.0 * t10
    t21 = t10 * t4
    t22 = t21 - m * t3 * sigma_v
    t23 = 3.0 * t2 - sigma_v * 3.0 * t3
    t24 = t6 + t8
    t25 = t6 * (t24 + t23)
    t26 = sigma_v * t10
    t27 = m * m * sigma_v
    t28 = m * (3.0 * t26 + t27)
    t24 = t6 * t24
    t27 = 2.0 * t26 + t27
    t26 = t9 * t9 * 3.0
    t29 = t10 * t10 * 3.0
    t2 = t27 * (4.0 * t2 - sigma_v * 4.0 * t3) - t28
    t2 = t3 * (t6 * (t11 + t24) * sigma_v + t2) + t26 + t4 * (t11 * t11 + t29)
    t14 = t9 * (t4 * (6.0 * t11 + t20) + sigma_v * 6.0 * t12 * t3 + 6.0 * t14)
    t13 = t2 + t14 + (t13 * t13 * t1 + t22 * t25)
    t14 = 0.5 / t15
    t2 = t13 / t15 * t14 - 0.5
    t18 = t17 * t2 * 0.5 + t18
    t12 = np.abs(m)
    t30 = np.abs(sigma_v)
    t31 = t1 * t12
    t32 = t30 * t3
    t33 = t31 + t32
    t6 = np.abs(t6)
    t5 = np.abs(t5)
    t34 = 2.0 * t30 * t3
    t35 = 2.0 * t31 + t34
    t36 = t33 * t6
    t37 = 2.0 * t36
    t38 = t12 + t35
    t32 = t1 * (t4 * t12 + t32)
    t1 = t32 * t5
    t39 = t4 * (t10 + t37) + t9 + t30 * t38 * t3 + 2.0 * t1
    t34 = t4 * t33 * 2.0 + t34
    t40 = np.abs(t7) / t15
    t41 = np.abs(t15)
    t7 = t7 / t41
    t42 = t39 / t41
    t7 = t7 * t7
    t16 = t16 * t16 * t39
    t2 = np.abs(t2)
    t35 = t33 * np.abs(t8) + t6 * t35
    t23 = t33 * np.abs(t23) + t6 * (3.0 * t30 * t3 + 3.0 * t31) + t35 + t37
    t11 = t30 * (t6 * (t37 + t35) + t33 * np.abs(t24) + t11 * t33 * 3.0)
    t11 = t3 * ((4.0 * t30 * t3 + 4.0 * t31) * np.abs(t27) + np.abs(t28) + t11)
    t11 = (t3 * t12 * t30 + t21) * np.abs(t25) + t23 * np.abs(t22) + t26 + t11
    t1 = t9 * (t4 * (12.0 * t36 + t20) + 6.0 * t30 * t38 * t3 + 12.0 * t1)
    t1 = t4 * (t6 * t6 * t6 * t33 * 4.0 + t29) + t11 + t1
    t14 = (t5 * t5 * t5 * t32 * 4.0 + t1) / t15 * t14
    t14 = t17 * (np.abs(t13) / t41 * t42 * (2.0 / t41) * 0.5 + t14 + 0.5) * 0.5
    t14 = t34 * t40 * (t2 / t15) + t39 * t7 * (t2 / t41) + t14 + t16
    t16 = np.abs(t18) / t19 * ((t34 / t15 * t40 + t42 * t7 + t16) / t19)
    t16 = 4.0 * (t14 / np.abs(t19) + t16)
    t14 = m < 0.0
    t16 = _refine(_by_quadrature8, t18 / t19, t16, m, sigma_e, sigma_v)
    t14 = np.where(t14, 0.0, 1.0) * np.where(t14, np.nan, 1.0)
    t19 = (np.isnan(m + sigma_e + sigma_v) | (sigma_v < 0.0)) | (sigma_e < 0.0)
    return np.where(t19, np.nan, np.where(t10 == 0.0, t14, t16))


@_form
def predictor(*, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0 + _u1
    t2 = t1 / sigma_v * 0.7071067811865476
    t3 = np.exp(-t2 * t2)
    t4 = t3 * 0.3989422804014327
    t5 = np.copysign(0.5, t2)
    t2 = t5 + 0.5 - t3 * special.erfcx(np.abs(t2)) * t5
    t3 = t4 * np.abs(sigma_v) + t2 * (np.abs(theta) * np.abs(_u0) + np.abs(_u1))
    t2 = sigma_v * t4 + t1 * t2
    t3 = _refine(_by_quadrature9, t2, t3, sigma_v, theta, _u0, _u1)
    t3 = np.where(sigma_v * sigma_v == 0.0, np.where(t1 < 0.0, 0.0, t1), t3)
    t1 = np.isnan(sigma_v + theta + _u0 + _u1) | (sigma_v < 0.0)
    return np.where(t1, np.nan, t3)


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
