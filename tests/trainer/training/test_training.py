import json

import pytest
import torch
from safetensors.torch import load_file

import trainer
from tests import tiny
from tests.tiny import row, table, toy
from trainer.errors import TrainerError
from trainer.training.objective import QAObjective

FAST = {"learning_rate": 3e-3}


def test_the_reader_gives_the_span_and_a_score_in_a_long_passage(trained_model):
    context = "sheep graze " * 60 + "the lamp is in the Attic today" + " green fields" * 60
    answer = trainer.Reader(trained_model, max_length=20, overlap=4).answer("where is the lamp?", context)
    assert answer.text == context[answer.start : answer.end] == "Attic"
    assert 0.3 < answer.score <= 1


def test_the_best_checkpoint_is_kept_not_the_last(trained_model, tmp_path):
    misleading = table(
        *(r | {"answers": row("", r["context"], "", " is ")["answers"]} for r in tiny.toy_rows(64, 2))
    )
    val = toy(40, 1)
    result = trainer.finetune(
        misleading, val, model=trained_model, out=tmp_path, eval_every=2, learning_rate=1e-3
    )
    curve = [entry["validation"]["f1"] for entry in result.log if "validation" in entry and entry["step"]]
    assert result.f1 == max(curve) > curve[-1]
    assert trainer.evaluate(val, model=tmp_path).f1 == result.f1


def test_dropout_is_on_again_after_validation(tiny_model, tmp_path, monkeypatch):
    modes, forward = [], QAObjective.forward
    monkeypatch.setattr(
        QAObjective, "forward", lambda self, e: modes.append(self.network.model.training) or forward(self, e)
    )
    trainer.baseline(toy(32), toy(4, 1), model=tiny_model, out=tmp_path, eval_every=1, device="cpu")
    assert modes == [True] * 6


def test_a_reader_abstains_only_after_unanswerable_training_questions(tiny_model, trained_model, tmp_path):
    train, val, test = (toy(count, seed, unanswerable=0.4) for seed, count in enumerate((300, 60, 60)))
    trainer.baseline(train, val, model=tiny_model, out=tmp_path, **FAST)
    assert isinstance(json.loads((tmp_path / "reader.json").read_text())["no_answer"], float)

    def by_kind(model, **options):
        return {
            kind: part["f1"] for kind, part in trainer.evaluate(test, model=model, **options).by_kind.items()
        }

    assert min(by_kind(tmp_path).values()) > 90
    assert by_kind(tmp_path, no_answer="never")["unanswerable"] == by_kind(trained_model)["unanswerable"] == 0
    assert by_kind(trained_model, no_answer=-1e9) == {"answerable": 0, "unanswerable": 100}


def test_the_longest_answer_follows_the_training_answers(tiny_model, trained_model, tmp_path):
    answer = "attic " + "lamp " * 43 + "tower"
    data = table(*(row(str(n), "sheep " * n + answer, "where?", answer) for n in range(4)))
    trainer.finetune(data, toy(4), model=tiny_model, out=tmp_path, epochs=1)
    assert trainer.Reader(tmp_path).max_answer_tokens == 45
    assert trainer.Reader(trained_model).max_answer_tokens == 30


@pytest.mark.parametrize(("questions", "epochs"), [(20, 8), (340, 3), (900, 2)])
def test_finetuning_runs_longer_on_less_data(questions, epochs, tiny_model, tmp_path):
    result = trainer.finetune(toy(questions), toy(4, 1), model=tiny_model, out=tmp_path, batch_size=256)
    assert result.record["options"]["epochs"] == epochs


@pytest.mark.parametrize("val_size", [60, 3000])
def test_validation_takes_at_most_a_fifth_of_the_work(val_size, tiny_model, tmp_path):
    result = trainer.baseline(toy(400), toy(val_size, 1), model=tiny_model, out=tmp_path, epochs=1)
    read = sum(entry["validation"]["count"] for entry in result.log if "validation" in entry)
    assert 0.15 < read / (read + 3 * 400) <= 0.201


def test_a_score_on_the_questions_that_chose_the_checkpoint_says_so(trained_model):
    assert "Optimistic" in trainer.evaluate(toy(40, 1), model=trained_model).notes[0]
    assert trainer.evaluate(toy(40, 2), model=trained_model).notes == ()


def test_leaks_are_dropped_and_counted_in_the_card(tiny_model, tmp_path):
    result = trainer.baseline([toy(10), toy(1, 1)], toy(30, 1), model=tiny_model, out=tmp_path, epochs=1)
    assert result.record["train"] == {"farm": 10}
    card = (tmp_path / "README.md").read_text()
    assert "copies included: 1" in card
    assert f"{result.f1:.2f}" in card
    assert str(tiny_model) not in card


def test_the_seed_decides_the_weights(tiny_model, tmp_path):
    def weights(name, seed):
        torch.rand(len(name))
        trainer.baseline(
            toy(20), toy(4, 1), model=tiny_model, out=tmp_path / name, seed=seed, reinit_layers=1
        )
        return (tmp_path / name / "model.safetensors").read_bytes()

    assert weights("a", 0) == weights("bb", 0) != weights("c", 1)


@pytest.mark.parametrize(
    ("options", "message"), [({"epochs": 0}, "epochs = 0"), ({"epoch": 1}, "unknown key 'epoch'")]
)
def test_a_bad_option_is_named(options, message, tiny_model, tmp_path):
    with pytest.raises(TrainerError, match=message):
        trainer.baseline(toy(4), toy(4, 1), model=tiny_model, out=tmp_path, **options)


def test_training_needs_answers(tiny_model, tmp_path):
    with pytest.raises(TrainerError, match="has no answers"):
        trainer.finetune(toy(4, labelled=False), toy(4, 1), model=tiny_model, out=tmp_path)


def test_questions_that_an_earlier_stage_met_are_still_pointed_out(trained_model, tmp_path):
    trainer.finetune(toy(4, 2), toy(4, 3), model=trained_model, out=tmp_path, epochs=1)
    assert trainer.evaluate(toy(40, 1), model=tmp_path).chose_checkpoint == 40
    assert "trained on at least 9" in trainer.evaluate(toy(9), model=tmp_path).notes[0]


def test_frozen_layers_stay_as_they_were(tiny_model, tmp_path):
    trainer.finetune(toy(16), toy(4, 1), model=tiny_model, out=tmp_path, epochs=1, freeze_layers=1)
    before, after = (load_file(folder / "model.safetensors") for folder in (tiny_model, tmp_path))
    changed = {name for name in before if not before[name].equal(after[name])}
    assert any("layer.1." in name for name in changed)
    assert not any("layer.0." in name or "embeddings" in name for name in changed)
