"""What each option of a model and of a search does to the matches."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import abreast as ab
from abreast.shape import Model
from bench.shape.trials.parts import GROUND, Part, piece, plate, stamped, to_bytes
from bench.shape.trials.poses import Pose, angle_between
from bench.shape.trials.scenes import lay
from shape_samples import CLOSE, PIECE, PLATE, POSES, assert_found, centred_grid, scene_of

MODEL = Model(PLATE.template)
SCENE = scene_of(PLATE, POSES, cluttered=True)


def labelled(seed):
    """The same frame around a different label for each seed, and where the label is not."""
    x, y = centred_grid(110)
    frame = stamped((abs(x) < 46) & (abs(y) < 40) & (x + y < 68))
    shades = frame.shades.copy()
    shades[30:80, 30:80] = piece(50, seed).template
    template = to_bytes(GROUND + (shades - GROUND) * frame.alpha)
    return Part(template, shades, frame.alpha), np.maximum(abs(x), abs(y)) > 29


def test_a_mask_hides_a_label_that_changes(hardware):
    part, mask = labelled(0)
    scene = scene_of(labelled(1)[0], POSES)
    assert_found(Model(part.template, mask).find(scene, 0.95, device=hardware), POSES)
    assert Model(part.template).find(scene, 0.95, device=hardware) == []


@pytest.mark.parametrize("margin", [0, 3])
@pytest.mark.parametrize("as_alpha", [False, True], ids=["mask", "alpha"])
def test_a_silhouette_leaves_out_the_clutter_around_a_template(margin, as_alpha, hardware):
    template = scene_of(PLATE, [Pose(44.5, 44.5)], 90, 90, cluttered=True, seed=3)
    mask = cv2.dilate(np.uint8(255 * (PLATE.alpha > 0.5)), np.ones((2 * margin + 1,) * 2))
    model = Model(np.dstack([template] * 3 + [mask])) if as_alpha else Model(template, mask)
    assert_found(model.find(SCENE, min_score=0.85, device=hardware), POSES)


@pytest.mark.parametrize(("polarity", "count"), [("same", 1), ("either", 2), ("any", 3)])
def test_polarity(polarity, count, hardware):
    """The parts are bright, dark, and half of each."""
    halved = np.where(centred_grid(90)[0] > 0, 230, 30)
    scene = np.full((240, 300), 130)
    for shades, pose in zip([230, 30, halved], POSES, strict=True):
        scene = lay(PLATE._replace(shades=shades * np.ones((90, 90))), [pose], scene)
    matches = Model(PLATE.template, polarity=polarity).find(to_bytes(scene), 0.8, device=hardware)
    assert_found(matches, POSES[:count])


@given(low=st.floats(-360, 360), span=st.floats(0, 360), share=st.floats(0, 1))
def test_a_part_is_found_anywhere_in_the_angle_range(low, span, share, hardware):
    poses = [Pose(64.3, 59.8, low + share * span)]
    model = Model(PLATE.template, angle_range=(low, low + span))
    assert_found(model.find(scene_of(PLATE, poses, 128, 120), device=hardware), poses)


@given(angle=st.floats(-60, 60))
def test_no_match_lies_outside_the_angle_range(angle, hardware):
    model = Model(PLATE.template, angle_range=(-20, 30))
    matches = model.find(scene_of(PLATE, [Pose(64, 60, angle)], 128, 120), 0.5, device=hardware)
    assert all(-20.001 <= match.angle <= 30.001 for match in matches)


@pytest.mark.parametrize("pose", POSES, ids=lambda pose: str(pose.angle))
def test_a_fixed_angle(pose, hardware):
    model = Model(PLATE.template, angle_range=(pose.angle, pose.angle))
    assert_found(model.find(SCENE, device=hardware), [pose], CLOSE._replace(degrees=1e-4, scale=0))


@pytest.mark.parametrize("part", [plate(120), piece(120)], ids=["plate", "piece"])
@pytest.mark.parametrize("scale", [0.4, 0.55, 0.7, 1, 1.42, 2, 2.5])
def test_a_wide_scale_range(part, scale, hardware):
    side = int(190 * scale)
    poses = [Pose(side / 2 + 0.3, side / 2 - 0.4, 200 * scale, scale)]
    scene = scene_of(part, poses, side, side, cluttered=True)
    model = Model(part.template, scale_range=(0.4, 2.5))
    assert_found(model.find(scene, device=hardware), poses)


@pytest.mark.parametrize(("side", "scale"), [(480, 0.125), (200, 0.5), (90, 1.3), (48, 8)])
def test_a_fixed_scale(side, scale, hardware):
    part = plate(side)
    poses = [Pose(210.2, 200.7, -50, scale)]
    model = Model(part.template, scale_range=(scale, scale))
    matches = model.find(scene_of(part, poses, 420, 400), device=hardware)
    assert_found(matches, poses, CLOSE._replace(scale=1e-6))


def test_no_match_lies_outside_the_scale_range(hardware):
    poses = [
        pose._replace(scale=scale) for pose, scale in zip(POSES, [1.05, 1.12, 0.7], strict=True)
    ]
    model = Model(PLATE.template, scale_range=(0.9, 1.1))
    matches = model.find(scene_of(PLATE, poses), device=hardware)
    assert_found(matches, [poses[0], poses[1]._replace(scale=1.1)], CLOSE._replace(pixels=1))
    assert max(match.scale for match in matches) <= 1.1 + 1e-6


@given(origin=st.tuples(st.floats(-500, 500), st.floats(-500, 500)))
def test_the_origin_moves_the_position_and_not_the_transform(origin, hardware):
    pose = Pose(64.3, 59.8, 70, 1.1)
    model = Model(PLATE.template, scale_range=(0.9, 1.2), origin=origin)
    (match,) = model.find(scene_of(PLATE, [pose], 128, 120), device=hardware)
    np.testing.assert_allclose(match.transform @ [*origin, 1], [match.x, match.y], atol=1e-6)
    corners = [[0, 89, 0], [0, 0, 89], [1, 1, 1]]
    expected = pose.transform(PLATE.template.shape) @ corners
    np.testing.assert_allclose(match.transform @ corners, expected, atol=0.2)
    assert angle_between(match, pose) < 0.2


@given(corner=st.tuples(*[st.integers(-50, 250)] * 2), size=st.tuples(*[st.integers(1, 400)] * 2))
def test_a_region_keeps_the_matches_whose_origin_is_in_it(corner, size, hardware):
    poses = [Pose(round(pose.x), round(pose.y), pose.angle) for pose in POSES]
    inside = [
        pose
        for pose in poses
        if all(0 <= pose[axis] - corner[axis] < size[axis] for axis in (0, 1))
    ]
    scene = scene_of(PLATE, poses)
    assert_found(MODEL.find(scene, region=(*corner, *size), device=hardware), inside)


def test_a_region_of_one_pixel_follows_the_origin(hardware):
    model = Model(PLATE.template, origin=(0, 0))
    for match in model.find(SCENE, device=hardware):
        region = (round(match.x), round(match.y), 1, 1)
        assert_found(model.find(SCENE, region=region, device=hardware), [match])
    assert model.find(SCENE, region=(65, 60, 10, 10), device=hardware) == []


@pytest.mark.parametrize("count", [1, 2, 3, 50])
def test_max_matches_keeps_the_best(count, hardware):
    every = MODEL.find(SCENE, min_score=0.5, device=hardware)
    assert MODEL.find(SCENE, 0.5, max_matches=count, device=hardware) == every[:count]


@pytest.mark.parametrize(("max_overlap", "count"), [(0, 1), (0.15, 1), (0.35, 2), (0.5, 2)])
def test_max_overlap_is_a_share_of_the_area(max_overlap, count, hardware):
    """Discs 1.27 radii apart share a quarter of their area."""
    disc = stamped(40 - np.hypot(*centred_grid(100)))
    scene = scene_of(disc, [Pose(100, 120), Pose(150.8, 120)])
    matches = Model(disc.template).find(scene, 0.6, max_overlap=max_overlap, device=hardware)
    assert len(matches) == count


def test_max_overlap_of_1_keeps_each_pose_of_a_symmetric_part(hardware):
    x, y = centred_grid(80)
    square = stamped((abs(x) < 28) & (abs(y) < 28))
    poses = [Pose(100.2, 90.6, angle) for angle in (-160, -70, 20, 110)]
    matches = Model(square.template).find(
        scene_of(square, poses[:1]), 0.9, max_overlap=1, device=hardware
    )
    assert_found(matches, poses)


def test_min_contrast_leaves_out_faint_parts(hardware):
    ground = lay(
        PLATE._replace(shades=np.full((90, 90), GROUND + 15)),
        POSES[:1],
        np.full((240, 300), GROUND),
    )
    scene = to_bytes(lay(PLATE, POSES[1:], ground))
    assert_found(Model(PLATE.template, min_contrast=5).find(scene, device=hardware), POSES)
    assert_found(Model(PLATE.template, min_contrast=30).find(scene, device=hardware), POSES[1:])


def test_several_models(hardware):
    parts = [PLATE, PIECE, plate(50, seed=5)]
    scene = np.full((240, 300), GROUND)
    for part, pose in zip(parts, POSES, strict=True):
        scene = lay(part, [pose], scene)
    polarities = ["same", "any", "either"]
    models = [Model(part.template, polarity=p) for part, p in zip(parts, polarities, strict=True)]
    matches = ab.shape.find(models, to_bytes(scene), device=hardware)
    for index, pose in enumerate(POSES):
        assert_found([match for match in matches if match.model == index], [pose])


def test_the_better_of_two_similar_models_claims_a_part(hardware):
    x, y = centred_grid(90)
    notched = stamped(np.minimum(PLATE.alpha, np.hypot(x - 5, y + 22) - 9))
    scene = to_bytes(lay(notched, POSES[2:], scene_of(PLATE, POSES[:2])))
    matches = ab.shape.find([MODEL, Model(notched.template)], scene, 0.6, device=hardware)
    assert_found([match for match in matches if match.model == 0], POSES[:2])
    assert_found([match for match in matches if match.model == 1], POSES[2:])


def test_a_batch_gives_what_its_scenes_give_alone(hardware):
    scenes = [SCENE, SCENE[:130], SCENE[:0], np.float32(SCENE[::-1, ::-1]), np.dstack([SCENE] * 3)]
    alone = [MODEL.find(scene, device=hardware) for scene in scenes]
    assert [len(matches) for matches in alone] == [3, 2, 0, 3, 3]
    assert MODEL.find(scenes * 4, device=hardware) == alone * 4
