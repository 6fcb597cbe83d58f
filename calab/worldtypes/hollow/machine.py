"""The few machine instructions that Python has no words for."""

from typing import Any

from numba import types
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


atomic_add, atomic_swap = _atomic("add"), _atomic("xchg")
"""(array, index, value): each returns what was there before."""
atomic_load = intrinsic(_load)
call_address = intrinsic(_call)
"""(address, array, number): calls a C function of a pointer and a whole number."""
