"""What Qt needs from a Linux system. Without it, Qt aborts the process, so it is checked first."""

import ctypes
import os
import sys

_HEADLESS = "Start calab from a desktop or through `ssh -X`, or use `calab run`, which needs no window."
_DEBIAN_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_DEBIAN_PACKAGES_FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def obstacle() -> str | None:
    """Why Qt could not open a window here, and what to do about it."""
    if sys.platform != "linux":
        return None
    x11 = _uses_x11()
    if x11 and not os.environ.get("DISPLAY"):
        return f"there is no display to open the window on. {_HEADLESS}"
    if missing := " ".join(missing_packages(x11)):
        return f"the window needs some system libraries. On Debian or Ubuntu, run:\n    sudo apt-get install {missing}"
    if x11 and not _display_answers():
        return f"the display {os.environ['DISPLAY']} does not answer. {_HEADLESS}"
    return None


def missing_packages(x11: bool = True) -> list[str]:
    """Debian's and Ubuntu's names for the packages that are not installed."""
    if sys.platform != "linux":
        return []
    needed = (_DEBIAN_PACKAGES | _DEBIAN_PACKAGES_FOR_X11) if x11 else _DEBIAN_PACKAGES
    return [package for library, package in needed.items() if not _loads(library)]


def _uses_x11() -> bool:
    if platform := os.environ.get("QT_QPA_PLATFORM"):
        return platform.startswith("xcb")
    return not os.environ.get("WAYLAND_DISPLAY")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed
