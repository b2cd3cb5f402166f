"""The default preset's four operations on English text."""

import re
from collections import Counter

import pytest

from augment import generate
from augment.lexicon.english import indefinite_article
from tests.augment.passages import (
    HARBOUR,
    HARBOUR_QUESTIONS,
    changes,
    copies_of,
    passage_rows,
    read_rows,
    summary_of,
    write_rows,
)

REVIEW = (
    "We came here on a rainy evening, and the place was really busy. However, the staff quickly found us a "
    "small table. The bread was warm and crusty, and I also liked the soup (a simple tomato broth). "
    "My friend ordered an enormous plate of BBQ ribs with beans and rice. It was not very cheap, but the "
    "portions are huge. In 2019, the owners opened a second kitchen. If you like hot sauce, you should come "
    "for the wings. They have a lot of desserts, such as pies and tarts. I think that we will come back."
)


def versions(text, op, questions=None, **options):
    copies = copies_of(text, questions or {"?": []}, **{"ops": [op], "alpha": 1, "n_aug": 60, **options})
    return {copy.context for copy in copies}


def review_copies(**options):
    return copies_of(REVIEW, {"Who came?": ["My friend"]}, **{"n_aug": 60, **options})


@pytest.mark.parametrize(
    ("op", "text", "expected"),
    [
        ("sr", "They bought a lamp.", "They purchased a lamp."),
        ("sr", "An expensive lamp broke.", "A costly lamp broke."),
        ("sr", "It closed because of the rain.", "It closed owing to the rain."),
        ("sr", "However, it rained.", "Nevertheless, it rained."),
        ("sr", "THEY SAW A CHEAP LAMP.", "THEY SAW AN INEXPENSIVE LAMP."),
        ("ri", "Rooms there seemed quiet", "Rooms there seemed fairly quiet"),
        ("ri", "Snow fell! The road was shut.", "Snow fell! Note that the road was shut."),
        ("ri", "snow fell.\n\nthe road was shut.", "snow fell.\n\nnote that the road was shut."),
        ("rs", "The bread was warm and crusty.", "The bread was crusty and warm."),
        ("rs", "It is an elegant and cheap lamp.", "It is a cheap and elegant lamp."),
        ("rs", "We sell pears, ripe figs, and nuts.", "We sell pears, nuts, and ripe figs."),
        ("rs", "In 1887, the council built a pier.", "The council built a pier in 1887."),
        ("rs", "The council built a pier in 1887.", "In 1887, the council built a pier."),
        ("rs", "If you like tea, you should come.", "You should come if you like tea."),
        ("rd", "However, the soup was cold.", "The soup was cold."),
        ("rd", "It was a very old barn.", "It was an old barn."),
        ("rd", "We had soup (a thin broth) with bread.", "We had soup with bread."),
        ("rd", "They grow fruit, such as pears and figs.", "They grow fruit."),
    ],
)
def test_a_change_is_one_that_a_writer_might_make(op, text, expected):
    assert expected in versions(text, op)


@pytest.mark.parametrize(
    ("op", "text"),
    [
        ("sr", "We had BBQ ribs and hot sauce wings for the first time"),
        ("sr", "Ask at the car park by the film studio"),
        ("sr", "It was a big deal"),
        ("rd", "The soup was not very warm."),
        ("rd", "There were no major delays."),
        ("rd", "It was a great lamp."),
        ("rd", "The bus typically comes late, and thus we walk."),
        ("rd", "We took the bus, which was late."),
        ("rs", "They sold tea, air and water filters."),
        ("ri", "Worked great"),
        ("rd", "We took the bus (not the tram) home."),
        ("rd", "We took the bus, which cost twelve pounds."),
        ("rd", "We saw the barn (built in 1887) there."),
        ("rs", "He opened and read the letter."),
        ("rs", "They paid for pears and figs, respectively."),
        ("rs", "In 1887, the mayor said that the pier had fallen to bits."),
        ("rs", "When Olsen came, he built a pier."),
        ("ri", "Mr. Olsen, of the U.S. Navy"),
    ],
)
def test_fixed_phrases_and_words_that_carry_the_claim_stay(op, text):
    assert versions(text, op) - {"The mayor, in 1887, said that the pier had fallen to bits."} == set()


def test_words_that_a_question_uses_are_neither_replaced_nor_dropped():
    text = "We bought a lovely lamp (a gift) there."
    asked = {"Which lovely gift was bought?": []}
    assert versions(text, "sr")
    assert versions(text, "rd")
    assert versions(text, "sr", asked) == versions(text, "rd", asked) == set()


def test_a_phrase_moves_around_an_answer():
    text = "In 1887, the town council asked Maria Olsen for a new stone pier."
    moved = "The town council asked Maria Olsen for a new stone pier in 1887."
    assert moved in versions(text, "rs", {"Who?": ["Maria Olsen"]})


def test_numbers_negations_names_and_margins_are_left_alone():
    for copy in copies_of(HARBOUR, HARBOUR_QUESTIONS, alpha=1, n_aug=8):
        assert {"twelve", "not", "pier", "storm", "did"} <= set(re.findall(r"\w+", copy.context))
        assert "weather. In 1887 a" in copy.context
        assert "asked Maria Olsen to" in copy.context


def test_a_short_passage_gives_up_its_margin_and_not_its_copies():
    questions = {"Where?": ["Oslo"], "Who?": ["Ann Lee"]}
    assert len(copies_of("Ann Lee quickly built large ships in Oslo.", questions)) == 4


def test_no_operation_leaves_stray_spaces_commas_or_a_wrong_article_or_capital():
    copies = review_copies(alpha=0.5, n_aug=200)
    assert {copy.op for copy in copies} == {"sr", "ri", "rs", "rd"}
    for copy in copies:
        assert not re.search(r"  | [,.)]|,[,.]|\( |\. [a-z]|, (?!I\b)[A-Z]", copy.context), copy.context
        for article, word in re.findall(r"\b(an?) ([\w-]+)", copy.context):
            assert article == indefinite_article(word), copy.context


def test_a_swap_keeps_every_word():
    for copy in review_copies(ops=["rs"]):
        assert Counter(re.findall(r"\w+", copy.context.lower())) == Counter(
            re.findall(r"\w+", REVIEW.lower())
        )


@pytest.mark.parametrize("op", ["sr", "ri", "rd"])
def test_alpha_limits_the_changes(op):
    few, many = (
        [len(copy.edits) for copy in review_copies(ops=[op], alpha=alpha, n_aug=3)] for alpha in (0.01, 1)
    )
    assert few == [1, 1, 1]
    assert min(many) > 3


def test_no_phrase_is_inserted_twice_in_a_copy():
    inserted = [
        [edit.text.lower().removesuffix(REVIEW[edit.start : edit.end].lower()).strip() for edit in copy.edits]
        for copy in review_copies(ops=["ri"])
    ]
    assert all(len(set(each)) == len(each) for each in inserted)


def test_a_listed_synonym_replaces_every_use_and_gets_its_article(tmp_path):
    (tmp_path / "terms.txt").write_text("pear => apple")
    text = "We had a pear and then we had a pear"
    assert "We had an apple and then we had an apple" in versions(text, "sr", synonyms=tmp_path / "terms.txt")


def test_a_passage_in_capitals_is_changed_in_capitals():
    copies = copies_of(REVIEW.upper(), {"WHO?": ["FRIEND"]}, n_aug=12)
    assert len(changes(REVIEW.upper(), copies)) > 20
    assert all(copy.context.isupper() for copy in copies)


def test_the_summary_gives_the_share_of_the_words_that_changed(tmp_path):
    data = write_rows(tmp_path / "data.jsonl", passage_rows(REVIEW, {"Who came?": ["My friend"]}))
    result = generate(data, tmp_path / "out", ops=["rd"])
    original, *copies = (len(row["context"].split()) for row in read_rows(tmp_path / "out"))
    share = 1 - sum(copies) / (4 * original)
    assert result.share_changed == {"rd": pytest.approx(share)}
    assert f"{share:.1%} by random deletion" in summary_of(result)


def test_a_list_of_keywords_gets_its_copies_whatever_lies_beside_it(tmp_path):
    keywords = passage_rows("rope nails timber it really works salt grain paint glue", {"?": []}, "list")
    prose = passage_rows("It really works.", {"?": []}, "prose")
    made = []
    for name, rows in (("alone", keywords), ("together", keywords + prose)):
        generate(write_rows(tmp_path / f"{name}.jsonl", rows), tmp_path / name, ops=["rd"], n_aug=6)
        made.append([row["context"] for row in read_rows(tmp_path / name) if row["id"].startswith("list")])
    assert made[0] == made[1]
    assert len(made[0]) > 4


def test_a_word_that_a_passage_uses_as_a_name_keeps_its_capital():
    copies = versions("We met Rose at the pier. Rose was glad to see the ships.", "ri")
    assert any("Note that Rose was" in copy for copy in copies)
    assert not any("rose" in copy for copy in copies)
    assert not any("bill" in copy for copy in versions("We met at the pier. Bill was glad to see us.", "ri"))


def test_no_sentence_opens_after_an_abbreviation_or_a_wrapped_line():
    text = "The boy saw Dr. Olsen and\nMaria Brandt was there, e.g. the night that the pier fell in 1887."
    copies = versions(text, "ri")
    assert copies
    assert all("Dr. Olsen and\nMaria" in copy and "e.g. the night" in copy for copy in copies)


def test_an_operation_that_would_make_a_near_duplicate_gives_way():
    text = "The road to the mill was shut for the winter. " * 12 + "The bread was warm and crusty."
    drawn = {copy.op for seed in range(5) for copy in copies_of(text, {"?": []}, ops=["ri", "rs"], seed=seed)}
    assert drawn == {"ri"}
    assert [len(copy.edits) for copy in copies_of(text, {"?": []}, ops=["rs"])] == [2]
