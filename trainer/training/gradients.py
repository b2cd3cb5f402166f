"""Compute a step's gradients, in as many passes as the device's memory needs."""

from collections.abc import Sequence
from functools import partial

import torch

from trainer.model.cpu import add_embedding_gradients_in_place
from trainer.model.hardware import Processes, Tensors, to_device
from trainer.model.memory import PassLimit, is_out_of_memory, needing_memory
from trainer.training.graphs import CudaGraphs
from trainer.training.objective import QAObjective
from trainer.training.sampling import Example

# torch starts at 65,536 and skips steps until the scale fits, which a run of twenty steps cannot afford.
_FIRST_LOSS_SCALE = 1024.0


class Gradients:
    """Keeps the objective's gradients as views of one tensor, which is cleared and exchanged in one call."""

    def __init__(self, objective: QAObjective, processes: Processes) -> None:
        self._objective, self._processes = objective, processes
        network = objective.network
        parameters = [parameter for parameter in objective.parameters() if parameter.requires_grad]
        sizes = [parameter.numel() for parameter in parameters]
        self._flat = torch.zeros(sum(sizes), device=network.device)
        for parameter, part in zip(parameters, self._flat.split(sizes), strict=True):
            parameter.grad = part.view_as(parameter)
        if network.device.type == "cpu":
            add_embedding_gradients_in_place(network.model)
        # In fp16 small gradients would round to zero, so the loss is scaled up for the backward pass.
        self.scaler = torch.GradScaler(
            network.device.type, _FIRST_LOSS_SCALE, enabled=network.precision == "fp16"
        )
        self._limit = PassLimit(network.pass_tokens, network.device)
        recordable = network.recordable and not (objective.compares_windows and processes.num_processes > 1)
        self._graphs = CudaGraphs(network.device) if recordable else None

    def compute(self, examples: Sequence[Example]) -> Tensors:
        """Set the gradients, still scaled, to the whole step's. Returns this process's tallies."""
        share = self._share_of(examples)
        lengths = [len(example.window) for example in share]
        if self._objective.compares_windows:
            with needing_memory(self._flat.device, "--mmd, which reads a whole --batch-size in one pass"):
                tallies = self._accumulate(share, sum(lengths))
        else:
            tallies = self._limit.fit(partial(self._accumulate, share), sum(lengths), min(lengths))
        # The examples' weights sum to 1 over all processes.
        self._processes.add_up(self._flat)
        return tallies

    def _share_of(self, examples: Sequence[Example]) -> list[Example]:
        by_length = sorted(examples, key=lambda example: len(example.window))
        share = by_length[self._processes.process_index :: self._processes.num_processes]
        # A process with nothing to learn from must still take part in every exchange.
        return share or [by_length[0]._replace(qa_weight=0.0, domain_weight=0.0)]

    def _accumulate(self, examples: Sequence[Example], most_tokens: int) -> Tensors:
        self._flat.zero_()
        totals: Tensors = {}
        for together in self._objective.passes(examples, most_tokens):
            batch = to_device(self._objective.collate(together), self._flat.device)
            try:
                tallies = self._graphs.run(self._pass, batch) if self._graphs else self._pass(batch)
            except RuntimeError as error:
                # Graphs hold on to their memory, so a card that is short of it does without them.
                self._graphs = None if is_out_of_memory(error) else self._graphs
                raise
            totals = {name: totals.get(name, 0) + tally for name, tally in tallies.items()}
        return totals

    def _pass(self, batch: Tensors) -> Tensors:
        loss, tallies = self._objective(batch)
        self.scaler.scale(loss).backward()
        return {name: tally.detach() for name, tally in tallies.items()}
