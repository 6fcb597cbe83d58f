"""Short vectors for machine code. numba puts long loops on vectors by itself, but not the dozen units of a brain.

Lanes take arithmetic with each other, and with a number on their right, which stands for itself in every lane. Each
lane is worked out just as a number would be, so no result depends on how wide the processor's own vectors are.
"""

import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from calab.worldtypes.hollow.machine import Builder, Typed, Value, address_of

_ON_REALS = {operator.add: "fadd", operator.mul: "fmul", operator.truediv: "fdiv"}
_ON_WHOLES = {
    operator.add: "add",
    operator.mul: "mul",
    operator.rshift: "ashr",
    operator.lshift: "shl",
    operator.and_: "and_",
}
_BOUNDS = {min: "<", max: ">"}


def _vector(element: object, count: int) -> Any:
    """Through numba, or the code's fingerprint would lead into llvmlite's caches, and differ between processes."""
    return cgutils.ir.VectorType(element, count)


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: types.Number, count: int) -> None:
        self.dtype = dtype
        self.count = count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: models.DataModel, kind: Lanes) -> None:
        super().__init__(manager, kind, _vector(manager.lookup(kind.dtype).get_value_type(), kind.count))


def _spread(builder: Builder, value: Value, count: int) -> Value:
    empty = _vector(value.type, count)(None)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, empty, _vector(cgutils.int32_t, count)(None))


def _operate(
    operation: Any, context: BaseContext, builder: Builder, signature: Signature, arguments: Sequence[Value]
) -> Value:
    kind, other = signature.args
    left, right = arguments
    if not isinstance(other, Lanes):
        right = _spread(builder, context.cast(builder, right, other, kind.dtype), kind.count)
    is_real = kind.dtype == types.float64
    if operation in _BOUNDS:
        compare = builder.fcmp_ordered if is_real else builder.icmp_signed
        return builder.select(compare(_BOUNDS[operation], left, right), left, right)
    return getattr(builder, (_ON_REALS if is_real else _ON_WHOLES)[operation])(left, right)


for _operation in {*_ON_REALS, *_ON_WHOLES, *_BOUNDS}:
    type_callable(_operation)(lambda context: lambda left, right: left if isinstance(left, Lanes) else None)
    lower_builtin(_operation, Lanes, types.Any)(partial(_operate, _operation))


def _load(typing: object, array: types.Array, at: types.Type, count: types.IntegerLiteral) -> Typed:
    def emit(context: BaseContext, builder: Builder, signature: Signature, arguments: Sequence[Value]) -> Value:
        vector = context.get_value_type(signature.return_type)
        address = address_of(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=8)

    return Lanes(array.dtype, count.literal_value)(array, at, count), emit


def _store(typing: object, array: types.Array, at: types.Type, lanes: Lanes, count: types.IntegerLiteral) -> Typed:
    def emit(context: BaseContext, builder: Builder, signature: Signature, arguments: Sequence[Value]) -> None:
        wanted = _vector(cgutils.int32_t, count.literal_value)(list(range(count.literal_value)))
        vector = builder.shuffle_vector(arguments[2], arguments[2], wanted)
        address = address_of(context, builder, signature, arguments)
        builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=8)

    return types.void(array, at, lanes, count), emit


def _convert(typing: object, lanes: Lanes) -> Typed:
    is_real = lanes.dtype == types.float64

    def emit(context: BaseContext, builder: Builder, signature: Signature, arguments: Sequence[Value]) -> Value:
        instruction = builder.fptosi if is_real else builder.sitofp
        return instruction(arguments[0], context.get_value_type(signature.return_type))

    return Lanes(types.int64 if is_real else types.float64, lanes.count)(lanes), emit


def _which_lack(typing: object, array: types.Array, at: types.Type, bits: types.Type) -> Typed:
    def emit(context: BaseContext, builder: Builder, signature: Signature, arguments: Sequence[Value]) -> Value:
        eight = _vector(cgutils.int8_t, 8)
        address = builder.bitcast(address_of(context, builder, signature, arguments), eight.as_pointer())
        mask = _spread(builder, builder.trunc(arguments[2], cgutils.int8_t), 8)
        lack = builder.icmp_unsigned("==", builder.and_(builder.load(address, align=1), mask), eight(None))
        return builder.zext(builder.bitcast(lack, cgutils.int8_t), cgutils.intp_t)

    return types.int64(array, at, types.int64), emit


load_lanes = intrinsic(prefer_literal=True)(_load)
"""(array, index, count): a constant count of items from there on."""
store_lanes = intrinsic(prefer_literal=True)(_store)
"""(array, index, lanes, count): the first so many."""
converted = intrinsic(_convert)
"""(lanes): reals as whole numbers, cut towards 0, or whole numbers as reals."""
which_lack = intrinsic(_which_lack)
"""(bytes, index, bits): a bit for each of the eight bytes from there on, set if it has none of those bits."""
