"""Moving pictures, written a frame at a time. Each writer takes its file's place only when it is closed."""

import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from calab import formats
from calab.errors import CalabError, in_file
from calab.formats.files import replacing, replacing_path
from calab.formats.records import Palette, Pattern

FRAMES_A_SECOND = 25
"""GIF counts in hundredths of a second, and this divides evenly."""

AddFrame = Callable[[NDArray[np.uint8], Palette, int], None]
"""Takes the cells, their colours and their generation."""

NUMBER = re.compile(r"\{(?::0?\d*d?)?\}|%0\d+d|%\d*d(?![^\W\d_])")
"""Where a series' name wants the generation: {} or, as other programs write it, {:05d} or %05d. Not `50%dense`."""


@contextmanager
def gif(path: Path, size: tuple[int, int]) -> Iterator[AddFrame]:
    from PIL import GifImagePlugin, Image

    if max(size) > 65535:
        raise CalabError("a GIF holds at most 65,535 pixels each way", path)
    with replacing(path) as file:
        colours = b""

        def add(cells: NDArray[np.uint8], palette: Palette, generation: int) -> None:
            nonlocal colours
            picture = Image.fromarray(cells)
            picture.putpalette(palette.tobytes())
            if not colours:
                colours = palette.tobytes()
                file.writelines(GifImagePlugin.getheader(picture, info={"loop": 0, "optimize": False})[0])
            own_colours = palette.tobytes() != colours
            file.writelines(
                GifImagePlugin.getdata(picture, duration=1000 // FRAMES_A_SECOND, include_color_table=own_colours)
            )

        yield add
        file.write(b";")


@contextmanager
def mp4(path: Path, size: tuple[int, int]) -> Iterator[AddFrame]:
    try:
        import imageio_ffmpeg
    except ImportError:
        raise CalabError("MP4 needs the `video` extra. In calab's folder: pip install '.[video]'", path) from None
    even = size[0] + size[0] % 2, size[1] + size[1] % 2  # as players require. Padded, never stretched.
    with replacing_path(path) as draft:
        raw = [
            "-f",
            "rawvideo",
            "-pix_fmt",
            "rgb24",
            "-s",
            f"{even[0]}x{even[1]}",
            "-r",
            str(FRAMES_A_SECOND),
            "-i",
            "-",
        ]
        video = [
            "-vcodec",
            "libx264",
            "-pix_fmt",
            "yuv420p",
            "-crf",
            "12",
            "-preset",
            "veryfast",
            "-f",
            "mp4",
            str(draft),
        ]
        # Not through imageio's writer, which never looks at how ffmpeg ended. Its own session keeps Ctrl-C from it.
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *raw, *video]
        with subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, start_new_session=True) as ffmpeg:

            def add(cells: NDArray[np.uint8], palette: Palette, generation: int) -> None:
                frame = palette.take(np.pad(cells, ((0, size[1] % 2), (0, size[0] % 2))), axis=0).ravel().data
                while frame and ffmpeg.stdin:
                    frame = frame[ffmpeg.stdin.write(frame) :]

            yield add
        if ffmpeg.returncode:
            raise CalabError(f"ffmpeg could not write this video of {even[0]}x{even[1]} (status {ffmpeg.returncode})")


@contextmanager
def stack(path: Path, size: tuple[int, int]) -> Iterator[AddFrame]:
    """uint8[frame, y, x]. NumPy pads its header so that the first axis can grow."""
    with replacing(path) as file:

        def write_header(frames: int) -> None:
            file.seek(0)
            np.lib.format.write_array_header_1_0(
                file, {"descr": "|u1", "fortran_order": False, "shape": (frames, size[1], size[0])}
            )

        def add(cells: NDArray[np.uint8], palette: Palette, generation: int) -> None:
            file.write(cells.data)

        write_header(0)
        start = file.tell()
        yield add
        write_header((file.tell() - start) // (size[0] * size[1]))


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
    name = NUMBER.sub(lambda place: str(generation).zfill(int(re.sub(r"\D", "", place[0]) or 6)), path.name)
    return path.with_name(name)


def is_series(path: Path) -> bool:
    return bool(NUMBER.search(path.name))


WRITERS = {".gif": gif, ".mp4": mp4, ".npy": stack}


def is_film(path: Path) -> bool:
    """Whether the name can only mean many frames."""
    return path.suffix.lower() in (".gif", ".mp4") or is_series(path)


def writer(path: Path, size: tuple[int, int]) -> AbstractContextManager[AddFrame]:
    if not (make := series if is_series(path) else WRITERS.get(path.suffix.lower())):
        raise CalabError(
            f"a recording ends in {', '.join(WRITERS)}, or has {{}} for the generation, as in f{{}}.png", path
        )
    return make(path, size)
