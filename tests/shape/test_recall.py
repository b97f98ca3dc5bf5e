"""The pyramid against a search of every pose at full resolution."""

from functools import cache

import pytest

import abreast as ab
from bench.shape.trials import exhaustive
from bench.shape.trials.disturbances import DISTURBANCES
from bench.shape.trials.poses import missed
from bench.shape.trials.recall import trials
from shape_samples import CLOSE, PLATE, POSES, assert_found, scene_of


@cache
def trials_of(name):
    """Small parts from the exhaustive search, and larger ones from where they were laid."""
    return [*trials(name, (48,), range(1), True), *trials(name, (110,), range(1, 2), False)]


@cache
def misses_and_poses(name, device):
    misses = [peak for trial in trials_of(name) for peak in trial.missed(device)]
    return misses, sum(len(trial.peaks) for trial in trials_of(name))


@pytest.mark.parametrize("polarity", ["same", "either", "any"])
def test_the_exhaustive_search_finds_what_was_laid(polarity):
    model = ab.shape.Model(PLATE.template, polarity=polarity)
    peaks = exhaustive.search(model, scene_of(PLATE, POSES, cluttered=True), 0.7)
    assert len(peaks) == len(POSES)
    assert missed(POSES, [peak.pose for peak in peaks], CLOSE._replace(pixels=1)) == []


@pytest.mark.parametrize("name", DISTURBANCES)
def test_each_disturbance_costs_at_most_one_pose(name, hardware):
    """So few poses cannot resolve 1%. All the disturbances together can."""
    misses, poses = misses_and_poses(name, hardware)
    assert poses >= 32
    assert len(misses) <= 1, misses


def test_recall_is_99_percent(hardware):
    results = [misses_and_poses(name, hardware) for name in DISTURBANCES]
    assert sum(len(misses) for misses, _ in results) <= 0.01 * sum(poses for _, poses in results)


@pytest.mark.parametrize(("name", "side"), [("folded light", 200), ("40% hidden", 100)])
def test_deep_pyramids_keep_poses_just_above_min_score(name, side, hardware):
    misses = [
        p for trial in trials(name, (side,), range(2, 4), False) for p in trial.missed(hardware)
    ]
    assert len(misses) <= 1, misses


def test_one_level_finds_what_the_pyramid_finds(hardware):
    scene = scene_of(PLATE, POSES, cluttered=True)
    single, pyramid = (
        ab.shape.Model(PLATE.template, levels=levels).find(scene, device=hardware)
        for levels in (1, None)
    )
    assert_found(single, POSES)
    assert_found(pyramid, single, CLOSE._replace(pixels=0.05, degrees=0.1))
