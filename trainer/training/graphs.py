"""Replay a training pass as a CUDA graph.

At the usual batch sizes a fast GPU finishes each of a pass's thousand kernels before Python has launched the
next. A graph records the launches once for each shape of input, and repeats them all with one call.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import torch

from trainer.model.hardware import Tensors


class Recording(NamedTuple):
    """A graph always reads and writes the very tensors that it was recorded with."""

    graph: torch.cuda.CUDAGraph
    inputs: Tensors
    outputs: Tensors


@cache
def _recording_stream(device: torch.device) -> torch.cuda.Stream:
    """One for all runs, since cuBLAS keeps a workspace of tens of megabytes for each stream that it meets."""
    return torch.cuda.Stream(device)


class CudaGraphs:
    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._recordings: dict[tuple[torch.Size, ...], Recording] = {}
        self._warmed_up = False
        # The graphs share their working memory, since only one runs at a time.
        self._pool = torch.cuda.graph_pool_handle()
        self._stream = _recording_stream(device)

    def run(self, function: Callable[[Tensors], Tensors], inputs: Tensors) -> Tensors:
        """What `function(inputs)` does and returns. The next call overwrites the result.

        `function` must be the same each time, and must launch the same kernels for inputs of the same shapes.
        """
        with torch.cuda.device(self._device):
            if not self._warmed_up:
                return self._warm_up(function, inputs)
            shapes = tuple(tensor.shape for tensor in inputs.values())
            if shapes not in self._recordings:
                self._recordings[shapes] = self._record(function, inputs)
            recording = self._recordings[shapes]
            for name, tensor in inputs.items():
                recording.inputs[name].copy_(tensor)
            recording.graph.replay()
            return recording.outputs

    def _warm_up(self, function: Callable[[Tensors], Tensors], inputs: Tensors) -> Tensors:
        """Libraries set themselves up at their first call on a stream, which must not be recorded."""
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            outputs = function(inputs)
        self._stream.synchronize()
        self._warmed_up = True
        return outputs

    def _record(self, function: Callable[[Tensors], Tensors], inputs: Tensors) -> Recording:
        graph = torch.cuda.CUDAGraph()
        # Other threads, such as NCCL's watchdog, may go on using the card meanwhile.
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            return Recording(graph, inputs, function(inputs))
