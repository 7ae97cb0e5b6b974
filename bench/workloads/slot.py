"""An invented slot ad with the bulk of a real glidein's: some 570 attributes in 25 kB."""
import random

from .ads import NOW, Ad, text

SITES = ["Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel"]
SYSTEMS = [("AlmaLinux", "RHEL", 9), ("Rocky", "RHEL", 8), ("RedHat", "RHEL", 9), ("Ubuntu", "UBUNTU", 22)]
START_CLAUSES = [
    "time() + 600 < GLIDEIN_ToRetire",
    'JobDurationCategory =!= "Long" || GLIDEIN_ToDie - CurrentTime > 40 * 3600',
    "MY.NodeHealthy ?: true",
    'isUndefined(TARGET.DESIRED_Sites) || stringListIMember(GLIDEIN_Site,TARGET.DESIRED_Sites)',
    'isUndefined(TARGET.UNDESIRED_Sites) || stringListIMember(GLIDEIN_Site,TARGET.UNDESIRED_Sites) == false',
    "isString(TARGET.ProjectName) && size(ProjectName) > 0",
    "TARGET.SingularityImage =?= undefined || CanRunImage",
    "ifThenElse(MY.GPUs > 0,(RequestGPUs ?: 0) > 0 || Cpus > 4 * GPUs,true)",
    "stringListMember(TARGET.ProjectName,BannedProjects) =!= true",
    "TARGET.NeedsInterconnect =!= true || HasInterconnect",
]


def filler(rng: random.Random, site: int) -> Ad:
    """What monitoring adds: attributes that no policy reads. Most are alike in all slots, some vary by site, some by host."""
    ad: Ad = {}
    for i in range(620):
        if rng.random() < 0.15:
            continue
        if i % 7 == 0:
            n = site * 1_000_003 + rng.randrange(1000)
        elif i % 7 < 3:
            n = rng.randrange(12)
        else:
            n = i
        values = [n, text(f"/var/lib/probe/{i}/" + "state-" * (i % 17) + str(n)), n, text(f"v{n}"), str(n % 2 == 0).lower()]
        ad[f"{['Monitor', 'PROBE_', 'Recent', 'HAS_FEATURE_'][i % 4]}Reading{i:03d}"] = values[i % 5]
    return ad


def invented_slot(site: int) -> Ad:
    rng = random.Random(site)
    system, family, version = rng.choice(SYSTEMS)

    def mostly_true() -> str:
        return str(rng.random() < 0.85).lower()

    clauses = [clause for clause in START_CLAUSES if rng.random() < 0.9]
    ad = filler(rng, site) | {
        "MyType": '"Machine"', "Arch": '"X86_64"', "OpSys": '"LINUX"', "OpSysAndVer": text(f"{system}{version}"),
        "OSGVO_OS_NAME": text(family), "OSGVO_OS_STRING": text(f"{family} {version}"),
        "OSG_HOST_KERNEL_VERSION": rng.choice([31000, 41800, 51400, 60800]), "Microarch": text(f"x86_64-v{rng.choice([2, 3, 3, 4])}"),
        "CondorVersion": text(f"$CondorVersion: {rng.choice([23, 24, 25])}.{rng.randrange(12)}.1 2026-03-02 $"),
        "GLIDEIN_Site": text(rng.choice(SITES)), "GLIDEIN_ToDie": NOW, "GLIDEIN_ToRetire": NOW,
        "HAS_SINGULARITY": mostly_true(), "HAS_CVMFS_oasis_opensciencegrid_org": mostly_true(), "has_avx2": mostly_true(),
        "HasFileTransfer": "true", "HasFileTransferPluginMethods": text(rng.choice(["http,https,osdf,s3", "http,https,ftp"])),
        "BannedProjects": text(f"project{rng.randrange(40):02d},project{rng.randrange(40):02d}"),
        "MachineResources": '"Cpus Memory Disk Swap GPUs"', "Rank": "0.0",
        "CanRunImage": 'HAS_SINGULARITY && (substr(TARGET.SingularityImage,0,7) != "/cvmfs/" || HAS_CVMFS_oasis_opensciencegrid_org)',
        "Start": " && ".join(f"({clause})" for clause in clauses),
        "WithinResourceLimits": " && ".join(f"MY.{r} > 0 && MY.{r} >= (TARGET.Request{r} ?: 0)" for r in ("Cpus", "Memory", "Disk"))
                                + " && MY.GPUs >= (TARGET.RequestGPUs ?: 0)",
        "Requirements": "Start && WithinResourceLimits",
    }
    return dict(sorted(ad.items(), key=lambda item: item[0].lower()))
