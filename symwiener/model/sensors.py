"""The sensor blocks that SymPy lacks. They keep their names until their arguments are numbers."""

from itertools import pairwise
from typing import Any

from sympy import Add, Expr, Function, Piecewise, S, floor


class Nonlinearity(Function):
    """A named nonlinearity of its first argument. The other arguments are its settings."""

    @classmethod
    def eval(cls, *args: Expr) -> Expr | None:
        if all(arg.is_comparable for arg in args):
            return cls(*args, evaluate=False).definition()
        return None

    def definition(self) -> Expr:
        """The same function in Piecewise and floor, or in simpler blocks, one level deep."""
        return self.formula(*self.args)

    def conditions(self) -> tuple[Expr, ...]:
        """The expressions in the settings that must not be negative."""
        return self.args[1:]

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        arguments = ", ".join(printer._print(arg) for arg in self.args)
        power = f"^{{{exp}}}" if exp else ""
        return rf"\operatorname{{{type(self).__name__}}}{power}\left({arguments}\right)"


class sat(Nonlinearity):
    """z clipped to [lo, hi]."""

    nargs = 3

    @staticmethod
    def formula(z: Expr, lo: Expr, hi: Expr) -> Expr:
        return Piecewise((lo, z < lo), (z, z < hi), (hi, True))

    def conditions(self) -> tuple[Expr, ...]:
        _, lo, hi = self.args
        return (hi - lo,)


class deadzone(Nonlinearity):
    """Zero on [-a, a], with slope one outside."""

    nargs = 2

    @staticmethod
    def formula(z: Expr, a: Expr) -> Expr:
        return Piecewise((z + a, z < -a), (0, z < a), (z - a, True))


class relu(Nonlinearity):
    """The rectifier max(z, 0)."""

    nargs = 1

    @staticmethod
    def formula(z: Expr) -> Expr:
        return Piecewise((0, z < 0), (z, True))


class Bend(Nonlinearity):
    """Curved on [lo, hi] and straight outside, with no value and no slope at zero.

    It is made of the other blocks, and its settings are lo, hi and then its coefficients.
    """

    def conditions(self) -> tuple[Expr, ...]:
        return (self.args[2] - self.args[1],)


class spline(Bend):
    """Parabolas on equal pieces. Each coefficient is that of z² on its piece."""

    @staticmethod
    def formula(z: Expr, lo: Expr, hi: Expr, *coefficients: Expr) -> Expr:
        """Outwards from zero, on each side of it."""
        knots = [lo + (hi - lo) * k / len(coefficients) for k in range(len(coefficients) + 1)]
        ratios = [knot / (hi - lo) for knot in knots]
        right = [(hi - lo) * relu(ratio) for ratio in ratios]
        left = [(hi - lo) * relu(-ratio) for ratio in ratios]
        ramps = [relu(z - a) ** 2 - relu(-b - z) ** 2 for a, b in zip(right, left, strict=True)]
        return Add(*(c * (a - b) for c, (a, b) in zip(coefficients, pairwise(ramps), strict=True)))


class tangent_poly(Bend):
    """c₂z² + c₃z³ + …, which goes on along its tangents."""

    @staticmethod
    def formula(z: Expr, lo: Expr, hi: Expr, *coefficients: Expr) -> Expr:
        w = sat(z, lo, hi)
        return Add(
            *(c * w ** (k - 1) * (k * z - (k - 1) * w) for k, c in enumerate(coefficients, 2))
        )


class quantize(Nonlinearity):
    """The multiple of step nearest to z. Ties go up."""

    nargs = 2

    @staticmethod
    def formula(z: Expr, step: Expr) -> Expr:
        return step * floor(z / step + S.Half)
