"""The one training loop. A stage brings the data, the objective and the options."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator

from trainer.errors import TrainerError
from trainer.model.cpu import add_embedding_gradients_in_place
from trainer.options import TrainOptions
from trainer.training.checkpoints import RunFolder
from trainer.training.monitor import Monitor
from trainer.training.objective import QAObjective, Tallies
from trainer.training.sampling import Example, Plan, Position, Sampler, Step
from trainer.training.validation import ScheduledValidator

# Reading a loss makes the host wait for the device, so it is done only this often.
LOG_EVERY = 10
_CLOSING_SHARE = 0.2


@dataclass
class History:
    """With the weights and the optimiser, all that a killed run needs to go on."""

    step: int = 0
    position: tuple[int, int] = (0, 0)
    log: list[dict[str, Any]] = field(default_factory=list)
    best: dict[str, Any] = field(default_factory=dict)


class Loop:
    def __init__(
        self,
        accelerator: Accelerator,
        objective: QAObjective,
        validator: ScheduledValidator,
        folder: RunFolder,
        monitor: Monitor,
    ) -> None:
        self.accelerator, self.objective, self.validator = accelerator, objective, validator
        self.folder, self.monitor, self.options = folder, monitor, objective.options
        # Between processes, sparse gradients would be exchanged in another way.
        if accelerator.device.type == "cpu" and accelerator.num_processes == 1:
            add_embedding_gradients_in_place(objective.network.model)
        optimiser = torch.optim.AdamW(objective.parameter_groups(), weight_decay=0.0, fused=True)
        self.parallel, self.optimiser = accelerator.prepare(objective.train(), optimiser)
        self.history = History()
        self._totals: Tallies = {}

    def run(self, sampler: Sampler, plan: Plan, score_start: bool, deadline: float | None) -> History:
        """Train, and leave the main process holding the weights that validated best."""
        if not self._resume() and score_start:
            self._validate()
        history, last_saved = self.history, time.monotonic()
        last_logged = history.step
        steps = sampler.steps(Position(*history.position))
        for step in steps if deadline is None else hurried(steps, deadline):
            history.step += 1
            history.position = (step.following.block, step.following.batch)
            self._train_on(step)
            self.monitor.stepped(step)

            validating = self.validator.is_due(step, history.step, plan.steps)
            if validating or history.step % LOG_EVERY == 0:
                self._log_losses(history.step - last_logged)
                last_logged = history.step
                if validating:
                    self._validate()
                if step.after == 1:
                    break
                if history.best is history.log[-1] and self.accelerator.is_main_process:
                    self.folder.save_best(history.step, self.objective.state_dict())
                if time.monotonic() - last_saved >= self.options.checkpoint_seconds:
                    self._save_checkpoint()
                    last_saved = time.monotonic()
        if history.best["step"] != history.step and self.accelerator.is_main_process:
            self.objective.load_state_dict(self.folder.load_best(history.best["step"]))
        return history

    def _train_on(self, step: Step) -> None:
        accelerator = self.accelerator
        # Dropout depends on the step alone, so that a resumed run equals an unbroken one.
        entropy = [self.options.seed, self.history.step, accelerator.process_index]
        torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))

        passes = self.objective.passes(self._share_of(step.examples))
        for examples in passes:
            with nullcontext() if examples is passes[-1] else accelerator.no_sync(self.parallel):
                loss, tallies = self.parallel(examples)
                # The weights already sum to 1 over all processes, whose gradients are then averaged.
                accelerator.backward(loss * accelerator.num_processes)
            for name, tally in tallies.items():
                self._totals[name] = self._totals.get(name, 0) + tally.detach()

        if self.options.max_grad_norm:
            accelerator.clip_grad_norm_(self.objective.network.parameters(), self.options.max_grad_norm)
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak_lr"] * rate_factor(step, self.options)
        self.optimiser.step()
        self.optimiser.zero_grad(set_to_none=False)
        self.objective.after_step()

    def _share_of(self, examples: list[Example]) -> list[Example]:
        by_length = sorted(examples, key=lambda example: len(example.window))
        share = by_length[self.accelerator.process_index :: self.accelerator.num_processes]
        # A process with nothing to learn from must still take part in the exchange of gradients.
        return share or [by_length[0]._replace(qa_weight=0.0, domain_weight=0.0)]

    def _log_losses(self, steps: int) -> None:
        figures = self.objective.summarise(self.accelerator.reduce(self._totals, "sum"), steps)
        self._totals = {}
        # The last step's gradient may have spoilt the weights although its loss was finite.
        weights = torch.nn.utils.get_total_norm([p.detach() for p in self.objective.parameters()])
        if not all(map(math.isfinite, [*figures.values(), weights.item()])):
            raise TrainerError(
                f"The loss is not finite by step {self.history.step}, so training stopped and no model was "
                "written. Try a lower --learning-rate or --precision fp32."
            )
        self._record(figures | {"learning_rate": self.optimiser.param_groups[0]["lr"]})

    def _validate(self) -> None:
        scores, threshold = self.validator(self.accelerator)
        history = self.history
        figures = {"validation": scores.to_dict(), "no_answer_threshold": threshold}
        self._record(figures)
        self.monitor.validated(history.step, scores)
        # The starting model is scored to compare with, not to be kept.
        if history.step and (not history.best or scores.f1 >= history.best["validation"]["f1"]):
            history.best = history.log[-1]

    def _record(self, figures: dict[str, Any]) -> None:
        self.history.log.append({"step": self.history.step, **figures})
        if self.accelerator.is_main_process:
            # The first entry starts the file anew.
            mode = "w" if len(self.history.log) == 1 else "a"
            with self.folder.writing(), self.folder.metrics_path.open(mode, encoding="utf-8") as file:
                file.write(json_lines(self.history.log[-1:]))

    def _save_checkpoint(self) -> None:
        if self.accelerator.is_main_process:
            state = {"weights": self.objective.state_dict(), "optimiser": self.optimiser.state_dict()}
            self.folder.save_checkpoint(state | {"history": vars(self.history)})

    def _resume(self) -> bool:
        checkpoint = self.folder.load_checkpoint()
        if checkpoint is None:
            return False
        self.objective.load_state_dict(checkpoint["weights"])
        self.optimiser.load_state_dict(checkpoint["optimiser"])
        self.history = History(**checkpoint["history"])
        if self.accelerator.is_main_process:
            with self.folder.writing():
                self.folder.metrics_path.write_text(json_lines(self.history.log), encoding="utf-8")
        self.monitor.say(f"Going on from the checkpoint at step {self.history.step}.")
        return True


def hurried(steps: Iterator[Step], deadline: float) -> Iterator[Step]:
    """End by `deadline`, on time.monotonic's clock. A run that is on time is left as it is.

    One that is late goes through the rest of its schedule in the last part of its time, and so still ends
    at a low rate.
    """
    closing = _CLOSING_SHARE * max(deadline - time.monotonic(), 1e-9)
    for step in steps:
        late = min(1.0, 1 - (deadline - time.monotonic()) / closing)
        yield step._replace(before=late, after=late) if late > step.after else step


def rate_factor(step: Step, options: TrainOptions) -> float:
    if step.after <= options.warmup:
        return step.after / options.warmup
    return 1.0 if options.schedule == "constant" else min(1.0, (1 - step.before) / (1 - options.warmup))


def json_lines(entries: list[dict[str, Any]]) -> str:
    return "".join(json.dumps(entry) + "\n" for entry in entries)
