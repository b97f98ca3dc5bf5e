"""Poses against known warps, and scores against an independent computation."""

import numpy as np
import pytest

import abreast as ab
from bench.shape.trials.disturbances import DISTURBANCES
from bench.shape.trials.exhaustive import Scorer
from bench.shape.trials.parts import photograph
from bench.shape.trials.poses import Pose, Tolerance
from bench.shape.trials.warps import PHOTOGRAPHS, TARGET, pose_errors
from shape_samples import PIECE, PLATE, POSES, assert_found, scene_of


@pytest.mark.parametrize("name", PHOTOGRAPHS)
@pytest.mark.parametrize("scale_range", [(1, 1), (0.8, 1.2)], ids=str)
def test_warped_photographs(name, scale_range, hardware):
    errors = pose_errors(name, scale_range, 8, hardware)
    assert errors.pixels <= TARGET.pixels
    assert errors.degrees <= TARGET.degrees
    assert errors.scale <= TARGET.scale


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_crop_is_found_where_it_was_cut(quarter_turns, hardware):
    """No interpolation is involved, so this pins the conventions for pixels and angles."""
    scene = photograph("camera")
    model = ab.shape.Model(np.rot90(scene[80:231, 170:330], -quarter_turns))
    matches = model.find(scene, device=hardware)
    assert_found(matches, [Pose(249.5, 155, 90 * quarter_turns)], Tolerance(0.01, 0.005))
    assert matches[0].score > 0.99


@pytest.mark.parametrize("part", [PLATE, PIECE], ids=["plate", "piece"])
@pytest.mark.parametrize("name", DISTURBANCES)
def test_the_score_is_that_of_the_reported_pose(part, name, hardware):
    disturbance = DISTURBANCES[name]
    model = ab.shape.Model(part.template, polarity=disturbance.polarity)
    poses = [*POSES, Pose(282, 190, 70)]
    scene = scene_of(part, poses, cluttered=True).astype(np.float32)
    scene = disturbance.apply(scene, model, poses, np.random.default_rng(0))
    matches = model.find(scene, min_score=0.45, device=hardware)
    assert matches
    expected = Scorer(model, scene).scores([Pose(m.x, m.y, m.angle, m.scale) for m in matches])
    # Directions are kept in 8 bits, and a point or two may fall on either side of a threshold.
    np.testing.assert_allclose([match.score for match in matches], expected, atol=0.01)
