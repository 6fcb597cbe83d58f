"""The one check of all that a job will write, before it starts. A long run must not find out at its end."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, filterfalse
from pathlib import Path

from calab.errors import CalabError
from calab.formats import films, image, plaintext, saved_world
from calab.formats.files import check_writable
from calab.lab.fate import states_ahead
from calab.lab.looks import Look
from calab.saving import check_saving, save
from calab.world import World


def check_files(*wanted: tuple[Path | None, str]) -> None:
    """Each file that is asked for has its suffix, can be written, and is not one of the others."""
    for path, suffix in wanted:
        if path:
            if not path.name.lower().endswith(suffix):
                raise CalabError(f"this file's name must end in {suffix}", path)
            check_writable(path)
    _check_apart([path for path, _ in wanted if path])


@dataclass(frozen=True)
class RunOutputs:
    stills: Sequence[Path]
    """Of the last generation."""
    recordings: Sequence[Path]
    census: Path | None
    lives: Path | None
    checkpoint: Path | None
    scale: int
    form: str | None
    look: Look | None = None
    rate: int = films.FRAMES_A_SECOND

    def check(self, world: World, steps: int) -> None:
        check_files((self.census, ".csv"), (self.lives, ".csv"), (self.checkpoint, saved_world.SUFFIX))
        if self.look:
            self.look.frame_for(world)
        for path in self.stills:
            check_saving(world.size, path, self.scale, self.form, world.space.is_plane)
            if path.suffix.lower() in plaintext.SUFFIXES and _highest_state(world, steps) > 1:
                raise CalabError(
                    f"a .cells file holds only states 0 and 1, and {world.rule.name} has more. Use .rle.", path
                )
        for path in self.recordings:
            if self.checkpoint and not films.is_series(path):
                raise CalabError("a recording in one file cannot be resumed. With a checkpoint, record a series.", path)
        _check_apart([*self.stills, *self.recordings])

    @property
    def locked(self) -> list[Path]:
        """Those that are added to, and any saved world that is there, which might be another run's checkpoint."""
        worlds = [path for path in self.stills if path.suffix.lower() == saved_world.SUFFIX and path.exists()]
        return [*filter(None, (self.checkpoint, self.census, self.lives)), *filterfalse(self._is_checkpoint, worlds)]

    def write_stills(self, world: World) -> None:
        """One that fails does not keep the others from being written."""
        failures = []
        for path in self.stills:
            try:
                if self.look and path.suffix.lower() in image.SUFFIXES:
                    self.look.save(world, path)
                elif not self._is_checkpoint(path):
                    save(world.contents, path, self.scale, self.form)
            except CalabError as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def _is_checkpoint(self, path: Path) -> bool:
        return self.checkpoint is not None and _same_file(path, self.checkpoint)


def _highest_state(world: World, steps: int) -> int:
    """That the last generation may hold, as far as can be known now."""
    if steps:
        return int(world.rule.state_of[states_ahead(world) or [0]].max())
    return int(world.rule.state_of[world.state_counts.nonzero()].max())


def _check_apart(paths: Iterable[Path]) -> None:
    for one, other in combinations(paths, 2):
        if _same_file(one, other) or _is_frame_of(one, other) or _is_frame_of(other, one):
            raise CalabError("two outputs would go to this one file. Give each a name of its own.", other)


def _same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.normcase(one.resolve()) == os.path.normcase(other.resolve())


def _is_frame_of(path: Path, series: Path) -> bool:
    name = films.frame_path(path, 0) if films.is_series(path) else path
    generations = map(int, re.findall(r"[0-9]{1,19}", name.name))
    return films.is_series(series) and any(_same_file(name, films.frame_path(series, each)) for each in generations)
