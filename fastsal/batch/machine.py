"""How much of the machine this process may use, also inside a container."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_ASSUMED_MEMORY = 8 << 30


def usable_cores() -> int:
    """The cores that this process may run on, or fewer under a CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = _limits("cpu", v1=["cpu.cfs_quota_us", "cpu.cfs_period_us"], v2=["cpu.max"])
    return min([cores or 1, *(math.ceil(quota / period) for quota, period in quotas)])


def usable_memory() -> int:
    """The bytes of memory installed, or fewer under a memory limit."""
    installed = _ASSUMED_MEMORY
    if hasattr(os, "sysconf"):
        installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    limits = _limits("memory", v1=["memory.limit_in_bytes"], v2=["memory.max"])
    return min([installed, *(limit for (limit,) in limits)])


def _limits(controller: str, *, v1: list[str], v2: list[str]) -> Iterator[list[int]]:
    """The numbers in those files, for each control group that holds this process and sets them."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if controllers and controller not in controllers.split(","):
                continue
            group = Path(name.lstrip("/"))
            for level in (group, *group.parents):
                files = [
                    _GROUPS / controllers / level / file for file in (v1 if controllers else v2)
                ]
                with suppress(OSError, ValueError):  # no such level, or a limit of "max"
                    numbers = [int(word) for file in files for word in file.read_text().split()]
                    if numbers[0] > 0:
                        yield numbers
