"""Counts the poses that an independent search finds and Abreast does not."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from abreast.shape import Match, Model
from bench.shape.trials import exhaustive
from bench.shape.trials.disturbances import DISTURBANCES
from bench.shape.trials.exhaustive import Peak
from bench.shape.trials.parts import KINDS
from bench.shape.trials.poses import Image, Pose, Tolerance, agree, distance
from bench.shape.trials.scenes import clutter, lay, scattered

LOWEST_MIN_SCORE = 0.5
# Recall is promised for poses that score this much above min_score.
MARGIN = 0.05


@dataclass(frozen=True)
class Trial:
    """A scene, and the peaks that must be found in it."""

    model: Model
    scene: Image
    laid: list[Pose]
    peaks: list[Peak]
    min_scores: tuple[float, ...]

    def min_score_for(self, peak: Peak) -> float:
        """The highest that the promise covers, which prunes hardest."""
        return max(value for value in self.min_scores if value + MARGIN <= peak.score)

    def stands_for(self, match: Match, peak: Peak) -> bool:
        """Only one match may claim a part. It must be at the peak, as good, or at the true pose.

        A small part that is partly hidden often scores best a little way from where it is.
        """
        side = self.model.width
        tolerance = Tolerance(2, np.degrees(4 / side))
        return distance(match, peak.pose) < side / 2 and (
            match.score >= peak.score - 0.01
            or any(agree(match, pose, tolerance) for pose in (peak.pose, *self.laid))
        )

    def missed(self, device: str) -> list[Peak]:
        matches = {
            min_score: self.model.find(self.scene, min_score, device=device)
            for min_score in set(map(self.min_score_for, self.peaks))
        }
        return [
            peak
            for peak in self.peaks
            if not any(self.stands_for(match, peak) for match in matches[self.min_score_for(peak)])
        ]


def make_trial(name: str, kind: str, side: int, seed: int, is_exhaustive: bool) -> Trial:
    """16 parts. Without the exhaustive search, the peaks are the poses where they were laid."""
    disturbance = DISTURBANCES[name]
    random = np.random.default_rng([seed, side, *name.encode()])
    part = KINDS[kind](side, seed)
    model = Model(part.template, polarity=disturbance.polarity)
    cell = 3 * side // 2
    poses = scattered(4 * cell, 4 * cell, cell, 16, random)
    scene = lay(part, poses, clutter(4 * cell, 4 * cell, random))
    scene = disturbance.apply(scene, model, poses, random)

    least = LOWEST_MIN_SCORE + MARGIN
    if is_exhaustive:
        peaks = exhaustive.search(model, scene, least)
    else:
        scores = exhaustive.Scorer(model, scene).scores(poses)
        peaks = [peak for peak in map(Peak, scores, poses) if peak.score >= least]
    count = 1 if disturbance.hidden else 10
    min_scores = tuple(LOWEST_MIN_SCORE + 0.05 * step for step in range(count))
    return Trial(model, scene, poses, peaks, min_scores)


def trials(name: str, sides: tuple[int, ...], seeds: range, is_exhaustive: bool) -> Iterator[Trial]:
    for side, seed, kind in product(sides, seeds, KINDS):
        yield make_trial(name, kind, side, seed, is_exhaustive)
