import io
import time

import numpy as np
import pyarrow as pa
import pytest
import torch
from rich.console import Console
from safetensors.torch import load_file

import trainer
from tests import tiny
from tests.tiny import table, toy, toy_rows
from trainer.adaptation import speed
from trainer.adaptation import strategy as recipe
from trainer.adaptation.adapt import choose
from trainer.adaptation.budget import Sizes
from trainer.adaptation.speed import Costs
from trainer.adaptation.steps import CandidateModel, Steps
from trainer.data.holdout import Split
from trainer.data.loading import load
from trainer.errors import TrainerError
from trainer.model.network import Network
from trainer.scoring.scores import Scores
from trainer.training.loop import Loop, hurried
from trainer.training.sampling import Position, Step


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(speed, "_TIMED_SECONDS", 0.05)
    monkeypatch.setattr(recipe, "_MOST_ASKED", 64)


@pytest.fixture
def adapt(trained_model, tiny_generator, tmp_path):
    def adapt(train=None, **options):
        options = {"model": trained_model, "teacher": "none", "generator": tiny_generator} | options
        train = toy(20, 2) if train is None else train
        return trainer.adapt(train, out=tmp_path / "out", **options)

    return adapt


@pytest.fixture
def trained_on(monkeypatch):
    """The questions of each fine-tune."""
    runs, run = [], Loop.run

    def spy(loop, sampler, *rest):
        history = run(loop, sampler, *rest)
        runs.append(list(sampler._questions))
        return history

    monkeypatch.setattr(Loop, "run", spy)
    return runs


@pytest.fixture
def token_clock(monkeypatch):
    """Time passes only as tokens are read or learnt."""
    read, now = Network.collate, [0.0]

    def collate(network, windows):
        now[0] += sum(map(len, windows)) * (0.068 if network.training and torch.is_grad_enabled() else 0.02)
        return read(network, windows)

    monkeypatch.setattr(Network, "collate", collate)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])


def shown(result):
    console = Console(file=io.StringIO(), width=80)
    console.print(result)
    return " ".join(console.file.getvalue().split())


def test_the_saved_model_scores_what_the_report_says(adapt):
    test = toy(30, 4, unanswerable=0.3)
    result = adapt(toy(20, 2, unanswerable=0.3), val=toy(20, 3, unanswerable=0.3), test=test)
    scores = trainer.evaluate(test, model=result.path)
    assert (scores.f1, scores.em, scores.notes) == (result.f1, result.em, ())
    assert trainer.Reader(result.path).no_answer_threshold is not None
    assert all(word in shown(result) for word in ("starting model", "plain fine-tune", "unanswerable"))
    assert "ptimistic" not in shown(result)
    assert not (result.path / ".unfinished").exists()


def test_held_out_passages_reach_no_model_and_their_score_is_called_optimistic(adapt, trained_on):
    train = toy(20, 2, filler=20)
    text = pa.concat_tables([train, toy(3, 8, "city")]).select(["context"])
    result = adapt(train, unlabelled=text)
    held_out = {q.context for q in Split.load(train, None, None, 0).val}
    seen = [q for run in trained_on for q in run]
    assert len(held_out) == result.record["validation"]["count"] == 4
    assert any(q.is_model_labelled and "trams" in q.context for q in seen)
    assert not held_out & {q.context for q in seen}
    assert "Optimistic" in shown(result)
    assert "Optimistic" in (result.path / "README.md").read_text()


def test_a_larger_teacher_is_fine_tuned_first_and_the_result_keeps_the_students_size(
    adapt, trained_model, trained_on, tmp_path
):
    student = tiny.save_model(tmp_path / "student", "roberta", layers=1)
    result = adapt(model=student, teacher=str(trained_model))
    assert [run[0].is_model_labelled for run in trained_on] == [False, False, True, False, False, False]
    config = trainer.Reader(result.path).network.model.config
    assert (config.model_type, config.num_hidden_layers) == ("roberta", 1)


def test_a_teacher_that_is_clearly_worse_is_left_out(adapt, tmp_path):
    result = adapt(val=toy(20, 3), teacher=str(tiny.save_model(tmp_path / "teacher", layers=3)))
    assert "clearly worse" in result.record["recipe"][1]


@pytest.mark.parametrize("halfway_f1", [49, 51])
def test_the_weights_go_halfway_back_where_that_validates_better(
    halfway_f1, adapt, trained_model, monkeypatch
):
    validate, weights = Steps.validate, {}

    def rigged(shop, name, model, **options):
        weights[name] = load_file(f"{model}/model.safetensors")["qa_outputs.weight"]
        scores = np.full((len(shop.inputs.val), 2), halfway_f1 if "halfway" in name else 50.0)
        return validate(shop, name, model, **options)._replace(
            validation=Scores(shop.inputs.val, scores, scores[:, 0] > -1)
        )

    monkeypatch.setattr(Steps, "validate", rigged)
    saved = load_file(adapt().path / "model.safetensors")["qa_outputs.weight"]
    mean, start = weights["the mean"], weights["the starting model"]
    assert not mean.equal(start)
    assert saved.equal((mean + start) / 2 if halfway_f1 > 50 else mean)


def test_an_interrupted_run_goes_on_and_a_finished_one_is_reused(adapt, trained_on, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(recipe, "average", lambda *_, **__: (_ for _ in ()).throw(KeyboardInterrupt))
        adapt()
    with pytest.raises(TrainerError, match="unfinished run with other"):
        adapt(seed=1)
    assert adapt().record == adapt().record
    assert len(trained_on) == 3


def test_a_fine_tune_that_was_resumed_does_not_make_the_machine_seem_faster(adapt, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Loop, "_validate", lambda _: (_ for _ in ()).throw(KeyboardInterrupt))
        adapt()
    monkeypatch.setattr(Costs, "training_at", lambda *_: pytest.fail("a part was timed as the whole"))
    assert adapt().f1 > 90


def test_a_starting_model_that_knows_the_test_is_called_optimistic(adapt):
    assert "had already met 12 test questions" in shown(adapt(toy(12, 2), test=toy(12)))


def test_a_wrong_generator_or_teacher_is_refused_before_any_training(adapt, trained_on, tiny_model, tmp_path):
    with pytest.raises(TrainerError, match="Cannot load the generator"):
        adapt(generator=str(tiny_model), unlabelled=toy(2, 5))
    with pytest.raises(TrainerError, match="--teacher none"):
        adapt(teacher=str(tmp_path))
    assert not trained_on


def test_a_machine_that_slows_down_still_keeps_to_the_time(adapt, monkeypatch):
    read, waited, clock = Network.collate, [0.0], time.monotonic

    def collate(network, windows):
        # Slow only once the speed has been measured.
        if network.training or waited[0]:
            waited[0] += 0.4 * len(windows)
        return read(network, windows)

    monkeypatch.setattr(Network, "collate", collate)
    monkeypatch.setattr(time, "monotonic", lambda: clock() + waited[0])
    result = adapt(toy(40, 2), val=toy(10, 3), test=toy(500, 4), minutes=4)
    assert result.record["seconds"] <= 240
    assert "a sample of the 500" in shown(result)


def test_long_documents_that_the_validation_sample_misses_do_not_overrun_the_time(adapt, token_clock):
    def with_long_ones(count, seed):
        return load(table(*toy_rows(count, seed), *toy_rows(count // 25, seed, "city", filler=3000)))

    val = next(v for v in map(with_long_ones, [50] * 99, range(99)) if "city" not in v.sample(30).domains)
    result = adapt(toy(400, 2), val=val, test=with_long_ones(100, 100), minutes=20)
    assert 15 * 60 < result.record["seconds"] <= 20 * 60


def test_validation_passages_that_there_is_no_time_to_score_still_get_no_questions(
    adapt, trained_on, token_clock, monkeypatch
):
    monkeypatch.setattr(recipe, "_FEWEST_ASKED", 8)
    val = toy(200, 3, "city", filler=20)
    result = adapt(val=val, unlabelled=val.select(["context"]), minutes=10)
    asked = {q.context for run in trained_on for q in run if q.is_model_labelled}
    assert result.record["validation"]["count"] < 200
    assert asked
    assert not asked & set(val["context"].to_pylist())


def test_where_not_all_rows_fit_in_the_time_the_originals_come_first(adapt, trained_on, token_clock):
    originals = [each | {"op": "original", "passage_id": each["id"]} for each in toy_rows(20, 2)]
    copies = [each | {"id": f"{each['id']}-{n}", "op": "sr"} for each in originals for n in range(10)]
    adapt(table(*originals, *copies), val=toy(10, 3), minutes=5)
    assert 20 < len(trained_on[0]) < 220
    assert sum(q.op == "original" for q in trained_on[0]) == 20


def test_several_domains_are_shown_apart(adapt):
    result = adapt(test=[toy(3, 4), toy(3, 4, "city")])
    assert "city" in shown(result)
    assert "| city |" in (result.path / "README.md").read_text()


def test_a_teacher_is_not_fine_tuned_for_a_generator_that_cannot_write_the_questions(
    adapt, trained_on, tiny_model
):
    rows = [each | {"question": "灯在哪里"} for each in toy_rows(20, 2)]
    assert "lacks the characters" in shown(adapt(table(*rows), teacher=str(tiny_model)))
    assert len(trained_on) == 3


def test_too_little_time_is_refused_before_any_training(adapt, trained_on):
    with pytest.raises(TrainerError, match=r"too short.*Allow 1 or more"):
        adapt(minutes=0.01)
    assert not trained_on
    assert adapt(minutes=1).f1 > 90


@pytest.mark.parametrize(
    ("right", "expected"),
    [((20, 22, 23), "recipe"), ((10, 30, 10), "plain"), ((10, 10, 30), "start"), ((10, 30, 31), "plain")],
)
def test_a_simpler_model_wins_only_on_clear_evidence(right, expected):
    questions = load(toy(40))
    candidates = [
        CandidateModel(
            name,
            "",
            {},
            Scores(questions, np.repeat(100.0 * (np.arange(40) < count), 2).reshape(-1, 2), None),
            0,
        )
        for name, count in zip(("recipe", "plain", "start"), right, strict=True)
    ]
    chosen, reasons = choose(*candidates)
    assert (chosen.name, bool(reasons)) == (expected, expected != "recipe")


@pytest.mark.parametrize("seconds", [300, 2700, 30_000])
@pytest.mark.parametrize("costs", [Costs(0.3, 0.1, 0.1, 3), Costs(0.8, 2.5, 2.5, 3)], ids=["short", "long"])
def test_the_plan_leaves_time_for_the_recipe(seconds, costs):
    sizes = Sizes.within(seconds, costs, 300, 10, 10)
    assert sizes.scoring_seconds(costs) + 2 * sizes.plain.seconds(costs) <= seconds
    assert seconds < 30_000 or sizes.plain == (300, 3)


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
