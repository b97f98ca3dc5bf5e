"""What shape matching refuses, and that each message names the argument."""

import numpy as np
import pytest

import abreast as ab
from abreast.shape import Model
from shape_samples import PLATE, POSES, assert_found, scene_of

NAN, INFINITY = float("nan"), float("inf")
SCENE = scene_of(PLATE, POSES)
CORNER = np.pad(np.ones((4, 4), bool), (0, 86))


@pytest.mark.parametrize(
    "template",
    [
        np.zeros((50, 50), np.uint8),
        np.full((50, 50, 3), 65535, np.uint16),
        np.full((50, 50), NAN, np.float32),
        np.tile(np.arange(100, dtype=np.uint8), (100, 1)),
        np.zeros((1, 1), np.uint8),
        np.array([[0, 255], [255, 0]], np.uint8),
    ],
    ids=["black", "white", "NaN", "ramp", "one pixel", "four pixels"],
)
def test_a_template_without_edges_says_so(template):
    with pytest.raises(ValueError, match="no edges"):
        Model(template)


@pytest.mark.parametrize(
    ("options", "cause"), [({"mask": CORNER}, "in its mask"), ({"contrast": 250}, "contrast 250")]
)
def test_an_option_that_leaves_no_edges_is_named(options, cause):
    with pytest.raises(ValueError, match=f"no edges .*{cause}"):
        Model(PLATE.template, **options)


@pytest.mark.parametrize("shape", [(), (50,), (0, 50), (50, 50, 5), (50, 50, 0), (2, 50, 50, 1)])
def test_templates_of_other_shapes(shape):
    with pytest.raises(ValueError, match="template has shape"):
        Model(np.zeros(shape, np.uint8))


@pytest.mark.parametrize("dtype", ["bool", "int16", "int64", "float16", "float64"])
def test_other_types_name_the_allowed_ones(dtype):
    with pytest.raises(TypeError, match=r"template .*uint8, uint16.* float32"):
        Model(PLATE.template.astype(dtype))
    with pytest.raises(TypeError, match=r"scene .*uint8, uint16.* float32"):
        Model(PLATE.template).find(SCENE.astype(dtype))


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("mask", np.ones((90, 89), bool)),
        ("mask", np.zeros((90, 90), bool)),
        ("angle_range", (0, NAN)),
        ("angle_range", (-INFINITY, INFINITY)),
        ("angle_range", (400, -400)),
        ("scale_range", (1.2, 0.8)),
        ("scale_range", (0, 1)),
        ("scale_range", (1, 9)),
        ("scale_range", (NAN, 1)),
        ("polarity", "both"),
        ("origin", (NAN, 0)),
        ("origin", (0, INFINITY)),
        ("contrast", 0),
        ("contrast", NAN),
        ("min_contrast", -1),
        ("levels", 0),
        ("levels", 7),
        ("levels", 100),
        ("angle_step", 0),
        ("angle_step", 90),
        ("scale_step", -0.1),
        ("channel_axis", 2),
    ],
)
def test_bad_options_of_a_model(argument, value):
    with pytest.raises(ValueError, match=rf"Model: {argument}"):
        Model(PLATE.template, **{argument: value})


def test_steps_that_make_too_many_poses():
    with pytest.raises(ValueError, match="more levels or larger steps"):
        Model(PLATE.template, scale_range=(0.5, 2), levels=1, angle_step=0.01, scale_step=0.001)


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("min_score", 0),
        ("min_score", 70),
        ("min_score", NAN),
        ("max_matches", 0),
        ("max_matches", -1),
        ("max_overlap", -0.1),
        ("max_overlap", 1.5),
        ("max_overlap", NAN),
        ("region", (0, 0, 0, 10)),
        ("region", (0, 0, 10, -10)),
        ("region", (2**62, 0, 2**62, 10)),
    ],
)
def test_bad_options_of_a_search_leave_the_model_usable(argument, value, hardware):
    model = Model(PLATE.template)
    with pytest.raises(ValueError, match=rf"find: {argument}"):
        model.find(SCENE, device=hardware, **{argument: value})
    assert_found(model.find(SCENE, device=hardware), POSES)


def test_a_search_needs_a_model():
    with pytest.raises(ValueError, match="models is empty"):
        ab.shape.find([], SCENE)
