"""On the CPU, against the best of SciPy's methods. Only its FFTs and BLAS can use more threads."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import scipy.fft  # type: ignore[import-untyped]

import abreast as ab
from bench.harness.cpu import ALL_THREADS, copy_floor
from bench.harness.table import Result, Table
from bench.harness.timing import Timer
from bench.signal.cases import (
    PEARSON,
    SCIPY,
    Case,
    decimate,
    fir,
    lfilter,
    normalized_correlate,
    resample_poly,
    sliding,
    sosfilt,
    sosfiltfilt,
)
from bench.signal.comparison import compare, in_float64

SMALL, ODD, LARGE = 4096, 100_003, 1 << 22

AT_EVERY_SIZE = (
    sosfilt(2),
    sosfilt(8),
    sosfilt(8, axis=0).on(channels=2),
    sosfilt(8).on("complex64"),
    sosfilt(8).on("float64"),
    lfilter(4),
    sosfiltfilt(8),
    fir(127),
    resample_poly(160, 147),
    resample_poly(1, 8),
    resample_poly(2, 1),
    resample_poly(400, 1333),
    decimate(8, "iir"),
    decimate(8, "fir"),
    sliding("convolve", 15),
    sliding("convolve", 1025),
    sliding("correlate"),
    normalized_correlate(256),
    PEARSON.on(channels=32),
)
ONLY_LARGE = (
    sosfilt(2).on(channels=1024),
    sosfilt(8).on(channels=1024),
    resample_poly(160, 147).on("float64"),
    resample_poly(44_101, 48_000),
    sliding("convolve", 65_537),
    sliding("convolve", 1025).on("complex64"),
    PEARSON.on(channels=1024),
)


def blas_threads(count: int) -> AbstractContextManager[object]:
    if not find_spec("threadpoolctl"):
        return nullcontext()
    limits: AbstractContextManager[object] = import_module("threadpoolctl").threadpool_limits(count)
    return limits


def measure(case: Case, samples: int, threads: int, timer: Timer) -> Result:
    ab.set_threads(threads)
    x = case.signal(samples)
    with scipy.fft.set_workers(threads), blas_threads(threads):
        expected = next(iter(case.methods(SCIPY, in_float64(x)).values()))()
        floor = partial(copy_floor, threads=threads)
        result = compare(case, x, expected, SCIPY, timer, floor, "cpu")
    if case.speedup and result.peer and (samples, threads) == (LARGE, 1):
        return replace(result, target=result.peer / case.speedup)
    return result


def tables(quick: bool) -> Iterator[Table]:
    timer = Timer(rounds=3 if quick else 5, batch_seconds=0.004)
    work = [(LARGE, threads) for threads in sorted({1, ALL_THREADS})]
    for samples, threads in work if quick else [*work, (ODD, 1), (SMALL, 1)]:
        cases = AT_EVERY_SIZE + (ONLY_LARGE if samples == LARGE else ())
        rows = {str(case): partial(measure, case, samples, threads, timer) for case in cases}
        title = f"Signals, CPU, {threads} thread{'s' * (threads > 1)}, {samples} samples"
        yield Table(title, rows, peer="SciPy", unit="ms" if samples == LARGE else "µs")
