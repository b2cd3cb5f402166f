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
        self._first_steps_ended: list[float] = []

    def say(self, message: str) -> None:
        if self._shown:
            display.say(message)

    def stepped(self, step: Step) -> None:
        self._bar.update(self._task, completed=step.after)
        # The first step pays for warming up, so the second is the one that is timed.
        if len(self._first_steps_ended) < 2:
            if self._device.type != "cpu":
                torch.accelerator.synchronize(self._device)
            self._first_steps_ended.append(time.monotonic())
            if len(self._first_steps_ended) == 2:
                self._estimate(step, self._first_steps_ended[1] - self._first_steps_ended[0])

    def validated(self, step: int, scores: Scores) -> None:
        self.say(f"Step {step}: validation F1 {scores.f1:.2f}, EM {scores.em:.2f}.")

    def _estimate(self, step: Step, seconds: float) -> None:
        rate = sum(len(example.window) for example in step.examples) / seconds
        left = display.duration(self._tokens * (1 - step.after) / rate)
        self.say(f"Estimated time: {left}, at {rate:,.0f} tokens a second.")
