"""Templates with a scene and its known instances: the public pairs, and generated ones."""

import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import abreast as ab
from bench.shape.trials.parts import KINDS
from bench.shape.trials.poses import Image, Pose, Tolerance
from bench.shape.trials.scenes import captured, clutter, lay, scattered

PUBLIC_NAMES = ("led", "bearing", "ering", "bracket", "coupling")


@dataclass(frozen=True)
class Pair:
    template: Image
    scene: Image
    poses: list[Pose]
    tolerance: Tolerance
    min_score: float = 0.7


def public_folder() -> Path | None:
    folder = Path(os.environ.get("ABREAST_TEST_DATA", "")) / "shapes"
    return folder if (folder / "expected.json").is_file() else None


@cache
def public_pair(folder: Path, name: str) -> Pair:
    listed = json.loads((folder / "expected.json").read_text())["pairs"]
    entry = next(entry for entry in listed if entry["name"] == name)
    return Pair(
        template=ab.io.read_image(folder / entry["template"]),
        scene=ab.io.read_image(folder / entry["scene"]),
        poses=[Pose(known["x"], known["y"], known["angle_deg"]) for known in entry["instances"]],
        tolerance=Tolerance(
            entry["tolerance_px"], entry["tolerance_deg"], 0.1, entry["angle_period_deg"]
        ),
        # So small a template resembles much else.
        min_score=0.9 if name == "bearing" else 0.7,
    )


@cache
def generated_pair(kind: str, side: int, width: int, height: int, seed: int = 0) -> Pair:
    """Up to five parts amid clutter. The seed changes the scene, and not the part."""
    random = np.random.default_rng(seed)
    part = KINDS[kind](side)
    poses = scattered(width, height, int(1.5 * side), 5, random)
    scene = captured(lay(part, poses, clutter(width, height, random)), random, sigma=2)
    return Pair(part.template, scene, poses, Tolerance(1, 2, 0.05))
