"""A search of all angles on the GPU, until the poses are on the host."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

import abreast as ab
from bench.harness.gpu import upload_floor
from bench.harness.table import Result, Table
from bench.harness.timing import Timer
from bench.image.photograph import VGA
from bench.shape.cases import TWELVE_MEGAPIXELS, check_found, pairs
from bench.shape.trials.pairs import Pair, generated_pair
from bench.shape.trials.poses import Image, missed

MakePair = Callable[[], Pair]

# By the height and width of the scene. The second is that of the public LED scene.
TARGET_SECONDS: dict[tuple[int, ...], float] = {
    VGA[::-1]: 0.5e-3,
    (1236, 1628): 1e-3,
    TWELVE_MEGAPIXELS[::-1]: 4e-3,
}
SCALE_RANGE = (0.8, 1.2)
TARGET_SCALE_COST = 3
BATCH = 32

timer = Timer(rounds=5, batch_seconds=0.003)


def pinned(scene: Image) -> Image:
    copy = np.asarray(ab.pinned_empty(scene.shape, scene.dtype))
    copy[...] = scene
    return copy


def difference(found: list[Any], expected: list[Any]) -> str:
    return "" if found == expected else "; DIFFERS from the CPU"


def searcher(pair: Pair, scale_range: tuple[float, float] = (1, 1)) -> Callable[..., list[Any]]:
    model = ab.shape.Model(pair.template, scale_range=scale_range)
    return partial(model.find, min_score=pair.min_score)


@cache
def measure_memories(make_pair: MakePair) -> dict[str, Result]:
    """For each place where the scene may be, in one run, so that the CPU is timed once."""
    pair = make_pair()
    find = searcher(pair)
    expected = find(pair.scene, device="cpu")
    note = check_found(pair, expected)
    on_host = {"pageable": pair.scene, "pinned": pinned(pair.scene)}
    scenes = {**on_host, "GPU": ab.asarray(pair.scene, device="cuda")}
    searches = {memory: partial(find, scene, device="cuda") for memory, scene in scenes.items()}
    floors = {f"{memory} floor": upload_floor(scene) for memory, scene in on_host.items()}
    # Apart, as the CPU's threads spin for a while after their work.
    seconds = timer(searches | floors) | timer({"cpu": partial(find, pair.scene, device="cpu")})
    return {
        memory: Result(
            seconds[memory],
            peer=seconds["cpu"],
            floor=seconds.get(f"{memory} floor"),
            target=TARGET_SECONDS.get(pair.scene.shape),
            note=note + difference(search(), expected),
        )
        for memory, search in searches.items()
    }


def measure(memory: str, make_pair: MakePair) -> Result:
    return measure_memories(make_pair)[memory]


def measure_scales(make_pair: MakePair) -> Result:
    """The time for a range of scales over that for one, from pageable memory."""
    pair = make_pair()
    one, many = (partial(searcher(pair, scales), pair.scene) for scales in ((1, 1), SCALE_RANGE))
    found = many(device="cuda")
    seconds = timer({"one": partial(one, device="cuda"), "many": partial(many, device="cuda")})
    # The public poses were fitted at scale 1, so one that moves is noted and still timed.
    kept = len(pair.poses) - len(missed(pair.poses, found, pair.tolerance))
    note = f"{1e3 * seconds['many']:.3g} ms; {kept} of {len(pair.poses)} found"
    note += difference(found, many(device="cpu"))
    return Result(seconds["many"] / seconds["one"], target=TARGET_SCALE_COST, note=note)


def measure_batch(kind: str, side: int) -> Result:
    """Seconds a scene."""
    batch = [generated_pair(kind, side, *VGA, seed) for seed in range(BATCH)]
    scenes = np.array([pair.scene for pair in batch])
    find = partial(ab.shape.Model(batch[0].template).find, scenes)
    found: list[Any] = find(device="cuda")
    for pair, matches in zip(batch, found, strict=True):
        check_found(pair, matches)
    seconds = timer(
        {
            "abreast": partial(find, device="cuda"),
            "peer": partial(find, device="cpu"),
            "floor": upload_floor(scenes),
        }
    )
    note = "all found" + difference(found, find(device="cpu"))
    return Result(**{name: value / BATCH for name, value in seconds.items()}, note=note)


def tables(quick: bool) -> Iterator[Table]:
    makers = pairs(quick)

    def rows(row: Callable[[MakePair], Result]) -> dict[str, Callable[[], Result]]:
        return {name: partial(row, make_pair) for name, make_pair in makers.items()}

    for memory in ("pageable", "pinned", "GPU"):
        title = f"Shape search, GPU, scene in {memory} memory"
        yield Table(title, rows(partial(measure, memory)), peer="CPU")
    title = f"Shape search, GPU, scale_range {SCALE_RANGE}"
    yield Table(title, rows(measure_scales), unit="times the cost of one scale")
    batches = {
        f"{kind} {side} px in {VGA}": partial(measure_batch, kind, side)
        for kind, side in (("plate", 100), ("piece", 200))
    }
    yield Table(f"Shape search, GPU, each of a batch of {BATCH}", batches, peer="CPU")
