"""Renders metal parts on a workbench.

A point is x + iy. An outline gives how far each point is inside a part, in pixels.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from skimage import filters

Plane = NDArray[Any]
Outline = Callable[[Plane], Plane]

LIGHT = np.exp(-2.2j)
BEVEL = 3.5
SHADOW_OFFSET = 5 + 6j
MAT = np.array([52, 60, 70])
STEEL = np.array([196, 202, 210])
BRASS = np.array([222, 188, 112])
COPPER = np.array([226, 160, 126])


def disc(z: Plane, radius: float) -> Plane:
    return np.asarray(radius - np.abs(z))


def slab(z: Plane, half_width: float, half_height: float, rounding: float = 0) -> Plane:
    x, y = np.abs(z.real) - half_width + rounding, np.abs(z.imag) - half_height + rounding
    outside = np.hypot(np.maximum(x, 0), np.maximum(y, 0))
    return np.asarray(rounding - outside - np.minimum(np.maximum(x, y), 0))


def shape(solids: list[Plane], holes: list[Plane]) -> Plane:
    return np.asarray(np.minimum(np.max(solids, axis=0), -np.max(holes, axis=0)))


def gear(z: Plane) -> Plane:
    teeth = 0.7 * disc(z, 67) + 5 * np.clip(1.5 * np.cos(14 * np.angle(z)), -1, 1)
    windows = [disc(z - 38 * np.exp(2j * np.pi * (i + 0.5) / 5), 11) for i in range(5)]
    return shape([teeth], [disc(z, 15), slab(z - 15, 8, 5), *windows])


def spanner(z: Plane) -> Plane:
    jaw = slab((z + 92) * np.exp(-0.26j) + 16, 27, 15, 9)
    socket = 15 - np.max([((z - 98) * np.exp(1j * np.pi * i / 3)).real for i in range(6)], axis=0)
    return shape([disc(z + 92, 32), slab(z, 90, 12), disc(z - 98, 26)], [jaw, socket])


def bracket(z: Plane) -> Plane:
    arms = [slab(z - 34j, 76, 22, 16), slab(z + 54, 22, 56, 16)]
    return shape(
        arms, [disc(z + 53 + 34j, 10), disc(z + 53 - 34j, 10), slab(z - 30 - 34j, 30, 8, 8)]
    )


class Part(NamedTuple):
    outline: Outline
    colour: Plane
    width: int
    height: int


PARTS = {
    "gear": Part(gear, BRASS, 170, 170),
    "spanner": Part(spanner, STEEL, 270, 90),
    "bracket": Part(bracket, COPPER, 176, 140),
}
# Part, place, angle and scale, from the bottom of the pile up.
PILE = (
    ("gear", 150 + 150j, 10, 1.2),
    ("spanner", 410 + 105j, -18, 1.0),
    ("bracket", 660 + 135j, 152, 1.05),
    ("gear", 905 + 110j, 77, 0.85),
    ("bracket", 135 + 420j, -64, 0.9),
    ("gear", 585 + 215j, -45, 0.9),
    ("gear", 440 + 345j, -100, 1.1),
    ("spanner", 365 + 385j, 62, 1.15),
    ("bracket", 745 + 385j, 23, 1.2),
    ("spanner", 790 + 370j, -55, 0.9),
    ("gear", 1045 + 345j, 140, 1.0),
    ("gear", 575 + 530j, 31, 0.82),
    ("spanner", 905 + 545j, 172, 1.1),
    ("bracket", 265 + 590j, -160, 1.0),
)


def points(width: int, height: int) -> Plane:
    return np.asarray(np.arange(width) + 1j * np.arange(height)[:, None])


def lay(scene: Plane, part: Part, place: complex, angle: float = 0, scale: float = 1) -> None:
    """With a shadow, a bevel that catches the light, and the marks of brushing."""
    reach = scale * max(part.width, part.height) * 0.7
    window = tuple(
        slice(max(0, int(at - reach)), int(at + reach)) for at in (place.imag, place.real)
    )
    offsets = points(scene.shape[1], len(scene))[window] - place
    turn = np.exp(1j * np.radians(angle)) / scale
    depth = scale * part.outline(offsets * turn)
    shadow = filters.gaussian(1.0 * (part.outline((offsets - SHADOW_OFFSET) * turn) > 0), 5)
    slope_y, slope_x = np.gradient(np.sin(np.pi / 2 * np.clip(depth / BEVEL, 0, 1)))
    glint = -((slope_x + 1j * slope_y) * np.conj(LIGHT)).real
    across = (offsets * turn).imag
    streaks = np.interp(across, np.arange(-200, 200), np.random.default_rng(1).normal(size=400))
    sheen = np.cos((offsets * np.conj(LIGHT)).real / 30 + angle)
    metal = (0.88 + 0.7 * glint + 0.012 * streaks + 0.1 * sheen)[..., None] * part.colour
    cover = np.clip(depth / 1.4 + 0.5, 0, 1)[..., None]
    scene[window] = scene[window] * (1 - 0.6 * shadow[..., None]) * (1 - cover) + metal * cover


def to_bytes(scene: Plane) -> NDArray[np.uint8]:
    return np.asarray(np.clip(np.rint(scene), 0, 255), np.uint8)


def template(part: Part) -> NDArray[np.uint8]:
    scene = np.ones((part.height, part.width, 1)) * MAT
    lay(scene, part, complex(part.width - 1, part.height - 1) / 2)
    return to_bytes(scene)


def workbench(width: int = 1080, height: int = 620) -> NDArray[np.uint8]:
    """The pile on a ruled, mottled mat, under a lamp that leaves the corners dim."""
    random = np.random.default_rng(0)
    z = points(width, height)
    mottle = sum(
        gain * filters.gaussian(random.normal(size=z.shape), sigma)
        for gain, sigma in ((0.25, 1.5), (2, 12))
    )
    ruled = z * np.exp(0.12j)
    lines = np.exp(-np.minimum((ruled.real % 60 - 30) ** 2, (ruled.imag % 60 - 30) ** 2))
    scene = (1 + mottle + 0.45 * lines)[..., None] * MAT
    for name, place, angle, scale in PILE:
        lay(scene, PARTS[name], place, angle, scale)
    lamp = 0.4 + 0.75 * np.exp(-((np.abs(z - 380 - 200j) / 620) ** 2))
    return to_bytes(scene * lamp[..., None] + random.normal(size=(height, width, 1)))
