"""What the machine offers: its devices, its processes, and the precision that is fast on it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Literal

import numpy as np
import torch
from accelerate import PartialState
from torch.nn.attention import SDPBackend, sdpa_kernel

from trainer.errors import TrainerError
from trainer.options import Device, Precision

DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}
# cuDNN's kernel is left out: it plans each new shape slowly, and with padding it has given NaN gradients.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]

# One pass's inputs by name: on the host as they are collated, and on the device as they are used.
Arrays = dict[str, np.ndarray]
Tensors = dict[str, torch.Tensor]


def choose_device(name: Device = "auto") -> torch.device:
    """The device of that name, once it has shown that it works. "auto" is CUDA, else MPS, else the CPU."""
    counts = {
        "cuda": torch.cuda.device_count() if name != "cpu" and torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    device = torch.device(next(kind for kind in counts if counts[kind]) if name == "auto" else name)
    if (device.index or 0) >= counts[device.type]:
        present = [*(f"cuda:{n}" for n in range(counts["cuda"])), *["mps"] * counts["mps"], "cpu"]
        raise TrainerError(
            f"There is no device {name!r}: torch {torch.__version__} finds only {', '.join(present)}. "
            "Choose another --device, or install a build of torch that supports yours."
        )
    if device.type == "cuda":
        _try_card(device)
    return device


def _try_card(device: torch.device) -> None:
    """torch lists a card that it has no code for, or that is full, and fails only at the first kernel."""
    try:
        torch.ones(1, device=device).item()
    except RuntimeError as error:
        reason = str(error).splitlines()[0].rstrip(".")
        remedy = "Choose another card"
        if "no kernel image" in reason:
            reason = f"torch {torch.__version__} was not built for the {torch.cuda.get_device_name(device)}"
            remedy = "Install a build of torch that supports this card"
        raise TrainerError(f"Cannot use {device}: {reason}. {remedy}, or pass --device cpu.") from None


class Processes:
    """The processes that train together, as torchrun or `accelerate launch` started them; usually one.

    Accelerate fixes one device and one precision for the life of a program, and shares them with any other
    training in it. So it only joins the processes here, and each run chooses its own device.
    """

    def __init__(self, device: Device = "auto") -> None:
        on_cpu = device == "cpu" or not torch.cuda.is_available()
        # Without `cpu`, processes that a launcher starts on a CPU would each train alone.
        state = PartialState(cpu=on_cpu and "LOCAL_RANK" in os.environ)
        self.num_processes, self.process_index = state.num_processes, state.process_index
        self.is_main_process = state.is_main_process
        self.wait_for_everyone = state.wait_for_everyone
        if self.num_processes > 1 and device not in ("auto", "cpu", state.device.type):
            raise TrainerError(
                f"{self.num_processes} processes cannot train on {device}. Leave out --device, and choose "
                "their cards with CUDA_VISIBLE_DEVICES."
            )
        if self.num_processes > 1:
            device = "cpu" if on_cpu else str(state.device)
        self.device = choose_device(device)

    def share_of(self, count: int) -> np.ndarray:
        """This process's run of the numbers below `count`. It is empty where they do not go round."""
        return np.array_split(np.arange(count), self.num_processes)[self.process_index]

    def add_up(self, tensor: torch.Tensor) -> torch.Tensor:
        """Replace `tensor` with its sum over all processes."""
        if self.num_processes > 1:
            torch.distributed.all_reduce(tensor)
        return tensor


def choose_precision(precision: Precision, device: torch.device) -> Literal["bf16", "fp16", "fp32"]:
    """Emulated bf16 is slower than fp32, so "auto" takes it only where the hardware has it."""
    if precision != "auto":
        return precision
    if device.type == "cuda":
        # NVIDIA's cards have bf16 from compute capability 8 (Ampere) on.
        return "bf16" if torch.cuda.get_device_capability(device)[0] >= 8 else "fp16"
    features = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return "bf16" if any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16")) else "fp32"


@contextmanager
def computing_in(precision: str, device: torch.device) -> Iterator[None]:
    """Choose the kernels of a forward pass."""
    half = precision != "fp32"
    kernels = sdpa_kernel(_ATTENTION_KERNELS) if device.type == "cuda" else nullcontext()
    with torch.autocast(device.type, DTYPES[precision] if half else None, enabled=half), kernels:
        yield


def to_device(arrays: Mapping[str, np.ndarray], device: torch.device) -> Tensors:
    """Copy from pinned memory on CUDA, so that the host does not wait for the device."""
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    if device.type == "cuda":
        return {name: tensor.pin_memory().to(device, non_blocking=True) for name, tensor in tensors.items()}
    return {name: tensor.to(device) for name, tensor in tensors.items()}
