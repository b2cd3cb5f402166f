import time

import pytest

from trainer.training.loop import hurried
from trainer.training.sampling import Position, Step


def test_a_late_run_finishes_its_schedule_at_the_deadline_and_a_punctual_one_is_left_alone(monkeypatch):
    steps = [Step([], Position(0, n + 1), n / 100, (n + 1) / 100) for n in range(100)]
    now = 0
    monkeypatch.setattr(time, "monotonic", lambda: now)

    def taken(deadline):
        nonlocal now
        now, result = 0, []
        for step in hurried(iter(steps), deadline):
            now += 1
            result.append(step)
            if step.after == 1:
                break
        return result

    assert taken(101) == steps
    late = taken(30)
    assert len(late) == 31
    assert late[:24] == steps[:24]
    assert [step.after for step in late[-3:]] == pytest.approx([4 / 6, 5 / 6, 1])
