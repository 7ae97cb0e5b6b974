"""Small ads that each have a policy of their own: the market and tangled workloads."""
import random
from collections.abc import Iterator

from .ads import Ad, text

REGIONS = [f"{area}-{n}" for area in ("us-east", "us-west", "eu-north", "ap-south") for n in (1, 2, 3)]
TAGS = ["ssd", "nvme", "ib", "arm", "spot", "fips", "gpu", "hugepages", "sriov", "tpm"]


def market_resources(rng: random.Random, count: int) -> Iterator[Ad]:
    """Small ads whose owners each wrote their own policy, so that no two texts are alike."""
    for i in range(count):
        clauses = rng.sample([
            f'other.Tenant != "tenant{rng.randrange(300)}"', f"other.Hours <= {rng.randrange(4, 200)}",
            f'member(other.Tier, {{"gold", "{rng.choice(["silver", "bronze"])}"}})',
            f"(other.Reputation >= {rng.random() * 0.8:.3f} || other.Tier == \"gold\")",
            f"(LoadAvg < {rng.random() + 0.5:.2f} || Preemptible)",
        ], rng.randrange(1, 4))
        yield {
            "Name": text(f"node{i:07d}"), "Region": text(rng.choice(REGIONS)), "Cpus": 2 ** rng.randrange(1, 8),
            "Memory": rng.randrange(2, 512) * 1024, "Price": f"{rng.uniform(0.02, 3):.4f}", "LoadAvg": f"{rng.random():.3f}",
            "Tags": "{ " + ",".join(map(text, rng.sample(TAGS, rng.randrange(1, 5)))) + " }",
            "Kernel": text(f"{rng.choice([5, 6])}.{rng.randrange(20)}.{rng.randrange(90)}"),
            "Requirements": " && ".join([f"other.Bid >= Price * {1 + rng.random():.5f}", *clauses]),
            "Rank": f"other.Bid * {rng.randrange(1, 9)}",
        }


def market_class(rng: random.Random) -> Ad:
    clauses = rng.sample([
        f'member("{rng.choice(TAGS)}", other.Tags)', f'!member("{rng.choice(TAGS)}", other.Tags)',
        f'regexp("^{rng.choice(["us", "eu", "ap"])}-", other.Region)',
        f'versioncmp(other.Kernel, "{rng.choice([5, 6])}.{rng.randrange(15)}") >= 0',
        f"other.Memory / other.Cpus >= {rng.randrange(256, 4096)}", f"other.Price * Hours <= {rng.randrange(5, 150)}",
    ], rng.randrange(1, 4))
    return {
        "Tenant": text(f"tenant{rng.randrange(300)}"), "Tier": text(rng.choice(["gold", "silver", "bronze"])),
        "Bid": f"{rng.uniform(0.1, 4):.4f}", "Hours": rng.randrange(1, 100), "Reputation": f"{rng.random():.3f}",
        "Preemptible": rng.choice(["true", "false"]), "RequestCpus": 2 ** rng.randrange(6), "RequestMemory": rng.randrange(1, 128) * 1024,
        "Requirements": " && ".join(["other.Cpus >= RequestCpus", "other.Memory >= RequestMemory", *clauses]),
        "Rank": rng.choice(["-other.Price", f"other.Cpus - {rng.randrange(1, 50)} * other.Price", "other.Memory / other.Price"]),
    }


def policy_tree(rng: random.Random, depth: int) -> str:
    if depth == 0:
        return rng.choice([
            f"other.Bid >= Price * {1 + rng.random():.3f}", f"other.Hours <= {rng.randrange(4, 200)}",
            f'other.Tier == "{rng.choice(["gold", "silver"])}"', f"other.Reputation > {rng.random():.2f}",
            f"LoadAvg < {rng.random():.2f}", "Preemptible", f"other.RequestCpus * {rng.randrange(1, 5)} <= Cpus",
        ])
    a, b, c = (policy_tree(rng, rng.randrange(depth)) for _ in range(3))
    return rng.choice([f"({a} && {b})", f"({a} || {b})", f"({a} ? {b} : {c})", f"({a} && !({b}))"])


def tangled_resources(rng: random.Random, count: int) -> Iterator[Ad]:
    """Policies that share little structure and do not split at a top-level &&."""
    for ad in market_resources(rng, count):
        a, b, c = (policy_tree(rng, 2) for _ in range(3))
        yield ad | {"Requirements": rng.choice([f"{a} && {b} || {c}", f"{a} ? {b} : {c}"])}
