"""What makes a part hard to find."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from abreast.shape import Model
from abreast.typing import Polarity
from bench.shape.trials.exhaustive import edge_points
from bench.shape.trials.poses import Image, Pose
from bench.shape.trials.scenes import captured, clutter


def hide(
    scene: Image, model: Model, poses: Sequence[Pose], share: float, random: Generator
) -> Image:
    """Covers a share of each part's edges with other clutter, from a random side."""
    rows, columns = np.indices(scene.shape)
    places, _ = edge_points(model)
    hidden = np.zeros(scene.shape, bool)
    for pose in poses:
        side = np.exp(2j * np.pi * random.random())
        offsets = columns - pose.x + 1j * (rows - pose.y)
        start = np.quantile((places * pose.turn * side).real, 1 - share)
        hidden |= ((offsets * side).real > start) & (np.abs(offsets) < np.abs(places).max() + 3)
    return np.where(hidden, clutter(scene.shape[1], len(scene), random), scene)


def gamma(power: float) -> Callable[[Image], Image]:
    return lambda scene: 255 * (np.clip(scene, 0, 255) / 255) ** power


def shadows(scene: Image) -> Image:
    rows, columns = np.indices(scene.shape)
    return np.asarray(scene * (0.6 + 0.4 * np.sin(columns / 37) * np.cos(rows / 53)))


@dataclass(frozen=True)
class Disturbance:
    hidden: float = 0
    light: Callable[[Image], Image] = np.asarray
    blur: float = 0
    noise: float = 1
    polarity: Polarity = "same"

    def apply(self, scene: Image, model: Model, poses: Sequence[Pose], random: Generator) -> Image:
        if self.hidden:
            scene = hide(scene, model, poses, self.hidden, random)
        scene = self.light(scene)
        if self.blur:
            scene = cv2.GaussianBlur(scene, (0, 0), self.blur)
        return captured(scene, random, self.noise)


DISTURBANCES = {
    "clutter alone": Disturbance(),
    "40% hidden": Disturbance(hidden=0.4),
    "inverted": Disturbance(light=lambda scene: 255 - scene, polarity="either"),
    "folded light": Disturbance(light=lambda scene: 2 * np.abs(scene - 100), polarity="any"),
    "gamma 0.4": Disturbance(light=gamma(0.4)),
    "gamma 2.5": Disturbance(light=gamma(2.5)),
    "shadows": Disturbance(light=shadows),
    "blur 2": Disturbance(blur=2),
    "noise 20": Disturbance(noise=20),
}
