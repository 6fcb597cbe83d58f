"""Python that came inside a saved world is someone else's program. It runs only once the user has said yes."""

from collections.abc import Callable
from pathlib import Path

from calab.rules import storage
from calab.rules.languages import is_sandboxed
from calab.rules.record import Rule


class Trust:
    """`ask` is given the name of a file, and says whether the user lets its code run."""

    def __init__(self, ask: Callable[[str], bool]) -> None:
        self._ask = ask
        self._doubted: set[str] = set()
        """The texts that would need a yes."""

    def loaded(self, rule: Rule, granted: bool) -> None:
        """Takes note of a saved world's rule. `granted` says that the user has let that file's code run."""
        if rule.source is None:
            return
        if granted or storage.trusted_path(rule.source):
            self._doubted.discard(rule.source)
        else:
            self._doubted.add(rule.source)

    def covers(self, rule: Rule) -> bool:
        """Whether its text is the user's own, or has had its yes."""
        return rule.source not in self._doubted

    def allows(self, rule: Rule) -> bool:
        """Whether its text may run now, to make it with other settings. If need be, the user is asked."""
        if self.covers(rule) or rule.path is None or not self.needs_a_yes(rule.source, rule.path):
            return True
        return self.ask(rule.source, rule.path)

    def needs_a_yes(self, source: str | None, path: Path) -> bool:
        """For a stranger's text, or one that was edited from it: whether it could do harm."""
        return source is not None and not is_sandboxed(path)

    def ask(self, source: str | None, path: Path) -> bool:
        """A yes holds for that very text from then on."""
        granted = self._ask(path.name)
        if granted and source is not None:
            self._doubted.discard(source)
        return granted
