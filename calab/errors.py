"""What calab says when its input is wrong."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from os import PathLike


class CalabError(ValueError):
    """Bad input. The message is whole: fronts show it as it is, with no traceback."""

    def __init__(self, cause: str, file: str | PathLike[str] | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause = cause
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = []
        if self.file:
            place.append(str(self.file))
        if self.line:
            place.append(f"line {self.line}")
        return f"{', '.join(place)}: {self.cause}" if place else self.cause


class RunFailed(CalabError):
    """The input was good, but the work could not be finished."""


class OutOfRoom(RunFailed):
    """A growing world has reached the limit of memory. It stands whole at its last generation."""


class CalabWarning(UserWarning):
    """Something the user should hear about, though the run goes on."""


def unknown(what: str, name: str, known: Iterable[str], otherwise: str = "") -> str:
    """A sentence saying that `name` is no known `what`, with the nearest one, or else all of them."""
    spellings = {option.lower(): option for option in known}
    if close := get_close_matches(name.lower(), spellings, n=1):
        advice = f"Did you mean '{spellings[close[0]]}'?"
    elif otherwise:
        advice = otherwise
    elif spellings:
        advice = f"Choose from: {', '.join(spellings.values())}."
    else:
        advice = "There are none."
    return f"there is no {what} '{name}'. {advice}"


@contextmanager
def in_file(file: str | PathLike[str] | None, line: int | None = None) -> Iterator[None]:
    """Names the file in errors that do not say where they are, the system's own included."""
    try:
        yield
    except CalabError as error:
        if error.file or (error.line and not file):
            raise
        raise type(error)(error.cause, file, error.line or line) from None
    except OSError as error:
        raise CalabError(error.strerror or str(error), file) from None
