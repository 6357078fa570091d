"""A covariance from its two or three matrices, with nothing multiplied out.

The entries share their parts, and SymPy's own matrix algebra would walk each at every occurrence.
"""

from collections.abc import Mapping
from functools import cache, reduce
from typing import Any, Literal, NamedTuple

from sympy import Add, Basic, Expr, ImmutableMatrix, Mul, S, Symbol, sympify

from symwiener.symbolic.calculus import dot
from symwiener.symbolic.rational import factored, singular
from symwiener.symbolic.size import WRITTEN, written_size
from symwiener.symbolic.sums import NoClosedForm

MAX_INVERTED = 8  # rows, whose minors double in number with each
MAX_FACTORED_NODES = 10_000  # of several entries. Longer ones would only be given up on
MAX_NODES = 10**8  # written out, though each shared part is held and evaluated once


class SandwichForms(NamedTuple):
    """A covariance, by its `kind`, from the slope A of some equations and their covariance B.

    "efficient" is A⁻¹ and "plain" is A⁻¹ B A⁻ᵀ: (18) of the 2018 paper. With more equations than
    parameters, "weighted" is (AᵀB⁻¹A)⁻¹, which is (12) of the 2015 one, and "unweighted" has W = I.
    """

    kind: Literal["efficient", "plain", "weighted", "unweighted"]
    slope: ImmutableMatrix
    spread: ImmutableMatrix

    def nested(self) -> ImmutableMatrix:
        slope, spread = self.slope, self.spread
        if self.kind == "efficient":
            return inverse(slope)
        if self.kind == "weighted" and not slope.is_square:
            weight, size = _adjugate(spread)
            cofactors, determinant = _adjugate(_around(slope.T, weight))
            return _scaled(cofactors, size / determinant)
        if slope.is_square:  # every weight gives the same estimate
            gain, determinant = _adjugate(slope)
        else:
            cofactors, determinant = _adjugate(matrix_product(slope.T, slope))
            gain = matrix_product(cofactors, slope.T)
        return _scaled(_around(gain, spread), determinant**-2)

    def matrix(self) -> ImmutableMatrix:
        """Factored, where that is short."""
        nested = self.nested()
        if nested.rows > 1 and written_size(nested.flat()) > MAX_FACTORED_NODES:
            return shared(nested)
        return shared(ImmutableMatrix(*nested.shape, factored(nested.flat())))


class SharedMatrix(ImmutableMatrix):
    """A long matrix, into which numbers go by one visit to each shared part."""

    def subs(self, *arguments: Any, **options: Any) -> ImmutableMatrix:
        pairs = [arguments] if len(arguments) == 2 else arguments[0]
        values = {
            Symbol(key) if isinstance(key, str) else key: sympify(value, strict=True)
            for key, value in dict(pairs).items()
            if not isinstance(value, str)
        }
        is_plain = all(key.is_Symbol and value.is_number for key, value in values.items())
        if is_plain and len(values) == len(dict(pairs)):
            return self.xreplace(values)
        return super().subs(*arguments, **options)

    def xreplace(self, rule: Mapping[Any, Any], deep: bool = True) -> ImmutableMatrix:
        @cache
        def replaced(node: Basic) -> Basic:
            if node in rule:
                return sympify(rule[node], strict=True)
            return node.func(*map(replaced, node.args)) if node.args else node

        return shared(ImmutableMatrix(*self.shape, [*map(replaced, self.flat())]))


def shared(matrix: ImmutableMatrix) -> ImmutableMatrix:
    if (size := written_size(matrix.flat())) > MAX_NODES:
        raise NoClosedForm(
            "This form is too large to write out. Give some parameters numbers, or ask for fewer "
            "lags; sw.accuracy gives its numbers."
        )
    return SharedMatrix(*matrix.shape, matrix.flat()) if size > WRITTEN.most // 10 else matrix


def inverse(matrix: ImmutableMatrix) -> ImmutableMatrix:
    cofactors, determinant = _adjugate(matrix)
    return _scaled(cofactors, 1 / determinant)


def _adjugate(matrix: ImmutableMatrix) -> tuple[ImmutableMatrix, Expr]:
    """The inverse times the determinant, and the determinant."""
    if matrix.rows > MAX_INVERTED:
        raise NoClosedForm(
            f"This form inverts a matrix of {matrix.rows} rows, past the limit of {MAX_INVERTED}. "
            "Give some parameters numbers, or ask for fewer lags."
        )
    entries, whole = matrix.tolist(), tuple(range(matrix.rows))

    def without(indices: tuple[int, ...], at: int) -> tuple[int, ...]:
        return indices[:at] + indices[at + 1 :]

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Expr:
        if not rows:
            return S.One
        terms = (
            Mul((-1) ** at, entries[rows[0]][column], minor(rows[1:], without(columns, at)))
            for at, column in enumerate(columns)
        )
        return Add(*terms)

    if (determinant := minor(whole, whole)) == 0:
        raise singular()
    cofactors = (
        (-1) ** (i + j) * minor(without(whole, j), without(whole, i)) for i in whole for j in whole
    )
    return ImmutableMatrix(len(whole), len(whole), [*cofactors]), determinant


def matrix_product(left: ImmutableMatrix, right: ImmutableMatrix) -> ImmutableMatrix:
    rows, columns = left.tolist(), list(zip(*right.tolist(), strict=True))
    entries = [dot(row, column) for row in rows for column in columns]
    return ImmutableMatrix(len(rows), len(columns), entries)


def _around(outer: ImmutableMatrix, inner: ImmutableMatrix) -> ImmutableMatrix:
    whole = reduce(matrix_product, (outer, inner, outer.T))
    return ImmutableMatrix(whole.rows, whole.rows, lambda i, j: whole[min(i, j), max(i, j)])


def _scaled(matrix: ImmutableMatrix, factor: Expr) -> ImmutableMatrix:
    return ImmutableMatrix(*matrix.shape, [entry * factor for entry in matrix.flat()])
