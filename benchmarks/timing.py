"""Time a command from outside, as its user would."""

import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

QA_AUG = Path(sys.executable).with_name("qa-aug")
QA_TRAIN = QA_AUG.with_name("qa-train")


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    # Of the largest process: the command's own, or any of its workers'.
    peak_megabytes: float


def timed(*command: object, one_core: bool = False, checkout: Path | None = None) -> Timing:
    """Run a command to its end. With `one_core`, none of its threads can use another, where Linux allows.

    With `checkout`, it runs the product's code from there.
    """

    def pin() -> None:
        if one_core and hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    # An installed package has its bytecode; a checkout must be allowed to write it.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    if checkout:
        environment["PYTHONPATH"] = str(checkout)
    started = time.perf_counter()
    process = subprocess.Popen(
        [str(part) for part in command], stdout=subprocess.DEVNULL, env=environment, preexec_fn=pin
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        raise SystemExit(f"This failed: {' '.join(map(str, command))}")
    return Timing(seconds, usage.ru_utime + usage.ru_stime, peak_megabytes(usage))


def in_turn(
    label: str, command: Callable[[str], Sequence[object]], other: Path, repeats: int, one_core: bool = False
) -> None:
    """Time this checkout and another by turns. `command` is given a name for each run's output."""
    checkouts = {"this": Path(__file__).parents[1], "other": other}
    runs: dict[str, list[float]] = {name: [] for name in checkouts}
    for number in range(repeats):
        for name in sorted(checkouts, reverse=number % 2):
            timing = timed(*command(f"{name}{number}"), one_core=one_core, checkout=checkouts[name].resolve())
            runs[name].append(timing.seconds)
    ours, theirs = map(statistics.median, runs.values())
    each = "; ".join(" ".join(f"{seconds:.2f}" for seconds in times) for times in runs.values())
    print(f"{label}: {ours:.2f} s, against {theirs:.2f} s in {other} ({each})", flush=True)


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
