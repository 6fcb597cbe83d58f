"""Moving pictures, written a frame at a time. Each writer takes its file's place only when it is closed."""

import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calab import formats
from calab.errors import CalabError, in_file
from calab.formats.files import replacing, replacing_path
from calab.formats.records import Palette, Pattern

FRAMES_A_SECOND = 25
"""GIF counts in hundredths of a second, and this divides evenly."""
MOST_FRAMES_A_SECOND = 50
"""Browsers slow down a GIF that has more."""
_STAYS = 1
"""GIF's code for a frame that remains under the next."""

AddFrame = Callable[[NDArray[np.uint8], Palette, int], None]
"""Takes the cells, their colours and their generation."""

NUMBER = re.compile(r"\{(?::0?\d*d?)?\}|%0\d+d|%\d*d(?![^\W\d_])")
"""Where a series' name wants the generation: {} or, as other programs write it, {:05d} or %05d. Not `50%dense`."""


@contextmanager
def gif(path: Path, size: tuple[int, int], rate: int) -> Iterator[AddFrame]:
    if max(size) > 65535:
        raise CalabError("a GIF holds at most 65,535 pixels each way", path)
    with replacing(path) as file:
        encoder = GifEncoder(rate)
        yield lambda cells, palette, generation: file.writelines(encoder.frame(cells, palette))
        file.write(b";")


class GifEncoder:
    """Where it saves room, a frame leaves out the pixels that stay as they were."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._frames = 0
        self._first_colours = b""
        self._last: tuple[NDArray[np.uint8], bytes] | None = None

    def frame(self, cells: NDArray[np.uint8], palette: Palette) -> list[bytes]:
        from PIL import GifImagePlugin, Image

        colours = palette.tobytes()
        pixels = cells
        options: dict[str, Any] = {}
        if self._last and self._last[1] == colours:
            pixels, options = _changes(self._last[0], cells)
        self._last = cells.copy(), colours
        picture = Image.fromarray(pixels)
        picture.putpalette(colours)
        header: list[bytes] = []
        if not self._frames:
            self._first_colours = colours
            header, _ = GifImagePlugin.getheader(picture, info={"loop": 0, "optimize": False})
        # GIF counts in hundredths of a second, so frames take turns to be the longer.
        hundredths = 100 * (self._frames + 1) // self._rate - 100 * self._frames // self._rate
        self._frames += 1
        own_colours = colours != self._first_colours
        data = GifImagePlugin.getdata(
            picture, duration=10 * hundredths, disposal=_STAYS, include_color_table=own_colours, **options
        )
        return [*header, *data]


def _changes(before: NDArray[np.uint8], now: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], dict[str, int]]:
    """The pixels to write, and their options. The fewer runs they make, the better they pack."""
    from PIL import Image

    changed = before != now
    counts = Image.fromarray(now).histogram(Image.fromarray(changed))
    if 0 not in counts:
        return now, {}
    clear = counts.index(0)
    changes = np.where(changed, now, np.uint8(clear))
    return (changes, {"transparency": clear}) if _runs(changes) < _runs(now) else (now, {})


def _runs(pixels: NDArray[np.uint8]) -> int:
    return int(np.count_nonzero(pixels[:, 1:] != pixels[:, :-1]))


@contextmanager
def mp4(path: Path, size: tuple[int, int], rate: int) -> Iterator[AddFrame]:
    try:
        import imageio_ffmpeg
    except ImportError:
        raise CalabError("MP4 needs the `video` extra. In calab's folder: pip install '.[video]'", path) from None
    width, height = size
    even_size = f"{width + width % 2}x{height + height % 2}"  # as players require. Padded, never stretched.
    padding = (0, height % 2), (0, width % 2)
    raw = f"-f rawvideo -pix_fmt rgb24 -s {even_size} -r {rate} -i -"
    video = "-vcodec libx264 -pix_fmt yuv420p -crf 12 -preset veryfast -f mp4"
    with replacing_path(path) as draft:
        # Not through imageio's writer, which never looks at how ffmpeg ended.
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *raw.split(), *video.split(), str(draft)]
        # Its own session keeps Ctrl-C from it. On Windows, its own group does.
        own_group = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        with subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, start_new_session=True, creationflags=own_group
        ) as ffmpeg:

            def add(cells: NDArray[np.uint8], palette: Palette, generation: int) -> None:
                pixels = palette.take(np.pad(cells, padding), axis=0)
                unwritten = pixels.ravel().data
                while unwritten and ffmpeg.stdin:
                    written = ffmpeg.stdin.write(unwritten)
                    unwritten = unwritten[written:]

            yield add
        if ffmpeg.returncode:
            raise CalabError(f"ffmpeg could not write this video of {even_size} (status {ffmpeg.returncode})")


@contextmanager
def stack(path: Path, size: tuple[int, int], rate: int) -> Iterator[AddFrame]:
    """uint8[frame, y, x]. NumPy pads its header so that the first axis can grow."""
    width, height = size
    with replacing(path) as file:

        def write_header(frames: int) -> None:
            header = {"descr": "|u1", "fortran_order": False, "shape": (frames, height, width)}
            file.seek(0)
            np.lib.format.write_array_header_1_0(file, header)

        def add(cells: NDArray[np.uint8], palette: Palette, generation: int) -> None:
            file.write(cells.data)

        write_header(0)
        start = file.tell()
        yield add
        write_header((file.tell() - start) // (width * height))


@contextmanager
def series(path: Path, size: tuple[int, int]) -> Iterator[AddFrame]:
    formats.pattern_format(path, size)
    with in_file(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)

    def add(cells: NDArray[np.uint8], palette: Palette, generation: int) -> None:
        formats.write_pattern(Pattern(cells, palette=palette), frame_path(path, generation))

    yield add


def frame_path(path: Path, generation: int) -> Path:
    """The file of a series that holds this generation."""

    def padded(place: re.Match[str]) -> str:
        digits = re.sub(r"\D", "", place[0])
        return str(generation).zfill(int(digits) if digits else 6)

    return path.with_name(NUMBER.sub(padded, path.name))


def is_series(path: Path) -> bool:
    return bool(NUMBER.search(path.name))


WRITERS = {".gif": gif, ".mp4": mp4, ".npy": stack}


def is_film(path: Path) -> bool:
    """Whether the name can only mean many frames."""
    return path.suffix.lower() in (".gif", ".mp4") or is_series(path)


def writer(path: Path, size: tuple[int, int], rate: int = FRAMES_A_SECOND) -> AbstractContextManager[AddFrame]:
    if is_series(path):
        return series(path, size)
    suffix = path.suffix.lower()
    if suffix not in WRITERS:
        endings = ", ".join(WRITERS)
        raise CalabError(f"a recording ends in {endings}, or has {{}} for the generation, as in f{{}}.png", path)
    return WRITERS[suffix](path, size, rate)
