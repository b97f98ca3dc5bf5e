"""`find` in Python: matches, batches, several models, and each kind of array."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import abreast as ab
from abreast.shape import Match, Model
from drawn_parts import DISC_PLACE, POSES, SCENE, TEMPLATE, disc, rectangle, template_of

MASK = np.indices(TEMPLATE.shape)[1] < 45
SCENES = np.stack([SCENE, SCENE * 0, SCENE[::-1, ::-1]])


@pytest.fixture(scope="module")
def model() -> Model:
    return Model(TEMPLATE)


def test_a_list_of_matches(model: Model) -> None:
    matches = model.find(SCENE)
    assert type(matches) is list
    assert_allclose(sorted((match.x, match.y, match.angle) for match in matches), POSES, atol=0.1)
    match = matches[0]
    assert isinstance(match, Match)
    assert (match.scale, match.model) == (1, 0)
    assert 1 >= match.score >= matches[1].score > 0.9
    assert repr(match).startswith(f"Match(x={match.x:.3f}, y=")


def test_the_transform(model: Model) -> None:
    match = model.find(SCENE)[0]
    assert (match.transform.shape, match.transform.dtype) == ((2, 3), np.float64)
    assert_allclose(match.transform @ (*model.origin, 1), (match.x, match.y), atol=1e-4)
    match.transform[:] = 0
    assert match.transform.any()


def test_matches_are_values(model: Model) -> None:
    first, second = model.find(SCENE)
    assert first not in (second, None, "match")
    assert {first, second} == set(model.find(SCENE))
    with pytest.raises(AttributeError):
        first.x = 0


def test_options(model: Model) -> None:
    assert model.find(SCENE, 0.7, 1) == model.find(SCENE, max_matches=None)[:1]
    bar = template_of(rectangle)
    assert [len(Model(bar).find(bar, 0.9, max_overlap=share)) for share in (0.5, 1)] == [1, 2]
    [match] = model.find(SCENE, region=(150, 40, 20, 100))
    assert match.x == pytest.approx(POSES[1][0], abs=0.1)


@pytest.mark.parametrize(
    ("scenes", "channel_axis"),
    [
        (list(SCENES), -1),
        (tuple(SCENES[:, None]), 0),
        (SCENES, -1),
        (SCENES[..., None], -1),
        (SCENES[..., None], 3),
        (np.stack([SCENES] * 3, axis=1), 1),
        (np.stack([SCENES] * 3, axis=1), -3),
        (SCENES[None], 0),
    ],
)
def test_a_batch_gives_a_list_for_each_scene(model: Model, scenes: Any, channel_axis: int) -> None:
    assert model.find(scenes, channel_axis=channel_axis) == [model.find(scene) for scene in SCENES]


def test_small_and_mixed_batches(model: Model) -> None:
    assert model.find([]) == model.find(SCENES[:0]) == []
    assert model.find([SCENE]) == model.find(SCENES[:1]) == [model.find(SCENE)]
    mixed = [SCENE[:110, :110], SCENE.astype(np.float32)]
    assert [len(matches) for matches in model.find(mixed)] == [1, 2]


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_up_to_four_channels_are_one_scene(model: Model, channels: int) -> None:
    planes = np.stack([SCENE] * channels)
    assert model.find(planes.transpose(1, 2, 0)) == model.find(SCENE)
    assert model.find(planes, channel_axis=0) == model.find(SCENE)


def test_several_models(model: Model) -> None:
    models = (model, Model(template_of(disc)))
    matches = ab.shape.find(models, SCENE)
    assert sorted(match.model for match in matches) == [0, 0, 1]
    [found_disc] = (match for match in matches if match.model == 1)
    assert_allclose((found_disc.x, found_disc.y), DISC_PLACE, atol=0.1)
    assert ab.shape.find(models, [SCENE], max_matches=2) == [matches[:2]]
    assert ab.shape.find(model, SCENE) == model.find(SCENE)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"models": []}, ValueError, "models"),
        ({"models": ["part.shape"]}, TypeError, "models .* must be a Model or a list of them"),
        ({"scene": None}, TypeError, "scene is None"),
        ({"scene": [SCENE, "b.png"]}, TypeError, "scene is 'b.png'"),
        ({"scene": SCENE > 0}, TypeError, "scene has type bool"),
        ({"scene": SCENE[0]}, ValueError, "shape"),
        ({"scene": SCENES[None], "channel_axis": 4}, ValueError, "channel_axis is 4"),
        ({"min_score": 70}, ValueError, "min_score is 70"),
        ({"max_matches": 1.5}, TypeError, "max_matches is 1.5"),
        ({"region": (0, 0, 9)}, ValueError, r"\(x, y, width, height\)"),
        ({"region": (0, 0, 9.5, 9)}, TypeError, "region"),
        ({"device": "cuda:99"}, RuntimeError, "cuda"),
    ],
)
def test_refusals(
    model: Model, arguments: dict[str, Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        ab.shape.find(**{"models": [model], "scene": SCENE} | arguments)


def test_arrays_on_each_device(model: Model, device: str) -> None:
    corner = SCENE[:110, :110]
    expected = model.find(corner, device="cpu")
    assert model.find(corner, device=device) == expected
    assert model.find(ab.asarray(corner[None], device=device), stream=0) == [expected]


@pytest.fixture(params=["torch cpu", "torch cuda", "cupy cuda", "jax cpu", "jax cuda"])
def to_framework(request: pytest.FixtureRequest) -> Callable[[np.ndarray], Any]:
    name, place = request.param.split()
    library = pytest.importorskip(name)
    if place == "cuda":
        request.getfixturevalue("cuda")
    if name == "cupy":
        return library.asarray
    try:
        target = library.devices(place)[0] if name == "jax" else library.ones(1).to(place).device
    except (AssertionError, RuntimeError):
        pytest.skip(f"this {name} cannot use the GPU")
    if name == "jax":
        return lambda array: library.device_put(array, target)
    return lambda array: library.tensor(array, device=target)


def test_arrays_of_other_frameworks(to_framework: Callable[[np.ndarray], Any]) -> None:
    expected = Model(TEMPLATE, MASK)
    model = Model(to_framework(TEMPLATE), to_framework(MASK))
    assert_array_equal(model.edges(), expected.edges())
    matches = expected.find(SCENE)
    assert model.find(to_framework(SCENE)) == matches != []
    assert model.find(to_framework(SCENES)) == expected.find(SCENES)
    assert model.find([to_framework(SCENE)] * 2) == [matches] * 2
    assert_array_equal(
        ab.shape.draw_matches(model, to_framework(SCENE), matches),
        ab.shape.draw_matches(expected, SCENE, matches),
    )


@pytest.mark.usefixtures("cuda")
def test_a_search_waits_for_the_current_stream(model: Model) -> None:
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch cannot use the GPU")
    with torch.cuda.stream(torch.cuda.Stream()):
        source = torch.tensor(SCENE, device="cuda")
        scene = torch.zeros_like(source)
        torch.cuda._sleep(50_000_000)
        assert model.find(scene.copy_(source)) == model.find(SCENE, device="cpu")


@pytest.mark.parametrize(
    "call",
    [
        "ab.shape.Model(part, levels=1).find([np.pad(part, 200)] * 5000, device='cpu')",
        "ab.shape.evaluate(part, trials=10**6, device='cpu')",
    ],
)
def test_ctrl_c_stops_long_work(run_python: Callable[[str], str], call: str) -> None:
    script = f"""
        import os, signal, threading
        import numpy as np, abreast as ab

        signal.signal(signal.SIGINT, signal.default_int_handler)
        part = np.pad(np.tri(40, dtype=np.uint8) * 200, 10)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {call}
        except KeyboardInterrupt:
            print("stopped")
    """
    assert run_python(script) == "stopped"
