from collections import Counter

import numpy as np
import pytest

from tests import tiny
from tests.tiny import row, table, toy
from trainer.data.loading import load
from trainer.model.windows import NO_ANSWER, Windower
from trainer.options import AdversarialOptions, TrainOptions
from trainer.training import sampling
from trainer.training.adversarial import Domains
from trainer.training.loop import rate_factor
from trainer.training.sampling import Position, Sampler


def sampler(data, options, classes=None, epochs=1):
    questions, windower = load(data), Windower(tiny.tokenizer("bert").backend_tokenizer, 48, 8)
    return Sampler(
        questions, np.zeros(len(questions)) if classes is None else classes, windower, options, epochs
    )


def examples(source):
    return [example for step in source.steps(Position()) for example in step.examples]


def test_a_long_passage_gives_its_answers_windows_and_a_few_new_others_each_epoch():
    data = table(row("q", "sheep " * 500 + "attic " + "sheep " * 500, "where?", "attic"))
    everything = examples(sampler(data, TrainOptions(negative_windows="all")))
    holding = sum(example.labels != (NO_ANSWER,) for example in everything)
    drawn = examples(sampler(data, TrainOptions(), epochs=5))
    others = [example.window.first for example in drawn if example.labels == (NO_ANSWER,)]
    assert len(everything) > 25
    assert (len(drawn) - len(others), len(others)) == (5 * holding, 10)
    assert len(set(others)) > 2


def test_a_long_answer_gets_a_window_of_its_own_or_is_left_out():
    fits, too_long = "attic " + "lamp " * 35 + "tower", "attic " + "lamp " * 60 + "tower"
    data = table(*(row(a, "sheep " * 20 + a + " sheep" * 50, "where?", a) for a in (fits, too_long)))
    source = sampler(data, TrainOptions(negative_windows=0))
    (example,) = examples(source)
    assert example.labels[0][1] - example.labels[0][0] + 1 == 37
    assert source.plan().unusable_questions == 1


def test_blocks_cover_each_question_once_an_epoch_and_resume_anywhere(monkeypatch):
    monkeypatch.setattr(sampling, "BLOCK_QUESTIONS", 40)
    source = sampler(toy(100), TrainOptions(), epochs=2)
    steps = list(source.steps(Position()))

    def contents(some):
        return [[example.window.ids.tobytes() for example in step.examples] for step in some]

    assert Counter(Counter(ids for batch in contents(steps) for ids in batch).values()) == {2: 100}
    assert (steps[0].before, steps[-1].after) == (0, 1)
    for number, step in enumerate(steps):
        assert contents(source.steps(step.following)) == contents(steps[number + 1 :])


@pytest.mark.parametrize("labelled", [True, False])
def test_the_discriminator_sees_a_rare_target_in_every_step_and_the_qa_loss_only_once(labelled):
    sides = load(toy(300)), load(toy(5, 0, "city", labelled=labelled))
    steps = list(sampler(sides, AdversarialOptions(), Domains.of(*sides, "binary").classes).steps(Position()))
    for step in steps:
        assert sum(e.domain_weight for e in step.examples if e.domain_class == 1) == pytest.approx(0.5)
        assert sum(e.qa_weight for e in step.examples) == pytest.approx(1)
    taught = [e for step in steps for e in step.examples if e.domain_class == 1 and e.qa_weight]
    assert len(taught) == 5 * labelled


def test_pooled_sampling_adds_nothing():
    sides = load(toy(60)), load(toy(5, 0, "city"))
    pooled = sampler(sides, AdversarialOptions(sampling="pooled"), Domains.of(*sides, "binary").classes)
    assert len(examples(pooled)) == 65


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"schedule": "constant", "warmup": 0.4}, [0.5, 1, 1, 1, 1]),
        ({"schedule": "linear"}, [1, 0.8, 0.6, 0.4, 0.2]),
        ({"schedule": "linear", "warmup": 0.2}, [1, 1, 0.75, 0.5, 0.25]),
    ],
)
def test_the_rate_warms_up_and_decays(options, expected):
    settings = TrainOptions(batch_size=2, **options)
    steps = sampler(toy(10), settings).steps(Position())
    assert [rate_factor(step, settings) for step in steps] == pytest.approx(expected)
