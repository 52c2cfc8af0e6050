"""How many cores this process may use."""

import math
import os
from pathlib import Path


def available_cpus(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The container's CPU limit, rounded up, or else the cores that the scheduler allows."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = (int(word) for name in files for word in (cgroup / name).read_text().split())
        except (OSError, ValueError):  # the other cgroup version, or the quota "max"
            continue
        if quota > 0:
            return max(1, min(cores, math.ceil(quota / period)))
    return cores
