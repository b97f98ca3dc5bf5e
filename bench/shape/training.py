"""The time to train a model, and the size of its file."""

import pickle
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from abreast.shape import Model
from bench.harness.table import Result, Table
from bench.harness.timing import Timer, host_timer
from bench.shape.trials.parts import KINDS

TARGET_SECONDS = 0.01
TARGET_KILOBYTES = 200
SIDES = (40, 100, 200, 600, 2000)
VARIANTS: dict[str, dict[str, Any]] = {
    "": {},
    ", scales 0.4 to 2.5": {"scale_range": (0.4, 2.5)},
    ", angles -10 to 10": {"angle_range": (-10, 10)},
}


def trainer(kind: str, side: int, is_masked: bool, options: dict[str, Any]) -> Callable[[], Model]:
    disc = np.hypot(*np.indices((side, side)) - (side - 1) / 2) < 0.48 * side
    return partial(Model, KINDS[kind](side).template, disc if is_masked else None, **options)


def measure_time(timer: Timer, *case: Any) -> Result:
    train = trainer(*case)
    model = train()
    note = f"{len(model.edges())} points, {model.levels} levels"
    return Result(**timer({"abreast": train}), target=TARGET_SECONDS, note=note)


def measure_size(*case: Any) -> Result:
    return Result(len(pickle.dumps(trainer(*case)())) / 1e3, target=TARGET_KILOBYTES)


def tables(quick: bool) -> Iterator[Table]:
    cases = {
        f"{kind} {side} px{', masked' * is_masked}{variant}": (kind, side, is_masked, options)
        for kind in KINDS
        for side in (SIDES[1::2] if quick else SIDES)
        for variant, options in VARIANTS.items()
        for is_masked in (False, True)
        if not options or (side == 200 and not is_masked)
    }
    timer = host_timer(quick)
    times = {name: partial(measure_time, timer, *case) for name, case in cases.items()}
    yield Table("Shape training", times)
    sizes = {name: partial(measure_size, *case) for name, case in cases.items()}
    yield Table("Shape model size", sizes, unit="KB")
