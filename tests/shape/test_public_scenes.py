"""Real scenes, with default settings."""

import numpy as np
import pytest

import abreast as ab
from bench.shape.trials.pairs import PUBLIC_NAMES, public_folder, public_pair
from bench.shape.trials.poses import agree, missed


@pytest.fixture(scope="module")
def folder():
    return public_folder() or pytest.skip("ABREAST_TEST_DATA does not name a folder with shapes/")


def search(pair, device):
    return ab.shape.Model(pair.template).find(pair.scene, pair.min_score, device=device)


def is_cut_by_border(match, pair):
    height, width = pair.template.shape
    corners = match.transform @ [[0, width - 1] * 2, [0, 0, height - 1, height - 1], [1] * 4]
    return corners.min() < 0 or np.any(corners.max(axis=1) >= pair.scene.shape[::-1])


def test_all_instances_are_listed(folder):
    assert sum(len(public_pair(folder, name).poses) for name in PUBLIC_NAMES) == 66


@pytest.mark.parametrize("name", PUBLIC_NAMES)
def test_every_instance_is_found_once_and_nothing_false(folder, name, hardware):
    pair = public_pair(folder, name)
    matches = search(pair, hardware)
    assert missed(pair.poses, matches, pair.tolerance) == []
    if name == "led":  # Its packages on the border are not listed.
        matches = [
            match
            for match in matches
            if any(agree(match, pose, pair.tolerance) for pose in pair.poses)
            or not is_cut_by_border(match, pair)
        ]
    assert len(matches) == len(pair.poses)


def test_nearly_symmetric_leds_face_the_right_way(folder, hardware):
    pair = public_pair(folder, "led")
    assert missed(pair.poses, search(pair, hardware), pair.tolerance._replace(period=360)) == []


@pytest.mark.parametrize("name", ["led", "ering", "bracket", "coupling"])
def test_a_part_is_not_found_in_the_other_scenes(folder, name, hardware):
    model = ab.shape.Model(public_pair(folder, name).template)
    scenes = [public_pair(folder, other).scene for other in PUBLIC_NAMES if other != name]
    assert model.find(scenes, device=hardware) == [[]] * len(scenes)


@pytest.mark.parametrize("name", PUBLIC_NAMES)
def test_the_gpu_gives_the_same_bits(folder, name, cuda):
    pair = public_pair(folder, name)
    assert search(pair, cuda) == search(pair, "cpu")
