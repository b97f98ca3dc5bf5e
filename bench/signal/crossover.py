"""From host memory to host memory: the length from which the GPU, copies included, is faster."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

import abreast as ab
from bench.harness.cpu import ALL_THREADS
from bench.harness.runner import UnavailableError
from bench.harness.table import Result, Table
from bench.harness.timing import Timer
from bench.signal.cases import Case, fir, noise, resample_poly, sliding, sosfilt
from bench.signal.comparison import inaccuracy

CASES = (sosfilt(8), fir(127), resample_poly(160, 147), sliding("convolve", 4097))
TIMER = Timer(rounds=3, batch_seconds=0.001)
LEAST_BITS = 13


@cache
def buffers(memory: str, bits: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """A signal, and room for any case's result."""
    empty = ab.pinned_empty if memory == "pinned" else np.empty
    x, room = empty(1 << bits, "float32"), empty((9 << bits) // 8, "float32")
    x[:], room[:] = noise(len(x)), 0
    return x, room


def measure(case: Case, memory: str, threads: int, most_bits: int) -> Result:
    ab.set_threads(threads)
    whole, room = buffers(memory, most_bits)
    seconds, notes = {}, []
    for bits in range(LEAST_BITS, most_bits + 1):
        x = whole[: 1 << bits]
        expected = case.ours(x, device="cpu")
        call = partial(case.ours, x, out=room[: len(expected)])
        if bits == most_bits - 2:
            room[: len(expected)] = np.nan
            notes.append(inaccuracy(call(device="cuda"), expected, "The GPU"))
        seconds[bits] = TIMER(
            {name: partial(call, device=name) for name in ("cpu", "cuda", "auto")}
        )

    wins = list(takewhile(lambda b: seconds[b]["cuda"] < seconds[b]["cpu"], reversed(seconds)))
    notes.append(f"the GPU is faster from 2^{wins[-1]}" if wins else "the CPU is faster")
    loss, where = max((s["auto"] / min(s["cpu"], s["cuda"]), b) for b, s in seconds.items())
    notes.append(f"auto takes up to {loss:.2f} of the better, at 2^{where}")
    longest = seconds[most_bits]
    return Result(longest["cuda"], peer=longest["cpu"], note="; ".join(filter(None, notes)))


def tables(quick: bool) -> Iterator[Table]:
    if len(ab.devices()) < 2:
        raise UnavailableError("no GPU")
    for threads in sorted({1, ALL_THREADS}):
        bits = 22 if quick or threads == 1 else 26
        rows = {
            f"{case}, {memory}": partial(measure, case, memory, threads, bits)
            for memory in ("pageable", "pinned")
            for case in CASES
        }
        title = f"Signals, host to host, {threads} thread{'s' * (threads > 1)}, 2^{bits} samples"
        yield Table(title, rows, peer="CPU")
