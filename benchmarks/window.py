"""The app on the present display: frames, speed beside headless, start-up and Generate. `--soak` adds ten minutes."""

import os
import subprocess
import sys
import tempfile
import time

import psutil
from measure import giga, machine, rate, row, table
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

import calab
from calab.gui import app
from calab.gui.window import MainWindow
from calab.lab.runner import UNLIMITED
from calab.lab.worker import Worker
from calab.rules import library

SIZES = {
    **dict.fromkeys(("life", "sublime"), ((320, 200), (1024, 1024), (8192, 8192))),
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
            began, painted, generation = time.perf_counter(), window.map.frames_painted, window.map.frame.generation
            wait(3)
            seconds = time.perf_counter() - began
            shown = size[0] * size[1] * (window.map.frame.generation - generation) / seconds
            per_second = (window.map.frames_painted - painted) / seconds
            # A valley's cost follows its population, so the two rates are not of the same work.
            share = "" if name == "hollow" else f"{shown / headless:.0%}"
            row(f"{name} {size[0]}×{size[1]}", f"{per_second:.0f}", giga(shown), share)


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
        began, before = time.perf_counter(), window.session.facts.rule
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
        for part in [soak] if "--soak" in sys.argv else [delays, frames]:
            part(main)
        main.close()
