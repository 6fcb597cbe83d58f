"""The `State` as machine code sees it: one address, with arrays that are quick to index.

numba passes a tuple by value: for the `State`, some 150 words at every call, which are slow to compile. It also tests
every index for being negative, which is slow to compile too, and keeps a loop that looks at neighbours off vectors.
"""

import operator
from collections.abc import Sequence

from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_builtin, lower_getattr_generic, models, register_model
from numba.np import arrayobj

from calab.worldtypes.hollow.machine import Builder, Typed, Value, address_of


class Forward(types.Array):  # type: ignore[misc]
    """A contiguous array that is never indexed from its end."""

    def __init__(self, dtype: types.Type, ndim: int) -> None:
        super().__init__(dtype, ndim, "C", name=f"Forward({dtype}, {ndim})")

    def copy(self, ndim: int | None = None, **others: object) -> "Forward":
        """numba's way to get the type of a row or a slice."""
        return Forward(self.dtype, ndim or self.ndim)


register_model(Forward)(models.ArrayModel)


def _get(context: BaseContext, builder: Builder, signature: Signature, arguments: Sequence[Value]) -> Value:
    if isinstance(signature.return_type, types.Array):
        is_tuple = isinstance(signature.args[1], types.BaseTuple)
        part = arrayobj.getitem_array_tuple if is_tuple else arrayobj.getitem_arraynd_intp
        return part(context, builder, signature, arguments)
    return context.unpack_value(builder, signature.return_type, address_of(context, builder, signature, arguments))


def _set(context: BaseContext, builder: Builder, signature: Signature, arguments: Sequence[Value]) -> None:
    item = signature.args[0].dtype
    value = context.cast(builder, arguments[2], signature.args[2], item)
    context.pack_value(builder, item, value, address_of(context, builder, signature, arguments))


for _index in (types.Integer, types.BaseTuple):
    lower_builtin(operator.getitem, Forward, _index)(_get)
    lower_builtin(operator.setitem, Forward, _index, types.Any)(_set)


class Reference(types.Type):  # type: ignore[misc]
    def __init__(self, members: types.NamedTuple) -> None:
        self.members = members
        super().__init__(f"Reference({members.instance_class.__name__})")

    @property
    def key(self) -> types.NamedTuple:
        return self.members

    def __hash__(self) -> int:
        return hash(self.name)


@register_model(Reference)
class _ReferenceModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: models.DataModel, kind: Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.members).get_value_type().as_pointer())


@infer_getattr
class _Members(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> types.Type:
        member = kind.members[kind.members.fields.index(name)]
        return Forward(member.dtype, member.ndim) if isinstance(member, types.Array) else member


def _member(context: BaseContext, builder: Builder, kind: Reference, address: Value, name: str) -> Value:
    return builder.load(cgutils.gep_inbounds(builder, address, 0, kind.members.fields.index(name)))


def _refer(typing: object, members: types.NamedTuple) -> Typed:
    def emit(context: BaseContext, builder: Builder, signature: Signature, arguments: Sequence[Value]) -> Value:
        return cgutils.alloca_once_value(builder, arguments[0])

    return Reference(members)(members), emit


lower_getattr_generic(Reference)(_member)
by_reference = intrinsic(_refer)
"""(tuple): it is good until the caller returns."""
