"""Parts and templates on which the automatic choices could go wrong."""

import cv2
import numpy as np
import pytest

from abreast.shape import Model
from bench.shape.trials.parts import GROUND, METAL, Part, plate, stamped, to_bytes
from bench.shape.trials.poses import Pose, Tolerance
from bench.shape.trials.scenes import captured, scattered
from shape_samples import PLATE, POSES, assert_found, centred_grid, scene_of

ANY_ANGLE = Tolerance(pixels=0.1, degrees=360)


def ring(outer, inner=-9):
    radius = np.hypot(*centred_grid(2 * outer + 12))
    return stamped(np.minimum(outer - radius, radius - inner) + 0.5)


@pytest.mark.parametrize(("radius", "levels"), [(4, None), (6, None), (8, None), (30, 1)])
@pytest.mark.parametrize("min_score", [0.5, 0.7])
def test_a_disc_that_scores_the_same_at_every_angle_is_found(radius, levels, min_score, hardware):
    disc = ring(radius)
    poses = scattered(400, 300, 100, 12, np.random.default_rng(0))
    model = Model(disc.template, levels=levels)
    matches = model.find(scene_of(disc, poses, 400, 300), min_score, device=hardware)
    assert_found(matches, poses, ANY_ANGLE)


@pytest.mark.parametrize(("angle_range", "angle"), [((-180, 180), 0), ((30, 90), 30)])
def test_a_circle_reports_the_angle_nearest_to_0(angle_range, angle, hardware):
    washer = ring(40, 25)
    model = Model(washer.template, angle_range=angle_range)
    [match] = model.find(scene_of(washer, POSES[:1]), device=hardware)
    assert match.angle == pytest.approx(angle)


def test_a_disc_stays_in_place_when_a_cap_of_it_is_hidden(hardware):
    disc = ring(80)
    pose = Pose(150.3, 120.6)
    scene = scene_of(disc, [pose])
    scene[:, 227:] = GROUND
    assert_found(Model(disc.template).find(scene, device=hardware), [pose], ANY_ANGLE)


def test_a_long_thin_part_does_not_slide(hardware):
    inside = np.zeros((50, 620))
    inside[14:36, 10:610] = inside[6:44, 10:22] = 1
    nail = stamped(inside)
    model = Model(nail.template)
    for angle in range(7, 360, 29):
        pose = Pose(330.4, 325.7, angle)
        assert_found(model.find(scene_of(nail, [pose], 660, 660, noise=2), device=hardware), [pose])


def test_a_fine_gear_is_turned_to_the_tooth_of_its_keyway(hardware):
    x, y = centred_grid(220)
    radius = np.hypot(x, y)
    rim = 100 + 2.5 * np.sin(80 * np.arctan2(y, x))
    gear = stamped(
        (np.minimum(rim - radius, radius - 25) + 0.5) * ((abs(y) > 5) | (abs(x - 20) > 13))
    )
    poses = scattered(960, 720, 240, 12, np.random.default_rng(0))
    assert_found(Model(gear.template).find(scene_of(gear, poses, 960, 720), device=hardware), poses)


def faint(part, contrast):
    shades = np.full_like(part.shades, GROUND + contrast)
    return Part(to_bytes(GROUND + contrast * part.alpha), shades, part.alpha)


@pytest.mark.parametrize(("contrast", "blur", "noise"), [(20, 0.1, 4), (60, 2, 5)])
def test_a_noisy_template_is_not_trained_on_its_noise(contrast, blur, noise, hardware):
    part = faint(plate(140), contrast)
    wide = np.pad(part.template, 60, mode="edge").astype(np.float32)
    template = captured(cv2.GaussianBlur(wide, (0, 0), blur), np.random.default_rng(0), noise)
    pose = Pose(150.2, 120.7, 40)
    assert_found(Model(template).find(scene_of(part, [pose]), device=hardware), [pose])


def test_a_glint_does_not_push_a_faint_part_out_of_its_model(hardware):
    part = faint(plate(140), 18)
    template = cv2.circle(captured(part.template, np.random.default_rng(0)), (72, 50), 5, 255, -1)
    pose = Pose(150.2, 120.7, 40)
    assert_found(Model(template).find(scene_of(part, [pose]), device=hardware), [pose])


def test_uneven_light_in_the_template_does_not_fill_a_hole(hardware):
    hoop = ring(50, 42)
    glow = 0.2 * (METAL - GROUND) * np.exp(-(np.hypot(*centred_grid(112)) ** 2) / 3000)
    poses = [Pose(130.2, 120.4), Pose(160.7, 118.1)]
    matches = Model(to_bytes(hoop.template + glow)).find(scene_of(hoop, poses), device=hardware)
    assert_found(matches, poses, ANY_ANGLE)


def test_an_exact_copy_scores_1(hardware):
    scene = np.pad(PLATE.template, 37, mode="edge")
    [match] = Model(PLATE.template).find(scene, min_score=1, device=hardware)
    assert match.score == 1


def test_clutter_that_only_just_reaches_min_score_is_mostly_dropped(hardware):
    model = Model(plate(28).template)
    scene = scene_of(PLATE, [], 1400, 1000, cluttered=True)

    def count_in_margin(min_score):
        return sum(0.65 <= m.score < 0.7 for m in model.find(scene, min_score, device=hardware))

    assert count_in_margin(0.6) >= 10
    assert count_in_margin(0.65) <= count_in_margin(0.6) / 2
