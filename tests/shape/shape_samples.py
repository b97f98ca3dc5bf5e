"""Scenes and checks that the tests of matching share."""

import numpy as np

from bench.shape.trials.parts import GROUND, piece, plate
from bench.shape.trials.poses import Pose, Tolerance, missed
from bench.shape.trials.scenes import captured, clutter, lay

PLATE = plate(90)
PIECE = piece(80)
POSES = [Pose(70.3, 65.6, 25), Pose(215.8, 80.1, -110), Pose(135.5, 175.25, 160)]
CLOSE = Tolerance(pixels=0.5, degrees=1)


def scene_of(part, poses, width=300, height=240, cluttered=False, noise=1, seed=0):
    random = np.random.default_rng(seed)
    ground = clutter(width, height, random) if cluttered else np.full((height, width), GROUND)
    return captured(lay(part, poses, ground), random, noise)


def centred_grid(side):
    """The x and y of each pixel of a square, from its centre."""
    y, x = np.indices((side, side)) - (side - 1) / 2
    return x, y


def assert_found(matches, poses, tolerance=CLOSE):
    """These poses and no others, best first."""
    assert missed(poses, matches, tolerance) == [], matches
    assert len(matches) == len(poses), matches
    scores = [match.score for match in matches]
    assert scores == sorted(scores, reverse=True)
    assert all(0 < match.score <= 1 and -180 <= match.angle < 180 for match in matches)
