"""Generates the benchmark's ads. The same seed and sizes give the same files."""
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .ads import NOW, Ad, text, write
from .fleet import fleet_class, fleet_resources
from .grid import grid_class, grid_resources
from .market import market_class, market_resources, tangled_resources


@dataclass(frozen=True)
class Workload:
    make_resources: Callable[[random.Random, int], Iterator[Ad]]
    make_class: Callable[[random.Random], Ad]
    resources: int
    requests: int
    classes: int
    shuffled: bool = False

    def write_resources(self, path: Path, seed: int) -> None:
        write(path, self.make_resources(random.Random(seed), self.resources))

    def write_requests(self, path: Path, seed: int) -> None:
        write(path, requests(random.Random(seed + 1), self.make_class, self.requests, self.classes, self.shuffled))


WORKLOADS = {
    "grid": Workload(grid_resources, grid_class, 10_000, 20_000, 300),
    "market": Workload(market_resources, market_class, 10_000, 2_000, 2_000),
    "tangled": Workload(tangled_resources, market_class, 5_000, 4_000, 1_000, shuffled=True),
    "fleet": Workload(fleet_resources, fleet_class, 10_000, 10_000, 600, shuffled=True),
}


def requests(rng: random.Random, make_class: Callable[[random.Random], Ad], count: int, classes: int, shuffled: bool) -> Iterator[Ad]:
    """Unless shuffled, requests come in runs of one class, and a class comes back later."""
    kinds = [make_class(rng) for _ in range(classes)]
    runs = min(count, classes * 3)
    for i in range(count):
        kind = rng.choice(kinds) if shuffled else kinds[i * runs // count % classes]
        yield {"Name": text(f"job{i:07d}"), "MyType": '"Job"', "ClusterId": 1 + i * runs // count, "ProcId": i,
               "QDate": NOW - count + i, "Cmd": '"/bin/run"', "Arguments": text(f"--part {i}"), **kind}
