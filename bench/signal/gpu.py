"""With the signal on the GPU, against the best of CuPy's methods.

Both are checked against Abreast's CPU code in float64, which the tests check against SciPy.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module

import cupy

import abreast as ab
from bench.harness.gpu import copy_floor, event_timer
from bench.harness.table import Result, Table
from bench.signal import cases
from bench.signal.cases import Case, Peer
from bench.signal.comparison import compare, in_float64

CUPY = Peer("CuPy", import_module("cupyx.scipy.signal"), cupy)
BITS = 26

H100_TARGET_MS = (
    (cases.sosfilt(2), 0.28),
    (cases.sosfilt(8), 0.45),
    (cases.sosfilt(8).on(channels=1024), 0.45),
    (cases.fir(127), 0.5),
    (cases.resample_poly(160, 147), 0.6),
    (cases.resample_poly(1, 8), 0.3),
)
LONG_CONVOLUTIONS = (
    cases.sliding("convolve", 1025),
    cases.sliding("convolve", 65_537),
    cases.sliding("correlate"),
)
SPEEDUP_OF_LONG_CONVOLUTIONS = 2
OTHERS = (
    cases.sosfilt(2).on(channels=1024),
    cases.sosfilt(8, axis=0).on(channels=2),
    cases.sosfilt(8).on("complex64"),
    cases.sosfilt(8).on("float64"),
    cases.lfilter(4),
    cases.sosfiltfilt(8),
    cases.resample_poly(2, 1),
    cases.resample_poly(400, 1333),
    cases.resample_poly(44_101, 48_000),
    cases.decimate(8, "iir"),
    cases.decimate(8, "fir"),
    cases.sliding("convolve", 15),
    cases.normalized_correlate(256),
    cases.PEARSON.on(channels=1024),
)


def measure(case: Case, samples: int, target: float | None = None) -> Result:
    # Memory that one library keeps for later is of no use to the other.
    cupy.fft.config.get_plan_cache().clear()
    cupy.get_default_memory_pool().free_all_blocks()
    if ab.memory_use("cuda").cached > 1 << 32:
        ab.release_memory()
    x = case.signal(samples)
    expected = cupy.asarray(case.ours(in_float64(x), device="cpu"))
    result = compare(case, cupy.asarray(x), expected, CUPY, event_timer, copy_floor, "cuda")
    return replace(result, target=target)


def long_convolution(case: Case) -> Result:
    result = measure(case, 1 << BITS)
    return replace(result, target=result.peer and result.peer / SPEEDUP_OF_LONG_CONVOLUTIONS)


def tables(quick: bool) -> Iterator[Table]:
    rows = {str(case): partial(measure, case, 1 << BITS, ms / 1e3) for case, ms in H100_TARGET_MS}
    rows |= {str(case): partial(long_convolution, case) for case in LONG_CONVOLUTIONS}
    yield Table(f"Signals, GPU, 2^{BITS} samples, with the targets for an H100", rows, peer="CuPy")

    bits = BITS - 2 if quick else BITS
    rows = {str(case): partial(measure, case, 1 << bits) for case in OTHERS}
    yield Table(f"Signals, GPU, 2^{bits} samples, other work", rows, peer="CuPy")

    rows = {str(case): partial(measure, case, 1_000_003) for case, _ in H100_TARGET_MS}
    yield Table("Signals, GPU, 1000003 samples", rows, peer="CuPy", unit="µs")
