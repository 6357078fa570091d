"""The Fisher information about m in one sample: I = ∫ (∂p/∂m)²/p dy for the density p of y."""

from collections import defaultdict
from math import factorial

from sympy import (
    Abs,
    Add,
    Dummy,
    Expr,
    Gt,
    Integral,
    Lt,
    Piecewise,
    S,
    factor_terms,
    oo,
    sqrt,
    tanh,
)

from symwiener.model.symbols import m, x
from symwiener.symbolic.calculus import (
    convolve,
    derivative,
    integral,
    pointwise,
    provided,
    taylor_coefficients,
)
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.normal import phi
from symwiener.symbolic.pieces import CELL, Pieces, split
from symwiener.symbolic.routes.base import Route
from symwiener.symbolic.routes.integral import Integrals, J, Sum, W
from symwiener.symbolic.routes.piecewise import partial_average, standardise
from symwiener.symbolic.routes.two_point import TwoPoint
from symwiener.symbolic.signals import hermite
from symwiener.symbolic.sums import NoClosedForm

LOST_MASS = 1e-7  # of p. If quadrature misses more, at a narrow spike, the information is NaN

# Fixed indices keep these symbols equal to themselves in another process.
Y = Dummy("y", dummy_index=5)
CELLS = Dummy("i", dummy_index=8)
ERROR = Dummy("s", dummy_index=6)  # y less its mean, over its standard deviation


def fisher(sensor: Expr, route: Route, e: Marginal) -> Expr:
    v, line = route.noise, taylor_coefficients(sensor) or []
    if len(line) == 2 and v.is_gaussian and e.is_gaussian and not (v.is_zero and e.is_zero):
        return line[1] ** 2 / (route.variance + e.variance)
    if e.is_zero:
        return _without_e(sensor, v)
    about_e = _about_location(e, "e")
    if v.is_zero:
        return route.slope("mean", m) ** 2 * about_e
    if v.family and not v.is_two_point and not any(g.has(x) for g in split(sensor).formulas):
        return _of_staircase(sensor, v, e)
    spread = sqrt(route.variance + e.variance)
    p, slope = (part.xreplace({Y: route.mean + spread * ERROR}) for part in density(sensor, v, e))
    limits = (ERROR, -oo, oo)
    lost = Abs(spread * integral(p, limits) - 1, evaluate=False)
    return provided(
        Lt(lost, LOST_MASS, evaluate=False), spread * integral(_share(p, slope), limits)
    )


def _of_staircase(sensor: Expr, v: Marginal, e: Marginal) -> Expr:
    """Σ P′ E[p′/p], with P the chance of a level and the mean taken over the e around it."""
    p, slope = (part.xreplace({J: CELLS}) for part in density(sensor, v, e))
    score = Piecewise((slope / p, Gt(p, 0, evaluate=False)), (0, True), evaluate=False)
    pieces, terms = split(sensor), []
    for lower, upper, level in pieces.intervals():
        if is_sum := pieces.lattice is not None and level.has(CELL):
            assert pieces.lattice is not None
            cell, lower, upper = Integrals(sensor, pieces, v).cell(pieces.lattice, lower, upper)
            level = level.xreplace({CELL: cell})
        mass = _chance(lower, upper, v)
        around = score.xreplace({Y: level + e.std * ERROR}) * e.density(ERROR)
        term = derivative(mass, m) * integral(around, (ERROR, -oo, oo))
        terms.append(integral(term, (J, -oo, oo), Sum) if is_sum else term)
    return Add(*terms)


def density(sensor: Expr, v: Marginal, e: Marginal) -> tuple[Expr, Expr]:
    """The density of y less the mean of e, at Y, and its slope in m: (20) of the 2018 paper."""

    def given(value: Expr) -> Expr:
        return e.density((Y - value) / e.std) / e.std

    if v.is_two_point:
        p = TwoPoint(given(sensor), v).mean
        return p, derivative(p, m)
    if v.family is None:
        raise NoClosedForm(
            "The Fisher information needs the density of v; make it Gaussian or white."
        )
    pieces = split(sensor)

    def averaged(weight: Expr) -> Expr:
        formulas = tuple(weight * given(formula) for formula in pieces.formulas)
        return Integrals(sensor, Pieces(pieces.edges, formulas, pieces.lattice), v).mean

    p = averaged(S.One)
    if not p.has(Integral):
        return p, derivative(p, m)
    # Moving the density of v needs no slope of the sensor, whose two sides would cancel.
    return p, averaged((x - m - v.mean) / v.variance) if v.is_gaussian else derivative(p, m)


def fisher_in_small_noise(series: list[Expr], v: Marginal, e: Marginal) -> tuple[Expr, Expr]:
    """p and ∂p/∂m over the density of e, as polynomials in ERROR = (y − f(m))/σₑ.

    With δ = (f(m + v) − f(m))/σₑ, the ratio is Σₖ Heₖ(ERROR) E δᵏ/k!.
    """
    if e.is_zero or not e.is_gaussian:
        raise NoClosedForm("The series of this information needs a Gaussian e that is not zero.")
    moments = [S.One, S.Zero, *(v.moment(n) for n in range(2, len(series)))]
    rise, power, terms = [S.Zero, *(a / e.std for a in series[1:])], [S.One], []
    for k in range(len(series)):
        terms.append(
            Add(*(a * moment for a, moment in zip(power, moments, strict=False))) / factorial(k)
        )
        power = convolve(power, rise, len(series))
    gain = derivative(series[0], m) / e.std
    slopes = (
        derivative(term, m) * hermite(k, ERROR) + gain * term * hermite(k + 1, ERROR)
        for k, term in enumerate(terms)
    )
    return Add(*(term * hermite(k, ERROR) for k, term in enumerate(terms))), Add(*slopes)


def _chance(lower: Expr, upper: Expr, v: Marginal) -> Expr:
    a, b = (standardise(edge, m + v.mean, v) for edge in (lower, upper))
    return partial_average([S.One], a, b, v)


def _share(p: Expr, slope: Expr) -> Expr:
    """Where p underflows, so does its share of the information."""
    return Piecewise((slope**2 / p, Gt(p, 0, evaluate=False)), (0, True), evaluate=False)


def _about_location(noise: Marginal, name: str) -> Expr:
    """The information about a shift of the noise."""
    if noise.is_zero or noise.family is None or noise.family.reach.is_finite:
        raise NoClosedForm(
            f"The Fisher information has no formula here: it needs {name} to have a continuous "
            "density, Gaussian or white Laplace."
        )
    return (noise.family.decay or S.One) ** 2 / noise.variance


def _without_e(sensor: Expr, v: Marginal) -> Expr:
    """Each flat level is one outcome. Where the sensor is one to one, y gives v exactly."""
    about_v, pieces, centre = _about_location(v, "v or e"), split(sensor), m + v.mean
    if pieces.lattice:
        return _over_cells(sensor, pieces, v)
    if not _is_one_to_one(pieces):
        return _folded(sensor, v)
    levels, terms = defaultdict(list), []
    for lower, upper, formula in pieces.intervals():
        ends = standardise(lower, centre, v), standardise(upper, centre, v)
        if not formula.has(x):
            levels[formula].append(_chance(lower, upper, v))
        else:
            score = [S.Zero, S.Zero, about_v**2] if v.is_gaussian else [about_v]
            terms.append(partial_average(score, *ends, v))
    masses = [Add(*parts) for parts in levels.values()]
    if len(masses) == 2 and not terms:
        return derivative(masses[0], m) ** 2 / (masses[0] * masses[1])
    return Add(*terms, *(_share(mass, derivative(mass, m)) for mass in masses))


def _over_cells(sensor: Expr, pieces: Pieces, v: Marginal) -> Expr:
    if (
        pieces.edges
        or pieces.formulas[0].has(x)
        or not _direction(pieces.formulas[0].xreplace({CELL: x}))
    ):
        raise _unfolded()
    assert pieces.lattice is not None
    _, start, end = Integrals(sensor, pieces, v).cell(pieces.lattice, -oo, oo)
    mass = _chance(start, end, v)
    return integral(_share(mass, derivative(mass, m)), (J, -oo, oo), Sum)


def _folded(sensor: Expr, v: Marginal) -> Expr:
    """An even sensor that is one to one on each side shows |z|."""
    function = pointwise(sensor)
    is_even = function.xreplace({x: -x}) == function
    if not (v.is_gaussian and is_even and _direction(function, positive=True)):
        raise _unfolded()
    centre = m + v.mean
    z = centre + v.std * W
    score = (z * tanh(centre * z / v.variance) - centre) / v.variance
    return integral(score**2 * phi(W), (W, -oo, oo))


def _unfolded() -> NoClosedForm:
    return NoClosedForm(
        "With no e, the Fisher information has a formula only for a sensor that is plainly "
        "monotonic or even. Give e a variance."
    )


def _is_one_to_one(pieces: Pieces) -> bool:
    """On its sloping pieces: they run one way, and no jump between them runs the other."""
    directions = [_direction(formula) for formula in pieces.formulas if formula.has(x)]
    if len(directions) < 2:
        return all(directions)
    sides = zip(pieces.edges, pieces.formulas, pieces.formulas[1:], strict=False)
    jumps = [(right - left).xreplace({x: edge}).expand() for edge, left, right in sides]
    way = directions[0]
    return bool(way) and set(directions) == {way} and all((j / way).is_nonnegative for j in jumps)


def _direction(formula: Expr, positive: bool | None = None) -> Expr | None:
    """A constant with the sign of the slope, if that is known to keep its sign."""
    real = {symbol: Dummy(real=True, zero=False) for symbol in formula.free_symbols}
    real[x] = Dummy(real=True, positive=positive)
    constant, rest = factor_terms(derivative(formula, x)).as_independent(x, as_Add=False)
    if not rest.xreplace(real).is_nonnegative:
        return None
    return constant / abs(constant.as_coeff_Mul()[0])
