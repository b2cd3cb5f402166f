from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from tokenizers import Tokenizer, pre_tokenizers, processors
from transformers import AutoTokenizer

from tests import tiny
from trainer.errors import TrainerError
from trainer.model.decoding import decode
from trainer.model.windows import NO_ANSWER, Windower

PUBLISHED = ["google-bert/bert-base-cased", "FacebookAI/roberta-base", "distilbert/distilbert-base-uncased"]


@cache
def tokenizer(name):
    return AutoTokenizer.from_pretrained(name) if "/" in name else tiny.tokenizer(name)


@cache
def windower(name="bert", max_length=48, overlap=16):
    return Windower(tokenizer(name).backend_tokenizer, max_length, overlap)


def peaked(window, start, end, null=0.0):
    logits = np.zeros((2, len(window)), np.float32)
    logits[:, 0] = null
    logits[0, start] += 10
    logits[1, end] += 10
    return window, logits


gaps = st.sampled_from([" ", "  ", "\n", " \r\n", "\t "])
words = st.sampled_from(["lamp", "Köln", "3.5%", "don't", "东京", "👍🏽", "[SEP]", "<s>", "(x)", "e\u0301te"])


@pytest.mark.parametrize("name", ["bert", "roberta", "modernbert", *PUBLISHED])
@given(
    before=st.text(max_size=200), answer=st.lists(words, min_size=1, max_size=2), gap=gaps, after=st.text()
)
def test_a_labelled_window_decodes_back_to_its_answer(name, before, answer, gap, after):
    text = gap.join(answer)
    context, start = f"{before}{gap}{text}{gap}{after}", len(before + gap)
    windows = windower(name).cut("where is it?", context)
    # The span takes in the spaces beside it, as a mouse selection does.
    tokens = windows[0].passage.tokens_of(start - 1, start + len(text) + 1)
    assume(tokens[1] - tokens[0] < 16)
    labelled = [window for window in windows if window.labels([tokens]) != (NO_ANSWER,)]
    assert labelled
    for window in labelled:
        found = decode(context, [peaked(window, *window.labels([tokens])[0])], 1, 48)
        assert (found.text, found.start, found.end) == (text, start, start + len(text))


@pytest.mark.parametrize("name", [*tiny.FAMILIES, *PUBLISHED])
def test_a_short_passage_gives_the_tokenizers_own_ids(name):
    question, context = "where is it?", "The lamp is in the attic."
    (window,) = windower(name).cut(question, context)
    assert window.ids.tolist() == tokenizer(name)(question, context)["input_ids"]


def test_a_word_keeps_its_first_letter_where_the_tokenizer_adds_the_space_before_it():
    robbert = Tokenizer.from_str(tokenizer("roberta").backend_tokenizer.to_str())
    steps = [pre_tokenizers.Whitespace(), pre_tokenizers.ByteLevel(add_prefix_space=True)]
    robbert.pre_tokenizer = pre_tokenizers.Sequence(steps)
    robbert.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), trim_offsets=True)
    context = "the lamp is in the attic"
    (window,) = Windower(robbert, 48, 16).cut("where", context)
    assert decode(context, [peaked(window, *window.labels([(5, 5)])[0])], 1, 30).text == "attic"


@given(pairs=st.lists(st.tuples(st.text(max_size=20), st.text()), max_size=5))
def test_texts_tokenised_together_give_the_windows_of_each_alone(pairs):
    together, alone = (Windower(tokenizer("roberta").backend_tokenizer, 48, 16) for _ in range(2))
    together.prepare(pairs)
    for pair in pairs:
        for one, other in zip(together.cut(*pair), alone.cut(*pair), strict=True):
            np.testing.assert_equal((one.ids, vars(one.passage)), (other.ids, vars(other.passage)))


@given(count=st.integers(0, 300), question=st.integers(0, 2000))
def test_windows_cover_the_passage_and_fit_whatever_the_question(count, question):
    windows = windower().cut("where " * question, "lamp " * count)
    assert (windows[0].first, windows[-1].stop) == (0, count)
    assert all(len(window) == len(window.ids) <= 48 for window in windows)
    assert all(a.stop - b.first == 16 for a, b in pairwise(windows))


def test_a_window_with_part_of_the_answer_is_not_labelled():
    first, second, *_ = windower().cut("where", "lamp " * 100)
    straddling = (first.stop - 1, first.stop)
    assert first.labels([straddling]) == (NO_ANSWER,)
    assert second.labels([straddling]) != (NO_ANSWER,)


def test_an_overlap_that_fills_the_window_is_refused():
    with pytest.raises(TrainerError, match="--overlap"):
        windower("bert", 48, 44)


def test_one_token_answers_are_found_unless_a_minimum_forbids_them():
    context = "the lamp is in the attic"
    (window,) = windower().cut("where", context)
    read = [peaked(window, *window.labels([(5, 5)])[0])]
    assert decode(context, read, 1, 30).text == "attic"
    assert len(decode(context, read, 2, 30).text.split()) >= 2


@given(seed=st.integers(0, 10_000), shortest=st.integers(1, 3), longest=st.integers(3, 12))
def test_the_decoder_finds_the_best_of_all_spans(seed, shortest, longest):
    context, rng = "lamp " * 70, np.random.default_rng(seed)
    read = [(window, rng.normal(size=(2, len(window)))) for window in windower().cut("where", context)]
    best, first, last = max(
        (logits[0, a - w.first + len(w.head)] + logits[1, b - w.first + len(w.head)], a, b)
        for w, logits in read
        for a in range(w.first, w.stop)
        for b in range(a + shortest - 1, min(a + longest, w.stop))
    )
    candidate = decode(context, read, shortest, longest)
    assert (candidate.start, candidate.end) == (5 * first, 5 * last + 4)
    assert -candidate.lead == pytest.approx(min(logits[:, 0].sum() for _, logits in read) - best)


@pytest.mark.parametrize("context", ["", " \n "])
def test_an_empty_passage_gives_an_empty_answer(context):
    (window,) = windower("roberta").cut("where", context)
    assert decode(context, [peaked(window, 0, 0)], 1, 30).text == ""
