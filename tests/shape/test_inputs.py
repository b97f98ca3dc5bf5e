"""Types, channels, layouts and sizes of templates and scenes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import abreast as ab
from abreast.shape import Model
from bench.shape.trials.poses import Pose, Tolerance
from shape_samples import PIECE, PLATE, POSES, assert_found, scene_of

MODEL = Model(PIECE.template)
SCENE = scene_of(PIECE, POSES, cluttered=True)
ENCODINGS = {
    "8 bits": lambda image: image,
    "12 bits": lambda image: image.astype(np.uint16) * 16,
    "16 bits": lambda image: image.astype(np.uint16) * 257,
    "floats to 1": lambda image: image.astype(np.float32) / 255,
    "floats to 255": lambda image: image.astype(np.float32),
}
LAYOUTS = {
    "columns first": np.asfortranarray,
    "reversed": lambda image: image[::-1, ::-1].copy()[::-1, ::-1],
    "every other": lambda image: image.repeat(2, 0).repeat(2, 1)[::2, ::2],
    "cropped": lambda image: np.pad(image, 3)[3:-3, 3:-3],
    "one channel": lambda image: np.dstack([~image, image, ~image])[..., 1:2],
}


@pytest.mark.parametrize("template", ENCODINGS)
@pytest.mark.parametrize("scene", ENCODINGS)
def test_a_template_of_one_type_is_found_in_a_scene_of_another(template, scene, hardware):
    model = Model(ENCODINGS[template](PIECE.template))
    matches = model.find(ENCODINGS[scene](SCENE), device=hardware)
    assert_found(matches, MODEL.find(SCENE, device=hardware), Tolerance(0.05, 0.1))


@pytest.mark.parametrize(
    ("dtype", "gain", "offset"),
    [("uint16", 1, 60000), ("float32", 1e-6, 0), ("float32", 1e9, 0), ("float32", 1, -1000)],
)
def test_any_range_of_values(dtype, gain, offset, hardware):
    template, scene = (image.astype(dtype) * gain + offset for image in (PIECE.template, SCENE))
    assert_found(Model(template).find(scene, device=hardware), POSES)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_pixels_that_are_not_finite_count_as_hidden(value, hardware):
    scene = SCENE.astype(np.float32)
    scene[60:68, 66:74] = scene[200:, :40] = scene[0] = value
    assert_found(MODEL.find(scene, device=hardware), POSES)
    assert MODEL.find(np.full_like(scene, value), device=hardware) == []


def test_scattered_dead_pixels(hardware):
    scene = SCENE.astype(np.float32)
    scene[np.random.default_rng(0).random(scene.shape) < 0.002] = np.nan
    assert_found(MODEL.find(scene, device=hardware), POSES)


def test_nan_in_a_template_makes_no_edges(hardware):
    template = PIECE.template.astype(np.float32)
    template[30:40, 30:40] = np.nan
    assert_found(Model(template).find(SCENE, min_score=0.9, device=hardware), POSES)


@pytest.mark.parametrize("channels", [3, 4])
def test_colour_counts_as_its_grey_value(channels, hardware):
    def tinted(image):
        return np.dstack([image // 2, image, 255 - image, np.full_like(image, 255)][:channels])

    template, scene = tinted(PIECE.template), tinted(SCENE)
    matches = Model(template).find(scene, device=hardware)
    assert_found(matches, POSES)
    gray = Model(ab.image.to_gray(template)).find(ab.image.to_gray(scene), device=hardware)
    assert matches == gray


@pytest.mark.parametrize("view", LAYOUTS.values(), ids=list(LAYOUTS))
def test_strides_change_nothing(view, hardware):
    matches = Model(view(PIECE.template)).find(view(SCENE), device=hardware)
    assert matches == MODEL.find(SCENE, device=hardware)


@given(height=st.integers(0, 12), width=st.integers(0, 140), is_turned=st.booleans())
def test_tiny_and_empty_scenes_have_no_matches(height, width, is_turned, hardware):
    scene = SCENE[:height, :width]
    assert MODEL.find(scene.T if is_turned else scene, device=hardware) == []


@pytest.mark.parametrize("value", [0, 128, 255])
def test_a_blank_scene_has_no_matches(value, hardware):
    assert MODEL.find(np.full((200, 200), value, np.uint8), 0.05, device=hardware) == []


@pytest.mark.parametrize("part", [PLATE, PIECE], ids=["plate", "piece"])
def test_a_template_is_found_in_itself(part, hardware):
    centre = (len(part.template) - 1) / 2
    matches = Model(part.template).find(part.template, min_score=0.95, device=hardware)
    assert_found(matches, [Pose(centre, centre)], Tolerance(0.02, 0.05))


@pytest.mark.usefixtures("restore_settings")
def test_devices_instruction_sets_and_threads_give_the_same_bits(hardware):
    def search(device):
        return Model(PIECE.template, scale_range=(0.8, 1.2)).find(SCENE, 0.4, device=device)

    expected = search(hardware)
    assert len(expected) >= len(POSES)
    for threads, name in enumerate(ab.instruction_sets(), start=1):
        ab.set_threads(threads)
        ab.set_instruction_set(name)
        assert search("cpu") == expected
