"""A device that runs out of memory, played by errors that the model raises for large inputs."""

import pytest
import torch
from safetensors.torch import load_file
from transformers import BertForQuestionAnswering

import trainer
from tests import tiny
from tests.tiny import toy, toy_rows
from trainer.errors import TrainerError
from trainer.synthesis.generator import AnswerCandidate, Generator

CUDA = torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 96.00 MiB.")
MPS = RuntimeError("MPS backend out of memory (MPS allocated: 9.01 GB)")
ON_CPU = {"device": "cpu", "precision": "fp32"}


@pytest.fixture
def limit(monkeypatch):
    """Makes passes of more tokens fail, and returns a list that grows with each failure."""

    def apply(tokens, error=CUDA):
        failures, forward = [], BertForQuestionAnswering.forward

        def fail(*_):
            failures.append(1)
            raise error

        def limited(model, input_ids, **inputs):
            if input_ids.numel() > tokens and not torch.is_grad_enabled():
                fail()
            elif input_ids.numel() > tokens:
                # The backward pass fails half-way, with some of the gradients already added.
                outputs = forward(model, input_ids, **inputs)
                outputs.hidden_states[1].register_hook(fail)
                return outputs
            return forward(model, input_ids, **inputs)

        monkeypatch.setattr(BertForQuestionAnswering, "forward", limited)
        return failures

    return apply


@pytest.mark.parametrize("error", [CUDA, MPS])
def test_the_pass_shrinks_and_the_step_stays_the_same(error, limit, tmp_path):
    start = tiny.save_model(tmp_path / "start", dropout=0.0)
    data = toy(64, filler=40), toy(8, 0, "city"), toy(20, 1)
    roomy = trainer.adversarial(*data, model=start, out=tmp_path / "roomy", epochs=1, **ON_CPU)
    failures = limit(300, error)
    cramped = trainer.adversarial(*data, model=start, out=tmp_path / "cramped", epochs=1, **ON_CPU)

    assert 2 <= len(failures) <= 5
    for one, other in zip(roomy.log, cramped.log, strict=True):
        assert one.pop("validation", None) == other.pop("validation", None)
        assert one == pytest.approx(other, abs=1e-5)
    before, *after = (load_file(path / "model.safetensors") for path in (start, roomy.path, cramped.path))
    moves = [torch.cat([(w[k] - before[k]).flatten() for k in before if "bias" not in k]) for w in after]
    assert (moves[0] - moves[1]).norm() < 0.01 * moves[0].norm()


def test_a_reader_short_of_memory_gives_the_same_answers(trained_model, limit):
    pairs = [(row["question"], row["context"]) for row in toy_rows(50, 2)]
    expected = [answer.text for answer in trainer.Reader(trained_model, **ON_CPU).answer_all(pairs)]
    failures = limit(100)
    assert [answer.text for answer in trainer.Reader(trained_model, **ON_CPU).answer_all(pairs)] == expected
    assert failures


def test_a_window_that_cannot_fit_is_reported(tiny_model, limit, tmp_path):
    limit(10)
    with pytest.raises(TrainerError, match=r"too little memory.*--max-length"):
        trainer.baseline(toy(16), toy(4, 1), model=tiny_model, out=tmp_path, **ON_CPU)


def test_a_step_that_mmd_keeps_whole_is_reported(tiny_model, limit, tmp_path):
    limit(300)
    with pytest.raises(TrainerError, match=r"too little memory.*--mmd.*--batch-size"):
        trainer.adversarial(toy(32), toy(8, 0, "city"), toy(4, 1), model=tiny_model, out=tmp_path, mmd=True)


def test_another_error_is_not_taken_for_a_lack_of_memory(trained_model, limit):
    failures = limit(10, RuntimeError("device-side assert triggered"))
    with pytest.raises(RuntimeError, match="device-side"):
        trainer.Reader(trained_model).answer("where?", "the lamp is in the attic " * 50)
    assert len(failures) == 1


def test_a_generator_short_of_memory_learns_the_same_and_writes_for_all(tiny_generator, monkeypatch):
    monkeypatch.setattr("trainer.synthesis.generator.choose_precision", lambda *_: "fp32")
    candidates = [AnswerCandidate(f"the {thing} is here", 4, 4 + len(thing)) for thing in tiny.THINGS]
    examples = [(candidate, "where is the lamp" + " today" * n) for n, candidate in enumerate(candidates)]
    roomy, cramped = (Generator(tiny_generator, 0, "cpu") for _ in range(2))
    roomy.learn(examples, 24)

    def fail_above_three(model, inputs, keywords):
        if len(keywords["attention_mask"]) > 3:
            raise CUDA

    cramped._model.get_encoder().register_forward_pre_hook(fail_above_three, with_kwargs=True)
    cramped.learn(examples, 24)
    torch.testing.assert_close(cramped._model.state_dict(), roomy._model.state_dict(), atol=1e-5, rtol=0)
    written = cramped.ask(candidates, 8)
    assert len(written) == len(candidates)
    assert all(written)
