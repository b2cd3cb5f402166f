"""What must hold of every copy of any passage, with answers that nest, touch, repeat and cut words."""

from functools import cache
from itertools import accumulate, pairwise

import numpy as np
import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st

from augment.base.arrays import objects
from augment.copying.copier import AugmentOptions, Copier
from augment.copying.pool import gather_pool
from augment.options import EDA_OPERATIONS, OPERATIONS
from augment.text.edits import Edits, Passages, apply_edits
from augment.text.terms import UserTerms
from tests.augment.passages import HARBOUR, as_table, broken_spans, passage_rows, question_row

PRESETS = ("default", "paper")
WORDS = st.sampled_from(HARBOUR.split()[:40])
CLUSTERS = ["cafe\u0301", "👩‍👩‍👧", "🇳🇴", "1️⃣", "\u1112\u1161\u11ab", "\u0600", "\u0301"]
TROUBLE = st.sampled_from([*CLUSTERS, "İstanbul", "ΟΔΟΣ", "港口繁忙", "ท่าเรือ", "नमस्ते", "don't"])
GAPS = st.sampled_from([" "] * 8 + ["", "  ", "\n", "\r\n", ", ", "-", "\u00a0", " (", "' "])
PIECES = st.tuples(st.one_of(WORDS, WORDS, WORDS, TROUBLE, st.text(max_size=4)), GAPS).map("".join)


@st.composite
def passages(draw, pieces=PIECES):
    """A text and some spans. The cuts are few, so that spans often nest, touch and repeat."""
    context = draw(st.lists(pieces, min_size=3, max_size=40).map("".join).filter(lambda text: len(text) > 1))
    cuts = draw(st.lists(st.integers(0, len(context)), min_size=2, max_size=6, unique=True).map(sorted))
    spans = [*pairwise(cuts), *zip(cuts, cuts[2:], strict=False)]
    return context, draw(st.lists(st.sampled_from(spans), max_size=4))


def rows_of(context, spans, prefix="q"):
    groups = [spans[:2], [], spans[2:]]
    return [question_row(f"{prefix}{n}", context, "What?", group) for n, group in enumerate(groups)]


@cache
def augmenter_with_terms(options):
    synonyms = {"old harbour": ("elder port",), "a": ("one",), "港口": ("码头",)}
    return Copier(options, UserTerms(synonyms, protected=("large ships", "繁")))


def replay(context, edits):
    """Apply edits the slow way. Each character is paired with its place in the original, if it has one."""
    characters = [(character, place) for place, character in enumerate(context)]
    for edit in reversed(edits):
        characters[edit.start : edit.end] = [(character, None) for character in edit.text]
    return "".join(character for character, _ in characters), [place for _, place in characters]


def check_copy(context, spans, copy):
    text, places = replay(context, copy.edits)
    assert text == copy.context, "text outside the edits is untouched"
    assert all(one.end <= other.start for one, other in pairwise(copy.edits))
    assert set(copy.spans) == set(spans)
    for (start, end), (new_start, new_end) in copy.spans.items():
        assert copy.context[new_start:new_end] == context[start:end]
        assert places[new_start:new_end] == list(range(start, end)), "it is the same occurrence"
    clusters = {0, *accumulate(map(len, regex.findall(r"\X", context)))}
    for edit in copy.edits:
        is_lowering = edit.text == context[edit.start : edit.end].lower()
        assert is_lowering or {edit.start, edit.end} <= clusters, "no grapheme cluster is split"


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("op", EDA_OPERATIONS)
@given(passage=passages(), alpha=st.sampled_from([0.05, 0.3, 1]), seed=st.integers(-5, 5))
@example(passage=("The old\r\nharbour was busy", [(4, 8)]), alpha=0.3, seed=0)
def test_every_span_survives(preset, op, passage, alpha, seed):
    context, spans = passage
    options = AugmentOptions(n_aug=3, ops=[op], alpha=alpha, preset=preset, seed=seed)
    table = as_table(rows_of(context, spans))
    copies = Copier(options).copies(table)

    for copy in copies:
        check_copy(context, spans, copy)
        assert copy.op == op
        assert copy.context.strip()
    assert len({context, *(copy.context for copy in copies)}) == len(copies) + 1, "no copy repeats"
    assert Copier(options).copies(table) == copies


@pytest.mark.parametrize("lang", ["en", "de", "zh"])
@settings(max_examples=30)
@given(passage=passages(), preset=st.sampled_from(PRESETS))
def test_spans_survive_the_users_terms_in_any_language(lang, passage, preset):
    context, spans = passage
    options = AugmentOptions(alpha=0.5, preset=preset, lang=lang, synonyms="given as terms")
    for copy in augmenter_with_terms(options).copies(as_table(rows_of(context, spans))):
        check_copy(context, spans, copy)


@settings(max_examples=40)
@given(passage=passages(), presets=st.lists(st.sampled_from(PRESETS), min_size=2, max_size=4))
def test_spans_survive_a_chain_of_copies(passage, presets):
    context, spans = passage
    answers = [context[start:end] for start, end in spans]
    for seed, preset in enumerate(presets):
        augmenter = Copier(AugmentOptions(n_aug=1, alpha=0.3, preset=preset, seed=seed))
        for copy in augmenter.copies(as_table(rows_of(context, spans))):
            check_copy(context, spans, copy)
            context, spans = copy.context, [copy.spans[span] for span in spans]
    assert [context[start:end] for start, end in spans] == answers


@pytest.mark.parametrize("preset", PRESETS)
@settings(max_examples=30)
@given(batch=st.lists(passages(), min_size=2, max_size=4, unique_by=lambda passage: passage[0]))
def test_a_passage_gets_the_same_copies_alone_as_among_others(preset, batch):
    augmenter = Copier(AugmentOptions(n_aug=3, alpha=0.2, preset=preset))
    groups = [rows_of(context, spans, f"p{n}q") for n, (context, spans) in enumerate(batch)]
    together, _ = augmenter.augment(as_table([row for rows in groups for row in rows]))
    alone = [row for rows in groups for row in augmenter.augment(as_table(rows))[0].to_pylist()]

    assert together.to_pylist() == alone
    assert not broken_spans(alone)


FURTHER_OPERATIONS = [op for op in OPERATIONS if op not in EDA_OPERATIONS]
PHRASES = st.sampled_from(
    ["Maria Olsen", "Olsen", "in 1887", "12 arches", "the wooden pier", "in Bergen", "large ships arrived"]
)
STOPS = st.sampled_from([" ", " ", " ", ". The ", ". ", "!\r\n", "\n\n", "。", ".\u0301 ", ". \u0301"])
SENTENCE_PIECES = st.one_of(PIECES, *[st.tuples(PHRASES, STOPS).map("".join)] * 3)
LENDER = "Gulls nest on the cliffs. Nobody in Lyon told Dr Ivo Brandt why."
POOL = gather_pool(
    AugmentOptions(ops=list(OPERATIONS)),
    [as_table(passage_rows(LENDER, {"Who was not told?": ["Ivo Brandt"], "What is there?": ["the cliffs"]}))],
)


@pytest.mark.parametrize("op", FURTHER_OPERATIONS)
@given(passage=passages(SENTENCE_PIECES), alpha=st.sampled_from([0.05, 1]), seed=st.integers(-5, 5))
@example(passage=("Maria Olsen came. The \u0600 ", []), alpha=1, seed=0)
@example(passage=(" \u0301Maria Olsen came \u0600 \n\nThe pier fell. The end.", []), alpha=1, seed=0)
def test_further_operations_keep_every_answer_on_its_own_characters(op, passage, alpha, seed):
    context, spans = passage
    rows = [row | {"question": f"Which pier did Olsen build {row['id']}?"} for row in rows_of(context, spans)]
    augmenter = Copier(AugmentOptions(n_aug=3, ops=[op], alpha=alpha, seed=seed), pool=POOL)
    copies = augmenter.copies(as_table(rows))
    clusters = {
        0,
        *accumulate(map(len, regex.findall(r"\X", context))),
        *(cut for span in spans for cut in span),
    }
    for copy in copies:
        text, places = replay(context, copy.edits)
        assert text == copy.context
        assert all({edit.start, edit.end} <= clusters for edit in copy.edits), "no grapheme cluster is split"
        for (start, end), (new_start, new_end) in copy.spans.items():
            kept = [place for place in places[new_start:new_end] if place is not None]
            assert kept == [place for place in places if place is not None and start <= place < end]
            assert op == "entity" or text[new_start:new_end] == context[start:end]
        for index, question in copy.questions:
            had_answer = index is None or bool(rows[index]["answers"]["text"])
            assert bool(question.answers) == (had_answer and op != "absent")

    written = augmenter.augment(as_table(rows))[0].to_pylist()
    assert not broken_spans(written)
    assert len({(row["context"], row["question"]) for row in written}) == len(written), "no row repeats"
    assert len({row["id"] for row in written}) == len(written)
    assert augmenter.copies(as_table(rows)) == copies


@settings(max_examples=30)
@given(
    batch=st.lists(passages(SENTENCE_PIECES), min_size=2, max_size=3, unique_by=lambda passage: passage[0])
)
def test_a_mix_of_all_operations_gives_the_same_copies_alone_as_among_others(batch):
    augmenter = Copier(AugmentOptions(n_aug=6, ops=list(OPERATIONS)), pool=POOL)
    groups = [rows_of(context, spans, f"p{n}q") for n, (context, spans) in enumerate(batch)]
    together, tally = augmenter.augment(as_table([row for rows in groups for row in rows]))
    alone = [row for rows in groups for row in augmenter.augment(as_table(rows))[0].to_pylist()]

    assert together.to_pylist() == alone
    slots = [f"copies_{op}" for op in OPERATIONS] + ["missing_only_repeats", "missing_nothing_to_change"]
    assert sum(tally[name] for name in slots) == 6 * len(batch)


def edit_once(*edits):
    passage = Passages(["one two three"], np.array([1]), np.array([4]), np.array([7]))
    starts, ends, texts = zip(*edits, strict=True)
    return apply_edits(
        passage, Edits(np.zeros(len(edits), int), np.array(starts), np.array(ends), objects(texts))
    )


def test_an_insertion_at_either_end_of_a_span_stays_outside_it():
    edited = edit_once((4, 4, "<<"), (7, 7, ">"))
    assert edited.texts == ["one <<two> three"]
    assert (edited.span_start[0], edited.span_end[0]) == (6, 9)


@pytest.mark.parametrize(
    "edits",
    [
        [(5, 5, "x")],
        [(0, 5, "")],
        [(6, 9, "")],
        [(0, 13, "x")],
        [(0, 2, ""), (1, 3, "")],
        [(8, 9, ""), (0, 1, "")],
    ],
)
def test_a_faulty_operation_cannot_break_a_span(edits):
    with pytest.raises(ValueError, match="must"):
        edit_once(*edits)
