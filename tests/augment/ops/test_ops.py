"""What each built-in operation does to passages that read like real ones."""

import re
from collections import Counter

import pytest

from augment import AddQuestion, AugmentError, AugmentOptions
from augment.copying.pool import SAMPLED_PASSAGES, gather_pool
from augment.ops.typo import NEIGHBOURS
from augment.text.sentences import split_sentences
from augment.text.spans import Ranges
from tests.augment.passages import (
    CHINESE,
    GERMAN,
    HARBOUR,
    HARBOUR_QUESTIONS,
    as_table,
    made,
    passage_rows,
)

PLANS = "Maria Olsen drew the new plans in 1887. The council later paid Maria Olsen in silver."
SENTENCES = [f"{name} keeps a small boat." for name in ("Ada", "Bo", "Cy", "Di", "Ed")]


NAMES = ["The prize went to Ivo Brandt, who sang in Lyon. They joined the EU there."]


@pytest.mark.parametrize("op", ["entity", "distract", "move", "cloze"])
def test_a_final_no_answer_marker_is_no_name_and_no_sentence(op):
    context = (
        "Ships took Maria Olsen, who sang old songs. Gulls flew. Music sounds great in the car ANSWERNOTFOUND"
    )
    rows = made(context, {"Why?": []}, op, others=NAMES)
    assert rows
    for row in rows:
        assert row["context"].endswith(" ANSWERNOTFOUND")
        assert "ANSWERNOTFOUND" not in f"{row['question']} {row['answers']}"


def test_distract_inserts_only_what_answers_nothing():
    harmless = "Gulls nest on the cliffs."
    other = f"{harmless} MARIA OLSEN sang well. A famous painter was there. Tom designed that pier too."
    rows = made(HARBOUR, HARBOUR_QUESTIONS, "distract", others=[other])
    assert len({row["context"] for row in rows}) == 5, "one copy for each place, but none before Her"
    assert {" ".join(row["context"].replace(harmless, "").split()) for row in rows} == {HARBOUR}


def test_distract_takes_nothing_from_the_passage_itself():
    assert not made(HARBOUR, HARBOUR_QUESTIONS, "distract", changes={"passage_id": "its original's"})


def test_the_pool_is_bounded_and_ignores_the_order_of_the_input():
    tables = [as_table(passage_rows(f"Page {n}. " * 300, {"Why?": []})) for n in range(SAMPLED_PASSAGES + 9)]
    options = AugmentOptions(ops=["distract"])
    pool = gather_pool(options, tables)
    assert list(pool["test"].items()) == list(gather_pool(options, reversed(tables))["test"].items())
    assert (len(pool["test"]), max(len(each.text) for each in pool["test"].values()) <= 2000) == (
        SAMPLED_PASSAGES,
        True,
    )


def test_crop_keeps_just_the_questions_that_it_can():
    rows = made(HARBOUR, HARBOUR_QUESTIONS | {"What do visitors admire?": ["structure"]}, "crop")
    for context in {row["context"] for row in rows}:
        assert context in HARBOUR
        kept = {row["source_id"] for row in rows if row["context"] == context}
        assert "q2" in kept, "it is still unanswerable"
        assert ("q3" in kept) == ("structure" in context)
    assert {row["source_id"] for row in rows} == {"q0", "q1", "q2", "q3"}
    assert not made(HARBOUR, {"Who?": []}, "crop", changes={"labelled": False})


BRIDGE = [
    "The Tern Bridge joins Aldport to the island.",
    "Gulls nest on the cliffs.",
    "Ferries used to cross there.",
    "The bridge is 900 metres long.",
    "It opened in 1997.",
    "Tolls are paid on the way back.",
    "Cyclists take a bus.",
]


@pytest.mark.parametrize(
    ("question", "answer", "needed"),
    [
        ("How long is the bridge from Aldport?", "900 metres", slice(0, 4)),
        ("When was the opening? It opened when?", "1997", slice(3, 5)),
        ("On which way to the island are tolls paid?", "Tern Bridge", slice(0, 6)),
    ],
)
def test_crop_keeps_evidence_that_is_far_from_the_answer(question, answer, needed):
    rows = made(" ".join(BRIDGE), {question: [answer]}, "crop")
    assert rows
    assert all(" ".join(BRIDGE[needed]) in row["context"] for row in rows)


@pytest.mark.parametrize(
    "question", ["Who are the intended readers?", "Who is named last?", "Who pays tolls?"]
)
def test_crop_drops_a_question_whose_evidence_cannot_be_told(question):
    assert not made(" ".join(BRIDGE), {question: ["Cyclists"]}, "crop")


def test_crop_drops_a_question_that_a_later_mention_answers_in_other_words():
    context = "Ada rows. Gulls nest here. The old ferry docks. Tolls are high. Ada steers it home."
    assert not made(context, {"Who pilots the old ferry?": ["Ada"]}, "crop")


def test_move_keeps_a_cut_off_sentence_last():
    rows = made(f"{' '.join(SENTENCES)} Flo keeps a", {"Who?": ["Ada"]}, "move")
    assert {row["context"].rpartition(". ")[2] for row in rows} == {"Flo keeps a"}


def test_move_leaves_what_depends_on_the_order():
    assert not made("ada rows. she sings. however, she rests.", {"Who sings?": ["ada"]}, "move")
    rows = made(" ".join(SENTENCES), {"Who keeps one?": ["Ada"], "Who is named first?": ["Ada"]}, "move")
    assert {row["question"] for row in rows} == {"Who keeps one?"}


def test_move_puts_the_answer_anywhere():
    places = Counter()
    for seed in range(150):
        (row,) = made(" ".join(SENTENCES), {"Who?": ["Ada"]}, "move", n_aug=1, seed=seed)
        sentences = re.split(r"(?<=\.) ", row["context"])
        assert sorted(sentences) == SENTENCES
        places[sentences.index(SENTENCES[0])] += 1
    assert len(places) == 5
    assert max(places.values()) < 50


def test_move_adds_no_space_to_chinese():
    (row,) = made(CHINESE, {"谁？": ["玛丽亚"]}, "move", lang="zh")
    assert sorted(row["context"]) == sorted(CHINESE)


def test_typo_makes_no_word_of_the_passage():
    rows = made("Louis built the pier.", {"What about Louise?": []}, "typo", n_aug=80)
    assert "What about Louis?" not in {row["question"] for row in rows}


def test_typo_slips_once_and_spares_what_matters():
    question = "Which twelve NATO harbours never closed in 1887?"
    rows = made(HARBOUR, {question: ["twelve stone arches"]}, "typo", alpha=0.2)
    assert len(rows) == 20
    for row in rows:
        assert re.fullmatch(r"Which twelve NATO h\w+ never c\w+ in 1887\?", row["question"])
        assert len(set(row["question"].split()) - set(question.split())) <= 1
        assert "Her plan required twelve stone arches and a small" in row["context"]
    assert any(row["context"] != HARBOUR for row in rows)
    assert sorted(NEIGHBOURS["s"]) == list("adewxz")


def test_an_added_answer_may_not_be_blank():
    with pytest.raises(AugmentError, match="only white space"):
        made(PLANS, {"Why?": []}, lambda *_: [AddQuestion("What?", [(5, 6)])])


@pytest.mark.parametrize("op", ["entity", "reword", "cloze"])
def test_english_operations_pass_over_other_languages_or_are_refused(op):
    assert not made(GERMAN, {"Wer baute die Brücke?": ["Maria Olsen"]}, op)
    with pytest.raises(AugmentError, match=f"{op} .*--lang de"):
        AugmentOptions(ops=[op], lang="de")


@pytest.mark.parametrize("options", [{"ops": "sr,crop"}, {"tagger": "en_core_web_sm"}])
def test_the_papers_preset_takes_nothing_new(options):
    with pytest.raises(AugmentError, match="--preset paper"):
        AugmentOptions(preset="paper", **options)


def test_sentences_end_where_a_reader_would_end_them():
    parts = [
        "Dr. J. Olsen paid 3.5 crowns, e.g. Danish ones. ",
        'He said "Go!" ',
        "It was the best.",
        "So it is\n\n",
        "End",
    ]
    text = "".join(parts)
    assert [text[start:end] for start, end in split_sentences(text, Ranges([]))] == list(
        map(str.strip, parts)
    )
    assert len(split_sentences(text, Ranges([(40, 52)]))) == 4, "an answer holds two together"
