"""Sums over a wide neighbourhood by Fourier transform, at the same cost for any radius."""

import numpy as np
from numpy.typing import ArrayLike

from calab import memory
from calab.evaluators.stencils.terms import DOUBLE, Kind, Untraceable, range_of, whole_kind
from calab.evaluators.workspace import Array
from calab.space import Space

_MOST_EXACT = 2**44
"""Whole sums up to this come through a transform in doubles with an error well below ½."""


def checked_kernel(kernel: ArrayLike) -> Array:
    """As 64-bit whole numbers or reals."""
    weights = np.asarray(kernel)
    if weights.dtype.kind not in "buif":
        raise Untraceable("a kernel's weights must be numbers that are the same for every cell")
    if weights.ndim != 2 or not all(side % 2 for side in weights.shape):
        raise Untraceable(f"a kernel needs a middle, so both its sides must be odd. This has the shape {weights.shape}")
    if not np.isfinite(weights).all():
        raise Untraceable("a kernel's weights must be finite")
    return weights.astype(np.float64 if weights.dtype.kind == "f" else np.int64)


class Convolution:
    """Of one array with one kernel. The sums of whole numbers are exact."""

    def __init__(self, source: Array, kernel: Array, real: Kind) -> None:
        self.source = source
        self._kernel = kernel
        self._spectrum: Array | None = None
        if source.dtype.kind == "f" or kernel.dtype.kind == "f":
            self._real = kind = source.dtype if source.dtype.kind == "f" else real
        else:
            most = int(np.abs(kernel).sum()) * max(map(abs, range_of(source.dtype)))
            if most > _MOST_EXACT:
                raise Untraceable(f"sums of {source.dtype} this wide may not be exact. Use a smaller type, or reals.")
            self._real, kind = DOUBLE, whole_kind((-most, most))
        self.result = np.zeros(source.shape, kind)

    def update(self, space: Space, threads: int) -> None:
        from scipy import fft  # slow to import

        height, width = self.source.shape
        down, across = (side // 2 for side in self._kernel.shape)
        if space.wraps and all(fft.next_fast_len(side, real=True) == side for side in (height, width)):
            down = across = 0  # a transform wraps by itself
        seen = space.padded(self.source, across, down) if down or across else self.source
        shape = fft.next_fast_len(seen.shape[0], real=True), fft.next_fast_len(seen.shape[1], real=True)
        if self._spectrum is None:
            memory.require(6 * shape[0] * shape[1] * self._real.itemsize, "a kernel this wide")
            self._spectrum = fft.rfft2(self._wrapped_kernel(shape).astype(self._real))

        spectrum = fft.rfft2(seen.astype(self._real, copy=False), shape, workers=threads)
        spectrum *= self._spectrum
        spectrum = fft.ifft(spectrum, axis=0, overwrite_x=True, workers=threads)  # irfft2 would make a copy
        sums = fft.irfft(spectrum[down : down + height], shape[1], workers=threads)[:, across : across + width]
        self.result[:] = sums if self.result.dtype.kind == "f" else np.rint(sums)

    def _wrapped_kernel(self, shape: tuple[int, int]) -> Array:
        """Turned about, as a convolution takes it, with its middle at (0, 0)."""
        ys, xs = ((side // 2 - np.arange(side)) % whole for side, whole in zip(self._kernel.shape, shape, strict=True))
        wrapped = np.zeros(shape)
        np.add.at(wrapped, np.ix_(ys, xs), self._kernel)  # it may be wider than the world
        return wrapped
