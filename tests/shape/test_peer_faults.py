"""Faults that users report against other shape matchers."""

import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import abreast as ab
from abreast.shape import Model
from bench.shape.trials.exhaustive import edge_points
from bench.shape.trials.parts import GROUND, METAL, Part, photograph, piece, plate, stamped
from bench.shape.trials.poses import Pose, Tolerance, distance
from bench.shape.trials.scenes import scattered
from shape_samples import PIECE, PLATE, POSES, assert_found, centred_grid, scene_of


def fine_print():
    canvas = np.zeros((60, 150), np.uint8)
    for line, text in enumerate(["LOT 4711-B", "EXP 09/31 k"]):
        cv2.putText(canvas, text, (8, 24 + 24 * line), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255)
    return stamped(canvas / 255)


def wire():
    canvas = np.zeros((160, 160), np.uint8)
    corners = np.array([(10, 20), (140, 10), (90, 80), (150, 140), (30, 150), (50, 70)], np.int32)
    return stamped(cv2.polylines(canvas, [corners], True, 255, 1, cv2.LINE_AA) / 255)


def comb():
    x, y = centred_grid(120)
    teeth = (x % 6 < 3) & (abs(x) < 50) & (y > -40) & (y < 10 + x / 2)
    return stamped(teeth | ((abs(x) < 50) & (abs(y + 44) < 4)))


@pytest.mark.parametrize("make_part", [fine_print, wire, comb])
def test_coarse_levels_keep_parts_of_fine_detail(make_part, hardware):
    part = make_part()
    poses = scattered(880, 660, 220, 12, np.random.default_rng(0))
    scene = scene_of(part, poses, 880, 660, cluttered=True)
    assert_found(Model(part.template).find(scene, device=hardware), poses)


def test_coarse_levels_keep_faint_print_amid_strong_clutter(hardware):
    ink = fine_print().alpha
    shades = 150 - 20 * ink
    label = Part(np.rint(shades).astype(np.uint8), shades, np.ones_like(ink))
    poses = scattered(600, 400, 200, 6, np.random.default_rng(0))
    scene = scene_of(label, poses, 600, 400, cluttered=True)
    assert_found(Model(label.template).find(scene, device=hardware), poses)


def test_coarse_levels_keep_a_match_at_every_phase_of_their_grid(hardware):
    model = Model(PLATE.template)
    scene = scene_of(PLATE, [Pose(80, 80, 33)], 160, 160, cluttered=True)
    (match,) = model.find(scene, device=hardware)
    for y, x in np.ndindex(8, 8):
        matches = model.find(scene[y:, x:], match.score - 0.05, device=hardware)
        assert_found(matches, [Pose(80 - x, 80 - y, 33)])


@pytest.mark.parametrize("scale_range", [(1, 1), (0.8, 1.2)], ids=str)
def test_refinement_holds_a_disc_whose_angle_is_free(scale_range, hardware):
    disc = stamped(35 - np.hypot(*centred_grid(90)))
    model = Model(disc.template, scale_range=scale_range)
    matches = model.find(scene_of(disc, POSES, noise=5), device=hardware)
    assert_found(matches, POSES, Tolerance(0.1, degrees=180, scale=0.005))


def test_refinement_holds_a_straight_edge_along_which_it_may_slide(hardware):
    template, scene = (np.where(centred_grid(side)[0] > 0, METAL, GROUND) for side in (60, 200))
    noise = np.random.default_rng(0).integers(-3, 4, scene.shape)
    matches = Model(np.uint8(template)).find(np.uint8(scene + noise), 0.9, device=hardware)
    assert matches
    for match in matches:
        assert (match.x, match.angle) == pytest.approx((99.5, 0), abs=0.2)
        assert 0 <= match.y < 200


def test_refinement_is_not_drawn_to_an_edge_beside_the_part(hardware):
    x, y = centred_grid(100)
    block = (abs(x) < 36) & (abs(y) < 24) & (x + y < 35)
    crowded = stamped(block | ((abs(x) < 45) & (y > 28) & (y < 40)))
    matches = Model(stamped(block).template).find(scene_of(crowded, POSES), device=hardware)
    assert_found(matches, POSES, Tolerance(0.1, 0.2))


@pytest.mark.parametrize("polarity", ["same", "either", "any"])
@pytest.mark.parametrize("texture", ["noise", "checks", "gravel", "grass"])
def test_dense_clutter_is_no_match(texture, polarity, hardware):
    if texture == "noise":
        scene = np.random.default_rng(0).integers(0, 256, (256, 256), np.uint8)
    elif texture == "checks":
        scene = np.uint8(255 * ((np.indices((256, 256)) // 3).sum(axis=0) % 2))
    else:
        scene = photograph(texture)[:256, :256]
    models = [Model(part.template, polarity=polarity) for part in (PLATE, PIECE)]
    assert ab.shape.find(models, scene, device=hardware) == []


@given(width=st.integers(100, 230), height=st.integers(100, 170))
def test_a_scene_may_have_any_size(width, height, hardware):
    poses = [Pose(width - 48.5, height - 48.5, width * height % 360)]
    scene = scene_of(PLATE, poses, width, height)
    assert_found(Model(PLATE.template).find(scene, device=hardware), poses)


def test_a_turned_model_is_not_clipped_to_its_template(hardware):
    x, y = centred_grid(240)
    outline = (abs(x) < 114) & (abs(y) < 12) & (np.hypot(x - 100, y) > 6) & (y - x < 112)
    bar = stamped(outline[102:138])
    model = Model(bar.template)
    for angle in range(-180, 180, 45):
        poses = [Pose(140.3, 139.6, angle)]
        matches = model.find(scene_of(bar, poses, 280, 280), min_score=0.97, device=hardware)
        assert_found(matches, poses)


@pytest.mark.parametrize(
    "angle_range", [(170, 190), (170, -170), (-190, -170), (530, 550)], ids=str
)
def test_an_angle_range_may_cross_180(angle_range, hardware):
    angles = [171, 179.9, -180, -171, 0, 150]
    poses = [Pose(55 + 100 * index, 60.5, angle) for index, angle in enumerate(angles)]
    model = Model(PLATE.template, angle_range=angle_range)
    assert_found(model.find(scene_of(PLATE, poses, 610, 120), device=hardware), poses[:4])


@pytest.mark.parametrize("symmetry", ["half turn", "quarter turn", "gear", "ring"])
def test_a_small_mark_keeps_a_nearly_symmetric_part_from_flipping(symmetry, hardware):
    x, y = centred_grid(130)
    radius = np.hypot(x, y)
    depth = {
        "half turn": np.minimum(55 - abs(x), 30 - abs(y)),
        "quarter turn": np.minimum(44 - abs(x), 44 - abs(y)),
        "gear": 52 + 5 * np.cos(12 * np.arctan2(y, x)) - radius,
        "ring": np.minimum(55 - radius, radius - 18),
    }[symmetry]
    part = stamped(np.minimum(depth, np.hypot(x - 32, y - 12) - 4))
    poses = scattered(640, 480, 160, 12, np.random.default_rng(1))
    matches = Model(part.template).find(scene_of(part, poses, 640, 480, noise=3), device=hardware)
    assert_found(matches, poses)


def test_interlocked_rings_do_not_suppress_each_other(hardware):
    ring = stamped(5 - abs(np.hypot(*centred_grid(130)) - 52))
    poses = [Pose(110, 110), Pose(135.5, 118.2), Pose(118.4, 140.7)]
    matches = Model(ring.template).find(scene_of(ring, poses), min_score=0.6, device=hardware)
    assert_found(matches, poses, Tolerance(degrees=180))


@pytest.mark.parametrize("part", [PLATE, PIECE], ids=["plate", "piece"])
@pytest.mark.parametrize("place", [(16, 120), (284, 120), (150, 16), (150, 224), (26, 26)], ids=str)
def test_parts_cut_by_the_border_are_found(part, place, hardware):
    model = Model(part.template)
    for angle in range(-170, 180, 70):
        pose = Pose(*place, angle)
        places = edge_points(model)[0] * pose.turn + complex(*place)
        x, y = places.real, places.imag
        visible = np.mean((x >= 2) & (x < 298) & (y >= 2) & (y < 238))
        matches = model.find(scene_of(part, [pose]), visible - 0.1, 1, device=hardware)
        assert_found(matches, [pose])


def test_a_part_whose_centre_is_outside_the_scene_is_found(hardware):
    part = plate(160)
    pose = Pose(-4, 120, 40)
    (match,) = Model(part.template).find(scene_of(part, [pose]), 0.35, 1, device=hardware)
    assert distance(match, pose) < 0.5


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_a_large_template_overflows_no_sum(dtype, hardware):
    scene = np.tile(photograph("gravel"), (4, 4)).astype(dtype) * (np.iinfo(dtype).max // 255)
    model = Model(scene[20:2020, 30:2030])
    matches = model.find(scene, min_score=0.9, device=hardware)
    assert_found(matches, [Pose(1029.5, 1019.5)], Tolerance(0.05, 0.01))
    assert len(pickle.dumps(model)) < 200_000


def test_a_model_stays_small_whatever_its_ranges():
    assert len(pickle.dumps(Model(piece(400).template, scale_range=(0.125, 8)))) < 200_000
