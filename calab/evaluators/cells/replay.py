"""Machine code knows no lines, so the calls among which one failed are made again as plain Python."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from calab import blame
from calab.engine.automaton import Cells
from calab.errors import CalabError
from calab.evaluators.base import FailedPartWay, Function
from calab.evaluators.cells.arguments import Arguments, Visit
from calab.evaluators.workspace import Workspace


def explained(
    error: Exception, arguments: Arguments, visits: Iterable[Visit], padded: Cells, work: Workspace, done: int
) -> FailedPartWay:
    """The first of these visits to fail, or else the error as it came."""
    faults = (_fault_at(arguments.function, visit, arguments.at(visit, padded, work)) for visit in visits)
    fault = next(filter(None, faults), None) or blame.placed(error, arguments.function)
    return FailedPartWay(fault.cause, fault.file, fault.line, done)


def is_explained(error: Exception) -> bool:
    """For an error in compiling: whether it names a line of the user's already, rather than one of the loop's."""
    return isinstance(error, CalabError) and error.file != "<string>"


def _fault_at(function: Function, visit: Visit, values: dict[str, Any]) -> CalabError | None:
    file, first_line = blame.place_of(function)
    numbers = {name: np.asarray(value).item() for name, value in values.items() if np.ndim(value) == 0}
    call = partial(function, **values | numbers)
    try:
        result = call()
    except Exception as error:
        cause = blame.explain(error)
        line = blame.line_of(error, file)
    else:
        if blame.as_state(result) is not None:
            return None
        cause = blame.not_a_state(repr(result))
        line = blame.line_of_return(call, file)
    case = blame.describe_case({"x": visit.x, "y": visit.y} | numbers)
    return CalabError(f"{cause}\n{case}", file, line or first_line)
