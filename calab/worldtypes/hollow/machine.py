"""The few machine instructions that Python has no words for."""

import ctypes
import sys
from functools import cache
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, arguments[0]).data, [arguments[1]])


def _atomic(operation: str) -> Any:
    def typed(typing: Any, array: Any, at: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.atomic_rmw(operation, _item(context, builder, signature, arguments), arguments[2], "seq_cst")

        return types.int64(array, types.int64, types.int64), emit

    return intrinsic(typed)


def _load(typing: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_item(context, builder, signature, arguments), "seq_cst", 8)

    return types.int64(array, types.int64), emit


def _call(typing: Any, address: Any, array: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[1]).data
        kind = types.ExternalFunctionPointer(types.int64(types.CPointer(array.dtype), types.int64), get_pointer=int)
        return builder.call(
            builder.inttoptr(arguments[0], context.get_function_pointer_type(kind)), [data, arguments[2]]
        )

    return types.int64(types.int64, array, types.int64), emit


def _prefetch(typing: Any, array: Any, at: Any, length: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        items, whole = context.make_array(array)(context, builder, arguments[0]), context.get_value_type(types.int32)
        start = builder.bitcast(items.data, cgutils.voidptr_t)
        start = builder.gep(start, [builder.mul(arguments[1], builder.extract_value(items.strides, 0))])
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [start.type, whole, whole, whole])
        instruction = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        zero, line = arguments[1].type(0), arguments[1].type(64)
        with cgutils.for_range_slice(builder, zero, arguments[2], line) as (offset, _):
            builder.call(instruction, [builder.gep(start, [offset]), whole(0), whole(2), whole(1)])

    return types.void(array, types.int64, types.int64), emit


@cache
def yield_address() -> int:
    """Of the C function by which a thread offers its core to another."""
    function = ctypes.CDLL("kernel32").SwitchToThread if sys.platform == "win32" else ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value or 0


atomic_add, atomic_swap = _atomic("add"), _atomic("xchg")
"""(array, index, value): each returns what was there before."""
atomic_load = intrinsic(_load)
prefetch = intrinsic(_prefetch)
"""(array, index, bytes): starts to bring array[index] into the cache."""
call_address = intrinsic(_call)
"""(address, array, number): calls a C function of a pointer and a whole number."""
