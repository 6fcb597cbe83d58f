"""The app on the present display: frames, speed beside headless, start-up and Generate, and the open plane.

`--delays`, `--frames` and `--plane [PATTERN...]` each run one part. `--soak` runs ten minutes instead.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import psutil
from measure import giga, machine, rate, row, table
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

import calab
from calab.gui import app
from calab.gui.window import MainWindow
from calab.lab.runner import UNLIMITED
from calab.lab.timeline import Timeline
from calab.lab.worker import Worker
from calab.rules import library

SIZES = {
    **dict.fromkeys(("life", "sublime"), ((320, 200), (1024, 1024), (8192, 8192))),
    "snowflake": ((320, 200),),
    "forest": ((320, 200), (2048, 2048)),
    "hollow": ((48, 32), (512, 512)),
}
FIRST_FRAME = """
import os, calab.cli, calab.gui.map_view as view
paint = view.MapView.paintEvent
def until_alive(self, event):
    paint(self, event)
    if self.frame and self.frame.overview.sample.any():
        os._exit(0)
view.MapView.paintEvent = until_alive
calab.cli.main()
"""


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec()


def until(condition):
    while not condition():
        wait(0.001)


def run(window, name, size):
    window.session.set_running(False)
    window.files.open(library.find(library.RULES, name))
    until(lambda: window.session.facts.rule.name == name and not window.session.generating)
    window.session.resize(size, keep_cells=False)
    until(lambda: window.map.frame and window.session.facts.space.sides == size)


def frames(window):
    table("at unlimited speed", "frames a second", "cells a second", "of headless")
    for name, sizes in SIZES.items():
        for size in sizes:
            run(window, name, size)
            wait(0.5)
            headless = rate(calab.World(name, size), 0.7)
            window.session.set_speed(UNLIMITED)
            window.session.set_running(True)
            wait(1)
            began = time.perf_counter()
            generation = window.map.frame.generation
            per_second = frames_a_second(window, 3)
            seconds = time.perf_counter() - began
            shown = size[0] * size[1] * (window.map.frame.generation - generation) / seconds
            # A valley's cost follows its population, so the two rates are not of the same work.
            share = "" if name == "hollow" else f"{shown / headless:.0%}"
            row(f"{name} {size[0]}×{size[1]}", f"{per_second:.0f}", giga(shown), share)


def far_glider(world):
    world.write(2**50, 2**50, [[0, 1, 0], [0, 0, 1], [1, 1, 1]])


def plane(window):
    """With Follow on. Pause is timed until the runner has stopped and answered, and step back until it is done."""
    table("on the plane", "frames a second", "cells across", "Pause", "step back")
    session = window.session
    cases = {
        "gosper_gun after 4×10⁹, at 30 gen/s": ("gosper_gun", lambda world: world.step(4 * 10**9), 30),
        "gosper_gun after 4×10⁹, at 10⁹ gen/s": ("gosper_gun", lambda world: world.step(4 * 10**9), 10**9),
        "gosper_gun, unlimited": ("gosper_gun", lambda world: None, UNLIMITED),
        "acorn with a glider at 2⁵⁰, unlimited": ("acorn", far_glider, UNLIMITED),
    }
    cases |= {f"{Path(name).name}, unlimited": (name, lambda world: None, UNLIMITED) for name in patterns_given()}
    for title, (source, prepare, speed) in cases.items():
        window.files.begin(source, run=False)
        wait(1)
        until(lambda: not session.generating)
        until(session.do(lambda timeline, prepare=prepare: timeline.edit(prepare)).done)
        window.map.set_following(True)
        session.set_speed(speed)
        session.set_running(True)
        wait(2)
        per_second = frames_a_second(window, 4)
        session.set_running(False)
        pause = seconds_until(session.read(lambda world: None))
        back = seconds_until(session.do(Timeline.step_back))
        across = session.read(lambda world: max(world.size)).result()
        row(title, f"{per_second:.0f}", f"{across:.2g}", f"{pause * 1e3:.0f} ms", f"{back * 1e3:.0f} ms")

    window.files.begin("gosper_gun", run=False)
    wait(1)
    until(session.do(lambda timeline: timeline.step(4 * 10**9)).done)
    window.map.fit()
    wait(0.2)
    zooms = cycle([0.5, 2])
    wheel = QTimer(interval=10)
    wheel.timeout.connect(lambda: window.map.zoom_by(next(zooms)))
    wheel.start()
    row("gosper_gun after 4×10⁹, paused and zooming", f"{frames_a_second(window, 4):.0f}", "1e+09", "", "")


def patterns_given():
    return [argument for argument in sys.argv[1:] if not argument.startswith("--")]


def frames_a_second(window, seconds):
    began = time.perf_counter()
    painted = window.map.frames_painted
    wait(seconds)
    return (window.map.frames_painted - painted) / (time.perf_counter() - began)


def seconds_until(future):
    began = time.perf_counter()
    until(future.done)
    future.result()
    return time.perf_counter() - began


def delays(window):
    table("job", "takes")
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", FIRST_FRAME], check=True)
    row("start to first frame", f"{time.perf_counter() - began:.2f} s")
    for name, old, new in [
        ("life", "== 3", "in (3, 6)"),
        ("sublime", "3 - corner", "corner"),
        ("heat", "// 8", "// 9"),
    ]:
        run(window, name, (320, 200))
        window.editor.setPlainText(window.editor.source().replace(old, new))
        began = time.perf_counter()
        before = window.session.facts.rule
        window.rule.generate()
        until(lambda before=before: window.session.facts.rule is not before)
        painted = window.map.frames_painted
        until(lambda painted=painted: window.map.frames_painted > painted)
        row(f"Generate {name} to first frame", f"{time.perf_counter() - began:.2f} s")


def soak(window):
    table("sublime 1024×1024 with the census showing", "memory")
    run(window, "sublime", (1024, 1024))
    window.reveal(window.panels["Census"])
    window.session.set_speed(UNLIMITED)
    window.session.set_running(True)
    for minutes in range(2, 11, 2):
        wait(120)
        row(f"after {minutes} minutes", f"{psutil.Process().memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    machine()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_STATE_HOME=folder)
        sys.setswitchinterval(app.SWITCH_SECONDS)
        application = QApplication([])
        main = MainWindow(Worker())
        main.resize(1280, 800)
        main.show()
        chosen = [part for part in (soak, delays, frames, plane) if f"--{part.__name__}" in sys.argv]
        for part in chosen or [delays, frames, plane]:
            part(main)
        main.editor.document().setModified(False)
        main.close()
