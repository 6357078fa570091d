# Written by `python -m derivations`.
# fmt: off
# Closed forms of a Wiener system, written by symwiener.
# y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.
#
# Model: sw.Wiener("theta + q**-1", "deadzone(x, a)")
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

_SYMBOLS = {"a", "m", "sigma_e", "sigma_u", "sigma_v", "theta", "u"}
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


def _integrand1(w, p0, p1, p2):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p2 + p1 + p0 * w)


def _integrand2(w, p0, p1, p2):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p1 + p2 + p0 * w)


def _by_quadrature1(p0, p1, p2):
    t1 = _integrate(_integrand1, -np.inf, -(p0 + p1) / p2, p2, p1, p0)
    return t1 + _integrate(_integrand2, (p0 - p1) / p2, np.inf, p2, -p0, p1)


def _integrand3(w, p0, p1, p2, p3):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p1 + p3 + p2 + p0 * w)


def _integrand4(w, p0, p1, p2, p3):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p1 + p2 + p3 + p0 * w)


def _integrand5(w, p0, p1, p2, p3):
    t1 = 0.7071067811865476 * w
    t2 = p1 + p3 + p2 + p0 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (t2 * t2)


def _integrand6(w, p0, p1, p2, p3):
    t1 = 0.7071067811865476 * w
    t2 = p1 + p2 + p3 + p0 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (t2 * t2)


def _by_quadrature2(p0, p1, p2, p3):
    t1 = p0 + p1
    t2 = t1 / p3
    t3 = p1 - p0
    t4 = p0 > p1
    t5 = p0 < -p1
    t6 = np.where(t5, t1, np.where(t4, 0.0, t3))
    t7 = t3 / p3
    t8 = 0.7071067811865476 * t2
    t9 = 0.7071067811865476 * t7
    t10 = np.copysign(0.5, t8)
    t11 = np.copysign(0.5, t9)
    t9 = special.erfcx(np.abs(t9)) * np.exp(-t9 * t9) * t11
    t8 = t10 - t11 + (t9 - special.erfcx(np.abs(t8)) * np.exp(-t8 * t8) * t10)
    t9 = _integrate(_integrand3, -np.inf, -t2, p3, -t6, p1, p0)
    t9 = t9 + _integrate(_integrand4, -t7, np.inf, p3, -t6, -p0, p1)
    t9 = t6 * t8 - t9
    t2 = _integrate(_integrand5, -np.inf, -t2, p3, -t6, p1, p0)
    t9 = t2 + _integrate(_integrand6, -t7, np.inf, p3, -t6, -p0, p1) - t9 * t9
    return t8 * np.where(t5, t1 * t1, np.where(t4, 0.0, t3 * t3)) + t9 + p2 * p2


def _integrand7(w, p0, p1, p2, p3):
    t1 = 0.7071067811865476 * w
    t2 = p1 + p3 + p2 + p0 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (t2 * t2 * t2)


def _integrand8(w, p0, p1, p2, p3):
    t1 = 0.7071067811865476 * w
    t2 = p1 + p2 + p3 + p0 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (t2 * t2 * t2)


def _by_quadrature3(p0, p1, p2):
    t1 = p0 + p1
    t2 = t1 / p2
    t3 = p1 - p0
    t4 = p0 > p1
    t5 = p0 < -p1
    t6 = np.where(t5, t1, np.where(t4, 0.0, t3))
    t7 = t3 / p2
    t8 = 0.7071067811865476 * t2
    t9 = 0.7071067811865476 * t7
    t10 = np.copysign(0.5, t8)
    t11 = np.copysign(0.5, t9)
    t9 = special.erfcx(np.abs(t9)) * np.exp(-t9 * t9) * t11
    t8 = t10 - t11 + (t9 - special.erfcx(np.abs(t8)) * np.exp(-t8 * t8) * t10)
    t9 = t6 * t8
    t11 = _integrate(_integrand3, -np.inf, -t2, p2, -t6, p1, p0)
    t11 = t9 - (t11 + _integrate(_integrand4, -t7, np.inf, p2, -t6, -p0, p1))
    t3 = np.where(t5, t1 * t1, np.where(t4, 0.0, t3 * t3))
    t4 = _integrate(_integrand5, -np.inf, -t2, p2, -t6, p1, p0)
    t8 = t4 + _integrate(_integrand6, -t7, np.inf, p2, -t6, -p0, p1) + t8 * t3
    t2 = _integrate(_integrand7, -np.inf, -t2, p2, -t6, p1, p0)
    t3 = t2 + _integrate(_integrand8, -t7, np.inf, p2, -t6, -p0, p1) - t9 * t3
    return t11 * (3.0 * t8 - t11 * t11 * 2.0) + t3


def _integrand9(w, p0, p1, p2, p3):
    t1 = 0.7071067811865476 * w
    t2 = p1 + p3 + p2 + p0 * w
    t2 = t2 * t2
    return 0.3989422804014327 * np.exp(-t1 * t1) * (t2 * t2)


def _integrand10(w, p0, p1, p2, p3):
    t1 = 0.7071067811865476 * w
    t2 = p1 + p2 + p3 + p0 * w
    t2 = t2 * t2
    return 0.3989422804014327 * np.exp(-t1 * t1) * (t2 * t2)


def _by_quadrature4(p0, p1, p2, p3):
    t1 = p0 + p1
    t2 = t1 / p3
    t3 = p1 - p0
    t4 = p0 > p1
    t5 = p0 < -p1
    t6 = np.where(t5, t1, np.where(t4, 0.0, t3))
    t7 = t3 / p3
    t8 = 0.7071067811865476 * t2
    t9 = 0.7071067811865476 * t7
    t10 = np.copysign(0.5, t8)
    t11 = np.copysign(0.5, t9)
    t9 = special.erfcx(np.abs(t9)) * np.exp(-t9 * t9) * t11
    t8 = t10 - t11 + (t9 - special.erfcx(np.abs(t8)) * np.exp(-t8 * t8) * t10)
    t9 = t6 * t8
    t11 = _integrate(_integrand3, -np.inf, -t2, p3, -t6, p1, p0)
    t11 = t9 - (t11 + _integrate(_integrand4, -t7, np.inf, p3, -t6, -p0, p1))
    t3 = t3 * t3
    t1 = t1 * t1
    t10 = np.where(t5, t1, np.where(t4, 0.0, t3))
    t12 = t11 * t11
    t13 = t8 * t10
    t14 = _integrate(_integrand5, -np.inf, -t2, p3, -t6, p1, p0)
    t14 = t14 + _integrate(_integrand6, -t7, np.inf, p3, -t6, -p0, p1)
    t15 = _integrate(_integrand7, -np.inf, -t2, p3, -t6, p1, p0)
    t10 = t15 + _integrate(_integrand8, -t7, np.inf, p3, -t6, -p0, p1) - t9 * t10
    t9 = p2 * p2
    t7 = _integrate(_integrand10, -t7, np.inf, p3, -t6, -p0, p1)
    t7 = _integrate(_integrand9, -np.inf, -t2, p3, -t6, p1, p0) + t7
    t10 = t11 * (4.0 * t10 + t11 * (6.0 * (t14 + t13) - 3.0 * t12))
    t7 = t8 * np.where(t5, t1 * t1, np.where(t4, 0.0, t3 * t3)) + t7
    return t9 * t9 * 3.0 + t10 + 6.0 * (t14 - t12 + t13) * t9 + t7


def _integrand11(w):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1)


def _integrand12(w, p0):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * p0


def _integrand13(w, p0, p1, p2, p3, p4):
    t1 = 0.7071067811865476 * w
    t1 = 0.3989422804014327 * np.exp(-t1 * t1) * (p1 + p2 + p3 + p0 * 2.0 * w)
    return p4 * t1


def _integrand14(w, p0, p1, p2, p3, p4):
    t1 = 0.7071067811865476 * w
    t1 = 0.3989422804014327 * np.exp(-t1 * t1) * (p1 + p2 + p3 + p0 * 2.0 * w)
    return p4 * t1


def _by_quadrature5(p0, p1, p2, p3):
    t1 = p0 + p1
    t2 = t1 / p3
    t3 = p0 - p1
    t4 = t3 / p3
    t5 = _integrate(_integrand11, -np.inf, -t2, )
    t5 = t5 + _integrate(_integrand11, t4, np.inf, )
    t6 = p0 > p1
    t7 = p0 < -p1
    t8 = np.where(t7, t1, np.where(t6, 0.0, -t3))
    t9 = 0.7071067811865476 * t2
    t10 = 0.7071067811865476 * t4
    t11 = np.copysign(0.5, t9)
    t12 = np.exp(-t9 * t9)
    t13 = np.copysign(0.5, t10)
    t14 = np.exp(-t10 * t10)
    t9 = special.erfcx(np.abs(t9)) * t12 * t11
    t9 = t11 + t13 - (special.erfcx(np.abs(t10)) * t14 * t13 + t9)
    t10 = _integrate(_integrand3, -np.inf, -t2, p3, -t8, p1, p0)
    t10 = t8 * t9 - (t10 + _integrate(_integrand4, t4, np.inf, p3, -t8, -p0, p1))
    t3 = np.where(t7, t1 * t1, np.where(t6, 0.0, t3 * t3))
    t1 = _integrate(_integrand5, -np.inf, -t2, p3, -t8, p1, p0)
    t1 = t1 + _integrate(_integrand6, t4, np.inf, p3, -t8, -p0, p1) - t10 * t10
    t1 = t9 * t3 + t1 + p2 * p2
    t14 = 0.3989422804014327 * t12 / p3 - 0.3989422804014327 * t14 / p3
    t12 = p0 * 2.0
    t13 = 2.0 * p1
    t11 = np.where(t7, 1.0, np.where(t6, 0.0, 1.0))
    t15 = 1.0 - t11
    t14 = t14 - t14
    t16 = _integrate(_integrand12, -np.inf, -t2, t15)
    t17 = 2.0 * t8
    t8 = t9 * t11 - (t16 + _integrate(_integrand12, t4, np.inf, t15)) + t8 * t14
    t2 = _integrate(_integrand14, -np.inf, -t2, p3, t13, t12, -t17, t15)
    t2 = _integrate(_integrand13, t4, np.inf, p3, t13, -t17, -t12, t15) + t2
    t2 = t9 * np.where(t7, t12 + t13, np.where(t6, 0.0, t13 - t12)) + t2
    t14 = (t2 - 2.0 * t10 * t8 - t3 * t14) / t1
    return t5 / t1 * t5 + t14 * t14 * 0.5


def _by_quadrature6(p0, p1, p2, p3):
    t1 = p0 + p1
    t2 = t1 / p3
    t3 = p1 - p0
    t4 = p0 > p1
    t5 = p0 < -p1
    t6 = np.where(t5, t1, np.where(t4, 0.0, t3))
    t7 = t3 / p3
    t8 = 0.7071067811865476 * t2
    t9 = 0.7071067811865476 * t7
    t10 = np.copysign(0.5, t8)
    t11 = np.copysign(0.5, t9)
    t9 = special.erfcx(np.abs(t9)) * np.exp(-t9 * t9) * t11
    t8 = t10 - t11 + (t9 - special.erfcx(np.abs(t8)) * np.exp(-t8 * t8) * t10)
    t9 = t6 * t8
    t11 = _integrate(_integrand3, -np.inf, -t2, p3, -t6, p1, p0)
    t11 = t9 - (t11 + _integrate(_integrand4, -t7, np.inf, p3, -t6, -p0, p1))
    t3 = t3 * t3
    t1 = t1 * t1
    t10 = np.where(t5, t1, np.where(t4, 0.0, t3))
    t12 = p2 * p2
    t13 = t11 * t11
    t14 = t8 * t10
    t15 = _integrate(_integrand5, -np.inf, -t2, p3, -t6, p1, p0)
    t15 = t15 + _integrate(_integrand6, -t7, np.inf, p3, -t6, -p0, p1)
    t16 = t15 - t13 + t14
    t17 = t12 + t16
    t18 = _integrate(_integrand7, -np.inf, -t2, p3, -t6, p1, p0)
    t10 = t18 + _integrate(_integrand8, -t7, np.inf, p3, -t6, -p0, p1) - t9 * t10
    t7 = _integrate(_integrand10, -t7, np.inf, p3, -t6, -p0, p1)
    t7 = _integrate(_integrand9, -np.inf, -t2, p3, -t6, p1, p0) + t7
    t13 = t11 * (4.0 * t10 + t11 * (6.0 * (t15 + t14) - 3.0 * t13))
    t7 = t8 * np.where(t5, t1 * t1, np.where(t4, 0.0, t3 * t3)) + t7
    t17 = (t12 * t12 * 3.0 + t13 + 6.0 * t16 * t12 + t7) / t17 * (0.5 / t17)
    return t17 - 0.5


def _by_quadrature7(p0, p1, p2, p3):
    t1 = p0 + p1
    t2 = t1 / p3
    t3 = p0 - p1
    t4 = t3 / p3
    t5 = _integrate(_integrand11, -np.inf, -t2, )
    t5 = t5 + _integrate(_integrand11, t4, np.inf, )
    t6 = p0 > p1
    t7 = p0 < -p1
    t8 = np.where(t7, t1, np.where(t6, 0.0, -t3))
    t9 = 0.7071067811865476 * t2
    t10 = 0.7071067811865476 * t4
    t11 = np.copysign(0.5, t9)
    t12 = np.exp(-t9 * t9)
    t13 = np.copysign(0.5, t10)
    t14 = np.exp(-t10 * t10)
    t9 = special.erfcx(np.abs(t9)) * t12 * t11
    t9 = t11 + t13 - (special.erfcx(np.abs(t10)) * t14 * t13 + t9)
    t10 = t8 * t9
    t13 = _integrate(_integrand3, -np.inf, -t2, p3, -t8, p1, p0)
    t13 = t10 - (t13 + _integrate(_integrand4, t4, np.inf, p3, -t8, -p0, p1))
    t3 = t3 * t3
    t1 = t1 * t1
    t11 = np.where(t7, t1, np.where(t6, 0.0, t3))
    t15 = p2 * p2
    t16 = t13 * t13
    t17 = t9 * t11
    t18 = _integrate(_integrand5, -np.inf, -t2, p3, -t8, p1, p0)
    t18 = t18 + _integrate(_integrand6, t4, np.inf, p3, -t8, -p0, p1)
    t19 = t18 - t16 + t17
    t20 = t15 + t19
    t21 = t5 / t20
    t14 = 0.3989422804014327 * t12 / p3 - 0.3989422804014327 * t14 / p3
    t12 = p0 * 2.0
    t22 = 2.0 * p1
    t23 = np.where(t7, 1.0, np.where(t6, 0.0, 1.0))
    t24 = 1.0 - t23
    t14 = t14 - t14
    t25 = _integrate(_integrand12, -np.inf, -t2, t24)
    t26 = 2.0 * t8
    t25 = t9 * t23 - (t25 + _integrate(_integrand12, t4, np.inf, t24)) + t8 * t14
    t23 = _integrate(_integrand14, -np.inf, -t2, p3, t22, t12, -t26, t24)
    t23 = _integrate(_integrand13, t4, np.inf, p3, t22, -t26, -t12, t24) + t23
    t23 = t9 * np.where(t7, t12 + t22, np.where(t6, 0.0, t22 - t12)) + t23
    t14 = (t23 - 2.0 * t13 * t25 - t11 * t14) / t20
    t25 = t14 * t14
    t17 = t18 + t17
    t18 = _integrate(_integrand7, -np.inf, -t2, p3, -t8, p1, p0)
    t11 = t18 + _integrate(_integrand8, t4, np.inf, p3, -t8, -p0, p1) - t10 * t11
    t2 = _integrate(_integrand9, -np.inf, -t2, p3, -t8, p1, p0)
    t8 = t2 + _integrate(_integrand10, t4, np.inf, p3, -t8, -p0, p1)
    t4 = t15 * t15 * 3.0 + t13 * (4.0 * t11 + t13 * (6.0 * t17 - 3.0 * t16))
    t8 = t9 * np.where(t7, t1 * t1, np.where(t6, 0.0, t3 * t3)) + t8
    t8 = t25 * ((6.0 * t19 * t15 + t4 + t8) / t20 * (0.5 / t20) - 0.5) * 0.5
    t8 = t21 * ((t13 * (3.0 * t17 - 2.0 * t16) + t11) / t20 * t14 + t5) + t8
    return t8 / (t5 * t21 + 0.5 * t25)


def _by_quadrature8(p0, p1, p2, p3):
    t1 = p0 + p1
    t2 = t1 / p3
    t3 = p0 - p1
    t4 = t3 / p3
    t5 = _integrate(_integrand11, -np.inf, -t2, )
    t5 = t5 + _integrate(_integrand11, t4, np.inf, )
    t6 = p0 > p1
    t7 = p0 < -p1
    t8 = np.where(t7, t1, np.where(t6, 0.0, -t3))
    t9 = 0.7071067811865476 * t2
    t10 = 0.7071067811865476 * t4
    t11 = np.copysign(0.5, t9)
    t12 = np.exp(-t9 * t9)
    t13 = np.copysign(0.5, t10)
    t14 = np.exp(-t10 * t10)
    t9 = special.erfcx(np.abs(t9)) * t12 * t11
    t9 = t11 + t13 - (special.erfcx(np.abs(t10)) * t14 * t13 + t9)
    t10 = t8 * t9
    t13 = _integrate(_integrand3, -np.inf, -t2, p3, -t8, p1, p0)
    t13 = t10 - (t13 + _integrate(_integrand4, t4, np.inf, p3, -t8, -p0, p1))
    t3 = t3 * t3
    t1 = t1 * t1
    t11 = np.where(t7, t1, np.where(t6, 0.0, t3))
    t15 = p2 * p2
    t16 = t13 * t13
    t17 = t9 * t11
    t18 = _integrate(_integrand5, -np.inf, -t2, p3, -t8, p1, p0)
    t18 = t18 + _integrate(_integrand6, t4, np.inf, p3, -t8, -p0, p1)
    t19 = t18 - t16 + t17
    t20 = t15 + t19
    t14 = 0.3989422804014327 * t12 / p3 - 0.3989422804014327 * t14 / p3
    t12 = p0 * 2.0
    t21 = 2.0 * p1
    t22 = np.where(t7, 1.0, np.where(t6, 0.0, 1.0))
    t23 = 1.0 - t22
    t14 = t14 - t14
    t24 = _integrate(_integrand12, -np.inf, -t2, t23)
    t25 = 2.0 * t8
    t24 = t9 * t22 - (t24 + _integrate(_integrand12, t4, np.inf, t23)) + t8 * t14
    t22 = _integrate(_integrand14, -np.inf, -t2, p3, t21, t12, -t25, t23)
    t22 = _integrate(_integrand13, t4, np.inf, p3, t21, -t25, -t12, t23) + t22
    t22 = t9 * np.where(t7, t12 + t21, np.where(t6, 0.0, t21 - t12)) + t22
    t14 = (t22 - 2.0 * t13 * t24 - t11 * t14) / t20
    t5 = t5 / t20 * t5
    t14 = t14 * t14
    t24 = _integrate(_integrand7, -np.inf, -t2, p3, -t8, p1, p0)
    t11 = t24 + _integrate(_integrand8, t4, np.inf, p3, -t8, -p0, p1) - t10 * t11
    t2 = _integrate(_integrand9, -np.inf, -t2, p3, -t8, p1, p0)
    t8 = t2 + _integrate(_integrand10, t4, np.inf, p3, -t8, -p0, p1)
    t16 = t13 * (4.0 * t11 + t13 * (6.0 * (t18 + t17) - 3.0 * t16))
    t8 = t9 * np.where(t7, t1 * t1, np.where(t6, 0.0, t3 * t3)) + t8
    t20 = (t15 * t15 * 3.0 + t16 + 6.0 * t19 * t15 + t8) / t20 * (0.5 / t20)
    return (t14 * (t20 - 0.5) * 0.5 + t5) / (0.5 * t14 + t5)


def _integrand15(w, p0, p1, p2, p3):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p0 + p1 + p3 + p2 * w)


def _integrand16(w, p0, p1, p2, p3):
    t1 = 0.7071067811865476 * w
    return 0.3989422804014327 * np.exp(-t1 * t1) * (p0 + p1 + p3 + p2 * w)


def _by_quadrature9(p0, p1, p2, p3, p4):
    t1 = p2 * p3
    t2 = _integrate(_integrand15, -np.inf, -(p0 + p4 + t1) / p1, p4, t1, p1, p0)
    t1 = _integrate(_integrand16, (p0 - p4 - t1) / p1, np.inf, p4, t1, p1, -p0)
    return t2 + t1


@_form
def mean(*, a, m, sigma_v):
    """Mean of y given m."""
    t1 = a - m
    t2 = t1 / sigma_v * 0.7071067811865476
    t3 = np.exp(-t2 * t2)
    t4 = 0.3989422804014327 * t3
    t5 = a + m
    t6 = t5 / sigma_v * 0.7071067811865476
    t7 = np.copysign(0.5, t6)
    t8 = np.exp(-t6 * t6)
    t6 = 0.5 - t7 + special.erfcx(np.abs(t6)) * t8 * t7
    t7 = np.copysign(0.5, t2)
    t2 = 0.5 - t7 + t3 * special.erfcx(np.abs(t2)) * t7
    t8 = 0.3989422804014327 * t8
    t3 = t6 * np.abs(t5) + t2 * np.abs(t1) + np.abs(sigma_v) * (t4 + t8)
    t8 = t5 * t6 - t1 * t2 + sigma_v * (t4 - t8)
    t3 = _refine(_by_quadrature1, t8, t3, a, m, sigma_v)
    t1 = np.where(a < -m, t5, np.where(a > m, 0.0, -t1))
    t5 = (np.isnan(t5 + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t5, np.nan, np.where(sigma_v * sigma_v == 0.0, t1, t3))


@_form
def variance(*, a, m, sigma_e, sigma_v):
    """Variance of y given m."""
    t1 = m - a
    t2 = t1 / sigma_v * 0.7071067811865476
    t3 = np.copysign(0.5, t2)
    t4 = np.exp(-t2 * t2)
    t2 = special.erfcx(np.abs(t2)) * t4 * t3
    t5 = 0.5 + t3 - t2
    t6 = a + m
    t7 = t6 / sigma_v * 0.7071067811865476
    t8 = np.copysign(0.5, t7)
    t9 = np.exp(-t7 * t7)
    t7 = special.erfcx(np.abs(t7)) * t9 * t8
    t10 = 0.5 - t8 + t7
    t9 = 0.3989422804014327 * t9
    t4 = 0.3989422804014327 * t4
    t11 = t9 - t4
    t12 = sigma_v * t11
    t13 = t12 - (t6 * t10 + t1 * t5)
    t7 = t8 - t3 + (t2 - t7)
    t2 = a * 2.0
    t3 = t1 * t7
    t8 = t12 + t3 - t2 * t10
    t14 = t6 * t7
    t2 = t12 + t14 + t2 * t5
    t12 = a * 4.0
    t11 = sigma_v * 2.0 * t11
    t15 = sigma_e * sigma_e
    t16 = sigma_v * sigma_v
    t17 = t5 * (t8 * t8 + t16) + t15 + t10 * (t2 * t2 + t16)
    t17 = sigma_v * (t11 - t12 * t10 + 2.0 * t3 - t1) * t4 + t17
    t17 = sigma_v * (t6 - (2.0 * t14 + t11 + t12 * t5)) * t9 + t17
    t12 = np.abs(sigma_v)
    t11 = np.abs(t6)
    t1 = np.abs(t1)
    t14 = t9 + t4
    t3 = t12 * t14
    t18 = np.abs(a)
    t19 = 2.0 * t18
    t20 = t7 * t1
    t21 = t7 * t11
    t18 = 4.0 * t18
    t14 = 2.0 * t12 * t14
    t8 = t5 * ((t3 + t20 + t19 * t10) * np.abs(t8) * 2.0 + t16) + t15
    t8 = t10 * ((t3 + t21 + t19 * t5) * np.abs(t2) * 2.0 + t16) + t8
    t8 = t12 * (t18 * t10 + t14 + 2.0 * t20 + t1) * t4 + t8
    t3 = t7 * (t10 * t11 + t5 * t1 + t3) * np.abs(t13) * 2.0
    t3 = t12 * (2.0 * t21 + t14 + t18 * t5 + t11) * t9 + t8 + t3
    t17 = t13 * t13 * t7 + t17
    t3 = _refine(_by_quadrature2, t17, t3, a, m, sigma_e, sigma_v)
    t6 = (np.isnan(t6 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t6 | (sigma_e < 0.0), np.nan, np.where(t16 == 0.0, t15, t3))


@_form
def third_moment(*, a, m, sigma_v):
    """Third central moment of y given m."""
    t1 = a + m
    t2 = t1 / sigma_v * 0.7071067811865476
    t3 = np.exp(-t2 * t2)
    t4 = 0.3989422804014327 * t3
    t5 = a - m
    t6 = t5 / sigma_v * 0.7071067811865476
    t7 = np.exp(-t6 * t6)
    t8 = 0.3989422804014327 * t7
    t9 = np.copysign(0.5, t2)
    t2 = t3 * special.erfcx(np.abs(t2)) * t9
    t3 = 0.5 - t9 + t2
    t10 = np.copysign(0.5, t6)
    t6 = t7 * special.erfcx(np.abs(t6)) * t10
    t7 = 0.5 - t10 + t6
    t11 = t4 - t8
    t12 = sigma_v * t11
    t13 = t5 * t7 - t1 * t3 + t12
    t6 = t9 + t10 - (t2 + t6)
    t2 = a * 2.0
    t10 = t5 * t6
    t9 = t12 - t10 - t2 * t3
    t14 = t1 * t6
    t2 = t12 + t14 + t2 * t7
    t12 = sigma_v * sigma_v
    t15 = sigma_v * t12 * 2.0
    t16 = t5 * t5 * sigma_v + t15
    t17 = t12 * t7
    t18 = t5 * t8 * sigma_v + t17
    t19 = a * 6.0
    t20 = sigma_v * 3.0 * t11
    t21 = t20 - t19 * t3 - 3.0 * t10
    t22 = t12 * t3
    t23 = t1 * t4 * sigma_v + t22
    t19 = 3.0 * t14 + t20 + t19 * t7
    t15 = t1 * t1 * sigma_v + t15
    t20 = a * 4.0
    t11 = sigma_v * 2.0 * t11
    t10 = t11 - t20 * t3 - 2.0 * t10
    t20 = 2.0 * t14 + t11 + t20 * t7
    t11 = t13 * t13
    t14 = t9 * t9
    t24 = t2 * t2
    t13 = t13 * t11 * t6 + t9 * t14 * t7 + t2 * t24 * t3 + t18 * t21
    t25 = t8 * (t9 * (t9 + t10) * sigma_v + t16)
    t26 = np.abs(sigma_v)
    t27 = np.abs(t1)
    t5 = np.abs(t5)
    t28 = t4 + t8
    t29 = t26 * t28
    t30 = np.abs(a)
    t31 = 2.0 * t30
    t32 = t6 * t5
    t33 = t29 + t32 + t31 * t3
    t34 = t6 * t27
    t31 = t29 + t34 + t31 * t7
    t35 = 6.0 * t30
    t36 = 3.0 * t26 * t28
    t18 = (t35 * t3 + t36 + 3.0 * t32) * np.abs(t18)
    t35 = (3.0 * t34 + t36 + t35 * t7) * np.abs(t23)
    t9 = np.abs(t9)
    t30 = 4.0 * t30
    t28 = 2.0 * t26 * t28
    t32 = t33 * np.abs(t10) + t9 * (t30 * t3 + t28 + 2.0 * t32)
    t10 = np.abs(t2)
    t30 = t31 * np.abs(t20) + t10 * (2.0 * t34 + t28 + t30 * t7)
    t14 = t6 * t11 * (t3 * t27 + t7 * t5 + t29) + t7 * t14 * t33
    t18 = (t8 * t5 * t26 + t17) * np.abs(t21) + t18
    t16 = t8 * (t26 * (t33 * t9 * 2.0 + t32) + np.abs(t16))
    t16 = t4 * (t26 * (t31 * t10 * 2.0 + t30) + np.abs(t15)) + t16
    t18 = (t4 * t27 * t26 + t22) * np.abs(t19) + t35 + t18
    t13 = t25 - t4 * (t2 * (t2 + t20) * sigma_v + t15) + (t23 * t19 + t13)
    t18 = 3.0 * (t3 * t24 * t31 + t14) + t16 + t18
    t18 = _refine(_by_quadrature3, t13, t18, a, m, sigma_v)
    t1 = (np.isnan(t1 + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t1, np.nan, np.where(t12 == 0.0, 0.0, t18))


@_form
def fourth_moment(*, a, m, sigma_e, sigma_v):
    """Fourth central moment of y given m."""
    t1 = m - a
    t2 = t1 / sigma_v * 0.7071067811865476
    t3 = np.copysign(0.5, t2)
    t4 = np.exp(-t2 * t2)
    t2 = special.erfcx(np.abs(t2)) * t4 * t3
    t5 = 0.5 + t3 - t2
    t6 = a + m
    t7 = t6 / sigma_v * 0.7071067811865476
    t8 = np.copysign(0.5, t7)
    t9 = np.exp(-t7 * t7)
    t7 = special.erfcx(np.abs(t7)) * t9 * t8
    t10 = 0.5 - t8 + t7
    t9 = 0.3989422804014327 * t9
    t4 = 0.3989422804014327 * t4
    t11 = t9 - t4
    t12 = sigma_v * t11
    t13 = t12 - (t6 * t10 + t1 * t5)
    t7 = t8 - t3 + (t2 - t7)
    t2 = a * 2.0
    t3 = t1 * t7
    t8 = t12 + t3 - t2 * t10
    t14 = t6 * t7
    t2 = t12 + t14 + t2 * t5
    t12 = a * 4.0
    t15 = sigma_v * 2.0 * t11
    t16 = 2.0 * t14 + t15 + t12 * t5
    t12 = t15 - t12 * t10 + 2.0 * t3
    t15 = sigma_v * sigma_v
    t17 = 6.0 * t15
    t18 = sigma_v * 6.0
    t19 = t8 * t8
    t20 = t2 * t2
    t21 = t13 * t13
    t22 = t5 * (6.0 * t19 + t17) + t10 * (6.0 * t20 + t17)
    t23 = sigma_v * t15
    t24 = 3.0 * t23
    t25 = t1 * t1 * sigma_v
    t26 = t1 * (t24 + t25)
    t27 = t15 * t5
    t28 = t27 - t1 * t4 * sigma_v
    t29 = a * 6.0
    t30 = sigma_v * 3.0 * t11
    t31 = t30 - t29 * t10 + 3.0 * t3
    t32 = t8 + t12
    t33 = t8 * (t32 + t31)
    t34 = t15 * t10
    t35 = t6 * t9 * sigma_v + t34
    t29 = 3.0 * t14 + t30 + t29 * t5
    t30 = t2 + t16
    t36 = t2 * (t30 + t29)
    t37 = t6 * t6 * sigma_v
    t24 = t6 * (t24 + t37)
    t32 = t8 * t32
    t23 = 2.0 * t23
    t25 = t23 + t25
    t38 = a * 8.0
    t11 = sigma_v * 4.0 * t11
    t30 = t2 * t30
    t37 = t23 + t37
    t23 = sigma_e * sigma_e
    t39 = t23 * t23 * 3.0
    t40 = t15 * t15 * 3.0
    t3 = t25 * (t11 - t38 * t10 + 4.0 * t3) - t26 + t8 * (t19 + t32) * sigma_v
    t38 = t24 - t37 * (4.0 * t14 + t11 + t38 * t5) - t2 * (t20 + t30) * sigma_v
    t22 = t18 * (t6 - t16) * t9 + t22 + t18 * (t12 - t1) * t4 + t7 * t21 * 6.0
    t38 = t4 * t3 + t39 + t9 * t38 + t5 * (t19 * t19 + t40)
    t22 = t10 * (t20 * t20 + t40) + t38 + t23 * t22
    t38 = np.abs(sigma_v)
    t3 = np.abs(t6)
    t1 = np.abs(t1)
    t18 = t9 + t4
    t11 = t38 * t18
    t13 = np.abs(t13)
    t14 = np.abs(a)
    t41 = 2.0 * t14
    t42 = t7 * t1
    t43 = t11 + t42 + t41 * t10
    t8 = np.abs(t8)
    t44 = t7 * t3
    t41 = t11 + t44 + t41 * t5
    t2 = np.abs(t2)
    t45 = 4.0 * t14
    t46 = 2.0 * t38 * t18
    t47 = 2.0 * t44 + t46 + t45 * t5
    t46 = t45 * t10 + t46 + 2.0 * t42
    t45 = 6.0 * t38
    t48 = t43 * t8
    t49 = t41 * t2
    t11 = t7 * (t10 * t3 + t5 * t1 + t11)
    t17 = t5 * (12.0 * t48 + t17) + t10 * (12.0 * t49 + t17)
    t17 = t45 * (t3 + t47) * t9 + t17 + t45 * (t1 + t46) * t4
    t45 = 6.0 * t14
    t50 = 3.0 * t38 * t18
    t46 = t43 * np.abs(t12) + t8 * t46
    t48 = 2.0 * t48
    t31 = t43 * np.abs(t31) + t8 * (t45 * t10 + t50 + 3.0 * t42) + t46 + t48
    t47 = t41 * np.abs(t16) + t2 * t47
    t49 = 2.0 * t49
    t45 = t41 * np.abs(t29) + t2 * (3.0 * t44 + t50 + t45 * t5) + t47 + t49
    t14 = 8.0 * t14
    t18 = 4.0 * t38 * t18
    t19 = t38 * (t8 * (t46 + t48) + t43 * np.abs(t32) + t19 * t43 * 3.0)
    t19 = (t14 * t10 + t18 + 4.0 * t42) * np.abs(t25) + np.abs(t26) + t19
    t20 = t38 * (t2 * (t47 + t49) + t41 * np.abs(t30) + t20 * t41 * 3.0)
    t20 = (4.0 * t44 + t18 + t14 * t5) * np.abs(t37) + np.abs(t24) + t20
    t31 = (t4 * t1 * t38 + t27) * np.abs(t33) + t31 * np.abs(t28)
    t43 = t4 * t19 + t39 + t9 * t20 + t5 * (t8 * t8 * t8 * t43 * 4.0 + t40)
    t43 = t10 * (t2 * t2 * t2 * t41 * 4.0 + t40) + t43
    t43 = t23 * (t11 * t13 * 12.0 + t17) + t43 + t13 * t13 * t13 * t11 * 4.0
    t43 = (t9 * t3 * t38 + t34) * np.abs(t36) + t45 * np.abs(t35) + t31 + t43
    t22 = t21 * t21 * t7 + t28 * t33 + t35 * t36 + t22
    t43 = _refine(_by_quadrature4, t22, t43, a, m, sigma_e, sigma_v)
    t6 = (np.isnan(t6 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    t43 = np.where(t15 == 0.0, t39, t43)
    return np.where(t6 | (sigma_e < 0.0), np.nan, t43)


@_form
def fim(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, from the exact moments."""
    t1 = m - a
    t2 = t1 / sigma_v * 0.7071067811865476
    t3 = np.copysign(0.5, t2)
    t4 = np.exp(-t2 * t2)
    t2 = special.erfcx(np.abs(t2)) * t4 * t3
    t5 = 0.5 + t3 - t2
    t6 = a + m
    t7 = t6 / sigma_v * 0.7071067811865476
    t8 = np.copysign(0.5, t7)
    t9 = np.exp(-t7 * t7)
    t7 = special.erfcx(np.abs(t7)) * t9 * t8
    t10 = 0.5 - t8 + t7
    t11 = t5 + t10
    t9 = 0.3989422804014327 * t9
    t4 = 0.3989422804014327 * t4
    t12 = t9 - t4
    t13 = sigma_v * t12
    t14 = t13 - (t6 * t10 + t1 * t5)
    t7 = t8 - t3 + (t2 - t7)
    t2 = a * 2.0
    t3 = t1 * t7
    t8 = t13 + t3 - t2 * t10
    t15 = t6 * t7
    t2 = t13 + t15 + t2 * t5
    t13 = a * 4.0
    t12 = sigma_v * 2.0 * t12
    t16 = sigma_e * sigma_e
    t17 = sigma_v * sigma_v
    t18 = t5 * (t8 * t8 + t17) + t16 + t10 * (t2 * t2 + t17)
    t18 = sigma_v * (t12 - t13 * t10 + 2.0 * t3 - t1) * t4 + t18
    t18 = sigma_v * (t6 - (2.0 * t15 + t12 + t13 * t5)) * t9 + t18
    t18 = t14 * t14 * t7 + t18
    t13 = t11 / t18
    t12 = 2.0 * (t5 * t8 + t10 * t2) - t12
    t15 = t12 / t18
    t3 = np.abs(t18)
    t19 = np.abs(sigma_v)
    t20 = np.abs(t6)
    t1 = np.abs(t1)
    t21 = t9 + t4
    t22 = t19 * t21
    t23 = np.abs(a)
    t24 = 2.0 * t23
    t25 = t7 * t1
    t26 = t22 + t25 + t24 * t10
    t27 = t7 * t20
    t24 = t22 + t27 + t24 * t5
    t23 = 4.0 * t23
    t21 = 2.0 * t19 * t21
    t8 = t5 * (t26 * np.abs(t8) * 2.0 + t17) + t16
    t4 = t19 * (t23 * t10 + t21 + 2.0 * t25 + t1) * t4
    t4 = t10 * (t24 * np.abs(t2) * 2.0 + t17) + t8 + t4
    t14 = t7 * (t10 * t20 + t5 * t1 + t22) * np.abs(t14) * 2.0
    t14 = t19 * (2.0 * t27 + t21 + t23 * t5 + t20) * t9 + t4 + t14
    t4 = t12 / t3
    t21 = np.abs(t12) / t18 * ((2.0 * (t5 * t26 + t10 * t24) + t21) / t18)
    t24 = t13 * t13 * t14 + np.abs(t11) / t3 * t11 * 2.0
    t24 = 4.0 * (t14 / t3 * (t4 * t4) + t21 + t24)
    t15 = t11 * t13 + t15 * t15 * 0.5
    t24 = _refine(_by_quadrature5, t15, t24, a, m, sigma_e, sigma_v)
    t16 = np.where(a < -m, 1.0, np.where(a > m, 0.0, 1.0)) / t16
    t6 = (np.isnan(t6 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t6 | (sigma_e < 0.0), np.nan, np.where(t17 == 0.0, t16, t24))


@_form
def fim_taylor1(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to first order in v."""
    t1 = np.where(a < -m, 1.0, np.where(a > m, 0.0, 1.0))
    t2 = sigma_v * sigma_v
    t1 = t1 / (sigma_e * sigma_e + t2 * t1)
    t3 = (np.isnan(a + m + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t3 | (sigma_e < 0.0), np.nan, np.where(t2 == 0.0, t1, t1))


@_form
def fim_taylor2(*, a, m, sigma_e, sigma_v):
    """Gaussian information about m, to second order in v."""
    t1 = np.where(a < -m, 1.0, np.where(a > m, 0.0, 1.0))
    t2 = sigma_v * sigma_v
    t1 = t1 / (sigma_e * sigma_e + t2 * t1)
    t3 = (np.isnan(a + m + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    return np.where(t3 | (sigma_e < 0.0), np.nan, np.where(t2 == 0.0, t1, t1))


@_form
def kappa(*, a, m, sigma_e, sigma_v):
    """Kurtosis scaling."""
    t1 = m - a
    t2 = t1 / sigma_v * 0.7071067811865476
    t3 = np.copysign(0.5, t2)
    t4 = np.exp(-t2 * t2)
    t2 = special.erfcx(np.abs(t2)) * t4 * t3
    t5 = 0.5 + t3 - t2
    t6 = a + m
    t7 = t6 / sigma_v * 0.7071067811865476
    t8 = np.copysign(0.5, t7)
    t9 = np.exp(-t7 * t7)
    t7 = special.erfcx(np.abs(t7)) * t9 * t8
    t10 = 0.5 - t8 + t7
    t9 = 0.3989422804014327 * t9
    t4 = 0.3989422804014327 * t4
    t11 = t9 - t4
    t12 = sigma_v * t11
    t13 = t12 - (t6 * t10 + t1 * t5)
    t7 = t8 - t3 + (t2 - t7)
    t2 = a * 2.0
    t3 = t1 * t7
    t8 = t12 + t3 - t2 * t10
    t14 = t6 * t7
    t2 = t12 + t14 + t2 * t5
    t12 = a * 4.0
    t15 = sigma_v * 2.0 * t11
    t16 = t15 - t12 * t10 + 2.0 * t3
    t12 = 2.0 * t14 + t15 + t12 * t5
    t15 = sigma_e * sigma_e
    t17 = sigma_v * sigma_v
    t18 = t8 * t8
    t19 = t2 * t2
    t20 = t16 - t1
    t21 = t6 - t12
    t22 = t13 * t13
    t23 = t7 * t22
    t24 = t5 * (t17 + t18) + t15 + t10 * (t17 + t19) + sigma_v * t20 * t4
    t24 = sigma_v * t21 * t9 + t24 + t23
    t25 = 6.0 * t17
    t26 = sigma_v * 6.0
    t21 = t5 * (6.0 * t18 + t25) + t10 * (6.0 * t19 + t25) + t26 * t21 * t9
    t27 = sigma_v * t17
    t28 = 3.0 * t27
    t29 = t1 * t1 * sigma_v
    t30 = t1 * (t28 + t29)
    t31 = t17 * t5
    t32 = t31 - t1 * t4 * sigma_v
    t33 = a * 6.0
    t34 = sigma_v * 3.0 * t11
    t35 = t34 - t33 * t10 + 3.0 * t3
    t36 = t8 + t16
    t37 = t8 * (t36 + t35)
    t38 = t17 * t10
    t39 = t6 * t9 * sigma_v + t38
    t33 = 3.0 * t14 + t34 + t33 * t5
    t34 = t2 + t12
    t40 = t2 * (t34 + t33)
    t41 = t6 * t6 * sigma_v
    t28 = t6 * (t28 + t41)
    t36 = t8 * t36
    t27 = 2.0 * t27
    t29 = t27 + t29
    t42 = a * 8.0
    t11 = sigma_v * 4.0 * t11
    t34 = t2 * t34
    t41 = t27 + t41
    t27 = t15 * t15 * 3.0
    t43 = t17 * t17 * 3.0
    t3 = t29 * (t11 - t42 * t10 + 4.0 * t3) - t30 + t8 * (t18 + t36) * sigma_v
    t42 = t28 - t41 * (4.0 * t14 + t11 + t42 * t5) - t2 * (t19 + t34) * sigma_v
    t42 = t4 * t3 + t27 + t9 * t42 + t5 * (t18 * t18 + t43)
    t23 = t15 * (t26 * t20 * t4 + t21 + 6.0 * t23)
    t22 = t22 * t22 * t7 + t32 * t37 + t39 * t40
    t22 = t10 * (t19 * t19 + t43) + t42 + t23 + t22
    t23 = 0.5 / t24
    t42 = np.abs(sigma_v)
    t21 = np.abs(t6)
    t1 = np.abs(t1)
    t20 = t9 + t4
    t26 = t42 * t20
    t13 = np.abs(t13)
    t3 = np.abs(a)
    t11 = 2.0 * t3
    t14 = t7 * t1
    t44 = t26 + t14 + t11 * t10
    t8 = np.abs(t8)
    t45 = t7 * t21
    t11 = t26 + t45 + t11 * t5
    t2 = np.abs(t2)
    t46 = 4.0 * t3
    t47 = 2.0 * t42 * t20
    t48 = t46 * t10 + t47 + 2.0 * t14
    t46 = 2.0 * t45 + t47 + t46 * t5
    t47 = t44 * t8
    t49 = 2.0 * t47
    t50 = t11 * t2
    t51 = 2.0 * t50
    t52 = t1 + t48
    t53 = t21 + t46
    t26 = t7 * (t10 * t21 + t5 * t1 + t26)
    t7 = t26 * t13
    t54 = t5 * (t17 + t49) + t15 + t10 * (t17 + t51) + t42 * t52 * t4
    t55 = np.abs(t24)
    t56 = 6.0 * t42
    t50 = t5 * (12.0 * t47 + t25) + t10 * (12.0 * t50 + t25) + t56 * t53 * t9
    t25 = 6.0 * t3
    t47 = 3.0 * t42 * t20
    t48 = t44 * np.abs(t16) + t8 * t48
    t35 = t44 * np.abs(t35) + t8 * (t25 * t10 + t47 + 3.0 * t14) + t48 + t49
    t46 = t11 * np.abs(t12) + t2 * t46
    t25 = t11 * np.abs(t33) + t2 * (3.0 * t45 + t47 + t25 * t5) + t46 + t51
    t3 = 8.0 * t3
    t20 = 4.0 * t42 * t20
    t18 = t42 * (t8 * (t49 + t48) + t44 * np.abs(t36) + t18 * t44 * 3.0)
    t18 = (t3 * t10 + t20 + 4.0 * t14) * np.abs(t29) + np.abs(t30) + t18
    t19 = t42 * (t2 * (t51 + t46) + t11 * np.abs(t34) + t19 * t11 * 3.0)
    t19 = (4.0 * t45 + t20 + t3 * t5) * np.abs(t41) + np.abs(t28) + t19
    t32 = (t4 * t1 * t42 + t31) * np.abs(t37) + t35 * np.abs(t32)
    t44 = t4 * t18 + t27 + t9 * t19 + t5 * (t8 * t8 * t8 * t44 * 4.0 + t43)
    t44 = t10 * (t2 * t2 * t2 * t11 * 4.0 + t43) + t44
    t44 = t15 * (t56 * t52 * t4 + t50 + 12.0 * t7) + t44
    t32 = (t9 * t21 * t42 + t38) * np.abs(t40) + t25 * np.abs(t39) + t32
    t7 = np.abs(t22) / t55 * ((t42 * t53 * t9 + t54 + 2.0 * t7) / t55)
    t32 = (t13 * t13 * t13 * t26 * 4.0 + t44 + t32) / t24 * t23
    t32 = 4.0 * (2.0 / t55 * t7 * 0.5 + t32 + 0.5)
    t23 = t22 / t24 * t23 - 0.5
    t32 = _refine(_by_quadrature6, t23, t32, a, m, sigma_e, sigma_v)
    t6 = (np.isnan(t6 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    t32 = np.where(t17 == 0.0, 1.0, t32)
    return np.where(t6 | (sigma_e < 0.0), np.nan, t32)


@_form
def gamma(*, a, m, sigma_e, sigma_v):
    """Variance scaling."""
    t1 = m - a
    t2 = t1 / sigma_v * 0.7071067811865476
    t3 = np.copysign(0.5, t2)
    t4 = np.exp(-t2 * t2)
    t2 = special.erfcx(np.abs(t2)) * t4 * t3
    t5 = 0.5 + t3 - t2
    t6 = a + m
    t7 = t6 / sigma_v * 0.7071067811865476
    t8 = np.copysign(0.5, t7)
    t9 = np.exp(-t7 * t7)
    t7 = special.erfcx(np.abs(t7)) * t9 * t8
    t10 = 0.5 - t8 + t7
    t11 = t5 + t10
    t9 = 0.3989422804014327 * t9
    t4 = 0.3989422804014327 * t4
    t12 = t9 - t4
    t13 = sigma_v * t12
    t14 = t13 - (t6 * t10 + t1 * t5)
    t7 = t8 - t3 + (t2 - t7)
    t2 = a * 2.0
    t3 = t1 * t7
    t8 = t13 + t3 - t2 * t10
    t15 = t6 * t7
    t2 = t13 + t15 + t2 * t5
    t13 = a * 4.0
    t16 = sigma_v * 2.0 * t12
    t17 = t16 - t13 * t10 + 2.0 * t3
    t13 = 2.0 * t15 + t16 + t13 * t5
    t18 = sigma_e * sigma_e
    t19 = sigma_v * sigma_v
    t20 = t8 * t8
    t21 = t2 * t2
    t22 = t17 - t1
    t23 = t6 - t13
    t24 = t14 * t14
    t25 = t7 * t24
    t26 = t5 * (t19 + t20) + t18 + t10 * (t19 + t21) + sigma_v * t22 * t4
    t26 = sigma_v * t23 * t9 + t26 + t25
    t27 = t11 / t26
    t16 = 2.0 * (t5 * t8 + t10 * t2) - t16
    t28 = t16 / t26
    t29 = t28 * t28
    t30 = t11 * t27 + 0.5 * t29
    t31 = 6.0 * t19
    t32 = sigma_v * 6.0
    t23 = t5 * (6.0 * t20 + t31) + t10 * (6.0 * t21 + t31) + t32 * t23 * t9
    t33 = sigma_v * t19
    t34 = 3.0 * t33
    t35 = t1 * t1 * sigma_v
    t36 = t1 * (t34 + t35)
    t37 = t19 * t5
    t38 = t37 - t1 * t4 * sigma_v
    t39 = a * 6.0
    t40 = sigma_v * 3.0 * t12
    t41 = t40 - t39 * t10 + 3.0 * t3
    t42 = t8 + t17
    t43 = t8 * (t42 + t41)
    t44 = t19 * t10
    t45 = t6 * t9 * sigma_v + t44
    t39 = 3.0 * t15 + t40 + t39 * t5
    t40 = t2 + t13
    t46 = t2 * (t40 + t39)
    t47 = t6 * t6 * sigma_v
    t34 = t6 * (t34 + t47)
    t42 = t8 * t42
    t33 = 2.0 * t33
    t35 = t33 + t35
    t48 = a * 8.0
    t12 = sigma_v * 4.0 * t12
    t40 = t2 * t40
    t47 = t33 + t47
    t33 = t18 * t18 * 3.0
    t49 = t19 * t19 * 3.0
    t3 = t35 * (t12 - t48 * t10 + 4.0 * t3) - t36 + t8 * (t20 + t42) * sigma_v
    t48 = t34 - t47 * (4.0 * t15 + t12 + t48 * t5) - t2 * (t21 + t40) * sigma_v
    t48 = t4 * t3 + t33 + t9 * t48 + t5 * (t20 * t20 + t49)
    t23 = t18 * (t32 * t22 * t4 + t23 + 6.0 * t25)
    t22 = t24 * t24 * t7 + t38 * t43 + t45 * t46
    t22 = t10 * (t21 * t21 + t49) + t48 + t23 + t22
    t23 = 0.5 / t26
    t48 = t22 / t26 * t23 - 0.5
    t24 = t14 * t24 * t7 + t8 * t20 * t5 + t2 * t21 * t10 + t38 * t41
    t32 = t4 * (sigma_v * t42 + t35) - t9 * (sigma_v * t40 + t47)
    t32 = t45 * t39 + t24 + t32
    t28 = t27 * (t32 / t26 * t28 + t11) + t29 * t48 * 0.5
    t24 = np.abs(t26)
    t3 = np.abs(t11)
    t12 = t3 / t24
    t15 = np.abs(sigma_v)
    t50 = np.abs(t6)
    t1 = np.abs(t1)
    t51 = t9 + t4
    t52 = t15 * t51
    t53 = t10 * t50 + t5 * t1 + t52
    t14 = np.abs(t14)
    t54 = np.abs(a)
    t55 = 2.0 * t54
    t56 = t7 * t1
    t57 = t52 + t56 + t55 * t10
    t8 = np.abs(t8)
    t58 = t7 * t50
    t55 = t52 + t58 + t55 * t5
    t2 = np.abs(t2)
    t52 = 4.0 * t54
    t59 = 2.0 * t15 * t51
    t60 = t52 * t10 + t59 + 2.0 * t56
    t52 = 2.0 * t58 + t59 + t52 * t5
    t61 = t57 * t8
    t62 = 2.0 * t61
    t63 = t55 * t2
    t64 = 2.0 * t63
    t65 = t1 + t60
    t66 = t50 + t52
    t7 = t7 * t53
    t67 = t7 * t14
    t68 = t5 * (t19 + t62) + t18 + t10 * (t19 + t64) + t15 * t65 * t4
    t68 = t15 * t66 * t9 + t68 + 2.0 * t67
    t27 = t27 * t27 * t68 + t11 * t12 * 2.0
    t59 = 2.0 * (t5 * t57 + t10 * t55) + t59
    t69 = np.abs(t16)
    t70 = t69 / t26
    t16 = t16 / t24
    t71 = t68 / t24
    t16 = t16 * t16
    t48 = np.abs(t48)
    t72 = 6.0 * t15
    t66 = t5 * (12.0 * t61 + t31) + t10 * (12.0 * t63 + t31) + t72 * t66 * t9
    t37 = t4 * t1 * t15 + t37
    t41 = np.abs(t41)
    t1 = 6.0 * t54
    t63 = 3.0 * t15 * t51
    t31 = t1 * t10 + t63 + 3.0 * t56
    t60 = t57 * np.abs(t17) + t8 * t60
    t38 = np.abs(t38)
    t44 = t9 * t50 * t15 + t44
    t39 = np.abs(t39)
    t1 = 3.0 * t58 + t63 + t1 * t5
    t52 = t55 * np.abs(t13) + t2 * t52
    t45 = np.abs(t45)
    t13 = t62 + t60
    t54 = 8.0 * t54
    t51 = 4.0 * t15 * t51
    t35 = np.abs(t35)
    t63 = t64 + t52
    t47 = np.abs(t47)
    t42 = t15 * (t8 * t13 + t57 * np.abs(t42) + t20 * t57 * 3.0)
    t40 = t15 * (t2 * t63 + t55 * np.abs(t40) + t21 * t55 * 3.0)
    t64 = t44 * np.abs(t46) + (t55 * t39 + t2 * t1 + t52 + t64) * t45
    t62 = t37 * np.abs(t43) + (t57 * t41 + t8 * t31 + t60 + t62) * t38
    t42 = t4 * ((t54 * t10 + t51 + 4.0 * t56) * t35 + np.abs(t36) + t42)
    t40 = t9 * ((4.0 * t58 + t51 + t54 * t5) * t47 + np.abs(t34) + t40)
    t8 = t33 + t42 + t40 + t5 * (t8 * t8 * t8 * t57 * 4.0 + t49)
    t8 = t10 * (t2 * t2 * t2 * t55 * 4.0 + t49) + t8
    t8 = t18 * (t72 * t65 * t4 + t66 + 12.0 * t67) + t8
    t23 = (t14 * t14 * t14 * t7 * 4.0 + t8 + (t62 + t64)) / t26 * t23
    t23 = t29 * (np.abs(t22) / t24 * t71 * (2.0 / t24) * 0.5 + t23 + 0.5) * 0.5
    t32 = np.abs(t32)
    t69 = t69 / t24
    t47 = t4 * (t15 * t13 + t35) + t9 * (t15 * t63 + t47)
    t47 = 3.0 * (t25 * t53 + t5 * t20 * t57 + t10 * t21 * t55) + t47
    t47 = (t37 * t41 + t31 * t38 + (t44 * t39 + t1 * t45) + t47) / t24
    t47 = t32 / t24 * (t11 / t24 * t69 + t59 / t24 * t12) + t12 * t69 * t47
    t23 = t59 * t70 * (t48 / t26) + t68 * t16 * (t48 / t24) + t23 + t27
    t23 = t32 / t26 * t70 * (t3 / t26) * (t68 / t26) * 3.0 + t47 + t23
    t27 = np.abs(t28) / t30 * ((t59 / t26 * t70 + t71 * t16 + t27) / t30)
    t27 = 4.0 * (t23 / np.abs(t30) + t27)
    t23 = a > m
    t16 = a < -m
    t71 = np.where(t16, 1.0, np.where(t23, np.nan, 1.0))
    t27 = _refine(_by_quadrature7, t28 / t30, t27, a, m, sigma_e, sigma_v)
    t71 = np.where(t16, 1.0, np.where(t23, 0.0, 1.0)) * t71
    t6 = (np.isnan(t6 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    t27 = np.where(t19 == 0.0, t71, t27)
    return np.where(t6 | (sigma_e < 0.0), np.nan, t27)


@_form
def gamma_no_skew(*, a, m, sigma_e, sigma_v):
    """Variance scaling without the skew term, as published."""
    t1 = m - a
    t2 = t1 / sigma_v * 0.7071067811865476
    t3 = np.copysign(0.5, t2)
    t4 = np.exp(-t2 * t2)
    t2 = special.erfcx(np.abs(t2)) * t4 * t3
    t5 = 0.5 + t3 - t2
    t6 = a + m
    t7 = t6 / sigma_v * 0.7071067811865476
    t8 = np.copysign(0.5, t7)
    t9 = np.exp(-t7 * t7)
    t7 = special.erfcx(np.abs(t7)) * t9 * t8
    t10 = 0.5 - t8 + t7
    t11 = t5 + t10
    t9 = 0.3989422804014327 * t9
    t4 = 0.3989422804014327 * t4
    t12 = t9 - t4
    t13 = sigma_v * t12
    t14 = t13 - (t6 * t10 + t1 * t5)
    t7 = t8 - t3 + (t2 - t7)
    t2 = a * 2.0
    t3 = t1 * t7
    t8 = t13 + t3 - t2 * t10
    t15 = t6 * t7
    t2 = t13 + t15 + t2 * t5
    t13 = a * 4.0
    t16 = sigma_v * 2.0 * t12
    t17 = t16 - t13 * t10 + 2.0 * t3
    t13 = 2.0 * t15 + t16 + t13 * t5
    t18 = sigma_e * sigma_e
    t19 = sigma_v * sigma_v
    t20 = t8 * t8
    t21 = t2 * t2
    t22 = t17 - t1
    t23 = t6 - t13
    t24 = t14 * t14
    t25 = t7 * t24
    t26 = t5 * (t19 + t20) + t18 + t10 * (t19 + t21) + sigma_v * t22 * t4
    t26 = sigma_v * t23 * t9 + t26 + t25
    t27 = t11 / t26
    t16 = 2.0 * (t5 * t8 + t10 * t2) - t16
    t28 = t16 / t26
    t29 = t11 * t27
    t28 = t28 * t28
    t30 = 0.5 * t28 + t29
    t31 = 6.0 * t19
    t32 = sigma_v * 6.0
    t23 = t5 * (6.0 * t20 + t31) + t10 * (6.0 * t21 + t31) + t32 * t23 * t9
    t33 = sigma_v * t19
    t34 = 3.0 * t33
    t35 = t1 * t1 * sigma_v
    t36 = t1 * (t34 + t35)
    t37 = t19 * t5
    t38 = t37 - t1 * t4 * sigma_v
    t39 = a * 6.0
    t40 = sigma_v * 3.0 * t12
    t41 = t40 - t39 * t10 + 3.0 * t3
    t42 = t8 + t17
    t43 = t8 * (t42 + t41)
    t44 = t19 * t10
    t45 = t6 * t9 * sigma_v + t44
    t39 = 3.0 * t15 + t40 + t39 * t5
    t40 = t2 + t13
    t46 = t2 * (t40 + t39)
    t47 = t6 * t6 * sigma_v
    t34 = t6 * (t34 + t47)
    t42 = t8 * t42
    t33 = 2.0 * t33
    t35 = t33 + t35
    t48 = a * 8.0
    t12 = sigma_v * 4.0 * t12
    t40 = t2 * t40
    t47 = t33 + t47
    t33 = t18 * t18 * 3.0
    t49 = t19 * t19 * 3.0
    t3 = t35 * (t12 - t48 * t10 + 4.0 * t3) - t36 + t8 * (t20 + t42) * sigma_v
    t48 = t34 - t47 * (4.0 * t15 + t12 + t48 * t5) - t2 * (t21 + t40) * sigma_v
    t48 = t4 * t3 + t33 + t9 * t48 + t5 * (t20 * t20 + t49)
    t25 = t18 * (t32 * t22 * t4 + t23 + 6.0 * t25)
    t24 = t24 * t24 * t7 + t38 * t43 + t45 * t46
    t24 = t10 * (t21 * t21 + t49) + t48 + t25 + t24
    t25 = 0.5 / t26
    t48 = t24 / t26 * t25 - 0.5
    t29 = t28 * t48 * 0.5 + t29
    t23 = np.abs(t26)
    t22 = np.abs(sigma_v)
    t32 = np.abs(t6)
    t1 = np.abs(t1)
    t3 = t9 + t4
    t12 = t22 * t3
    t14 = np.abs(t14)
    t15 = np.abs(a)
    t50 = 2.0 * t15
    t51 = t7 * t1
    t52 = t12 + t51 + t50 * t10
    t8 = np.abs(t8)
    t53 = t7 * t32
    t50 = t12 + t53 + t50 * t5
    t2 = np.abs(t2)
    t54 = 4.0 * t15
    t55 = 2.0 * t22 * t3
    t56 = t54 * t10 + t55 + 2.0 * t51
    t54 = 2.0 * t53 + t55 + t54 * t5
    t57 = t52 * t8
    t58 = 2.0 * t57
    t59 = t50 * t2
    t60 = 2.0 * t59
    t61 = t1 + t56
    t62 = t32 + t54
    t12 = t7 * (t10 * t32 + t5 * t1 + t12)
    t7 = t12 * t14
    t63 = t5 * (t19 + t58) + t18 + t10 * (t19 + t60) + t22 * t61 * t4
    t63 = t22 * t62 * t9 + t63 + 2.0 * t7
    t11 = t27 * t27 * t63 + np.abs(t11) / t23 * t11 * 2.0
    t55 = 2.0 * (t5 * t52 + t10 * t50) + t55
    t27 = np.abs(t16) / t26
    t16 = t16 / t23
    t64 = t63 / t23
    t16 = t16 * t16
    t48 = np.abs(t48)
    t65 = 6.0 * t22
    t62 = t5 * (12.0 * t57 + t31) + t10 * (12.0 * t59 + t31) + t65 * t62 * t9
    t59 = 6.0 * t15
    t31 = 3.0 * t22 * t3
    t56 = t52 * np.abs(t17) + t8 * t56
    t41 = t52 * np.abs(t41) + t8 * (t59 * t10 + t31 + 3.0 * t51) + t56 + t58
    t54 = t50 * np.abs(t13) + t2 * t54
    t59 = t50 * np.abs(t39) + t2 * (3.0 * t53 + t31 + t59 * t5) + t54 + t60
    t15 = 8.0 * t15
    t3 = 4.0 * t22 * t3
    t20 = t22 * (t8 * (t58 + t56) + t52 * np.abs(t42) + t20 * t52 * 3.0)
    t20 = (t15 * t10 + t3 + 4.0 * t51) * np.abs(t35) + np.abs(t36) + t20
    t21 = t22 * (t2 * (t60 + t54) + t50 * np.abs(t40) + t21 * t50 * 3.0)
    t21 = (4.0 * t53 + t3 + t15 * t5) * np.abs(t47) + np.abs(t34) + t21
    t38 = (t4 * t1 * t22 + t37) * np.abs(t43) + t41 * np.abs(t38)
    t52 = t4 * t20 + t33 + t9 * t21 + t5 * (t8 * t8 * t8 * t52 * 4.0 + t49)
    t52 = t10 * (t2 * t2 * t2 * t50 * 4.0 + t49) + t52
    t52 = t18 * (t65 * t61 * t4 + t62 + 12.0 * t7) + t52
    t38 = (t9 * t32 * t22 + t44) * np.abs(t46) + t59 * np.abs(t45) + t38
    t25 = (t14 * t14 * t14 * t12 * 4.0 + t52 + t38) / t26 * t25
    t25 = t28 * (np.abs(t24) / t23 * t64 * (2.0 / t23) * 0.5 + t25 + 0.5) * 0.5
    t25 = t55 * t27 * (t48 / t26) + t63 * t16 * (t48 / t23) + t25 + t11
    t11 = np.abs(t29) / t30 * ((t55 / t26 * t27 + t64 * t16 + t11) / t30)
    t11 = 4.0 * (t25 / np.abs(t30) + t11)
    t25 = a > m
    t16 = a < -m
    t64 = np.where(t16, 1.0, np.where(t25, np.nan, 1.0))
    t11 = _refine(_by_quadrature8, t29 / t30, t11, a, m, sigma_e, sigma_v)
    t64 = np.where(t16, 1.0, np.where(t25, 0.0, 1.0)) * t64
    t6 = (np.isnan(t6 + sigma_e + sigma_v) | (a < 0.0)) | (sigma_v < 0.0)
    t11 = np.where(t19 == 0.0, t64, t11)
    return np.where(t6 | (sigma_e < 0.0), np.nan, t11)


@_form
def predictor(*, a, sigma_v, theta, u):
    """Mean of y given the input."""
    _u0 = _delayed(u, 0)
    _u1 = _delayed(u, 1)
    t1 = theta * _u0
    t2 = _u1 - a + t1
    t3 = t2 / sigma_v * 0.7071067811865476
    t4 = np.exp(-t3 * t3)
    t5 = t4 * 0.3989422804014327
    t6 = a + _u1 + t1
    t7 = t6 / sigma_v * 0.7071067811865476
    t8 = np.copysign(0.5, t7)
    t9 = np.exp(-t7 * t7)
    t7 = 0.5 - t8 + special.erfcx(np.abs(t7)) * t9 * t8
    t8 = np.copysign(0.5, t3)
    t3 = 0.5 + t8 - t4 * special.erfcx(np.abs(t3)) * t8
    t9 = t9 * 0.3989422804014327
    t4 = np.abs(sigma_v)
    t8 = np.abs(a) + np.abs(_u1) + np.abs(theta) * np.abs(_u0)
    t10 = sigma_v * t5 + t6 * t7 + t2 * t3 - sigma_v * t9
    t9 = t5 * t4 + t7 * t8 + t3 * t8 + t9 * t4
    t1 = _u1 + t1
    t9 = _refine(_by_quadrature9, t10, t9, a, sigma_v, theta, _u0, _u1)
    t2 = np.where(a < -t1, t6, np.where(a > t1, 0.0, t2))
    t6 = np.isnan(a + sigma_v + theta + _u0 + _u1) | (a < 0.0)
    t9 = np.where(sigma_v * sigma_v == 0.0, t2, t9)
    return np.where(t6 | (sigma_v < 0.0), np.nan, t9)


@_form
def bla_gaussian(*, a, sigma_u, sigma_v, theta):
    """Best linear approximation, one entry for each lag, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t1 = a / t1 * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t1 = 0.5 - t2 + special.erfcx(np.abs(t1)) * np.exp(-t1 * t1) * t2
    t2 = (np.isnan(a + sigma_u + sigma_v + theta) | (a < 0.0)) | (sigma_v < 0.0)
    t2 = t2 | (sigma_u < 0.0)
    return [
        [np.where(t2, np.nan, theta * 2.0 * t1)],
        [np.where(t2, np.nan, 2.0 * t1)],
    ]


@_form
def bla_gain_gaussian(*, a, sigma_u, sigma_v, theta):
    """Bussgang's gain, for a gaussian input."""
    t1 = np.sqrt(sigma_v * sigma_v + sigma_u * sigma_u * (theta * theta + 1.0))
    t1 = a / t1 * 0.7071067811865476
    t2 = np.copysign(0.5, t1)
    t3 = (np.isnan(a + sigma_u + sigma_v + theta) | (a < 0.0)) | (sigma_v < 0.0)
    t1 = 2.0 * (0.5 - t2 + special.erfcx(np.abs(t1)) * np.exp(-t1 * t1) * t2)
    return np.where(t3 | (sigma_u < 0.0), np.nan, t1)


@_form
def bla_jacobian_gaussian(*, a, sigma_u, sigma_v, theta):
    """Derivative of the BLA in the parameters, for a gaussian input."""
    t1 = theta * theta
    t2 = sigma_u * sigma_u
    t3 = np.sqrt(sigma_v * sigma_v + (t1 + 1.0) * t2)
    t4 = a / t3 * 0.7071067811865476
    t5 = np.copysign(0.5, t4)
    t6 = np.exp(-t4 * t4)
    t7 = t6 * 0.3989422804014327
    t8 = t3 * t3 * t3
    t6 = 2.0 * (0.5 - t5 + special.erfcx(np.abs(t4)) * t6 * t5)
    t3 = t7 / t3
    t4 = t7 / t8
    t5 = a * sigma_v
    t9 = (np.isnan(a + sigma_u + sigma_v + theta) | (a < 0.0)) | (sigma_v < 0.0)
    t9 = t9 | (sigma_u < 0.0)
    t10 = np.where(t9, np.nan, 0.0)
    return [
        [np.where(t9, np.nan, a * t2 * 2.0 * t7 * (t1 / t8) + t6), np.where(t9, np.nan,
                -theta * 2.0 * t3), np.where(t9, np.nan, t5 * theta * 2.0 * t4), t10],
        [np.where(t9, np.nan, a * theta * 2.0 * t7 * (t2 / t8)), np.where(t9, np.nan,
                -2.0 * t3), np.where(t9, np.nan, t5 * 2.0 * t4), t10],
    ]
