import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trainer
from tests.tiny import toy
from tests.trainer.model.test_windows import windower
from trainer.data.metrics import score_answer
from trainer.data.questions import Question
from trainer.model.consensus import consensus, mutual_f1
from trainer.model.decoding import best_spans, decode

phrases = st.lists(st.sampled_from(["lamp", "Lamp,", "attic", "the", "in"]), min_size=1, max_size=5).map(
    " ".join
)


@given(st.lists(phrases.map("{} tower".format), min_size=1, max_size=5))
def test_rivals_are_compared_by_the_f1_that_scores_them(texts):
    golds = [Question("", text, "", [(0, len(text))], [], True, "", "", "") for text in texts]
    expected = [[score_answer(text, gold)[0] for gold in golds] for text in texts]
    np.testing.assert_allclose(mutual_f1(texts), expected)


@pytest.mark.parametrize(
    ("texts", "chosen"),
    [
        (["cellar", "attic", "The attic"], 1),
        (["cellar", "old oak attic", "old oak"], 1),
        (["大阪", "东京都市", "东京都"], 1),
        (["cellar", "attic", "tower"], 0),
        (["A", "cellar", "."], 0),
    ],
)
def test_answers_that_agree_outvote_a_lone_likelier_one(texts, chosen):
    assert consensus(texts, np.log([0.38, 0.32, 0.30])) == chosen


def test_the_decoder_changes_the_span_and_not_the_choice_to_abstain():
    context = "attic is in cellar where cellar"
    (window,) = windower().cut("where?", context)
    logits = np.full((2, len(window)), -9, np.float32)
    logits[:, len(window.head) + np.array([0, 3, 5])] = [5.0, 4.9, 4.9]
    likeliest, agreed = (decode(context, [(window, logits)], 1, 1, way) for way in ("likeliest", "consensus"))
    assert (likeliest.text, agreed.text, agreed.start) == ("attic", "cellar", 12)
    assert likeliest.lead == agreed.lead


def test_a_span_in_two_windows_votes_once():
    windows = windower().cut("where?", "lamp " * 60)
    spans = best_spans([(window, np.zeros((2, len(window)))) for window in windows], 1, 1, 1000)
    assert len(windows) == 2
    assert sorted(span.start for span in spans) == list(range(0, 300, 5))


@pytest.mark.parametrize(("decoder", "other"), [("consensus", "likeliest"), (None, "consensus")])
def test_a_model_keeps_its_decoder(decoder, other, tiny_model, tmp_path):
    trainer.finetune(toy(8), toy(4, 1), model=tiny_model, out=tmp_path, epochs=1, decoder=decoder)
    assert json.loads((tmp_path / "reader.json").read_text()).get("decoder") == decoder
    assert trainer.Reader(tmp_path).decoder == (decoder or "likeliest")
    assert trainer.Reader(tmp_path, decoder=other).decoder == other
