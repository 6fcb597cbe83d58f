"""Refusing what cannot fit, before allocating it."""

from calab.errors import CalabError

_ALWAYS_FITS = 1 << 26


def require(size: int, what: str) -> None:
    """Raises unless `size` more bytes fit in the memory that is free now."""
    if size > _ALWAYS_FITS:
        import psutil

        free = psutil.virtual_memory().available
        if size > free:
            raise CalabError(f"{what} needs {size / 1e9:,.1f} GB of memory, and only {free / 1e9:,.1f} GB is free")
