"""Text to SymPy, by a walk over Python's syntax tree. Nothing in the text is ever run."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import TypeGuard

import sympy
from sympy import Add, And, Expr, Mul, Or, S, Symbol
from sympy.logic.boolalg import Boolean

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.operations import FUNCTIONS, StrayComma, call, checked, piecewise, power
from symwiener.model.spelling import Atom, to_python

BATCH = 64  # terms added between checks, since a long sum of fractions can grow without bound
_RELATIONS = {ast.Lt: sympy.Lt, ast.LtE: sympy.Le, ast.Gt: sympy.Gt, ast.GtE: sympy.Ge}
_CONNECTIVES = {ast.BitAnd: And, ast.And: And, ast.BitOr: Or, ast.Or: Or}
_CASES = "Piecewise takes pairs, as in Piecewise((0, x < 0), (x, True))"
_NOT_FINITE = ("nan", "inf", "infinity", "oo")


def read(text: str) -> Expr:
    source, atoms = to_python(text)
    if not source:
        raise SymwienerError("it is empty")
    try:
        tree = ast.parse(source, mode="eval").body
    except SyntaxError:
        raise SymwienerError("it is incomplete; look for a missing term or operator") from None
    except (RecursionError, MemoryError):  # how Python's parser reports an endless chain
        raise limits.NESTING.error() from None
    limits.CALLS.check(sum(_cost(node, atoms) for node in ast.walk(tree)))
    try:
        return _Reader(atoms).value(tree, 0)
    except StrayComma:
        decimal = re.search(r"(\d+),(\d+)", text)
        if decimal:
            advice = f"write {decimal[1]}.{decimal[2]} for {decimal[0]}"
            raise SymwienerError(f"it has a decimal comma; {advice}") from None
        raise


def _cost(node: ast.AST, atoms: dict[str, Atom]) -> int:
    """What counts against the limit on calls. A call counts once for each setting."""
    match node:
        case ast.Call(ast.Name(placeholder), args) if atoms[placeholder] != "Float":
            return max(sum(not isinstance(arg, ast.Tuple) for arg in args) - 1, 1)
        case ast.Compare(ops=ops):
            return len(ops)
        case ast.BinOp(left, ast.Mult() | ast.Div() | ast.Pow(), right):
            return _is_sum(left) + _is_sum(right)
    return 0


def _is_sum(node: ast.expr) -> TypeGuard[ast.BinOp]:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)


@dataclass(frozen=True)
class _Reader:
    atoms: dict[str, Atom]

    def value(self, node: ast.expr, depth: int) -> Expr:
        limits.NESTING.check(depth)
        match node:
            case ast.Name(placeholder):
                return _leaf(self.atoms[placeholder])
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                terms = (self.product(term, sign, depth) for term, sign in _terms(node))
                total = S.Zero
                while batch := list(islice(terms, BATCH)):
                    total = checked(Add(total, *batch))
                return total
            case ast.BinOp(op=ast.Mult() | ast.Div()) | ast.UnaryOp():
                return self.product(node, 1, depth - 1)
            case ast.BinOp(base, ast.Pow(), exponent):
                return power(self.value(base, depth + 1), self.value(exponent, depth + 1))
            case ast.Call(ast.Name(placeholder), args, []):
                return self.call(str(self.atoms[placeholder]), args, depth + 1)
            case ast.Tuple([_, *_]):
                raise StrayComma("a comma belongs only between the arguments of a function")
            case ast.Compare() | ast.BoolOp() | ast.Constant() | ast.BinOp():
                raise SymwienerError(f"a condition is not a number; {_CASES}")
        raise SymwienerError("it is incomplete; look for a missing term or operator")

    def product(self, node: ast.expr, sign: int, depth: int) -> Expr:
        """All factors at once, since SymPy would multiply 2*(x + 1) out if they came in pairs."""
        factors, pending = [S(sign)], [(node, False)]
        while pending:
            node, inverted = pending.pop()
            match node:
                case ast.BinOp(left, ast.Mult() | ast.Div() as op, right):
                    pending += [(right, inverted != isinstance(op, ast.Div)), (left, inverted)]
                case ast.UnaryOp(op, operand):
                    factors[0] *= -1 if isinstance(op, ast.USub) else 1
                    pending.append((operand, inverted))
                case _:
                    factor = self.value(node, depth + 1)
                    factors.append(power(factor, S.NegativeOne) if inverted else factor)
        return checked(Mul(*factors))

    def call(self, word: str, args: list[ast.expr], depth: int) -> Expr:
        if word.lower() == "piecewise":
            return piecewise([self.case(arg, depth) for arg in args])
        return call(word, [self.value(arg, depth) for arg in args])

    def case(self, node: ast.expr, depth: int) -> tuple[Expr, Boolean]:
        match node:
            case ast.Tuple([value, condition]):
                return self.value(value, depth), self.condition(condition, depth)
        raise StrayComma(_CASES)

    def condition(self, node: ast.expr, depth: int) -> Boolean:
        limits.NESTING.check(depth)
        match node:
            case ast.Constant(True):
                return sympy.true
            case ast.Compare(first, ops, rest):
                sides = pairwise(self.value(side, depth + 1) for side in (first, *rest))
                return And(*(_RELATIONS[type(op)](*s) for op, s in zip(ops, sides, strict=True)))
            case ast.BoolOp(op, parts):
                return _CONNECTIVES[type(op)](*(self.condition(p, depth + 1) for p in parts))
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as op, right):
                both = (self.condition(part, depth + 1) for part in (left, right))
                return _CONNECTIVES[type(op)](*both)
        raise SymwienerError(f"a condition compares with <, <=, > or >=; {_CASES}")


def _terms(node: ast.expr) -> Iterator[tuple[ast.expr, int]]:
    """The terms of a sum with their signs, by a loop: a long FIR filter is a very deep tree."""
    while _is_sum(node):
        yield node.right, -1 if isinstance(node.op, ast.Sub) else 1
        node = node.left
    yield node, 1


def _leaf(atom: Atom) -> Expr:
    if not isinstance(atom, str):
        return atom
    if atom.lower() in _NOT_FINITE:
        raise SymwienerError(f"{atom} is not a finite number")
    if atom in FUNCTIONS:
        raise SymwienerError(f"{atom} is a function; write {atom}(...)")
    return sympy.pi if atom == "pi" else Symbol(atom)


def is_plain_word(name: str) -> bool:
    """Whether the bare name reads back as a parameter."""
    special = name in FUNCTIONS or name in ("pi", "and", "or", "True")
    return not (special or name.lower() in _NOT_FINITE)
