"""Runs a matcher on files, and takes its figures."""
import hashlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NEGOTIATOR, SCRATCH = ROOT / "bin/negotiator", ROOT / ".cache/bench"
RESOURCES, REQUESTS = SCRATCH / "resources.ads", SCRATCH / "requests.ads"
COLUMNS = {"Match phase, s": ".3f", "Load, s": ".2f", "Whole process, s": ".2f", "Peak memory, MB": ".0f"}


def timed(*command: object) -> tuple[str, list[float]]:
    """Returns a digest of the answers, and a figure for each column."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.monotonic()
        _, status, usage = os.wait4(subprocess.Popen(list(map(str, command)), stdout=out, stderr=err).pid, 0)
        wall = time.monotonic() - start
        out.seek(0)
        err.seek(0)
        if status:
            sys.exit(f"{command[0]} failed: {err.read()[-500:].decode(errors='replace')}")
        stats = json.loads(err.read().splitlines()[-1])
        # The reference has no name for a request that lacks Name, so only the order is compared.
        answers = hashlib.sha256()
        for line in out:
            answers.update(line.partition(b"\t")[2])
        return answers.hexdigest(), [stats["match_seconds"], stats["load_seconds"], wall, usage.ru_maxrss / 1024]


def job(now: int) -> list[object]:
    return ["--now", now, "--resources", RESOURCES, "--requests", REQUESTS]


def negotiator(command: str, now: int, runs: int) -> tuple[set[str], list[float]]:
    """Returns the digests of its answers, and the median of each column."""
    order = ["--order", "input"] if command == "negotiate" else []
    digests, figures = zip(*(timed(NEGOTIATOR, command, *job(now), *order, "--stats", "-o", "tsv") for _ in range(runs)))
    return set(digests), [statistics.median(column) for column in zip(*figures)]


def generate(write: Callable[[Path, int], None], path: Path, seed: int) -> None:
    """Works in another process, as a child's peak memory is never reported below its parent's."""
    with ProcessPoolExecutor(1) as worker:
        worker.submit(write, path, seed).result()
