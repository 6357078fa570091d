"""Two Numba types of eight doubles each, on which a processor works at once.

`Lanes` are eight separate numbers. A `Dual` is a value and seven derivatives, and its arithmetic
applies the chain rule. The loops here are too short for the compiler's own vectoriser to gain.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from symwiener.numeric.predictor.arguments import WIDTH

Lanes: TypeAlias = Any
Dual: TypeAlias = Any

_VECTOR, _BITS = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(ir.IntType(64), WIDTH)
_ZERO, _FUSED = ir.Constant(_VECTOR, [0.0] * WIDTH), ("contract",)


class _Vector(types.Type):
    pass


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES, _DUAL, _REAL = _Vector("Lanes"), _Vector("Dual"), types.float64


def _shuffled(builder: Any, x: Any, order: list[int], following: Any = _ZERO) -> Any:
    return builder.shuffle_vector(x, following, ir.VectorType(ir.IntType(32), WIDTH)(order))


def _first(builder: Any, x: Any) -> Any:
    return _shuffled(builder, x, [0] * WIDTH)


def _rest(builder: Any, x: Any) -> Any:
    return _shuffled(builder, x, [WIDTH, *range(1, WIDTH)])


def _constant(builder: Any, x: Any) -> Any:
    return x if x.type == _VECTOR else builder.insert_element(_ZERO, x, ir.IntType(32)(0))


def _repeated(builder: Any, x: Any) -> Any:
    return x if x.type == _VECTOR else _first(builder, _constant(builder, x))


def _product(builder: Any, a: Any, b: Any) -> Any:
    left = builder.fmul(_first(builder, a), b, flags=_FUSED)
    right = builder.fmul(_rest(builder, a), _first(builder, b), flags=_FUSED)
    return builder.fadd(left, right, flags=_FUSED)


def _operator(name: str, *functions: Callable[..., Any]) -> None:
    def result(a: Any, b: Any) -> Any:
        kinds = {a, b} - {_REAL}
        return kinds.pop() if kinds in ({_LANES}, {_DUAL}) else None

    def lower(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        is_dual = signature.return_type == _DUAL
        if name == "fmul" and signature.args == (_DUAL, _DUAL):
            return _product(builder, *operands)
        widen = _constant if is_dual and name != "fmul" else _repeated
        a, b = (widen(builder, one) for one in operands)
        if name in "<>":  # a NaN on the left gives the right
            return builder.select(builder.fcmp_ordered(name, a, b), a, b)
        return getattr(builder, name)(a, b, flags=_FUSED)

    for function in functions:
        type_callable(function)(lambda context: result)
        for pair in (_Vector, _Vector), (_Vector, _REAL), (_REAL, _Vector):
            lower_builtin(function, *pair)(lower)


def smaller(a: Lanes, b: Lanes) -> Lanes:
    """In each lane."""


def larger(a: Lanes, b: Lanes) -> Lanes:
    """In each lane."""


_operator("fadd", operator.add, operator.iadd)
_operator("fsub", operator.sub, operator.isub)
_operator("fmul", operator.mul, operator.imul)
_operator("<", smaller)
_operator(">", larger)


def _instruction(result: Any, *operands: Any) -> Callable[[Callable[..., Any]], Any]:
    """A function of one operand, or two, from the LLVM code that it emits. None is any type."""

    def define(emit: Callable[..., Any]) -> Any:
        def typed(*given: Any) -> Any:
            kinds = [wanted or kind for wanted, kind in zip(operands, given, strict=True)]
            return result(*kinds), lambda context, builder, _, values: emit(builder, *values)

        if len(operands) == 1:
            return intrinsic(lambda context, x: typed(x))
        return intrinsic(lambda context, x, y: typed(x, y))

    return define


repeated = _instruction(_LANES, _REAL)(_repeated)
constant = _instruction(_DUAL, _REAL)(_constant)
slopes = _instruction(_DUAL, _DUAL)(_rest)  # the same derivatives, and a value of zero


@_instruction(_REAL, _DUAL)
def value(builder: Any, x: Any) -> Any:
    return builder.extract_element(x, ir.IntType(32)(0))


@_instruction(_REAL, None, types.int64)
def lane(builder: Any, x: Any, index: Any) -> Any:
    return builder.extract_element(x, index)


def _places_where(builder: Any, relation: str, index: Any) -> Any:
    every = _VECTOR([float(place) for place in range(WIDTH)])
    bound = _repeated(builder, builder.sitofp(index, ir.DoubleType()))
    return builder.fcmp_ordered(relation, every, bound)


@_instruction(_DUAL, _REAL, types.int64)
def in_lane(builder: Any, x: Any, index: Any) -> Any:
    """Zero in every other."""
    return builder.select(_places_where(builder, "==", index), _repeated(builder, x), _ZERO)


@_instruction(_LANES, _LANES, types.int64)
def up_to(builder: Any, x: Any, index: Any) -> Any:
    """Zero in the lanes after this one."""
    return builder.select(_places_where(builder, "<=", index), x, _ZERO)


@_instruction(_LANES, _LANES, _LANES)
def shifted(builder: Any, x: Any, following: Any) -> Any:
    """Each lane takes the next one's number."""
    return _shuffled(builder, x, list(range(1, WIDTH + 1)), following)


@_instruction(types.boolean, _DUAL)
def is_zero(builder: Any, x: Any) -> Any:
    mask = builder.bitcast(builder.fcmp_unordered("!=", x, _ZERO), ir.IntType(WIDTH))
    return builder.icmp_unsigned("==", mask, mask.type(0))


@_instruction(_REAL, _LANES)
def least(builder: Any, x: Any) -> Any:
    for half in (4, 2, 1):
        other = _shuffled(builder, x, [place ^ half for place in range(WIDTH)])
        x = builder.select(builder.fcmp_ordered("<", other, x), other, x)
    return builder.extract_element(x, ir.IntType(32)(0))


@_instruction(_LANES, _LANES)
def magnitude(builder: Any, x: Any) -> Any:
    bits = builder.and_(builder.bitcast(x, _BITS), _BITS([2**63 - 1] * WIDTH))
    return builder.bitcast(bits, _VECTOR)


@_instruction(_LANES, _LANES)
def square_root(builder: Any, x: Any) -> Any:
    kind, name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.sqrt.v{WIDTH}f64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [x])


@_instruction(_LANES, _LANES)
def sign(builder: Any, x: Any) -> Any:
    is_negative = builder.fcmp_ordered("<", x, _ZERO)
    return builder.select(is_negative, _VECTOR([-1.0] * WIDTH), _VECTOR([1.0] * WIDTH))


@_instruction(_LANES, _LANES)
def as_exponent(builder: Any, x: Any) -> Any:
    """The number whose exponent field is the last bits of x."""
    return builder.bitcast(builder.shl(builder.bitcast(x, _BITS), _BITS([52] * WIDTH)), _VECTOR)


@_instruction(_REAL, _REAL)
def rough_log(builder: Any, x: Any) -> Any:
    """To 0.06, from the bits of a positive number."""
    bits = builder.sitofp(builder.bitcast(x, ir.IntType(64)), x.type)
    return builder.fsub(builder.fmul(bits, x.type(0.693147 / 2**52)), x.type(1023 * 0.693147))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


@intrinsic
def load(context: Any, row: Any, start: Any) -> Any:
    """Lanes from a contiguous row, which must be long enough."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _LANES(row, types.intp), emit


@intrinsic
def store(context: Any, row: Any, start: Any, x: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(row, types.intp, x), emit


@intrinsic
def duals(context: Any, array: Any) -> Any:
    """A view of a contiguous array, whose last axis becomes the lanes of a dual."""
    kind = types.Array(_DUAL, array.ndim - 1, "C", aligned=False)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source = context.make_array(array)(context, builder, values[0])
        view = context.make_array(kind)(context, builder)
        context.populate_array(
            view,
            data=builder.bitcast(source.data, view.data.type),
            shape=cgutils.unpack_tuple(builder, source.shape)[:-1],
            strides=cgutils.unpack_tuple(builder, source.strides)[:-1],
            itemsize=8 * WIDTH,
            meminfo=None,
        )
        return view._getvalue()

    return kind(array), emit
