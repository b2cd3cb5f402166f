"""What the machine offers: its device, its processes, and whether bf16 is fast on it."""

import torch
from accelerate import Accelerator
from accelerate.utils import DistributedDataParallelKwargs

from trainer.options import Device, Precision


def choose_device(name: Device = "auto") -> torch.device:
    if name != "auto":
        return torch.device(name)
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def start_accelerator(device: Device = "auto") -> Accelerator:
    return Accelerator(
        # Without this, processes that torchrun starts on a CPU would each train alone.
        cpu=choose_device(device).type == "cpu",
        # The network chooses its own precision, which Accelerate would fix for the life of the process.
        mixed_precision="no",
        # Processes make different numbers of passes in a step, so a pass must not wait for the others.
        kwargs_handlers=[DistributedDataParallelKwargs(broadcast_buffers=False)],
    )


def uses_bf16(precision: Precision, device: torch.device) -> bool:
    """Emulated bf16 is slower than fp32, so "auto" takes it only where the hardware has it."""
    if precision != "auto":
        return precision == "bf16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


def to_device(values: object, device: torch.device, dtype: torch.dtype = torch.long) -> torch.Tensor:
    """Copy from pinned memory on CUDA, so that the host does not wait for the device."""
    tensor = torch.as_tensor(values, dtype=dtype)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)
