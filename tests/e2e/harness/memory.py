"""A cap on the memory that a deployment's processes have ever held.

It is checked afterwards, since AddressSanitizer cannot start under a limit on its address space,
and a control group needs privileges.
"""

import os

from harness.cluster import Cluster

CACHE_SIZE = "16M"
CAP_BYTES = 1 << 30  # The sanitizer holds back 256 MiB of this, to catch a use after free.


def check_peak(deployment):
    """For one that was started with CACHE_SIZE. One that somebody else runs cannot be measured."""
    if not deployment.controllable or "TSAN_OPTIONS" in os.environ:  # That multiplies memory.
        return
    for server in deployment.running if isinstance(deployment, Cluster) else [deployment]:
        assert server.status_bytes("VmHWM") < CAP_BYTES
