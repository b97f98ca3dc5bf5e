"""Files of every released format version keep opening, and keep finding their part."""

from pathlib import Path

import pytest

from abreast.shape import Model
from bench.shape.trials.parts import plate
from bench.shape.trials.poses import Pose
from shape_samples import assert_found, scene_of


@pytest.mark.parametrize("version", [1])
def test_a_saved_model_opens_whole(version, hardware):
    """Each is of `plate(48)`, with these options."""
    model = Model.load(Path(__file__).parent / "saved" / f"version{version}.shape")
    assert (model.angle_range, model.scale_range) == ((-60, 60), (0.9, 1.2))
    assert (model.polarity, model.origin) == ("either", (23.5, 23.5))
    poses = [Pose(70.3, 65.6, 25, 1.1), Pose(200.8, 150.1, -50)]
    assert_found(model.find(255 - scene_of(plate(48), poses), 0.9, device=hardware), poses)
