"""Large slot ads with a few shared policies, and jobs as condor_submit writes them."""
import random
import re
from collections.abc import Iterator

from .ads import NOW, Ad, put, text
from .slot import SITES, invented_slot


def grid_resources(rng: random.Random, count: int, sample: list[Ad] | None = None) -> Iterator[Ad]:
    """Slot ads like those of the sample, made idle, each with its own name, size, lifetime and per-host values."""
    sample = sample or [invented_slot(site) for site in range(112)]
    per_host = [k for k in sorted({k for ad in sample for k in ad}) if len({ad.get(k) for ad in sample}) > 0.8 * len(sample)]
    for i in range(count):
        ad = {k: v for k, v in rng.choice(sample).items() if not re.match(r"Remote|DynamicSlot|GPUs_|A\w+GPUs|JobId", k)}
        for name in per_host:
            value = str(ad.get(name, ""))
            if value.isdigit():
                ad[name] = int(value) + rng.randrange(1000)
            elif value.startswith('"'):
                ad[name] = f'{value[:-1]}{i:x}"'
        carved = rng.random() < 0.6
        cpus = rng.choice([2, 4, 8, 8, 16, 32, 64]) if carved else rng.choice([1, 1, 2, 4, 8])
        gpus = rng.choice([1, 2, 4]) if carved and rng.random() < 0.1 else 0
        end = NOW + rng.randrange(-3600, 400_000)
        put(ad, Name=text(f"slot1@host{i:07d}.example.org"), Machine=text(f"host{i:07d}.example.org"),
            State='"Unclaimed"', Activity='"Idle"', SlotType=text("Partitionable" if carved else "Static"),
            PartitionableSlot=str(carved).lower(), Cpus=cpus, Memory=cpus * rng.randrange(1500, 4200),
            Disk=cpus * rng.randrange(2_000_000, 40_000_000), GPUs=gpus, KFlops=rng.randrange(700_000, 2_600_000),
            GLIDEIN_ToDie=end, GLIDEIN_ToRetire=end - 7200)
        if gpus:
            capability, memory = rng.choice([(6.1, 11178), (7.5, 10822), (8.0, 40536), (8.6, 24259), (9.0, 81090)])
            devices = [f"GPUs_GPU_{rng.getrandbits(32):08x}" for _ in range(gpus)]
            for device in devices:
                ad[device] = f'[ Id = "GPU-{device[9:]}"; Capability = {capability}; GlobalMemoryMb = {memory} ]'
            ad["AvailableGPUs"] = "{ " + ",".join(devices) + " }"
        yield ad


def grid_class(rng: random.Random) -> Ad:
    """A job as condor_submit writes it, with the clauses that grid users add."""
    own = rng.sample([
        f'(OSGVO_OS_STRING == "RHEL {rng.choice([8, 9])}" || OSGVO_OS_NAME == "UBUNTU")',
        "(HAS_SINGULARITY == true)", "(HAS_CVMFS_oasis_opensciencegrid_org =?= true)", "(TARGET.has_avx2 =?= true)",
        f'(TARGET.Microarch >= "x86_64-v{rng.choice([2, 3, 4])}")',
        f'(TARGET.GLIDEIN_Site =!= "{rng.choice(SITES)}")',
        f"(OSG_HOST_KERNEL_VERSION >= {rng.choice([31000, 41800, 51400])})",
        f'(TARGET.Machine =!= "host{rng.randrange(5000):07d}.example.org")',
        '(versioncmp(split(TARGET.CondorVersion)[1],"24.1.0") >= 0)',
        f'regexp("^({rng.choice(["Alma|Rocky", "CentOS|RedHat|Alma", "Ubuntu|Alma"])})",TARGET.OpSysAndVer)',
        f"(TARGET.GLIDEIN_ToDie - time() > {rng.randrange(1, 48) * 3600})",
        'stringListIMember("osdf",TARGET.HasFileTransferPluginMethods)',
    ], rng.randrange(0, 5))
    ad: Ad = {
        "Owner": text(f"user{rng.randrange(60):02d}"), "ProjectName": text(f"project{rng.randrange(40):02d}"),
        "RequestCpus": rng.choice([1, 1, 1, 1, 2, 4, 8]), "DiskUsage": rng.randrange(1, 40) * 250_000, "RequestDisk": "DiskUsage",
        "RequestMemory": f"ifthenelse(MemoryUsage =!= undefined,MemoryUsage,{rng.randrange(2, 40) * 256})",
        "JobDurationCategory": text(rng.choice(["Medium", "Medium", "Long"])),
        "Rank": rng.choice(["0.0", "0.0", "TARGET.KFlops", "TARGET.Memory", "-TARGET.Cpus",
                            f'(TARGET.GLIDEIN_Site == "{rng.choice(SITES)}") * 1000000 + TARGET.KFlops / 1000']),
    }
    if rng.random() < 0.5:
        ad["SingularityImage"] = text(rng.choice(["docker://example/app:1", "osdf:///images/app.sif", "/cvmfs/images/el9"]))
    if rng.random() < 0.3:
        ad[rng.choice(["DESIRED_Sites", "UNDESIRED_Sites"])] = text(",".join(rng.sample(SITES, rng.randrange(1, 6))))
    own += ['(TARGET.Arch == "X86_64")', '(TARGET.OpSys == "LINUX")', "(TARGET.Disk >= RequestDisk)",
            "(TARGET.Memory >= RequestMemory)", "(TARGET.Cpus >= RequestCpus)", "(TARGET.HasFileTransfer)"]
    if rng.random() < 0.12:
        ad["RequestGPUs"] = rng.choice([1, 1, 2])
        ad["RequireGPUs"] = f"Capability >= {rng.choice([6.0, 7.5, 8.0])} && GlobalMemoryMb >= {rng.choice([8000, 16000])}"
        own.append("(countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= RequestGPUs)")
    return ad | {"Requirements": " && ".join(own)}
