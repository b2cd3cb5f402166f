"""An answer is found however it was typed, and is stored as the passage spells it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from augment.reading.spelling import find_retyped, normal
from tests.augment.reading.samples import question, read_spans, refusal, save_jsonl

PASSAGE = (
    "Zoë’s café, on Große Straße, opens 9–5. Its “ﬁne” tea costs 4\u00a0500 crowns…\r\n"
    "The waterproof co\u00adver keeps water out. 「春天」开门，ＡＢＣ。 It left the U.S. in May."
)


@pytest.mark.parametrize(
    ("typed", "spelled"),
    [
        ("zoe's cafe", "Zoë’s café"),
        ("ZOE\u0308'S  CAFÉ.", "Zoë’s café"),
        ("GROSSE STRASSE", "Große Straße"),
        ("9 - 5", "9–5"),
        ("9-5.", "9–5."),
        ("Opens 9-5.", "opens 9–5"),
        ('"fine" tea', "“ﬁne” tea"),
        ("4 500 crowns... the", "4\u00a0500 crowns…\r\nThe"),
        ("“Waterproof cover”", "waterproof co\u00adver"),
        ('"waterproof cover."', "waterproof co\u00adver"),
        ("Water", "water"),
        ('"春天"开门,ABC', "「春天」开门，ＡＢＣ"),
        ("u.s.", "U.S."),
    ],
)
@pytest.mark.parametrize("shift", [None, 0, 1, -2, 40])
def test_a_retyped_answer_keeps_the_passages_spelling(tmp_path, typed, spelled, shift):
    place = PASSAGE.rindex(spelled)
    start = None if shift is None else max(0, place + shift)
    assert read_spans(save_jsonl(tmp_path / "a.jsonl", [question("q", PASSAGE, typed, start)])) == {
        "q": [(spelled, place)]
    }


@pytest.mark.parametrize(
    ("context", "typed"),
    [("He ran away.", "Ran a"), ("It was 5 below.", "-5"), ("यह कमी है", "कमा"), ("Up 1.5%", "15%")],
)
def test_other_words_are_not_taken_for_it(tmp_path, context, typed):
    assert "not in the passage" in refusal(
        save_jsonl(tmp_path / "a.jsonl", [question("q", context, typed, None)])
    )


def test_offsets_that_span_other_whole_words_contradict_the_text(tmp_path):
    row = {"context": "Red vans and blue buses.", "question": "Which?", "answer": "Red vans", "start": 13}
    assert 'span: "blue buses"' in refusal(save_jsonl(tmp_path / "a.jsonl", [row | {"end": 23}]))


@given(st.text(max_size=30), st.data())
def test_every_span_that_is_found_has_the_answers_normal_form(context, data):
    start = data.draw(st.integers(0, len(context)))
    text = context[start : data.draw(st.integers(start, len(context)))]
    for first, after in find_retyped(context, text).items():
        assert normal(context[first:after]).strip("'.。।") == normal(text).strip("'.。।")


@pytest.mark.parametrize(
    ("context", "typed", "spelled"),
    [
        ("A well-known cake.", "well known", "well-known"),
        ("A well known cake.", "Well-known cake", "well known cake"),
        ("The 24-hour COVID-19 line.", "24 hour covid 19", "24-hour COVID-19"),
        ("It is long… very long.", "is long...", "is long…"),
        ("Two boats left.", "boat", "boat"),
    ],
)
def test_dashes_ellipses_and_endings(tmp_path, context, typed, spelled):
    path = save_jsonl(tmp_path / "a.jsonl", [question("q", context, typed, None)])
    assert read_spans(path) == {"q": [(spelled, context.index(spelled))]}


@pytest.mark.parametrize(
    ("context", "typed"),
    [
        ("The tenant pays.", "ten"),
        ("It is illegal.", "legal"),
        ("It has 1500 parks.", "500"),
        ("Take 2.5 mg.", "5 mg"),
        ("Take 2.5 mg.", "2"),
        ("It cost 1,200.", "200"),
    ],
)
def test_a_piece_of_another_word_or_number_needs_its_offset(tmp_path, context, typed):
    path, start = tmp_path / "a.jsonl", context.index(typed)
    assert "only inside another" in refusal(save_jsonl(path, [question("q", context, typed, None)]))
    assert read_spans(save_jsonl(path, [question("q", context, typed, start)])) == {"q": [(typed, start)]}
