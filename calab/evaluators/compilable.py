"""A function that is marked for compiling. The translator knows it by this, and so need not know its callers."""

from collections.abc import Mapping

from calab.evaluators.base import Function

Options = Mapping[str, object]
"""numba's."""


class Compilable:
    def __init__(self, function: Function, options: Options) -> None:
        self.function = function
        self.options = options
