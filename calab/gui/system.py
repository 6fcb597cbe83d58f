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
    **{
        f"libxcb-{name}.so.{version}": f"libxcb-{name}{version}"
        for name, version in [
            ("cursor", 0), ("icccm", 4), ("image", 0), ("keysyms", 1), ("randr", 0), ("render-util", 0),
            ("shape", 0), ("shm", 0), ("sync", 1), ("xfixes", 0), ("xkb", 1),
        ]
    },
}  # fmt: skip


def obstacle() -> str | None:
    """Why Qt could not open a window here, and what to do about it."""
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    x11 = platform.startswith("xcb")
    if x11 and not os.environ.get("DISPLAY"):
        return f"there is no display to open the window on. {_HEADLESS}"
    if missing := " ".join(missing_packages(x11)):
        return f"the window needs some system libraries. On Debian or Ubuntu, run:\n    sudo apt-get install {missing}"
    if x11 and not _display_answers():
        return f"the display {os.environ['DISPLAY']} does not answer. {_HEADLESS}"
    return None


def missing_packages(x11: bool = True) -> list[str]:
    """Debian's and Ubuntu's names for the packages that are not installed."""
    needed = (_DEBIAN_PACKAGES | _DEBIAN_PACKAGES_FOR_X11) if x11 else _DEBIAN_PACKAGES
    return [package for library, package in needed.items() if sys.platform == "linux" and not _loads(library)]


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
