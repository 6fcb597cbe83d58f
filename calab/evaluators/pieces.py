"""Compiling a big program once, and not once for each level of its calls.

numba optimises every function and makes machine code of it, together with all that it calls. So a leaf that lies eight
calls deep is compiled nine times. A piece is only lowered. The entry links all the pieces, and is optimised alone.

A piece is plain loops over numbers and arrays. It cannot be called from Python, or by itself.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags
from numba.core.compiler_machinery import PassManager
from numba.core.registry import CPUDispatcher

from calab.evaluators.base import Function
from calab.evaluators.compilable import Options

_NEEDLESS = {"InlineClosureLikes", "InlineOverloads", "NopythonRewrites", "DeadBranchPrune", "RewriteSemanticConstants"}
"""Passes for closures, comprehensions, array expressions and tests of type."""


class Piece(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Function, options: Options) -> None:
        super().__init__(function, targetoptions={**options, "nopython": True}, pipeline_class=_OnlyLowering)

    def get_call_template(self, arguments: tuple[types.Type, ...], named: dict[str, types.Type]) -> Any:
        return super().get_call_template(tuple(map(_general, arguments)), named)

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result


def _general(kind: types.Type) -> types.Type:
    """One version of a piece serves all constants, and all short whole numbers."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.bitwidth < 64 else kind


class _OnlyLowering(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Function) -> Any:
        context = self.state.targetctx
        library = self.state.library = _Unlinked(context.codegen(), function.__name__)
        self.state.flags = _QuickFlags(self.state.flags)
        self.state.flags.no_compile = True
        with _hurrying():
            result = super().compile_extra(function)
        # numba looks a callee up by its entry point, which can be any key.
        context.insert_user_function(library, result.fndesc, [library, *library.needed])
        return result._replace(entry_point=library)

    def define_pipelines(self) -> list[PassManager]:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [(kind, about) for kind, about in pipeline.passes if kind.__name__ not in _NEEDLESS]
        pipeline.finalize()
        return [pipeline]


@contextmanager
def _hurrying() -> Iterator[None]:
    """numba tries every overload of an operator each time that it meets one. Here it remembers which one fitted.

    It holds its compiler's lock meanwhile, so no other compile is affected.
    """
    if "get_call_type" in vars(types.Function):  # this piece is called by another
        yield
        return
    known: dict[object, Any] = {}
    resolve = types.Function.get_call_type

    def remembering(function: types.Function, context: object, arguments: Any, named: dict[str, Any]) -> Any:
        key = function, tuple(arguments), tuple(dict(named).items())
        if key not in known:
            known[key] = resolve(function, context, arguments, named)
        return known[key]

    was_collecting = gc.isenabled()
    gc.disable()
    types.Function.get_call_type = remembering
    try:
        yield
    finally:
        del types.Function.get_call_type
        if was_collecting:
            gc.enable()


class _QuickFlags(Flags):  # type: ignore[misc]
    """They are in the key of every look-up of an operator, and numba's own take a tenth of the time to compare."""

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _QuickFlags) and self._values == other._values


class _Unlinked(JITCodeLibrary):  # type: ignore[misc]
    @property
    def needed(self) -> list[JITCodeLibrary]:
        """The code of all that it calls, at any depth."""
        return list(dict.fromkeys(self._linking_libraries))

    def add_llvm_module(self, module: Any) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True
