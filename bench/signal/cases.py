"""The work to time: for each case our call, and each way in which a peer can do the same."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import scipy.signal  # type: ignore[import-untyped]
from numpy.typing import NDArray

import abreast as ab
from bench.harness.timing import Call

# Beyond both of these, a peer's direct sum is far slower than its transforms, and takes too long.
MOST_DIRECT_TAPS = 256
MOST_DIRECT_PRODUCTS = 1 << 26


@dataclass(frozen=True)
class Peer:
    """SciPy with NumPy, or their likenesses in CuPy."""

    name: str
    signal: Any
    arrays: Any

    def like(self, x: Any, coefficients: Any) -> Any:
        """Beside the signal and in its precision: a peer is slower if the two differ."""
        return self.arrays.asarray(np.asarray(coefficients, np.finfo(x.dtype).dtype))


SCIPY = Peer("SciPy", scipy.signal, np)


@dataclass(frozen=True)
class Case:
    name: str
    ours: Callable[..., Any]  # Takes the signal, and `out` and `device`.
    methods: Callable[[Peer, Any], dict[str, Call]]
    dtype: str = "float32"
    channels: int = 1
    interleaved: bool = False
    speedup: float | None = None  # The target, on one CPU thread.

    def __str__(self) -> str:
        layout = f"{self.channels} {'interleaved' if self.interleaved else 'channels'}"
        parts = [self.name, layout * (self.channels > 1), self.dtype * (self.dtype != "float32")]
        return ", ".join(filter(None, parts))

    def on(self, dtype: str = "float32", channels: int = 1) -> "Case":
        return replace(self, dtype=dtype, channels=channels)

    def signal(self, samples: int) -> NDArray[Any]:
        """About this many samples in all."""
        length = samples // self.channels
        is_complex = np.dtype(self.dtype).kind == "c"
        numbers = noise(length * self.channels * (2 if is_complex else 1))
        x = (numbers.view("complex64") if is_complex else numbers).astype(self.dtype, copy=False)
        if self.channels == 1:
            return x
        return x.reshape((length, -1) if self.interleaved else (-1, length))


@cache
def _noise(bits: int) -> NDArray[np.float32]:
    return np.random.default_rng(bits).random(1 << bits, np.float32) - np.float32(0.5)


def noise(count: int) -> NDArray[np.float32]:
    return _noise((count - 1).bit_length())[:count]


def with_coefficients(title: str, name: str, *coefficients: Any, **keywords: Any) -> Case:
    """A function that the peer has too, and whose coefficients come before the signal."""

    def methods(peer: Peer, x: Any) -> dict[str, Call]:
        theirs = [peer.like(x, each) for each in coefficients]
        return {name: partial(getattr(peer.signal, name), *theirs, x, **keywords)}

    return Case(title, partial(getattr(ab.signal, name), *coefficients, **keywords), methods)


def lowpass(order: int) -> NDArray[np.float64]:
    return ab.signal.butter(order, 0.2, output="sos")


def sosfilt(order: int, axis: int = -1) -> Case:
    case = with_coefficients(f"sosfilt order {order}", "sosfilt", lowpass(order), axis=axis)
    return replace(case, interleaved=axis == 0, speedup=6)


def lfilter(order: int) -> Case:
    return with_coefficients(f"lfilter order {order}", "lfilter", *ab.signal.butter(order, 0.2))


def sosfiltfilt(order: int) -> Case:
    return with_coefficients(f"sosfiltfilt order {order}", "sosfiltfilt", lowpass(order))


def resample_poly(up: int, down: int) -> Case:
    case = with_coefficients(f"resample_poly {up}/{down}", "resample_poly", up=up, down=down)
    return replace(case, speedup=6)


def decimate(q: int, ftype: str) -> Case:
    return with_coefficients(f"decimate {q} {ftype}", "decimate", q=q, ftype=ftype)


def convolutions(peer: Peer, x: Any, taps: Any, mode: str = "full") -> dict[str, Call]:
    methods: dict[str, Call] = {
        name: partial(getattr(peer.signal, name), x, taps, mode)
        for name in ("oaconvolve", "fftconvolve")
    }
    if len(taps) <= MOST_DIRECT_TAPS or len(taps) * len(x) <= MOST_DIRECT_PRODUCTS:
        methods["direct"] = partial(peer.signal.convolve, x, taps, mode, "direct")
        if mode == "full":
            methods["upfirdn"] = partial(peer.signal.upfirdn, taps, x)
    return methods


def fir(count: int) -> Case:
    taps = ab.signal.firwin(count, 0.2)
    return Case(
        f"FIR {count} taps",
        partial(ab.signal.upfirdn, taps),
        lambda peer, x: convolutions(peer, x, peer.like(x, taps)),
    )


def sliding(name: str, length: int | None = None) -> Case:
    """Convolves or correlates the signal with its own start, or without `length` all of itself."""

    def methods(peer: Peer, x: Any) -> dict[str, Call]:
        other = x[:length]
        return convolutions(peer, x, other if name == "convolve" else other[::-1].conj().copy())

    return Case(
        f"{name} with {length or 'an equal length'}",
        lambda x, **execution: getattr(ab.signal, name)(x, x[:length], **execution),
        methods,
        speedup=2,
    )


def normalized_correlate(length: int) -> Case:
    """No peer has this, so theirs is a convolution divided by norms from running sums."""

    def methods(peer: Peer, x: Any) -> dict[str, Call]:
        def window_sums(values: Any) -> Any:
            totals = peer.arrays.zeros(len(values) + 1)
            peer.arrays.cumsum(values, dtype="float64", out=totals[1:])
            return totals[length:] - totals[:-length]

        def normalized(products: Call) -> Any:
            norms = peer.arrays.sqrt(window_sums(x * x) - window_sums(x) ** 2 / length)
            return products() / norms.astype(x.dtype)

        centred = x[:length] - x[:length].mean()
        taps = centred[::-1] / peer.arrays.sqrt((centred * centred).sum())
        ways = convolutions(peer, x, taps, "valid")
        return {f"{name} and sums": partial(normalized, way) for name, way in ways.items()}

    return Case(
        f"normalized_correlate with {length}",
        lambda x, **execution: ab.signal.normalized_correlate(x, x[:length], **execution),
        methods,
    )


PEARSON = Case(
    "pearson",
    ab.signal.pearson,
    lambda peer, x: {"corrcoef": partial(peer.arrays.corrcoef, x, dtype=x.dtype)},
)
