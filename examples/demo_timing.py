"""Times the demo's calls on each device."""

import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import abreast as ab


def hardware() -> str:
    return ", ".join(f"{info.name} ({info.architecture})" for info in ab.devices())


def milliseconds(apply: Callable[[Any], Any], pixels: NDArray[Any], device: str) -> float:
    """With the pixels already on the device."""
    image = ab.asarray(pixels, device=device)

    def apply_and_wait() -> None:
        apply(image)
        ab.synchronize(device)

    return 1e3 * float(np.median(timeit.repeat(apply_and_wait, number=1, repeat=20)))


def timings(apply: Callable[[Any], Any], pixels: NDArray[Any]) -> str:
    devices = [info.device for info in ab.devices()]
    return ", ".join(f"{milliseconds(apply, pixels, name):.3f} ms on {name}" for name in devices)
