"""The one training loop. A stage brings the data, the objective and the options."""

import json
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from trainer.errors import TrainerError
from trainer.model.hardware import Processes, Tensors
from trainer.model.memory import needing_memory
from trainer.options import TrainOptions
from trainer.training.checkpoints import RunFolder
from trainer.training.gradients import Gradients
from trainer.training.monitor import Monitor
from trainer.training.objective import QAObjective
from trainer.training.sampling import Plan, Position, Sampler, Step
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
        processes: Processes,
        objective: QAObjective,
        validator: ScheduledValidator,
        folder: RunFolder,
        monitor: Monitor,
    ) -> None:
        self.processes, self.objective, self.validator = processes, objective.train(), validator
        self.folder, self.monitor, self.options = folder, monitor, objective.options
        with needing_memory(processes.device, "the gradients"):
            self.gradients = Gradients(objective, processes)
        self.optimiser = torch.optim.AdamW(objective.parameter_groups(), weight_decay=0.0, fused=True)
        self.history = History()
        self._totals: Tensors = {}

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
                if history.best is history.log[-1] and self.processes.is_main_process:
                    self.folder.save_best(history.step, self.objective.state_dict())
                if time.monotonic() - last_saved >= self.options.checkpoint_seconds:
                    self._save_checkpoint()
                    last_saved = time.monotonic()
        if history.best["step"] != history.step and self.processes.is_main_process:
            self.objective.load_state_dict(self.folder.load_best(history.best["step"]))
        return history

    def _train_on(self, step: Step) -> None:
        # Dropout depends on the step alone, so that a resumed run equals an unbroken one.
        entropy = [self.options.seed, self.history.step, self.processes.process_index]
        torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))
        for name, tally in self.gradients.compute(step.examples).items():
            self._totals[name] = self._totals.get(name, 0) + tally

        scaler, groups = self.gradients.scaler, self.optimiser.param_groups
        scaler.unscale_(self.optimiser)
        if self.options.max_grad_norm:
            # The first group is the network's. A discriminator's gradients are not clipped.
            torch.nn.utils.clip_grad_norm_(groups[0]["params"], self.options.max_grad_norm)
        for group in groups:
            group["lr"] = group["peak_lr"] * rate_factor(step, self.options)
        with needing_memory(self.processes.device, "the optimiser"):
            scaler.step(self.optimiser)
        scaler.update()
        self.objective.after_step()

    def _log_losses(self, steps: int) -> None:
        totals = {name: self.processes.add_up(total) for name, total in self._totals.items()}
        figures = self.objective.summarise(totals, steps)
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
        scores, threshold = self.validator(self.processes)
        history = self.history
        figures = {"validation": scores.to_dict(), "no_answer_threshold": threshold}
        self._record(figures)
        self.monitor.validated(history.step, scores)
        # The starting model is scored to compare with, not to be kept.
        if history.step and (not history.best or scores.f1 >= history.best["validation"]["f1"]):
            history.best = history.log[-1]

    def _record(self, figures: dict[str, Any]) -> None:
        self.history.log.append({"step": self.history.step, **figures})
        if self.processes.is_main_process:
            # The first entry starts the file anew.
            mode = "w" if len(self.history.log) == 1 else "a"
            with self.folder.writing(), self.folder.metrics_path.open(mode, encoding="utf-8") as file:
                file.write(json_lines(self.history.log[-1:]))

    def _save_checkpoint(self) -> None:
        if self.processes.is_main_process:
            state = {"weights": self.objective.state_dict(), "optimiser": self.optimiser.state_dict()}
            state |= {"scaler": self.gradients.scaler.state_dict(), "history": vars(self.history)}
            self.folder.save_checkpoint(state)

    def _resume(self) -> bool:
        checkpoint = self.folder.load_checkpoint()
        if checkpoint is None:
            return False
        self.objective.load_state_dict(checkpoint["weights"])
        with needing_memory(self.processes.device, "the optimiser"):
            self.optimiser.load_state_dict(checkpoint["optimiser"])
        # Only a run in fp16 has a loss scale, and this one may have begun on a card that did not need it.
        if checkpoint.get("scaler"):
            self.gradients.scaler.load_state_dict(checkpoint["scaler"])
        self.history = History(**checkpoint["history"])
        if self.processes.is_main_process:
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
