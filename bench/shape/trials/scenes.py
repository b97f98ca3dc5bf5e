"""Lays parts on a ground."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.random import Generator

from bench.shape.trials.parts import Part, photograph, to_bytes
from bench.shape.trials.poses import Image, Pose

CLUTTER_SOURCES = ("coffee", "rocket", "brick", "gravel", "immunohistochemistry", "grass")


def clutter(width: int, height: int, random: Generator) -> Image:
    """A mosaic of photographs, in floats. It is darker than a plate, whose polarity thus holds."""
    side = 200
    mosaic = np.empty((height + side, width + side), np.float32)
    for top in range(0, height, side):
        for left in range(0, width, side):
            source = photograph(random.choice(CLUTTER_SOURCES))
            y, x = random.integers(np.subtract(source.shape, side))
            tile = np.rot90(source[y : y + side, x : x + side], int(random.integers(4)))
            mosaic[top : top + side, left : left + side] = 0.7 * tile
    return mosaic[:height, :width]


def lay(part: Part, poses: Iterable[Pose], ground: Image) -> Image:
    """A copy of the ground, in floats, with the part at each pose. Later ones lie on top."""
    scene = ground.astype(np.float32)
    for pose in poses:
        layers: Image = np.dstack([part.shades * part.alpha, part.alpha])
        if pose.scale < 0.8:
            layers = cv2.GaussianBlur(layers, (0, 0), 0.5 * np.sqrt(pose.scale**-2 - 1))
        reach = pose.scale * np.hypot(*part.alpha.shape) / 2 + 2
        left, top = (max(0, int(centre - reach)) for centre in (pose.x, pose.y))
        window = scene[top : int(pose.y + reach), left : int(pose.x + reach)]
        transform = pose._replace(x=pose.x - left, y=pose.y - top).transform(part.alpha.shape)
        layers = cv2.warpAffine(layers, transform, window.shape[::-1], flags=cv2.INTER_LANCZOS4)
        window += layers[..., 0] - window * layers[..., 1]
    return scene


def captured(scene: Image, random: Generator, sigma: float = 1) -> Image:
    """With a camera's noise, in 8 bits."""
    return to_bytes(scene + sigma * random.standard_normal(scene.shape, np.float32))


def scattered(width: int, height: int, cell: int, count: int, random: Generator) -> list[Pose]:
    """Up to `count` poses at any angle, each near the middle of its own square of side `cell`."""
    columns, rows = width // cell, height // cell
    poses = []
    for index in random.permutation(columns * rows)[:count]:
        x = (index % columns + 0.5) * width / columns + random.uniform(-4, 4)
        y = (index // columns + 0.5) * height / rows + random.uniform(-4, 4)
        poses.append(Pose(float(x), float(y), random.uniform(-180, 180)))
    return poses
