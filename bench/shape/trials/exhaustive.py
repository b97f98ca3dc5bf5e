"""The score as documented, and a search of every pose. Only a model's edges come from Abreast.

Points and gradients are complex numbers, x + iy.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy import fft, ndimage  # type: ignore[import-untyped]

from abreast.shape import Model
from bench.shape.trials.poses import Image, Pose, distance

# What a step of one grey level gives in a 5 x 5 Sobel filter.
SOBEL_GAIN = 48
# The most that a peak is taken to lose by lying between whole pixels and angle steps.
GRID_LOSS = 0.1
NEIGHBOURS = np.array(sorted(itertools.product((0, -1, 1), repeat=3), key=np.count_nonzero))


class Peak(NamedTuple):
    score: float
    pose: Pose


def edge_points(model: Model) -> tuple[Image, Image]:
    """The places, from the template's centre, and the directions."""
    x, y, dx, dy = model.edges().astype(float).T
    return x + 1j * y - complex(model.width - 1, model.height - 1) / 2, dx + 1j * dy


class Scorer:
    def __init__(self, model: Model, scene: Image) -> None:
        self.model = model
        self.places, self.directions = edge_points(model)
        self.radius = float(np.abs(self.places).max())
        dx, dy = (
            cv2.Sobel(scene, cv2.CV_32F, x, 1 - x, ksize=5, borderType=cv2.BORDER_REPLICATE)
            for x in (1, 0)
        )
        self.gradient = self.compared(dx + 1j * dy)

    def compared(self, vectors: Image) -> Image:
        """Doubling their angles makes opposite vectors equal."""
        if self.model.polarity != "any":
            return vectors
        return np.asarray(vectors**2 / np.maximum(np.abs(vectors), 1e-20))

    def total(self, mean: Image) -> Image:
        return np.abs(mean) if self.model.polarity == "either" else mean

    def normalised(self, gradient: Image) -> Image:
        strength = np.abs(gradient)
        counts = strength >= SOBEL_GAIN * self.model.min_contrast
        return np.asarray(counts * gradient / np.maximum(strength, 1e-20))

    def scores(self, poses: Sequence[Pose]) -> Image:
        turns = np.array([[pose.turn] for pose in poses])
        places = turns * self.places + [[complex(pose.x, pose.y)] for pose in poses]
        seen = ndimage.map_coordinates(
            self.gradient, [places.imag, places.real], order=1, mode="grid-constant"
        )
        expected = self.compared(turns / np.abs(turns) * self.directions)
        return self.total((self.normalised(seen) * expected.conj()).real.mean(axis=1))

    def climb(self, pose: Pose) -> Peak:
        """To the best position and angle nearby."""
        for pixels in (0.5, 0.25, 0.125):
            steps = NEIGHBOURS * (pixels, pixels, np.degrees(pixels / self.radius))
            poses = [Pose(*moved) for moved in (steps + pose[:3]).tolist()]
            scores = self.scores(poses)
            pose = poses[scores.argmax()]
        return Peak(float(scores.max()), pose)


def best_angles(scorer: Scorer) -> tuple[Image, Image]:
    """The best score at each pixel, with points rounded to pixels, and its angle."""
    height, width = scorer.gradient.shape
    padded = [fft.next_fast_len(side + int(scorer.radius) + 2, True) for side in (height, width)]
    spectrum = fft.fft2(scorer.normalised(scorer.gradient).astype(np.complex64), padded)
    best = np.zeros((height, width), np.float32)
    angles = np.zeros_like(best)
    # No point moves by more than a pixel in a step.
    steps = int(np.pi * scorer.radius) + 1
    for angle in np.linspace(-180, 0, steps, endpoint=False):
        turn = Pose(0, 0, angle).turn
        places = turn * scorer.places
        kernel = np.zeros(padded, np.complex64)
        cells = np.rint([places.imag, places.real]).astype(int)
        np.add.at(kernel, tuple(cells), scorer.compared(turn * scorer.directions) / len(places))
        forwards = fft.fft2(kernel, overwrite_x=True).conj()
        # Half a turn mirrors the kernel, and so its spectrum, and reverses the directions.
        backwards = np.roll(forwards[::-1, ::-1], 1, (0, 1)) * scorer.compared(
            np.array(-1, np.float32)
        )
        for turned, weights in ((angle, forwards), (angle + 180, backwards)):
            means = fft.ifft2(spectrum * weights, overwrite_x=True).real
            scores = scorer.total(means[:height, :width])
            angles[scores > best] = turned
            np.maximum(best, scores, out=best)
    return best, angles


def search(model: Model, scene: Image, min_score: float) -> list[Peak]:
    """The peaks at scale 1, but for those that a better one may overlap."""
    scorer = Scorer(model, scene)
    best, angles = best_angles(scorer)
    is_top = (best == ndimage.maximum_filter(best, 9)) & (best >= min_score - GRID_LOSS)
    peaks = [scorer.climb(Pose(x, y, angles[y, x])) for y, x in np.argwhere(is_top)]

    def is_covered(peak: Peak) -> bool:
        return any(
            other > peak and distance(other.pose, peak.pose) < model.width for other in peaks
        )

    return [peak for peak in peaks if peak.score >= min_score and not is_covered(peak)]
