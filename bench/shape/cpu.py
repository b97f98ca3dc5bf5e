"""A search of all angles on the CPU, against one call of matchTemplate, which tries one."""

from collections.abc import Callable, Iterator
from functools import partial

import cv2

import abreast as ab
from bench.harness.cpu import ALL_THREADS
from bench.harness.table import Result, Table
from bench.harness.timing import Timer, host_timer
from bench.shape.cases import check_found, pairs
from bench.shape.trials.pairs import Pair


def measure(make_pair: Callable[[], Pair], threads: int, timer: Timer) -> Result:
    pair = make_pair()
    ab.set_threads(threads)
    cv2.setNumThreads(threads)
    find = partial(ab.shape.Model(pair.template).find, pair.scene, pair.min_score, device="cpu")
    note = check_found(pair, find())
    peer = partial(cv2.matchTemplate, pair.scene, pair.template, cv2.TM_CCOEFF_NORMED)
    return Result(**timer({"abreast": find, "peer": peer}), note=note)


def tables(quick: bool) -> Iterator[Table]:
    timer = host_timer(quick)
    for threads in sorted({1, ALL_THREADS}):
        rows = {name: partial(measure, pair, threads, timer) for name, pair in pairs(quick).items()}
        title = f"Shape search, CPU, {threads} thread{'s' * (threads > 1)}"
        yield Table(title, rows, peer="matchTemplate")
