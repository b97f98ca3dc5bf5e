"""`abreast shape`: it gives what the library gives, and loses no file."""

import json
import shutil
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import abreast as ab
from abreast.shape import Match, Model
from drawn_parts import SCENE, TEMPLATE, disc, template_of

Command: TypeAlias = Any  # The class is in conftest.py, which cannot be imported.
MASK = np.indices(TEMPLATE.shape)[1] < 45


@pytest.fixture(autouse=True)
def files(tmp_path: Path) -> None:
    images = {"part": TEMPLATE, "scene": SCENE, "disc": template_of(disc), "flat": TEMPLATE * 0}
    for name, image in {**images, "mask": np.dstack([MASK * np.uint8(255)] * 3)}.items():
        ab.io.write_image(tmp_path / f"{name}.png", image)
    Model(TEMPLATE).save(tmp_path / "part.shape")


def as_json(matches: list[Match]) -> list[dict[str, Any]]:
    fields = ["x", "y", "angle", "scale", "score", "model"]
    return [
        {name: getattr(match, name) for name in fields}
        | {"page": 0, "transform": match.transform.tolist()}
        for match in matches
    ]


def found(abreast: Command, line: str) -> list[dict[str, Any]]:
    [file] = json.loads(abreast("shape", "find", *line.split(), "--json"))["files"]
    return file["matches"]


def test_train_with_every_option(abreast: Command) -> None:
    line = """shape train --angle-range -150 -.5 part.png --origin -3,2.5 part.shape --mask mask.png
        --scale-range=0.9 1.1 --polarity any --contrast 20 --min-contrast 4 --levels 2
        --angle-step 1.5 --scale-step 0.03 --draw edges.png --json"""
    report = json.loads(abreast(*line.split()))
    options = {
        "angle_range": [-150, -0.5],
        "origin": [-3, 2.5],
        "scale_range": [0.9, 1.1],
        "polarity": "any",
        "contrast": 20,
        "min_contrast": 4,
        "levels": 2,
        "angle_step": 1.5,
        "scale_step": 0.03,
    }
    assert report.items() >= options.items()
    model = Model(TEMPLATE, MASK, **options)
    model.save("expected.shape")
    assert Path("part.shape").read_bytes() == Path("expected.shape").read_bytes()
    assert_array_equal(ab.io.read_image("edges.png"), model.draw())


def test_the_content_tells_a_model_from_a_template(abreast: Command) -> None:
    assert "edge points" in abreast("shape", "train", "part.png", "model")
    shutil.copy("model", "model.png")
    shutil.copy("part.png", "template.shape")
    for part in ("model", "model.png", "part.png", "template.shape"):
        assert found(abreast, f"{part} scene.png") == as_json(Model(TEMPLATE).find(SCENE))


def test_the_table(abreast: Command) -> None:
    lines = abreast("shape", "find", "part.shape", "scene.png", "flat.png").splitlines()
    assert (lines[0], lines[4]) == ("scene.png: 2 matches", "flat.png: 0 matches")
    columns = lines[1].split()
    for line, match in zip(lines[2:4], Model(TEMPLATE).find(SCENE), strict=True):
        expected = [getattr(match, name) for name in columns]
        assert [float(word) for word in line.split()] == pytest.approx(expected, abs=1e-3)


def test_options_of_a_search(abreast: Command) -> None:
    expected = Model(TEMPLATE, origin=(0, 0)).find(SCENE, 0.4, 3, 1, (-5, -5, 120, 200))
    line = "--min-score 0.4 --max-matches 3 --max-overlap 1 --region -5 -5 120 200 --origin 0 0"
    for part in ("part.shape", "part.png"):
        assert found(abreast, f"{line} {part} scene.png --device cpu") == as_json(expected)
    assert len(found(abreast, "part.png scene.png --angle-range 0,90 --threads 1")) == 1


def test_several_models(abreast: Command) -> None:
    models = [Model(TEMPLATE), Model(template_of(disc)), Model(TEMPLATE)]
    line = "--model disc.png part.shape --model part.shape scene.png"
    assert found(abreast, line) == as_json(ab.shape.find(models, SCENE))


@pytest.mark.parametrize(("out", "picture"), [("a.bmp", "a.bmp"), ("out", "out/scene.png")])
def test_a_picture(abreast: Command, out: str, picture: str) -> None:
    model = Model(TEMPLATE)
    abreast("shape", "find", "part.shape", "scene.png", "--draw", out)
    expected = ab.shape.draw_matches(model, SCENE, model.find(SCENE))
    assert_array_equal(ab.io.read_image(picture), expected)


def test_one_bad_scene_among_many(abreast: Command) -> None:
    Path("in").mkdir()
    Path("in/a.png").write_text("text")
    np.save("in/b.npy", SCENE.astype(np.int32))
    ab.io.write_image("in/c.tif", SCENE.astype(np.float32))
    done = abreast.run("shape", "find", "part.shape", "in", "scene.png", "--draw", "out/", "--json")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 2)
    files = json.loads(done.stdout)["files"]
    assert ["error" in file or len(file["matches"]) for file in files] == [True, True, 2, 2]
    assert sorted(path.name for path in Path("out").iterdir()) == ["c.png", "scene.png"]


def test_every_page_is_searched(abreast: Command) -> None:
    ab.io.write_pages("stack.tif", [SCENE * 0, SCENE])
    matches = found(abreast, "part.shape stack.tif --draw out/ --format tif")
    assert [match["page"] for match in matches] == [1, 1]
    assert len(ab.io.read_pages("out/stack.tif")) == 2


def test_evaluate(abreast: Command) -> None:
    line = "shape evaluate disc.png --trials 2 --seed 7 --min-score 0.65 --plot plot.png --json"
    report = json.loads(abreast(*line.split()))
    expected = ab.shape.evaluate(template_of(disc), trials=2, seed=7, min_score=0.65)
    assert report["measurements"] == json.loads(json.dumps(expected).replace("NaN", "null"))
    plot = ab.io.read_image(report["plot"])
    for column in np.array_split(plot, 5, axis=1):
        assert (column == (0, 114, 178)).all(axis=-1).sum() > 300


def test_the_default_plot_replaces_nothing(abreast: Command) -> None:
    Path("part-evaluation.png").write_text("mine")
    printed = abreast("shape", "evaluate", Path("part.png").absolute(), "--trials", 1)
    assert printed.endswith("The plot is in part-evaluation-2.png\n")
    assert all(word in printed for word in ("recall", "occlusion", "lighting"))
    assert Path("part-evaluation.png").read_text() == "mine"
    assert ab.io.read_image("part-evaluation-2.png").ndim == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train part.png", "TEMPLATE MODEL"),
        ("train part.png scene.png", "names an image"),
        ("train part.png new.png", "names an image"),
        ("train part.png notes", "is not a model"),
        ("train part.png part.png", "would be replaced"),
        ("train part.png a.shape --draw link/part.png", "would be replaced"),
        ("train part.png a.shape --mask mask.png --draw mask.png", "would be replaced"),
        ("train part.png a.shape --draw a.shape", "must end in .png"),
        ("train part.shape a.shape", "is a trained model"),
        ("train part.png a.shape --angle-range 30", "'30' is not 2 numbers"),
        ("train part.png a.shape --angle-range 1,x", "'x' is not a number"),
        ("train part.png a.shape --scale-range 2 1", "scale_range is"),
        ("train part.png a.shape --polarity both", "--polarity"),
        ("find part.shape", "PART SCENE"),
        ("find part.shape scene.png --min-score 70 --draw out/", "min_score is 70"),
        ("find part.shape scene.png --region 0,0,5", "not 4 numbers"),
        ("find part.shape scene.png --levels 2", "--levels is for a template"),
        ("find part.shape scene.png --model part.png --mask mask.png", "--mask is for a template"),
        ("find part.shape scene.png --draw . --overwrite", "would be replaced"),
        ("find part.shape scene.png --draw scene.png --overwrite", "would be replaced"),
        ("find part.png scene.png --draw part.png", "would be replaced"),
        ("find part.png disc.jpg --model disc.png --draw link/", "would be replaced"),
        ("find part.shape scene.png scene.jpg --draw out/", "both be written"),
        ("find part.shape --draw disc.png flat.png scene.png", "must be a folder"),
        ("find part.shape --draw scene2.png scene.png", "wildcard"),
        ("evaluate part.png scene.png", "one template"),
        ("evaluate part.png --plot part.png", "would be replaced"),
        ("evaluate part.png --trials 0", "trials is 0"),
        ("evaluate part.shape", "is a trained model"),
    ],
)
def test_usage_errors(abreast: Command, line: str, message: str) -> None:
    Path("link").symlink_to(".")
    shutil.copy("scene.png", "notes")
    shutil.copy("scene.png", "scene2.png")
    assert message in abreast.fails(2, "shape", *line.split())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train flat.png a.shape", "no edges"),
        ("train part.png a.shape --mask scene.png", "mask"),
        ("train part.png missing/a.shape", "'missing/a.shape': No such file"),
        ("find missing.shape scene.png", "'missing.shape': No such file"),
        ("find cut.shape scene.png", "'cut.shape': the model is damaged"),
        ("find part.shape missing.png", "'missing.png': No such file"),
        ("find part.shape scene.png --device cuda:99", "cuda"),
    ],
)
def test_other_errors(abreast: Command, line: str, message: str) -> None:
    Path("cut.shape").write_bytes(Path("part.shape").read_bytes()[:100])
    assert message in abreast.fails(1, "shape", *line.split())
