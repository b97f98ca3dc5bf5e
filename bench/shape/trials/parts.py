"""Parts to look for: pieces of photographs, and drawn plates."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from skimage import data

from bench.shape.trials.poses import Image

GROUND = 70
METAL = 210
# No scene's clutter comes from these.
PIECE_SOURCES = ("camera", "astronaut", "chelsea", "coins")


class Part(NamedTuple):
    """Float `shades` and `alpha` are what a scene shows. All three have the same centre."""

    template: Image
    shades: Image
    alpha: Image


def to_bytes(image: Image) -> Image:
    return np.asarray(np.clip(np.rint(image), 0, 255), np.uint8)


@cache
def photograph(name: str) -> Image:
    """In grey. Name one that scikit-image ships, which needs no download."""
    image: Image = getattr(data, name)()
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image


def piece(side: int, seed: int = 0) -> Part:
    """A square from the middle half of a photograph, as a printed label."""
    margin = 4
    whole = side + 2 * margin
    source = photograph(PIECE_SOURCES[seed % len(PIECE_SOURCES)])
    if (zoom := 1.5 * whole / min(source.shape)) > 1:
        source = cv2.resize(source, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    room = np.subtract(source.shape, whole)
    corners = np.random.default_rng(seed).integers(room // 4, 3 * room // 4, (4, 2))
    # Nobody would train on a piece of sky.
    shades = max((source[y : y + whole, x : x + whole] for y, x in corners), key=np.std)
    template = shades[margin:-margin, margin:-margin].copy()
    return Part(template, shades.astype(np.float32), np.ones(shades.shape, np.float32))


def stamped(inside: Image) -> Part:
    """A bright part of this silhouette, with edges as soft as a lens makes them."""
    alpha = cv2.GaussianBlur(np.clip(inside, 0, 1).astype(np.float32), (0, 0), 0.7)
    return Part(to_bytes(GROUND + (METAL - GROUND) * alpha), np.full_like(alpha, METAL), alpha)


def plate(side: int, seed: int = 0) -> Part:
    """A polygon without symmetry, with two holes."""
    fineness = 4
    random = np.random.default_rng(seed)
    bearings = (np.arange(9) + random.uniform(-0.3, 0.3, 9)) * 2 * np.pi / 9
    reaches = random.permutation(np.linspace(0.5, 1, 9)) * (side / 2 - 3)
    corners = (reaches * np.exp(1j * bearings) + side * (0.5 + 0.5j)) * fineness
    inside = np.zeros((side * fineness, side * fineness), np.uint8)
    cv2.fillPoly(inside, [np.column_stack([corners.real, corners.imag]).astype(np.int32)], 255)
    for x, y, radius in np.array([(0.41, 0.46, 0.07), (0.6, 0.56, 0.045)]) * len(inside):
        cv2.circle(inside, (int(x), int(y)), int(radius), 0, cv2.FILLED)
    return stamped(cv2.resize(inside, (side, side), interpolation=cv2.INTER_AREA) / 255)


KINDS = {"plate": plate, "piece": piece}
