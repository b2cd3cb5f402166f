"""Tell the user how a run is going."""

import time

import torch
from rich.progress import Progress

from trainer import display
from trainer.scoring.scores import Scores
from trainer.training.sampling import Step


class Monitor:
    def __init__(self, bar: Progress, shown: bool, tokens: float, device: torch.device) -> None:
        """`tokens` is the run's work, validation included, counted in training tokens."""
        self._bar, self._shown, self._tokens, self._device = bar, shown, tokens, device
        self._task = bar.add_task("Training", total=1.0)
        # The first steps pay for warming up, and on a GPU for recording graphs, so later ones are timed.
        self._timed_after, self._timed_until = (1, 2) if device.type == "cpu" else (10, 30)
        self._steps = self._timed_tokens = 0
        self._began = 0.0

    def say(self, message: str) -> None:
        if self._shown:
            display.say(message)

    def stepped(self, step: Step) -> None:
        self._bar.update(self._task, completed=step.after)
        self._steps += 1
        if self._steps == self._timed_after:
            self._began = self._now()
        elif self._timed_after < self._steps <= self._timed_until:
            self._timed_tokens += sum(len(example.window) for example in step.examples)
        if self._steps == self._timed_until:
            rate = self._timed_tokens / (self._now() - self._began)
            left = display.duration(self._tokens * (1 - step.after) / rate)
            self.say(f"Estimated time: {left}, at {rate:,.0f} tokens a second.")

    def validated(self, step: int, scores: Scores) -> None:
        self.say(f"Step {step}: validation F1 {scores.f1:.2f}, EM {scores.em:.2f}.")

    def _now(self) -> float:
        """The time once the device has done all that it was given."""
        if self._device.type != "cpu":
            torch.accelerator.synchronize(self._device)
        return time.monotonic()
