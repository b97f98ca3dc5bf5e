"""`Model` in Python: its arguments, properties, files and pickles."""

import copy
import os
import pickle
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import abreast as ab
from abreast.shape import Model
from drawn_parts import SCENE, TEMPLATE, bracket

OPTIONS = {
    "angle_range": (-150, 60),
    "scale_range": (0.9, 1.1),
    "polarity": "either",
    "origin": (3.5, -2),
    "contrast": 20,
    "min_contrast": 4,
    "levels": 2,
    "angle_step": 1.5,
    "scale_step": 0.03,
}
MASK = np.indices(TEMPLATE.shape)[1] < 45


def test_defaults() -> None:
    model = Model(TEMPLATE, None, origin=None, levels=None)
    assert (model.width, model.height, model.origin) == (80, 72, (39.5, 35.5))
    assert (model.angle_range, model.scale_range, model.polarity) == ((-180, 180), (1, 1), "same")
    assert "80 x 72" in repr(model)


def test_each_option_is_a_property() -> None:
    model = Model(template=TEMPLATE, **OPTIONS)
    assert {name: getattr(model, name) for name in OPTIONS} == OPTIONS
    for name in OPTIONS.keys() - {"origin"}:
        with pytest.raises(AttributeError):
            setattr(model, name, OPTIONS[name])


def test_positional_arguments_and_numpy_numbers() -> None:
    model = Model(TEMPLATE, MASK, np.array([-5, 5]), [np.float32(0.5), 1], "any")
    assert (model.angle_range, model.scale_range, model.polarity) == ((-5, 5), (0.5, 1), "any")


def test_edges_lie_on_the_outline_and_point_to_the_bright_side() -> None:
    edges = Model(TEMPLATE).edges()
    assert (edges.dtype, edges.shape[1]) == (np.float32, 4)
    x, y, dx, dy = (edges - (39.5, 35.5, 0, 0)).T
    assert np.median(abs(bracket(x, y))) < 0.1
    assert np.median(bracket(x + dx, y + dy)) > 0.9
    assert_allclose(np.hypot(dx, dy), 1, atol=1e-3)


@pytest.mark.parametrize(
    "mask",
    [
        *(MASK.astype(dtype) for dtype in ("bool", "int64", "float16", "float64", ">u2")),
        MASK * 0.25,
        MASK * 256,
        np.asfortranarray(MASK),
        MASK.tolist(),
    ],
)
def test_kinds_of_mask(mask: np.ndarray) -> None:
    edges = Model(TEMPLATE, mask).edges()
    assert edges[:, 0].max() < 46
    assert_array_equal(edges, Model(TEMPLATE, MASK.astype(np.uint8)).edges())


def test_a_template_on_a_gpu_with_its_channels_first(gpu: str) -> None:
    planes = ab.asarray(np.stack([TEMPLATE] * 3), device=gpu)
    model = Model(planes, ab.asarray(MASK.astype(np.uint8), device=gpu), channel_axis=0)
    assert_array_equal(model.edges(), Model(TEMPLATE, MASK).edges())


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"template": "part.png"}, TypeError, "template is 'part.png'"),
        ({"template": TEMPLATE.astype(float)}, TypeError, "float64"),
        ({"template": TEMPLATE * 0}, ValueError, "no edges"),
        ({"mask": MASK[1:]}, ValueError, "mask"),
        ({"mask": MASK.astype(complex)}, TypeError, "mask has type complex"),
        ({"angle_range": 30}, TypeError, r"angle_range is 30; it must be a pair \(low, high\)"),
        ({"angle_range": (1, 2, 3)}, ValueError, "angle_range"),
        ({"scale_range": ("a", "b")}, TypeError, "scale_range"),
        ({"scale_range": (0, 1)}, ValueError, "scale_range"),
        ({"polarity": "both"}, ValueError, "polarity is 'both'"),
        ({"origin": (0, float("nan"))}, ValueError, "origin"),
        ({"levels": 1.5}, TypeError, "levels is 1.5"),
        ({"min_score": 0.5}, TypeError, "there is no argument min_score"),
    ],
)
def test_refusals(arguments: dict[str, object], error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        Model(**{"template": TEMPLATE} | arguments)


def test_setting_the_origin_moves_the_matches_of_this_model_only() -> None:
    model = Model(TEMPLATE)
    twin = copy.copy(model)
    before = model.find(SCENE)
    model.origin = (10, 20)
    for old, new in zip(before, model.find(SCENE), strict=True):
        assert_allclose((new.x, new.y), old.transform @ (10, 20, 1), atol=1e-4)
    assert twin.find(SCENE) == before
    for wrong in (None, (1,), (np.inf, 0)):
        with pytest.raises((TypeError, ValueError), match="origin"):
            model.origin = wrong
    assert model.origin == (10, 20)


def test_the_origin_may_be_set_during_a_search() -> None:
    model = Model(TEMPLATE)
    origins = [(0, 0), (70, 9)]
    allowed = [Model(TEMPLATE, origin=origin).find(SCENE) for origin in origins]
    model.origin = origins[0]
    found = []
    searcher = threading.Thread(target=lambda: found.extend(model.find(SCENE) for _ in range(20)))
    searcher.start()
    while searcher.is_alive():
        origins.reverse()
        model.origin = origins[0]
    assert [matches in allowed for matches in found] == [True] * 20


def test_pickles_and_copies() -> None:
    model = Model(TEMPLATE, **OPTIONS)
    matches = model.find(SCENE)
    protocols = range(pickle.HIGHEST_PROTOCOL + 1)
    pairs = [pickle.loads(pickle.dumps((model, matches), protocol)) for protocol in protocols]
    for other, other_matches in [*pairs, copy.deepcopy((model, matches))]:
        assert {name: getattr(other, name) for name in OPTIONS} == OPTIONS
        assert other.find(SCENE) == other_matches == matches != []
    assert pickle.loads(pickle.dumps(model.find))(SCENE) == matches
    assert pickle.loads(pickle.dumps(ab.shape.find)) is ab.shape.find


def test_files(tmp_path: Path) -> None:
    model = Model(TEMPLATE, **OPTIONS)
    path = tmp_path / os.fsdecode(b"pi\xe8ce.shape")
    path.write_text("old")
    model.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert Model.load(str(path)).find(SCENE) == model.find(SCENE)
    assert_array_equal(ab.shape.load(path=bytes(path)).draw(), model.draw())


def test_errors_name_the_file(tmp_path: Path) -> None:
    path = tmp_path / "part.shape"
    with pytest.raises(FileNotFoundError, match=r"part\.shape"):
        Model.load(path)
    with pytest.raises(FileNotFoundError, match=r"part\.shape"):
        Model(TEMPLATE).save(tmp_path / "missing" / path.name)
    Model(TEMPLATE).save(path)
    for size, reason in [(2**36, "at most 200000"), (500, "cut short"), (0, "not a shape model")]:
        os.truncate(path, size)
        with pytest.raises(OSError, match=rf"part\.shape.*{reason}"):
            Model.load(path)
