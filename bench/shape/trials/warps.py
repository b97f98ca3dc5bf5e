"""Measures the error of poses on photographs that were warped by known amounts."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage  # type: ignore[import-untyped]

import abreast as ab
from bench.shape.trials.parts import photograph
from bench.shape.trials.poses import Image, Pose, angle_between, distance
from bench.shape.trials.scenes import captured

PHOTOGRAPHS = (
    "astronaut",
    "brick",
    "camera",
    "chelsea",
    "coffee",
    "coins",
    "gravel",
    "immunohistochemistry",
    "moon",
    "rocket",
)
PART_SIDE = 200
SCENE_SIDE = 352
# OpenCV's interpolation would itself move edges by a hundredth of a pixel.
SPLINE_ORDER = 5


class Errors(NamedTuple):
    """Root mean squares."""

    pixels: float
    degrees: float
    scale: float


TARGET = Errors(pixels=0.02, degrees=0.01, scale=0.0005)


@cache
def pose_errors(name: str, scale_range: tuple[float, float], trials: int, device: str) -> Errors:
    """The part is the middle of the photograph, and the scenes have noise of sigma 1."""
    source = photograph(name)
    top, left = np.subtract(source.shape, PART_SIDE) // 2
    template = source[top : top + PART_SIDE, left : left + PART_SIDE]
    model = ab.shape.Model(template, scale_range=scale_range)
    spline = ndimage.spline_filter(source, SPLINE_ORDER, mode="mirror")

    def warped(pose: Pose) -> Image:
        backwards = cv2.invertAffineTransform(pose.transform(template.shape))
        image: Image = ndimage.affine_transform(
            spline,
            backwards[::-1, 1::-1],
            backwards[::-1, 2] + (top, left),
            (SCENE_SIDE, SCENE_SIDE),
            order=SPLINE_ORDER,
            mode="mirror",
            prefilter=False,
        )
        return image

    random = np.random.default_rng(0)
    errors = []
    for _ in range(trials):
        x, y = SCENE_SIDE / 2 + random.uniform(-6, 6, 2)
        pose = Pose(x, y, random.uniform(-180, 180), random.uniform(*scale_range))
        matches = model.find(captured(warped(pose), random), max_matches=1, device=device)
        if not matches:
            raise LookupError(f"{name} was not found at {pose}")
        (match,) = matches
        errors.append((distance(match, pose), angle_between(match, pose), match.scale - pose.scale))
    return Errors(*np.sqrt(np.mean(np.square(errors), axis=0)).tolist())
