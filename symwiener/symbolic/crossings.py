"""Where an expression in x lies above a level, for symbolic levels and gains of either sign."""

from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import product

from sympy import (
    Abs,
    Add,
    CRootOf,
    Expr,
    Mul,
    Poly,
    Rational,
    S,
    atan,
    atanh,
    ceiling,
    erf,
    erfinv,
    exp,
    factor,
    floor,
    log,
    pi,
    sqrt,
    tan,
    tanh,
)

from symwiener.model.symbols import x

ROOT_DIGITS = 30  # of a root that has no radical

# Increasing functions, with the inverse and the two ends of the range.
INCREASING = {
    exp: (log, S.Zero, S.Infinity),
    tanh: (atanh, S.NegativeOne, S.One),
    erf: (erfinv, S.NegativeOne, S.One),
    atan: (tan, -pi / 2, pi / 2),
}


class Undecided(Exception):
    """The facts do not settle whether `args[0]` is non-negative: both cases must be followed."""


class NoFormula(Exception):
    """The crossings cannot be written down."""


@dataclass(frozen=True)
class Case:
    """A set of parameter values, described by expressions that are non-negative or positive."""

    nonnegative: tuple[Expr, ...] = ()
    positive: tuple[Expr, ...] = ()

    def branches(self, value: Expr) -> tuple["Case", "Case"]:
        """The parts of this case where value >= 0 and where value < 0."""
        return (
            Case((*self.nonnegative, value), self.positive),
            Case(self.nonnegative, (*self.positive, -value)),
        )

    def at_least(self, left: Expr, right: Expr = S.Zero) -> bool:
        """Whether left >= right throughout this case."""
        difference = (left - right).expand()
        if self._proves(difference):
            return True
        if self._proves(-difference, strict=True):
            return False
        raise Undecided(difference)

    def precedes(self, left: Expr, right: Expr) -> bool:
        """Whether left comes before right, where a tie may be settled either way."""
        if left.is_infinite or right.is_infinite:
            return S.NegativeInfinity == left or S.Infinity == right
        return not self._proves((left - right).expand()) and self.at_least(right, left)

    def sign(self, value: Expr) -> int:
        if not self.at_least(value):
            return -1
        return 0 if self.at_least(-value) else 1

    def _proves(self, value: Expr, strict: bool = False, depth: int = 3) -> bool:
        """Try to show value >= 0 (or > 0). Failing to costs a case, never a wrong result."""
        if value.is_number:
            return bool(value.is_extended_positive or (not strict and value == 0))
        if value in self.positive or (not strict and value in self.nonnegative):
            return True
        if isinstance(value, exp) or (isinstance(value, Abs) and not strict):
            return True
        if value.is_Pow:
            if value.exp.is_even and not strict:
                return True
            return self._proves(value.base, strict, depth)
        if value.is_Mul:
            flips = [not self._proves(f, strict, depth) for f in value.args]
            return sum(flips) % 2 == 0 and all(
                (f.is_Add or f.is_Symbol or f.is_number or f.is_Pow)
                and self._proves_negative(f, strict, depth)
                for f, flip in zip(value.args, flips, strict=True)
                if flip
            )
        if not value.is_Add:
            return False
        if all(self._proves(term, False, depth) for term in value.args):
            return not strict or any(self._proves(term, True, depth) for term in value.args)
        return depth > 0 and any(
            self._proves(rest, strict and fact not in self.positive, depth - 1)
            for fact in self.nonnegative + self.positive
            for rest in _remainders(value, fact)
        )

    def _proves_negative(self, value: Expr, strict: bool, depth: int) -> bool:
        if value.is_Pow:
            return bool(value.exp.is_odd) and self._proves_negative(value.base, strict, depth)
        if value.is_Symbol:
            return -value in self.positive or (not strict and -value in self.nonnegative)
        return self._proves(-value, strict, depth)


@lru_cache(maxsize=4096)
def _remainders(value: Expr, fact: Expr) -> set[Expr]:
    """What is left of value when a positive multiple of fact removes one of its terms."""
    ours, theirs = value.as_coefficients_dict(), fact.as_coefficients_dict()
    ratios = {ours[term] / theirs[term] for term in ours if term in theirs and ours[term] < 0}
    return {value - ratio * fact for ratio in ratios if ratio > 0}


@dataclass(frozen=True)
class Region:
    """A subset of the real line: membership flips at each root, in no particular order."""

    roots: tuple[Expr, ...]
    holds_far_right: bool

    def __invert__(self) -> "Region":
        return Region(self.roots, not self.holds_far_right)

    def agrees(self, other: "Region") -> "Region":
        """Where both hold or neither does, as for the sign of a product."""
        return Region(self.roots + other.roots, self.holds_far_right == other.holds_far_right)


def above(value: Expr, level: Expr, strict: bool, case: Case) -> Region:
    """Where value > level (or >=, which differs on a flat stretch), by undoing each operation."""
    if not value.has(x):
        holds = not case.at_least(level, value) if strict else case.at_least(value, level)
        return Region((), holds)
    if value == x:
        return Region((level,), True)
    constant, rest = value.as_independent(x, as_Add=True)
    if constant != 0:
        return above(rest, level - constant, strict, case)
    gain, rest = (value.collect(x) if value.is_Add else value).as_independent(x, as_Add=False)
    if gain != 1:
        sign = case.sign(gain)
        if sign == 0:
            return above(S.Zero, level, strict, case)
        region = above(rest, level / gain, strict == (sign > 0), case)
        return region if sign > 0 else ~region
    if isinstance(value, floor):
        return above(value.args[0], floor(level) + 1 if strict else ceiling(level), False, case)
    if value.func in INCREASING:
        inverse, low, high = INCREASING[value.func]
        if case.at_least(low, level):
            return Region((), True)
        if high.is_finite and case.at_least(level, high):
            return Region((), False)
        return above(value.args[0], inverse(level), strict, case)
    if value.is_Pow and value.exp.is_Integer and value.exp > 0:
        return _power_above(value.base, int(value.exp), level, strict, case)
    if value.is_Mul and level == 0 and not value.has(floor):
        return reduce(Region.agrees, (above(f, level, strict, case) for f in value.args))
    if value.is_polynomial(x):
        return _polynomial_above(Poly(value - level, x), strict, case)
    raise NoFormula


def _power_above(base: Expr, power: int, level: Expr, strict: bool, case: Case) -> Region:
    flat_at_zero = strict and base.has(floor)
    if power % 2 == 0 and not flat_at_zero and not case.precedes(S.Zero, level):
        return Region((), True)
    if case.at_least(level):
        root = level ** Rational(1, power)
    elif power % 2:
        root = -((-level) ** Rational(1, power))
    else:
        return Region((), True)
    region = above(base, root, strict, case)
    return region if power % 2 else region.agrees(above(base, -root, not strict, case))


def _polynomial_above(polynomial: Poly, strict: bool, case: Case) -> Region:
    coefficients = polynomial.all_coeffs()
    if polynomial.degree() <= 1:
        return above(polynomial.as_expr(), S.Zero, strict, case)
    if all(c.is_Number for c in coefficients):
        exact = Poly([Rational(c) for c in coefficients], x)
        roots = (r.evalf(ROOT_DIGITS) if r.has(CRootOf) else r for r in exact.real_roots())
        return Region(tuple(roots), bool(coefficients[0] > 0))
    factored = factor(polynomial.as_expr())
    if not factored.as_independent(x, as_Add=False)[1].is_Add:
        return above(factored, S.Zero, strict, case)
    if polynomial.degree() > 2:
        raise NoFormula
    a, b, c = coefficients
    sign = case.sign(a)
    if sign == 0:
        return above(b * x + c, S.Zero, strict, case)
    discriminant = (b**2 - 4 * a * c).expand()
    if not case.precedes(S.Zero, discriminant):
        return Region((), sign > 0)
    return Region(tuple((-b + side * sqrt(discriminant)) / (2 * a) for side in (-1, 1)), sign > 0)


def bounds(value: Expr, lower: Expr, upper: Expr) -> list[Expr]:
    """Numbers that enclose value for lower < x < upper, by interval arithmetic."""
    anything = [S.NegativeInfinity, S.Infinity]
    if value.is_number:
        return [value, value]
    if value == x:
        return [lower, upper] if lower.is_number and upper.is_number else anything
    parts = [bounds(arg, lower, upper) for arg in value.args if isinstance(arg, Expr)]
    if value.func in INCREASING:
        return [value.func(end) for end in parts[0]]
    if value.is_Add:
        return [Add(*ends) for ends in zip(*parts, strict=True)]
    if value.is_Pow and value.exp.is_Integer and value.exp > 0:
        ends = [end**value.exp for end in parts[0]] + [S.Zero] * bool(parts[0][0] < 0 < parts[0][1])
    elif value.is_Mul and len(parts) <= 4:
        ends = [S.Zero if 0 in corner else Mul(*corner) for corner in product(*parts)]
    else:
        return anything
    return [min(ends), max(ends)]
