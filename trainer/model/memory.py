"""Go on with smaller passes when a device's memory runs out."""

import gc
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import torch

from trainer.errors import TrainerError

Result = TypeVar("Result")

# Only CUDA's allocator has an error class of its own. MPS, the CPU and cuBLAS raise a RuntimeError.
_OUT_OF_MEMORY = re.compile("out of memory|ALLOC_FAILED|DefaultCPUAllocator")
_REMEDY = "Free some of it, or choose a smaller model, a lower --max-length or another --device."


@dataclass
class PassLimit:
    """How much one pass may hold, in tokens or in texts. It only ever falls."""

    most: int
    device: torch.device

    def fit(self, work: Callable[[int], Result], total: int, least: int = 1) -> Result:
        """Call `work` with the limit, and again with half of it each time that memory runs out.

        `total` is the size of all the work, and `least` a limit at which it can be divided no further.
        """
        while True:
            try:
                return work(self.most)
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
            # The failed pass's tensors are freed only here, where its traceback no longer holds them.
            release_memory(self.device)
            if min(self.most, total) <= least:
                raise TrainerError(f"{self.device} has too little memory for the smallest pass. {_REMEDY}")
            self.most = max(least, min(self.most, total) // 2)


@contextmanager
def needing_memory(device: torch.device, purpose: str) -> Iterator[None]:
    """For work that cannot be made smaller."""
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise TrainerError(f"{device} has too little memory for {purpose}. {_REMEDY}") from None


def is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or bool(_OUT_OF_MEMORY.search(str(error)))


def release_memory(device: torch.device) -> None:
    if device.type in ("cuda", "mps"):
        gc.collect()
        torch.get_device_module(device).empty_cache()
