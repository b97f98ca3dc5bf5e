"""`evaluate` must measure the matcher, and not faults of its own scenes."""

from collections.abc import Iterable

import numpy as np
import pytest
from numpy.testing import assert_equal

import abreast as ab
from abreast.shape import evaluate
from abreast.typing import Measurement
from drawn_parts import TEMPLATE, Outline, disc, drawn, rectangle, square, template_of

SWEEPS = ["noise", "blur", "occlusion", "clutter", "lighting"]


def at(rows: Iterable[Measurement], sweep: str, strength: float) -> Measurement:
    [row] = (row for row in rows if (row["sweep"], row["strength"]) == (sweep, strength))
    return row


@pytest.fixture(scope="module")
def rows() -> list[Measurement]:
    return evaluate(TEMPLATE, trials=8)


def test_each_sweep_starts_clean_and_lowers_the_score(rows: list[Measurement]) -> None:
    assert [row["sweep"] for row in rows] == [sweep for sweep in SWEEPS for _ in range(6)]
    assert rows[0].keys() == Measurement.__annotations__.keys()
    for clean, strongest in zip(rows[::6], rows[5::6], strict=True):
        assert (clean["strength"], clean["recall"]) == (0, 1)
        assert clean["position_error"] < 0.02
        assert clean["angle_error"] < 0.05
        assert clean["scale_error"] == 0
        assert not strongest["score"] >= clean["score"]


def test_errors_grow_with_noise(rows: list[Measurement]) -> None:
    for error in ("position_error", "angle_error"):
        assert 2 < at(rows, "noise", 25)[error] / at(rows, "noise", 5)[error] < 12


def test_occlusion_hides_the_stated_share(rows: list[Measurement]) -> None:
    for percent in (10, 20, 30):
        assert at(rows, "occlusion", percent)["score"] == pytest.approx(1 - percent / 100, abs=0.06)


def test_a_part_that_is_hidden_beyond_min_score_is_missed() -> None:
    rows = evaluate(TEMPLATE, trials=3, min_score=0.75)
    assert at(rows, "occlusion", 10)["recall"] == 1
    missed = at(rows, "occlusion", 40)
    assert missed["recall"] == 0
    assert np.isnan([missed["position_error"], missed["score"]]).all()


def test_a_second_match_of_the_part_is_false() -> None:
    clean = evaluate(template_of(rectangle), trials=3, min_score=0.9, max_overlap=1)[0]
    assert (clean["recall"], clean["false_matches"]) == (1, 3)


@pytest.mark.parametrize("outline", [disc, rectangle, square])
def test_equivalent_poses_count(outline: Outline) -> None:
    # Neither the origin nor the template's centre is the centre of symmetry.
    template = drawn((72, 80), [(outline, (42.3, 33.1, 10))])
    row = at(evaluate(template, origin=(5, 60), trials=8, min_score=0.8), "noise", 2)
    assert (row["recall"], row["false_matches"]) == (1, 0)
    assert row["position_error"] < 0.1
    assert np.isnan(row["angle_error"]) if outline is disc else row["angle_error"] < 0.1


@pytest.mark.parametrize("angle_range", [(170, -170), (45, 45)])
def test_poses_keep_to_the_ranges(angle_range: tuple[int, int]) -> None:
    clean = evaluate(TEMPLATE, None, angle_range, (0.7, 1.3), trials=6)[0]
    assert clean["recall"] == 1
    assert 0 < clean["scale_error"] < 0.003


def test_the_border_of_a_cut_out_makes_no_edge() -> None:
    clean = evaluate(TEMPLATE[18:, 20:], trials=6)[0]
    assert clean["recall"] == 1
    assert clean["score"] > 0.98
    assert clean["position_error"] < 0.03


@pytest.mark.parametrize(
    "template",
    [TEMPLATE.astype(np.uint16) * 16, TEMPLATE / np.float32(255), np.dstack([TEMPLATE] * 3)],
)
def test_strengths_do_not_depend_on_the_type(rows: list[Measurement], template: np.ndarray) -> None:
    score = at(evaluate(template, trials=8), "noise", 10)["score"]
    assert score == pytest.approx(at(rows, "noise", 10)["score"], abs=0.01)


@pytest.mark.usefixtures("restore_settings")
def test_only_the_seed_changes_the_result() -> None:
    template = template_of(rectangle)
    expected = evaluate(template, trials=1, seed=5)
    assert evaluate(template, trials=1, seed=6)[1] != expected[1]
    for threads, instruction_set in enumerate(ab.instruction_sets(), start=1):
        ab.set_threads(threads)
        ab.set_instruction_set(instruction_set)
        assert_equal(evaluate(template, trials=1, seed=5), expected)


def test_a_gpu_gives_the_same_result(cuda: str) -> None:
    on_gpu = evaluate(ab.asarray(TEMPLATE, cuda), trials=2, device=cuda)
    assert_equal(on_gpu, evaluate(TEMPLATE, trials=2, device="cpu"))


@pytest.mark.parametrize("option", [{"trials": 0}, {"min_score": 2}, {"levels": 0}])
def test_refusals(option: dict[str, int]) -> None:
    [(name, value)] = option.items()
    with pytest.raises(ValueError, match=f"{name} is {value}"):
        evaluate(TEMPLATE, **option)
