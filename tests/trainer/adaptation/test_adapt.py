import io
import json
import time
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pytest
import torch
from rich.console import Console
from safetensors.torch import load_file

import trainer
from tests import tiny
from tests.tiny import row, table, toy, toy_rows
from trainer.adaptation import courses, distillation, steps, strategy
from trainer.adaptation.contest import choose
from trainer.adaptation.steps import CandidateModel, Steps
from trainer.data.copies import with_wrong_passages
from trainer.data.holdout import Split
from trainer.data.loading import load
from trainer.errors import TrainerError
from trainer.model.decoding import Candidate
from trainer.model.network import Network
from trainer.scoring.readings import Found, Readings
from trainer.training.loop import Loop


@pytest.fixture
def adapt(trained_model, tiny_generator, tmp_path):
    def adapt(train=None, **options):
        options = {"model": trained_model, "generator": tiny_generator} | options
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


def named(count, seed):
    """Toy questions that each name something of their own, so that other passages surely lack the answer."""
    rows = []
    for number, each in enumerate(toy_rows(count, seed)):
        name = f"zq{chr(97 + seed)}{chr(97 + number // 26)}{chr(97 + number % 26)}x"
        question = each["question"].replace("?", f" of {name}?")
        rows.append(row(each["id"], f"{name} {each['context']}", question, each["answers"]["text"][0]))
    return table(*rows)


def answering(questions, right):
    """Readings in which the first `right` questions get their answer, and the others a wrong one."""
    texts = [q.golds[0] if number < right else "nowhere" for number, q in enumerate(questions)]
    return Readings(questions, [Found([Candidate(text, 0, 1, 1.0)], 0) for text in texts])


def test_the_saved_model_scores_what_the_report_says(adapt):
    test = toy(30, 4, unanswerable=0.3)
    result = adapt(toy(20, 2, unanswerable=0.3), val=toy(20, 3, unanswerable=0.3), test=test)
    scores = trainer.evaluate(test, model=result.path)
    assert (scores.f1, scores.em, scores.notes) == (result.f1, result.em, ())
    assert result.record["models"]["adapt"]["answered"] == scores.to_dict()["answered"]
    assert trainer.Reader(result.path).no_answer_threshold is not None
    silence = trainer.evaluate(test, predictions=dict.fromkeys(test["id"].to_pylist(), "")).f1
    assert f"never answering {silence:.1f}" in shown(result)
    assert all(word in shown(result) for word in ("starting model", "plain fine-tune", "unanswerable"))
    assert "ptimistic" not in shown(result)
    assert not (result.path / ".unfinished").exists()


def test_it_learns_from_wrong_passages_and_the_plain_fine_tune_does_not(adapt, trained_on, monkeypatch):
    # The tiny model cannot tell the passages apart, and would otherwise be made to answer.
    monkeypatch.setattr("trainer.adaptation.tuning._FEWEST_ANSWERED", 0)
    test = named(20, 4)
    result = adapt(named(20, 2), val=named(20, 3), test=test)
    half = len(trained_on) // 2
    robust, plain = trained_on[:half], trained_on[half:]
    assert {len(run) for run in plain} == {60}
    assert all({"original", "absent", "spoken"} <= {q.op for q in run} for run in robust)
    assert {q.op for run in plain for q in run} == {"original"}
    held_out = {*test["context"].to_pylist(), *named(20, 3)["context"].to_pylist()}
    assert not held_out & {q.context for run in trained_on for q in run}

    reader, ours = trainer.Reader(result.path), result.record["models"]["adapt"]
    assert reader.no_answer_threshold is not None
    assert reader.calibration != type(reader.calibration)()
    assert trainer.evaluate(test, model=result.path, no_answer="never").f1 == result.f1
    listed = with_wrong_passages(load(test), beside=load(named(20, 2)))
    assert trainer.evaluate(listed, model=result.path).search["score"] == pytest.approx(
        ours["search"]["score"]
    )
    assert "search score" in shown(result)
    assert test["question"][0].as_py() in (result.path / "report.html").read_text()


def test_the_users_rule_for_abstaining_is_stored(adapt):
    assert trainer.Reader(adapt(val=named(20, 3), no_answer="never").path).no_answer_threshold is None
    result = adapt(val=named(20, 3), precision_target=1, overwrite=True)
    (*_, (highest, threshold)) = json.loads((result.path / "reader.json").read_text())["precisions"]
    assert trainer.Reader(result.path).no_answer_threshold == threshold
    assert ("out of reach" in shown(result)) == (highest < 1)


def test_without_val_every_question_is_learnt_and_is_judged_by_a_run_that_left_it_out(
    adapt, trained_on, monkeypatch
):
    train, judged, by_decoder = named(20, 2), {}, Readings.by_decoder

    def spy(reader, questions, *rest):
        judged[Path(reader.name).name] = {q.context for q in questions}
        return by_decoder(reader, questions, *rest)

    monkeypatch.setattr(Readings, "by_decoder", spy)
    result = adapt(train, unlabelled=pa.concat_tables([train, named(9, 8)]).select(["context"]))
    runs, everything = trained_on[:5], set(train["context"].to_pylist())
    assert everything <= {q.context for run in runs for q in run if q.op == "original"}
    folds = [judged[f"adapt, run {number}"] for number in range(1, 6)]
    assert set().union(*folds) == everything
    for run, fold in zip(runs, folds, strict=True):
        assert not fold & {q.context for q in run}
    assert any(q.context.startswith("zqi") for run in runs for q in run)
    assert result.record["validation"]["count"] == 20
    assert "Optimistic" in shown(result)
    assert "Optimistic" in (result.path / "README.md").read_text()


def test_a_teacher_is_fine_tuned_first_and_the_result_keeps_the_students_size(
    adapt, trained_model, trained_on, tmp_path
):
    student = tiny.save_model(tmp_path / "student", "roberta", layers=1)
    result = adapt(
        model=student, teacher=str(trained_model), unlabelled=toy(30, 8, "city").select(["context"])
    )
    assert [run[0].is_model_labelled for run in trained_on] == [False, True] + [False] * 2 * courses.NEW.runs
    assert any("trams" in q.context for q in trained_on[1])
    held_out = {q.context for q in Split.load(toy(20, 2), None, None, 0).folds[0].val}
    assert not held_out & {q.context for run in trained_on for q in run}
    config = trainer.Reader(result.path).network.model.config
    assert (config.model_type, config.num_hidden_layers) == ("roberta", 1)


def test_a_teacher_that_is_clearly_worse_is_left_out(adapt, tmp_path):
    result = adapt(val=toy(20, 3), teacher=str(tiny.save_model(tmp_path / "teacher", layers=3)))
    assert "clearly worse" in result.record["recipe"][0]


@pytest.mark.parametrize("right", [9, 11])
def test_the_weights_go_halfway_back_where_training_lost_f1(right, adapt, monkeypatch):
    validate, weights = Steps.validate, {}

    def rigged(steps, name, model, *rest):
        weights[name] = load_file(f"{model}/model.safetensors")["qa_outputs.weight"]
        readings = answering(steps.split.val, 10 if name == "the starting model" else right)
        return validate(steps, name, model, *rest)._replace(validation=readings)

    monkeypatch.setattr(Steps, "validate", rigged)
    saved = load_file(adapt(val=toy(20, 3)).path / "model.safetensors")["qa_outputs.weight"]
    mean, start = weights["adapt"], weights["the starting model"]
    assert not mean.equal(start)
    assert saved.equal((mean + start) / 2 if right < 10 else mean)


def test_a_model_that_is_new_to_the_field_gets_more_and_larger_steps(adapt, tmp_path, monkeypatch):
    rates, run = [], Loop.run

    def spy(loop, *rest):
        rates.append(loop.options.learning_rate)
        return run(loop, *rest)

    monkeypatch.setattr(Loop, "run", spy)
    adapt(val=toy(20, 3))
    assert rates == [courses.FAMILIAR.learning_rate] * 2 * courses.FAMILIAR.runs
    rates.clear()
    adapt(val=toy(20, 3), model=tiny.save_model(tmp_path / "ignorant"), overwrite=True)
    assert rates == [courses.NEW.learning_rate] * 2 * courses.NEW.runs


@pytest.mark.parametrize("val", [None, toy(9, 3)], ids=["folds", "val"])
def test_an_interrupted_run_goes_on_and_a_finished_one_is_reused(val, adapt, trained_on, monkeypatch):
    def stop_in_the_plain_fine_tune(models, **options):
        if "plain" in str(options["out"]):
            raise KeyboardInterrupt
        return average(models, **options)

    average = steps.average
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(steps, "average", stop_in_the_plain_fine_tune)
        adapt(val=val)
    with pytest.raises(TrainerError, match="unfinished run with other"):
        adapt(val=val, seed=1)
    assert adapt(val=val).record == adapt(val=val).record
    assert len(trained_on) == (10 if val is None else 4)


def test_a_starting_model_that_knows_the_test_is_called_optimistic(adapt):
    assert "had already met 12 test questions" in shown(adapt(toy(12, 2), val=toy(9, 3), test=toy(12)))


def test_a_wrong_generator_or_teacher_is_refused_before_any_training(adapt, trained_on, tiny_model, tmp_path):
    with pytest.raises(TrainerError, match="Cannot load the generator"):
        adapt(generator=str(tiny_model), teacher=str(tiny_model))
    with pytest.raises(TrainerError, match="Cannot load the model"):
        adapt(teacher=str(tmp_path))
    assert not trained_on


def test_a_machine_that_slows_down_still_keeps_to_the_time(adapt, monkeypatch):
    read, now, slowed = Network.collate, [0.0], [False]

    def collate(network, windows):
        # Slow only once the speed has been measured.
        slowed[0] |= network.training
        now[0] += len(windows) * (0.4 if slowed[0] else 0.002)
        return read(network, windows)

    monkeypatch.setattr(Network, "collate", collate)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    result = adapt(toy(40, 2), val=toy(10, 3), test=toy(500, 4), minutes=4)
    assert 200 < result.record["seconds"] <= 240
    assert "a sample of the 500" in shown(result)


def test_long_documents_that_the_validation_sample_misses_do_not_overrun_the_time(adapt, token_clock):
    def with_long_ones(count, seed):
        return load(table(*toy_rows(count, seed), *toy_rows(count // 25, seed, "city", filler=3000)))

    val = next(v for v in map(with_long_ones, [50] * 99, range(99)) if "city" not in v.sample(30).domains)
    result = adapt(toy(400, 2), val=val, test=with_long_ones(100, 100), minutes=20)
    assert 15 * 60 < result.record["seconds"] <= 20 * 60


def test_validation_passages_that_there_is_no_time_to_score_still_get_no_questions(
    adapt, trained_model, trained_on, token_clock, monkeypatch
):
    monkeypatch.setattr(distillation, "_FEWEST_ASKED", 8)
    val = toy(200, 3, "city", filler=20)
    result = adapt(val=val, unlabelled=val.select(["context"]), teacher=str(trained_model), minutes=20)
    asked = {q.context for run in trained_on for q in run if q.is_model_labelled}
    assert result.record["validation"]["count"] < 200
    assert asked
    assert not asked & set(val["context"].to_pylist())


def test_where_not_all_rows_fit_in_the_time_the_originals_come_first(adapt, trained_on, token_clock):
    originals = [each | {"op": "original", "passage_id": each["id"]} for each in toy_rows(20, 2)]
    copies = [each | {"id": f"{each['id']}-{n}", "op": "sr"} for each in originals for n in range(10)]
    adapt(table(*originals, *copies), val=toy(10, 3), minutes=5)
    assert 20 < len(trained_on[-1]) < 220
    assert sum(q.op == "original" for q in trained_on[-1]) == 20


def test_several_domains_are_shown_apart(adapt):
    result = adapt(val=toy(9, 3), test=[toy(3, 4), toy(3, 4, "city")])
    assert "city" in shown(result)
    assert "| city |" in (result.path / "README.md").read_text()


def test_a_teacher_is_not_fine_tuned_for_a_generator_that_cannot_write_the_questions(
    adapt, trained_on, tiny_model
):
    rows = [each | {"question": "灯在哪里"} for each in toy_rows(20, 2)]
    assert "lacks the characters" in shown(adapt(table(*rows), teacher=str(tiny_model)))
    assert len(trained_on) == 4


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
        CandidateModel(name, "", {}, answering(questions, count), 0)
        for name, count in zip(("recipe", "plain", "start"), right, strict=True)
    ]
    chosen, reasons = choose(*candidates)
    assert (chosen.name, bool(reasons)) == (expected, expected != "recipe")


def test_choosing_occurrences_does_not_take_the_first_runs_time(adapt, token_clock, monkeypatch):
    clock, lost, given, train = time.monotonic, [0.0], [], Steps.train

    def slow(questions, reader, deadline):
        lost[0] += deadline - time.monotonic()
        return {}

    def spy(self, name, model, rows, seconds, **options):
        began = time.monotonic()
        questions = rows()
        given.append(seconds - (time.monotonic() - began))
        return train(self, name, model, lambda: questions, seconds, **options)

    monkeypatch.setattr(time, "monotonic", lambda: clock() + lost[0])
    monkeypatch.setattr(strategy, "likeliest_occurrences", slow)
    monkeypatch.setattr(Steps, "train", spy)
    adapt(minutes=600)
    assert lost[0] > 0
    assert given[0] > 0.5 * lost[0]


def test_only_the_saved_reader_is_made_to_answer(adapt, monkeypatch):
    validate = Steps.validate

    def mute(steps, *given):
        model = validate(steps, *given)
        return model._replace(validation=replace(model.validation, threshold=-1e9))

    monkeypatch.setattr(Steps, "validate", mute)
    result = adapt(named(20, 2), val=named(20, 3))
    answered = {name: each["answered"] for name, each in result.record["models"].items()}
    assert answered == {"start": 0, "plain": 0, "adapt": 100}
    assert "It never abstains" in shown(result)
