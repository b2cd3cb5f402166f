"""The model families that docs/devices.md lists."""

import pytest
import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

import trainer
from tests import tiny
from tests.tiny import toy
from trainer.model.packing import PACKABLE

PAIRS = [("where is the lamp?", "the lamp is in the attic " * n + "today") for n in (1, 12, 2)]


def assert_reads_as_transformers_does(family, folder, tolerance, **options):
    reader = trainer.Reader(tiny.save_model(folder, family), **options)
    outputs = reader.network([reader.windower.cut(*pair)[0] for pair in PAIRS])
    tokenizer = AutoTokenizer.from_pretrained(folder)
    reference = AutoModelForQuestionAnswering.from_pretrained(folder)
    close = {"atol": tolerance, "rtol": tolerance}
    for number, pair in enumerate(PAIRS):
        # ALBERT was pretrained with token types, which its tokenizer gives only when asked.
        inputs = tokenizer(*pair, return_tensors="pt", return_token_type_ids=family == "albert" or None)
        expected = reference(**inputs, output_hidden_states=True)
        length = expected.start_logits.shape[1]
        for side in ("start_logits", "end_logits"):
            logits = getattr(outputs, side)[number].cpu()
            torch.testing.assert_close(logits[:length], getattr(expected, side)[0], **close)
            assert logits[length:].isneginf().all()
        torch.testing.assert_close(
            outputs.first_token[number].cpu(), expected.hidden_states[-1][0, 0], **close
        )


def assert_learns(family, folder, **options):
    start = tiny.save_model(folder / "start", family)
    data = toy(160, filler=3), toy(20, 1, filler=3)
    result = trainer.baseline(*data, model=start, out=folder / "out", epochs=5, learning_rate=3e-3, **options)
    assert result.f1 > 80 > result.record["start"]["f1"]

    question, context = "where is the lamp?", "sheep graze the lamp is in the attic today"
    assert trainer.Reader(result.path, **options).answer(question, context).text == "attic"
    inputs = AutoTokenizer.from_pretrained(result.path)(question, context, return_tensors="pt")
    outputs = AutoModelForQuestionAnswering.from_pretrained(result.path)(**inputs)
    assert context[slice(*inputs.token_to_chars(outputs.start_logits.argmax().item()))].strip() == "attic"


@pytest.mark.parametrize("family", sorted({*PACKABLE, *tiny.FAMILIES}))
def test_windows_read_together_give_what_transformers_gives_for_each(family, tmp_path):
    assert_reads_as_transformers_does(family, tmp_path, 1e-4, device="cpu", precision="fp32")


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_each_family_trains_saves_reloads_and_answers(family, tmp_path):
    assert_learns(family, tmp_path, device="cpu", precision="fp32")


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_logits_are_not_rounded_to_bf16(family, tmp_path):
    reader = trainer.Reader(tiny.save_model(tmp_path, family), precision="bf16")
    logits = torch.from_numpy(next(reader.network.logits(reader.windower.cut(*PAIRS[1]))))
    assert (logits != logits.bfloat16()).float().mean() > 0.9
