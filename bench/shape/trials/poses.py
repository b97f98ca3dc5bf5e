"""Where a part lies, and whether a match says the same."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from abreast.shape import Match

Image = NDArray[Any]


class Pose(NamedTuple):
    """Of a template's centre."""

    x: float
    y: float
    angle: float = 0
    scale: float = 1

    @property
    def turn(self) -> complex:
        """Multiplies x + iy. With y down, counter-clockwise is the negative direction."""
        return complex(self.scale * np.exp(-1j * np.radians(self.angle)))

    def transform(self, shape: Sequence[int]) -> NDArray[np.float64]:
        """From a template of this shape to the scene."""
        turn = self.turn
        shift = complex(self.x, self.y) - turn * complex(shape[1] - 1, shape[0] - 1) / 2
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


class Tolerance(NamedTuple):
    pixels: float = 0.5
    degrees: float = 1
    scale: float = 0.02
    period: float = 360


def distance(a: Pose | Match, b: Pose | Match) -> float:
    return float(np.hypot(a.x - b.x, a.y - b.y))


def angle_between(a: Pose | Match, b: Pose | Match, period: float = 360) -> float:
    return abs((a.angle - b.angle + period / 2) % period - period / 2)


def agree(a: Pose | Match, b: Pose | Match, tolerance: Tolerance) -> bool:
    return (
        distance(a, b) <= tolerance.pixels
        and angle_between(a, b, tolerance.period) <= tolerance.degrees
        and abs(a.scale / b.scale - 1) <= tolerance.scale
    )


def missed(poses: Iterable[Pose], matches: Sequence[Match], tolerance: Tolerance) -> list[Pose]:
    return [pose for pose in poses if not any(agree(pose, match, tolerance) for match in matches)]
