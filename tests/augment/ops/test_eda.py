import re
from collections import Counter

import numpy as np
import pytest

from augment.base.errors import AugmentError
from augment.copying.copier import AugmentOptions
from augment.lexicon.english import indefinite_article
from augment.ops.draws import Draws, derive
from tests.augment.passages import HARBOUR, HARBOUR_QUESTIONS, changes, copies_of

WORD_COUNT = len(HARBOUR.split())


def harbour_copies(**options):
    return copies_of(HARBOUR, HARBOUR_QUESTIONS, **{"n_aug": 40, **options})


@pytest.mark.parametrize("alpha", [0.001, 0.1, 0.15])
def test_a_copy_changes_alpha_of_the_words(alpha):
    expected = max(1, int(alpha * WORD_COUNT))
    for copy in harbour_copies(alpha=alpha, n_aug=16):
        edits = [edit for edit in copy.edits if copy.op != "sr" or edit.text not in ("a", "an")]
        assert len(edits) == (2 * expected if copy.op == "rs" else expected)


def test_each_operation_has_its_own_alpha():
    lengths = {copy.op: len(copy.context.split()) for copy in harbour_copies(alpha={"rd": 0.3})}
    assert lengths["rd"] == WORD_COUNT - int(0.3 * WORD_COUNT)
    assert lengths["ri"] == WORD_COUNT + int(0.1 * WORD_COUNT)


def test_the_operation_is_drawn_evenly():
    drawn = Counter(copy.op for copy in harbour_copies(n_aug=400))
    assert set(drawn) == {"sr", "ri", "rs", "rd"}
    assert min(drawn.values()) > 70


def test_names_numbers_negations_question_words_and_margins_are_left_alone():
    for copy in harbour_copies(alpha=1):
        words = re.findall(r"\w+", copy.context)
        assert {"Local", "Her", "twelve", "not", "pier", "storm", "did"} <= set(words)
        assert "trust the weather. In 1887 a violent storm" in copy.context
        assert "the council asked Maria Olsen to design a" in copy.context


def test_the_word_around_a_mid_word_answer_is_kept():
    for copy in copies_of("they saw enormous warehouses there", {"What?": ["rehous"]}, n_aug=20, alpha=1):
        assert "warehouses" in copy.context


def test_a_short_passage_gives_up_its_margin_and_not_its_copies():
    assert (
        len(
            copies_of("Ann Lee quickly built large ships in Oslo.", {"Where?": ["Oslo"], "Who?": ["Ann Lee"]})
        )
        == 4
    )


def test_swaps_are_of_neighbours_and_keep_every_word():
    for copy in harbour_copies(ops=["rs"]):
        assert sorted(re.findall(r"\w+", copy.context)) == sorted(re.findall(r"\w+", HARBOUR))
        for left, right in zip(copy.edits[0::2], copy.edits[1::2], strict=True):
            assert HARBOUR[left.end : right.start] == " "


def test_no_operation_leaves_stray_spaces_or_a_wrong_article():
    for copy in harbour_copies(alpha=0.5, n_aug=200):
        assert not re.search(r"  | [,.]|_", copy.context)
        for article, word in re.findall(r"\b(an?) ([\w-]+)", copy.context):
            assert article == indefinite_article(word), copy.context


def test_an_article_is_mended_for_its_synonym():
    copies = copies_of(
        "They built an enormous ship and a huge tower.", {"Why?": []}, ops=["sr"], alpha=1, n_aug=30
    )
    assert {("a", "an"), ("an", "a")} <= changes("They built an enormous ship and a huge tower.", copies)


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


def test_a_passage_in_capitals_gets_synonyms_in_capitals():
    copies = copies_of(HARBOUR.upper(), {"WHO?": ["OLSEN"]}, ops=["sr"])
    assert len(copies) == 4
    assert all(copy.context.isupper() for copy in copies)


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
