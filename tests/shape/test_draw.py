"""Pictures of models and of matches."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import abreast as ab
from abreast.shape import Model, draw_matches
from drawn_parts import POSES, SCENE, TEMPLATE, Image, bracket, disc, drawn, template_of


@pytest.fixture(scope="module")
def model() -> Model:
    return Model(TEMPLATE)


def is_coloured(picture: Image) -> np.ndarray:
    return np.ptp(picture, axis=-1) > 60


def colour_at(picture: Image, match: ab.shape.Match) -> tuple[int, ...]:
    """The channels of a match's origin, from the weakest to the strongest."""
    return tuple(np.argsort(picture[round(match.y), round(match.x)]))


def test_a_model_shows_its_outline_and_origin() -> None:
    picture = Model(TEMPLATE, origin=(50, 12)).draw()
    assert (picture.shape, picture.dtype) == ((*TEMPLATE.shape, 3), np.uint8)
    y, x = np.indices(TEMPLATE.shape)
    distance = abs(bracket(x - 39.5, y - 35.5))
    assert is_coloured(picture)[distance < 0.6].mean() > 0.8
    assert is_coloured(picture)[12, 50]
    elsewhere = (distance > 3) & (np.hypot(x - 55, y - 12) > 12)
    assert_allclose(picture[elsewhere].T, [TEMPLATE[elsewhere]] * 3, atol=1)


def test_levels() -> None:
    model = Model(TEMPLATE, levels=2)
    assert not np.array_equal(model.draw(level=1), model.draw())
    for level in (-1, 2):
        with pytest.raises(ValueError, match="level"):
            model.draw(level)


def test_edges_are_drawn_at_the_pose(model: Model) -> None:
    matches = model.find(SCENE)
    scene = SCENE.copy()
    picture = draw_matches(model, scene, matches)
    assert_array_equal(scene, SCENE)
    on_outline = abs(drawn(SCENE.shape, [(bracket, pose) for pose in POSES]) - 125.0) < 30
    assert is_coloured(picture)[on_outline].mean() > 0.9
    assert_array_equal(picture[120:, :, 1], SCENE[120:])


def test_a_colour_for_each_match_or_for_each_model(model: Model) -> None:
    matches = model.find(SCENE)
    picture = draw_matches(model, SCENE, matches)
    assert len({colour_at(picture, match) for match in matches}) == 2
    models = [model, Model(template_of(disc))]
    matches = ab.shape.find(models, SCENE)
    picture = draw_matches(models, SCENE, matches)
    pairs = {(match.model, colour_at(picture, match)) for match in matches}
    assert len(pairs) == len(dict(pairs).keys()) == len(set(dict(pairs).values())) == 2
    with pytest.raises(ValueError, match="is of model 1, but 1 model"):
        draw_matches(model, SCENE, matches)


def test_matches_are_cut_at_the_border(model: Model) -> None:
    matches = model.find(SCENE)
    for height, width in [(60, 55), (1, 1), (0, 9)]:
        picture = draw_matches(model, SCENE[:height, :width], matches)
        assert_array_equal(picture, draw_matches(model, SCENE, matches)[:height, :width])


@pytest.mark.parametrize("scene", [SCENE.astype(np.uint16) * 16, SCENE / np.float32(-255) + 9])
def test_deep_scenes_are_stretched(model: Model, scene: np.ndarray) -> None:
    expected = (scene - scene.min()) / np.ptp(scene) * 255
    assert_allclose(draw_matches(model, scene, [])[..., 2], expected, atol=0.51)


def test_values_that_are_not_finite_do_not_spoil_the_stretch(model: Model) -> None:
    scene = np.array([[np.nan, -np.inf, 1, 2, 6, np.inf]], np.float32)
    assert draw_matches(model, scene, [])[0, :, 0].tolist() == [0, 0, 0, 51, 255, 255]


def test_colour_is_kept_and_alpha_dropped(model: Model, device: str) -> None:
    planes = np.random.default_rng(0).integers(0, 256, (4, 9, 11), np.uint8)
    for count, shown in [(4, [0, 1, 2]), (2, [0, 0, 0])]:
        picture = draw_matches(model, ab.asarray(planes[:count], device), [], channel_axis=0)
        assert_array_equal(picture, planes[shown].transpose(1, 2, 0))


def test_refusals(model: Model) -> None:
    with pytest.raises(TypeError, match=r"draw_matches: .*int32"):
        draw_matches(model, SCENE.astype(np.int32), [])
    with pytest.raises(ValueError, match=r"draw_matches: .*shape"):
        draw_matches(model, SCENE[None, :, :, None], [])
    with pytest.raises(TypeError, match="a list of Match"):
        draw_matches(model, SCENE, model.find([SCENE]))
