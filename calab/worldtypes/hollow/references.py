"""A named tuple that machine code hands on as one address.

numba passes a tuple by value: for the `State`, some 150 words at every call, which are slow to compile.
"""

from collections.abc import Sequence

from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

from calab.worldtypes.hollow.machine import Builder, Typed, Value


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
class _Address(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: models.DataModel, kind: Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.members).get_value_type().as_pointer())


@infer_getattr
class _Members(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> types.Type:
        return kind.members[kind.members.fields.index(name)]


def _member(context: BaseContext, builder: Builder, kind: Reference, address: Value, name: str) -> Value:
    return builder.load(cgutils.gep_inbounds(builder, address, 0, kind.members.fields.index(name)))


def _refer(typing: object, members: types.NamedTuple) -> Typed:
    def emit(context: BaseContext, builder: Builder, signature: Signature, arguments: Sequence[Value]) -> Value:
        return cgutils.alloca_once_value(builder, arguments[0])

    return Reference(members)(members), emit


lower_getattr_generic(Reference)(_member)
by_reference = intrinsic(_refer)
"""(tuple): it is good until the caller returns."""
