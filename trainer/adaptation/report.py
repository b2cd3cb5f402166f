"""Put the scores of `adapt`'s three models side by side, for its record."""

from collections.abc import Mapping
from typing import Any

from trainer.scoring.compare import compare_scores
from trainer.scoring.intervals import bootstrap
from trainer.scoring.scores import Scores


def side_by_side(scores: Mapping[str, Scores]) -> dict[str, Any]:
    """The part of the record that compares "start", "plain" and "adapt"."""
    passages = scores["adapt"].questions.index["passage"]
    models = {}
    for name, each in scores.items():
        f1, em = bootstrap(each.per_question[None], passages)
        figures = {
            key: value
            for key, value in each.to_dict().items()
            if key not in ("missing", "chose_checkpoint", "notes")
        }
        models[name] = figures | {"f1_interval": [f1.low, f1.high], "em_interval": [em.low, em.high]}
    gains = {
        name: compare_scores([scores[name]], [scores["adapt"]]).overall.to_dict()
        for name in ("start", "plain")
    }
    return {"models": models, "gains": gains, "passages": len(set(passages))}
