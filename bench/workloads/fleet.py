"""A build fleet: nested records, string lists, and resources of its own invention."""
import random
from collections.abc import Iterator

from .ads import Ad, text

LABELS = ["docker", "kvm", "android", "xcode", "bazel", "cuda", "signing", "arm-emu", "large-disk", "nested-virt"]
FEATURES = ["avx2", "avx512", "sve", "aes", "amx"]
TEAMS = [f"team{n:02d}" for n in range(40)]
ZONES = [(region, zone) for region in ("north", "south", "west") for zone in "abc"]


def some(rng: random.Random, items: list[str], least: int, most: int) -> list[str]:
    return rng.sample(items, rng.randint(least, most))


def fleet_resources(rng: random.Random, count: int) -> Iterator[Ad]:
    for i in range(count):
        region, zone = rng.choice(ZONES)
        cpus = rng.choice([4, 8, 16, 32])
        features = ",".join(map(text, some(rng, FEATURES, 1, 4)))
        ad: Ad = {
            "Name": text(f"runner{i:07d}"), "PartitionableSlot": "true", "MachineResources": '"Cpus Memory Licenses Emulators"',
            "Cpus": cpus, "Memory": cpus * rng.choice([2048, 4096]), "Licenses": rng.choice([0, 0, 1, 4]), "Emulators": rng.choice([0, 2]),
            "Hardware": f'[ Cpu = [ Arch = "{rng.choice(["amd64", "amd64", "arm64"])}"; Score = {rng.randrange(500, 3000)}; '
                        f'Features = {{ {features} }} ]; Disk = [ Kind = "{rng.choice(["ssd", "nvme"])}"; Iops = {rng.randrange(3, 90) * 1000} ] ]',
            "Location": f'[ Region = "{region}"; Zone = "{region}-{zone}" ]',
            "Toolchains": f'[ Go = "1.{rng.randrange(20, 27)}.{rng.randrange(9)}"; Jdk = {rng.choice([11, 17, 21, 25])} ]',
            "Labels": text(",".join(some(rng, LABELS, 2, 6))), "WarmCaches": text(",".join(some(rng, TEAMS, 1, 5))),
            "Trust": rng.randrange(3), "MaxMinutes": rng.choice([30, 60, 240]),
            "Requirements": "other.Source.Trust >= Trust && other.Minutes <= MaxMinutes && "
                            "(my.ReservedFor =?= undefined || stringListMember(other.Source.Team,my.ReservedFor))",
            "Rank": "other.Source.Trust",
        }
        if rng.random() < 0.25:
            ad["ReservedFor"] = text(",".join(some(rng, TEAMS, 1, 6)))
        yield ad


def fleet_class(rng: random.Random) -> Ad:
    clauses = some(rng, [
        f'member("{rng.choice(FEATURES)}",other.Hardware.Cpu.Features)', f"other.Hardware.Disk.Iops >= {rng.randrange(5, 50) * 1000}",
        f'other.Location.Region == "{rng.choice(ZONES)[0]}"', f'versioncmp(other.Toolchains.Go,"1.{rng.randrange(21, 26)}") >= 0',
        f"other.Toolchains.Jdk >= {rng.choice([17, 21])}", f'!stringListMember("{rng.choice(LABELS)}",other.Labels)',
    ], 1, 3)
    return {
        "Source": f'[ Team = "{rng.choice(TEAMS)}"; Trust = {rng.randrange(3)} ]', "Minutes": rng.randrange(5, 120),
        "Needs": text(",".join(some(rng, LABELS, 1, 2))), "RequestCpus": rng.choice([1, 2, 4, 8]), "RequestMemory": "RequestCpus * 2048",
        "RequestLicenses": rng.choice([0, 0, 0, 1]), "RequestEmulators": rng.choice([0, 0, 0, 1]),
        "Requirements": " && ".join([f'other.Hardware.Cpu.Arch == "{rng.choice(["amd64", "amd64", "arm64"])}"',
                                     "stringListSubsetMatch(Needs,other.Labels)", "other.Cpus >= RequestCpus",
                                     "other.Licenses >= RequestLicenses", *clauses]),
        "Rank": rng.choice(["other.Hardware.Cpu.Score", "stringListMember(Source.Team,other.WarmCaches) * 10000 + other.Hardware.Cpu.Score"]),
    }
