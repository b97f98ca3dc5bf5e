"""The errors of poses on warped photographs, which are the same on every device."""

from collections.abc import Iterator
from functools import partial

from bench.harness.table import Result, Table
from bench.shape.trials.warps import PART_SIDE, PHOTOGRAPHS, TARGET, pose_errors


def measure(name: str, scale_range: tuple[float, float], trials: int, unit: str) -> Result:
    errors = pose_errors(name, scale_range, trials, "cpu")
    return Result(getattr(errors, unit), target=getattr(TARGET, unit))


def tables(quick: bool) -> Iterator[Table]:
    trials = 8 if quick else 40
    for scale_range, units in (((1, 1), TARGET._fields[:2]), ((0.8, 1.2), TARGET._fields)):
        title = f"RMS error of a {PART_SIDE} px part, noise sigma 1, scale_range {scale_range}"
        for unit in units:
            rows = {name: partial(measure, name, scale_range, trials, unit) for name in PHOTOGRAPHS}
            yield Table(title, rows, unit=unit)
