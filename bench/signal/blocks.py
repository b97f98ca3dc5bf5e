"""What one call from Python costs on a short block. The target is SciPy's time."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import scipy.signal  # type: ignore[import-untyped]

import abreast as ab
from bench.harness.cpu import copy_floor
from bench.harness.table import Result, Table
from bench.harness.timing import Timer, host_timer
from bench.signal import cases
from bench.signal.cases import SCIPY, Case, lowpass, noise
from bench.signal.comparison import compare, in_float64, inaccuracy

BLOCK = 256
TAPS = ab.signal.firwin(31, 0.2)

WITHOUT_STATE = (
    cases.sosfilt(2),
    cases.sosfilt(8),
    cases.sosfilt(8, axis=0).on(channels=2),
    cases.lfilter(1),
    cases.lfilter(2),
    cases.lfilter(8).on("float64"),
    cases.with_coefficients("lfilter 31 taps", "lfilter", TAPS, np.ones(1)),
    cases.sosfiltfilt(8),
    cases.fir(31),
    cases.resample_poly(160, 147),
    cases.resample_poly(1, 2),
    cases.decimate(4, "iir"),
    cases.sliding("convolve", 5),
    cases.sliding("correlate", 64),
    cases.sliding("convolve"),
    cases.sliding("convolve").on("complex128"),
)
# Each function's coefficients by name, and the shape of its state.
WITH_STATE: dict[str, tuple[dict[str, Any], tuple[int, ...]]] = {
    "sosfilt order 8": ({"sos": lowpass(8)}, (4, 2)),
    "lfilter order 2": (dict(zip("ba", ab.signal.butter(2, 0.2), strict=True)), (2,)),
    "lfilter 31 taps": ({"b": TAPS, "a": np.ones(1)}, (30,)),
}


def without_state(case: Case, timer: Timer) -> Result:
    x = case.signal(BLOCK * case.channels)
    expected = next(iter(case.methods(SCIPY, in_float64(x)).values()))()
    result = compare(case, x, expected, SCIPY, timer, partial(copy_floor, threads=1), "auto")
    return replace(result, floor=None, target=result.peer)


def with_state(title: str, dtype: str, streaming: bool, timer: Timer) -> Result:
    name = title.split()[0]
    design, state_shape = WITH_STATE[title]
    x, zi = noise(BLOCK).astype(dtype), np.ones(state_shape)
    function = getattr(scipy.signal, name)
    expected, _ = function(*design.values(), in_float64(x), -1, zi)
    peer = partial(function, *(c.astype(dtype) for c in design.values()), x, -1, zi.astype(dtype))
    if streaming:
        ours = partial(ab.signal.Filter(**design, zi=zi), x)
    else:
        ours = partial(getattr(ab.signal, name), *design.values(), x, -1, zi)
    note = inaccuracy(ours() if streaming else ours()[0], expected, "Abreast")
    seconds = timer({"abreast": ours, "peer": peer})
    return Result(**seconds, target=seconds["peer"], note=note)


def resampler(up: int, down: int, timer: Timer) -> Result:
    """SciPy keeps no state here. It is spared the design of its filter."""
    x, rate = noise(BLOCK), max(up, down)
    taps = ab.signal.firwin(20 * rate + 1, 1 / rate, window=5.0).astype(x.dtype)
    stream = ab.signal.Resampler(up, down)
    peer = partial(scipy.signal.resample_poly, x, up, down, window=taps)
    note = inaccuracy(np.concatenate([stream(x), stream.flush()]), in_float64(peer()), "Abreast")
    seconds = timer({"abreast": partial(stream, x), "peer": peer})
    return Result(**seconds, target=seconds["peer"], note=note)


def tables(quick: bool) -> Iterator[Table]:
    timer = host_timer(quick)
    rows = {str(case): partial(without_state, case, timer) for case in WITHOUT_STATE}
    for title in WITH_STATE:
        for dtype in ("float32", "float64"):
            rows[f"{title} with zi, {dtype}"] = partial(with_state, title, dtype, False, timer)
        rows[f"Filter for {title}"] = partial(with_state, title, "float32", True, timer)
    rows["Resampler 160/147"] = partial(resampler, 160, 147, timer)
    yield Table(f"Signals, blocks of {BLOCK} samples", rows, peer="SciPy", unit="µs")
