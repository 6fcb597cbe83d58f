"""What Qt needs from a Linux system. Without it, Qt aborts the process, so it is checked first."""

import ctypes
import sys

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
