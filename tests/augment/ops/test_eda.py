"""The four operations where no rules of grammar apply: under the paper's preset, and in other languages."""

import re
from collections import Counter

import numpy as np
import pytest

from augment.base.errors import AugmentError
from augment.copying.copier import AugmentOptions
from augment.lexicon.english import indefinite_article
from augment.ops.draws import Draws, derive
from tests.augment.passages import GERMAN, HARBOUR, HARBOUR_QUESTIONS, changes, copies_of

WORD_COUNT = len(GERMAN.split())


def harbour_copies(**options):
    return copies_of(HARBOUR, HARBOUR_QUESTIONS, **{"n_aug": 40, **options})


def german_copies(**options):
    return copies_of(GERMAN, {"Wer?": ["Maria Olsen"]}, **{"n_aug": 20, **options})


@pytest.mark.parametrize("alpha", [0.001, 0.1])
def test_a_copy_changes_alpha_of_the_words(alpha):
    expected = max(1, int(alpha * WORD_COUNT))
    for copy in german_copies(alpha=alpha):
        assert len(copy.edits) == (2 * expected if copy.op == "rs" else expected)


def test_each_operation_has_its_own_alpha():
    edits = {copy.op: len(copy.edits) for copy in german_copies(alpha={"rd": 0.3})}
    assert edits == {"rd": int(0.3 * WORD_COUNT), "rs": 2 * int(0.1 * WORD_COUNT)}


def test_the_operation_is_drawn_evenly():
    drawn = Counter(copy.op for copy in harbour_copies(n_aug=400, preset="paper"))
    assert set(drawn) == {"sr", "ri", "rs", "rd"}
    assert min(drawn.values()) > 70


def test_the_word_around_a_mid_word_answer_is_kept():
    copies = copies_of("they saw really enormous warehouses there", {"What?": ["normou"]}, n_aug=20, alpha=1)
    assert copies
    assert all("enormous" in copy.context for copy in copies)


def test_swaps_are_of_neighbours_and_keep_every_word():
    for copy in german_copies(ops=["rs"]):
        assert sorted(re.findall(r"\w+", copy.context)) == sorted(re.findall(r"\w+", GERMAN))
        for left, right in zip(copy.edits[0::2], copy.edits[1::2], strict=True):
            assert GERMAN[left.end : right.start] == " "


@pytest.mark.parametrize(
    "phrase",
    [
        "an hour",
        "a unit",
        "an unusual",
        "an uninvited",
        "a eulogy",
        "a one-off",
        "an onerous",
        "an MRI",
        "a UN",
        "a house",
    ],
)
def test_the_article_follows_the_sound(phrase):
    article, word = phrase.split()
    assert indefinite_article(word) == article


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("context", ["Paris", "Paris, 1887!", "?!"])
def test_a_passage_with_nothing_to_change_gets_no_copy(preset, context):
    assert copies_of(context, {"What?": [context]}, preset=preset) == []


def test_the_paper_preset_cleans_all_but_the_answers():
    context = "“Don't go,” said Dr. O'Neil (aged 41) to the well-known U.S. Navy chief."
    cleaned = [
        "dont",
        "go",
        "said",
        "Dr.",
        "O'Neil",
        "aged",
        "41",
        "to",
        "the",
        "well",
        "known",
        "u",
        "s",
        "navy",
        "chief",
    ]
    for copy in copies_of(context, {"Who?": ["Dr. O'Neil"]}, preset="paper", ops=["rs"]):
        assert sorted(copy.context.split(" ")) == sorted(cleaned)
        assert "Dr. O'Neil" in copy.context


def test_the_paper_preset_protects_only_answers():
    copies = harbour_copies(preset="paper", ops=["rd"], alpha=1, n_aug=1)
    assert [copy.context.split() for copy in copies] == [["In", "1887", "Maria", "Olsen"]]


def test_the_paper_preset_swaps_distant_words():
    context = " ".join(f"w{number}" for number in range(50))
    copies = copies_of(context, {"What?": []}, preset="paper", ops=["rs"], n_aug=5)
    moves = [abs(int(old[1:]) - int(new[1:])) for old, new in changes(context, copies)]
    assert all(len(copy.edits) == 10 for copy in copies)
    assert max(moves) > 10


@pytest.mark.parametrize("apart", [False, True])
def test_sampling_favours_no_word(apart):
    copies, allowed = 20_000, np.arange(30) % 3 > 0
    seeds = derive(np.zeros(1, np.uint64), np.arange(copies))
    picks = Draws(seeds, np.full(copies, 0), np.full(copies, 30), np.full(copies, 4)).sample(
        allowed, apart=apart
    )

    assert (np.bincount(picks.copy) == 4).all()
    assert np.bincount(picks.word, minlength=30) / copies == pytest.approx(allowed * 0.2, abs=0.012)
    assert (np.diff(picks.word.reshape(-1, 4)) > 1).all() == apart


@pytest.mark.parametrize(
    ("options", "mentions"),
    [
        ({"n_aug": -1}, "--n-aug"),
        ({"ops": ["sr", "xx"]}, "'xx'"),
        ({"ops": []}, "--ops"),
        ({"alpha": 0}, "leave it out of --ops"),
        ({"alpha": float("nan")}, "--alpha"),
        ({"alpha": {"sr": 10}}, "at most 1"),
        ({"alpha": {"swap": 0.1}}, "'swap'"),
        ({"preset": "fast"}, "default, paper"),
        ({"lang": "de", "ops": ["sr"]}, "--synonyms"),
    ],
)
def test_options_that_cannot_work_are_refused(options, mentions):
    with pytest.raises(AugmentError, match=mentions):
        AugmentOptions(**options)
