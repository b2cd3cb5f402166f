"""Settings for a CPU that hold for the whole process. Only the commands apply them, never a library call."""

import ctypes
import os
import platform

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune_process() -> None:
    """Call this before any model runs, since the caches read their sizes at the first product in bf16."""
    # glibc gives each pass's activations back to the kernel, and the next pass faults them in again.
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
    # oneDNN and torch each keep the kernels of 1,024 shapes. One pass's are enough: its layers share them.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "64")
