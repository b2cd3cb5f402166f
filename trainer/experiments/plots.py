"""An experiment's plots: learning curves, F1 over a grid, and the domains' features."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure

from trainer.experiments.jobs import label as label_of
from trainer.experiments.measuring import Features
from trainer.experiments.summary import Summary
from trainer.files import replacing
from trainer.scoring.intervals import bootstrap

# A "$" in a user's name for something is not mathematics.
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "savefig.dpi": 110,
}
_LINE_STYLES = ("-", "--", ":", "-.")


@rc_context(_STYLE)
def plot_learning_curves(summary: Summary, path: Path) -> None:
    """One colour a model, one line a seed."""
    figure = Figure(figsize=(11, 4 + 0.1 * len(summary.by_label)), layout="constrained")
    loss_axes, f1_axes = figure.subplots(1, 2)
    lines = {}
    for number, (label, outcomes) in enumerate(summary.by_label.items()):
        colour, dashes = colormaps["tab10"](number % 10), _LINE_STYLES[number // 10 % len(_LINE_STYLES)]
        for log in (outcome.training.log for outcome in outcomes if outcome.job.do != "average"):
            losses = np.array([(entry["step"], entry["qa_loss"]) for entry in log if "qa_loss" in entry])
            scores = np.array(
                [(entry["step"], entry["validation"]["f1"]) for entry in log if "validation" in entry]
            )
            loss_axes.plot(*losses.T, color=colour, linestyle=dashes, marker=".", markersize=3)
            (lines[label],) = f1_axes.plot(
                *scores.T, color=colour, linestyle=dashes, marker="o", markersize=4
            )
    loss_axes.set(xlabel="step", ylabel="training QA loss")
    f1_axes.set(xlabel="step", ylabel="validation F1")
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=2, frameon=False, fontsize="small")
    _save(figure, path)


@rc_context(_STYLE)
def plot_grid(summary: Summary, key: str, path: Path) -> None:
    """F1 against one numeric key of the grids, if any has it, with a line for each other choice."""
    shortest = summary.recipe.evaluate.min_answer_tokens[0]
    series: dict[str, list[tuple[float, ...]]] = {}
    for label, (first_seed, *_) in summary.by_label.items():
        choices = dict(first_seed.job.choices)
        if axis := next((k for k, v in choices.items() if k[1] == key and isinstance(v, int | float)), None):
            value, scores = choices.pop(axis), summary.scores(label, shortest)
            f1, _ = bootstrap(
                np.stack([s.per_question for s in scores]), scores[0].questions.index["passage"]
            )
            series.setdefault(label_of(first_seed.job.step, choices), []).append((value, *f1))
    if not series:
        return
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    for name, points in series.items():
        values, means, lows, highs = np.array(sorted(points)).T
        axes.plot(values, means, marker="o", label=name)
        axes.fill_between(values, lows, highs, alpha=0.1)
        axes.set_xticks(values)
    reference = summary.recipe.evaluate.reference
    level = np.mean([scores.f1 for scores in summary.scores(reference, shortest)])
    axes.axhline(float(level), color="grey", linestyle="--", label=reference)
    axes.set(xlabel=key, ylabel="F1, with its 95% interval")
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    _save(figure, path)


@rc_context(_STYLE)
def plot_features(panels: Mapping[str, Features], path: Path) -> None:
    """Each panel shows its own features' first two principal components."""
    figure = Figure(figsize=(10, 0.6 + 3.6 * len(panels)), layout="constrained")
    points = {}
    names = sorted({str(name) for features in panels.values() for name in features.domains})
    for row, (label, features) in zip(
        figure.subplots(len(panels), 2, squeeze=False), panels.items(), strict=True
    ):
        for axes, when, values in zip(
            row, ("before", "after"), (features.before, features.after), strict=True
        ):
            centred = values - values.mean(axis=0)
            projected = centred @ np.linalg.svd(centred, full_matrices=False).Vh[:2].T
            for number, name in enumerate(names):
                style = {"marker": "o" if name.startswith("source:") else "^", "color": f"C{number}"}
                points[name] = axes.scatter(*projected[features.domains == name].T, s=16, alpha=0.7, **style)
            axes.set(
                title=f"{label}: {when}", xticks=[], yticks=[], xlabel="component 1", ylabel="component 2"
            )
    figure.legend(points.values(), points, loc="outside lower center", ncols=3, frameon=False)
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as draft:
        figure.savefig(draft)
