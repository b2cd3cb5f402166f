"""Files of terms, as people type them and spreadsheets save them."""

import unicodedata

import pytest

from augment import AugmentError
from augment.text.characters import Characters
from augment.text.terms import TermFinder, missing_terms, read_protected, read_synonyms
from tests.augment.passages import HARBOUR, HARBOUR_QUESTIONS, as_table, changes, copies_of, passage_rows


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "terms.csv").write_text(text, encoding="utf-8")
        return tmp_path / "terms.csv"

    return save


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("large ships,,\n,,\ntimber, salt,\n", {"large ships", "timber, salt"}),
        ("large ships;;\r\n;\r\n", {"large ships"}),
        ('"large ships"\n"timber, salt",\n"",""\n', {"large ships", "timber, salt"}),
        ('"large ships","5"" nail"', {"large ships", '5" nail'}),
        ('# a list\n"# one, two"\nC# # a language\nthe #metoo wave', {"C#", "the #metoo wave"}),
        ('"Big" Ada\n5" nail', {'"Big" Ada', '5" nail'}),
    ],
)
def test_protected_terms_are_read_from_a_spreadsheet(saved, text, terms):
    assert set(read_protected(saved(text))) == terms


@pytest.mark.parametrize("text", ["Crohn's café", "Crohn’s café", "Crohn's cafe\u0301"])
@pytest.mark.parametrize("term", ["crohn's café", "Crohn’s cafe\u0301"])
def test_a_term_is_found_with_either_apostrophe_and_either_form_of_accent(term, text):
    starts, ends = TermFinder([term]).find(Characters([f"At {text} today"]))
    assert (starts.tolist(), ends.tolist()) == ([3], [3 + len(text)])


def test_a_listed_term_with_decomposed_accents_gets_its_synonyms(saved):
    context = "They met at the small café after work."
    path = saved(unicodedata.normalize("NFD", "café => bistro"))
    assert ("café", "bistro") in changes(
        context, copies_of(context, {"Who?": []}, synonyms=path, ops=["sr"], alpha=1)
    )


def test_terms_that_occur_nowhere_are_found():
    tables = [as_table(passage_rows(text, HARBOUR_QUESTIONS)) for text in (HARBOUR, f"{HARBOUR} Gulls nest.")]
    terms = ["large", "LARGE ships", "ship", "gulls", "painter", "warehuose"]
    assert missing_terms(terms, tables) == ("ship", "warehuose")


@pytest.mark.parametrize(
    "text",
    [
        'heart attack,"infarction, myocardial"',
        'heart attack, "infarction, myocardial"  # as indexed, a => b',
        'heart attack,"infarction, myocardial",#indexed',
        '"heart attack","infarction, myocardial",""\n"","",""',
        "heart attack;infarction, myocardial;\n;;",
        "heart attack\tinfarction, myocardial",
        ',\nheart attack,"infarction, myocardial",,\n,,,',
        'heart attack => "infarction, myocardial"',
        '"heart attack","=>","infarction, myocardial"',
        '"heart attack => ""infarction, myocardial""",',
    ],
)
def test_synonyms_are_read_as_csv(saved, text):
    assert read_synonyms(saved(text))["heart attack"] == ("infarction, myocardial",)


def test_a_semicolon_is_text_where_a_comma_parts_the_quoted_cells(saved):
    assert read_synonyms(saved('R&amp;D,"research, applied"'))["R&amp;D"] == ("research, applied",)


@pytest.mark.parametrize("text", ['{"a":' * 100_000, "[" * 100_000, '[["car", "auto"]]'], ids=range(3))
def test_json_of_another_shape_is_refused(saved, text):
    with pytest.raises(AugmentError, match=r"terms\.csv.*Write an object"):
        read_synonyms(saved(text))
