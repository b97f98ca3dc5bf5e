"""Small parts that are drawn from formulas, so that their poses are known exactly."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

Floats = NDArray[np.float64]
Image = NDArray[np.uint8]
# How far a point is inside the part.
Outline = Callable[[Floats, Floats], Floats]
Pose = tuple[float, float, float]


def disc(x: Floats, y: Floats, radius: float = 26) -> Floats:
    return radius - np.hypot(x, y)


def rectangle(x: Floats, y: Floats, half_width: float = 30, half_height: float = 16) -> Floats:
    return np.minimum(half_width - abs(x), half_height - abs(y))


def square(x: Floats, y: Floats) -> Floats:
    return rectangle(x, y, 22, 22)


def bracket(x: Floats, y: Floats) -> Floats:
    both_arms = np.maximum(rectangle(x, y - 12, 30, 10), rectangle(x + 19, y, 11, 22))
    return np.minimum(both_arms, -disc(x + 19, y + 10, 5))


def drawn(shape: tuple[int, int], placed: Iterable[tuple[Outline, Pose]]) -> Image:
    """Bright parts on a dark ground, each at its (x, y, angle)."""
    rows, columns = np.indices(shape)
    cover = np.zeros(shape)
    for outline, (x, y, angle) in placed:
        local = (columns - x + 1j * (rows - y)) * np.exp(1j * np.radians(angle))
        cover = np.maximum(cover, ndtr(outline(local.real, local.imag) / 0.8))
    return np.rint(50 + 150 * cover).astype(np.uint8)


def template_of(outline: Outline) -> Image:
    return drawn((72, 80), [(outline, (39.5, 35.5, 0))])


TEMPLATE = template_of(bracket)
POSES = [(55.25, 60.5, 30.0), (160.75, 70.25, -120.0)]
DISC_PLACE = (110.0, 135.5)
SCENE = drawn((176, 216), [*((bracket, pose) for pose in POSES), (disc, (*DISC_PLACE, 0))])
