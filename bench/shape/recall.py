"""The share of poses that are missed, with min_score as high as the promise of recall allows."""

from collections.abc import Iterator
from functools import partial

from bench.harness.table import Result, Table
from bench.shape.trials.disturbances import DISTURBANCES
from bench.shape.trials.recall import trials

TARGET_PERCENT = 1


def measure(name: str, sides: tuple[int, ...], seeds: range, is_exhaustive: bool) -> Result:
    poses = misses = 0
    for trial in trials(name, sides, seeds, is_exhaustive):
        poses += len(trial.peaks)
        misses += len(trial.missed("cpu"))
    return Result(100 * misses / poses, target=TARGET_PERCENT, note=f"{misses} of {poses}")


def tables(quick: bool) -> Iterator[Table]:
    # Trying every pose of a large part takes too long, so those are sought where they were laid.
    for title, sides, is_exhaustive in (
        ("Missed, of the poses from an exhaustive search", (40, 64), True),
        ("Missed, of the poses where parts were laid", (100, 200), False),
    ):
        seeds = range(1 if quick else 5)
        rows = {name: partial(measure, name, sides, seeds, is_exhaustive) for name in DISTURBANCES}
        yield Table(f"{title}, parts of {sides[0]} and {sides[1]} px", rows, unit="%")
