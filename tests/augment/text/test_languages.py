import re
import subprocess
import sys
from importlib.util import find_spec

import pytest

from augment.base.errors import AugmentError
from augment.commands.generate import generate
from augment.copying.copier import AugmentOptions, Copier
from augment.text.characters import Characters
from augment.text.languages import SpacyLanguage
from tests.augment.passages import (
    CHINESE,
    GERMAN,
    HARBOUR,
    HARBOUR_QUESTIONS,
    broken_spans,
    changes,
    copies_of,
    passage_rows,
    read_rows,
    summary_of,
    write_dataset,
    write_rows,
)

NO_ANSWER = {"?": []}


def text_file(folder, text):
    path = folder / "terms.txt"
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize(
    "context",
    [
        GERMAN,
        CHINESE,
        "Die Katze war in Berlin.",
        "Das Kind will also bald in die Stadt.",
        "Le port est un site important pour la population, et sa construction a pris un temps record.",
        "La capital tiene un hospital central y un canal natural con un final original.",
        "De haven was in die tijd een drukke plek, want de arme mensen had men daar werk beloofd.",
        "La base militare era in una zona fine, come dice un film del regista.",
        "Det var en bra dag för att gå till en park med en god vän.",
    ],
)
def test_english_synonyms_never_land_in_another_language(context, preset):
    assert copies_of(context, NO_ANSWER, ops=["sr", "ri"], preset=preset) == []
    assert {copy.op for copy in copies_of(context, NO_ANSWER, preset=preset)} <= {"rs", "rd"}


def test_nor_in_a_quotation_inside_english():
    quotation = "der Plan ist wirklich so gut wie eine alte Idee, die bald wieder ganz neu sein wird"
    copies = copies_of(f"{HARBOUR} She wrote: {quotation}.", NO_ANSWER, ops=["sr"], alpha=1)
    assert len(copies) == 4
    assert all(quotation in copy.context for copy in copies)


def test_the_language_is_decided_for_each_passage_and_the_summary_says_so(tmp_path):
    rows = passage_rows(GERMAN, {"Wer?": ["Olsen"]}, "de") + passage_rows(HARBOUR, HARBOUR_QUESTIONS, "en")
    result = generate(write_rows(tmp_path / "mixed.jsonl", rows), tmp_path / "out", n_aug=20)

    ops = {(row["id"][:2], row["op"]) for row in read_rows(tmp_path / "out")}
    assert {op for language, op in ops if language == "de"} == {"original", "rs", "rd"}
    assert {("en", "sr"), ("en", "ri")} <= ops
    assert result.copies_made == 40
    assert "1 passage did not look English" in summary_of(result)


@pytest.mark.parametrize("lang", ["en", "de"])
def test_a_german_negation_is_kept(lang):
    assert all(
        "nicht" in copy.context for copy in copies_of(GERMAN, NO_ANSWER, lang=lang, ops=["rd"], alpha=1)
    )


def test_an_elided_word_moves_with_its_host():
    context = "Le port n'est pas très grand mais l'eau y est calme toute l'année"
    copies = copies_of(context, NO_ANSWER, lang="fr", ops=["rs"], alpha=0.3, n_aug=10)
    assert len(copies) == 10
    assert all(sorted(copy.context.split()) == sorted(context.split()) for copy in copies)


def test_without_synonyms_another_language_gets_swaps_and_deletions(tmp_path):
    data = write_rows(tmp_path / "de.jsonl", passage_rows(GERMAN, {"Wer?": ["Maria Olsen"]}))
    result = generate(data, tmp_path / "out", lang="de", n_aug=10)
    assert set(result.manifest["counts"]["by_op"]) == {"original", "rs", "rd"}
    assert "only swap and deletion" in summary_of(result)


def test_synonyms_of_another_language_come_from_a_file_and_spare_its_stop_words(tmp_path):
    path = text_file(tmp_path, "# Hafen\nSturm, Orkan\nriesiges => gewaltiges\nund, sowie\n")
    copies = copies_of(GERMAN, NO_ANSWER, lang="de", synonyms=path, ops=["sr"], alpha=1)
    assert changes(GERMAN, copies) == {("Sturm", "Orkan"), ("riesiges", "gewaltiges")}


def test_chinese_gets_no_spaces(tmp_path):
    copies = copies_of(
        CHINESE, {"谁？": ["玛丽亚"]}, lang="zh", synonyms=text_file(tmp_path, "风暴，台风"), n_aug=20
    )
    assert {copy.op for copy in copies} == {"sr", "ri", "rs", "rd"}
    assert all(" " not in copy.context and "不" in copy.context for copy in copies)


@pytest.mark.skipif(find_spec("pythainlp") is not None, reason="the segmenter is installed")
def test_a_missing_segmenter_gets_its_install_line():
    with pytest.raises(AugmentError, match="pip install pythainlp"):
        Copier(AugmentOptions(lang="th"))


def test_an_unknown_language_is_refused():
    with pytest.raises(AugmentError, match="no language 'klingon'"):
        Copier(AugmentOptions(lang="klingon"))


@pytest.mark.parametrize(
    "text",
    [
        "heart attack, myocardial infarction\nUS => United States",
        "heart attack\tmyocardial infarction\nUS\tUnited States",
        '{"heart attack": ["myocardial infarction"], "US": ["United States"]}',
    ],
)
def test_a_field_adds_its_own_vocabulary(tmp_path, text):
    context = "Heart attack is common in the US, and a heart attack frightens us."
    copies = copies_of(context, NO_ANSWER, synonyms=text_file(tmp_path, text), ops=["sr"], alpha=1)
    made = changes(context, copies)
    assert {("Heart attack", "Myocardial infarction"), ("heart attack", "myocardial infarction")} <= made
    assert ("US", "United States") in made
    assert not {"us", "heart", "attack"} & {old for old, _ in made}


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_protected_terms_are_never_touched(tmp_path, preset):
    path = text_file(tmp_path, "ENORMOUS  warehouse\nLocal merchants\ntimber, salt\nship\n")
    copies = copies_of(HARBOUR, HARBOUR_QUESTIONS, protect=path, preset=preset, alpha=1, n_aug=20)
    for term in ("enormous warehouse", "Local merchants", "timber, salt"):
        assert all(term in copy.context for copy in copies)
    assert not all(re.search(r"\bships\b", copy.context) for copy in copies)


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("car, auto\nlonely\n", "line 2"),
        ("a => b => c", "line 1"),
        ("# nothing", "no synonyms"),
        ('{"car": "auto"}', "'car'"),
        ("{oops", "not valid JSON"),
    ],
)
def test_a_bad_synonym_file_is_refused(tmp_path, text, mentions):
    with pytest.raises(AugmentError, match=f"terms.txt.*{mentions}"):
        Copier(AugmentOptions(synonyms=text_file(tmp_path, text)))


def test_a_missing_term_file_is_refused(tmp_path):
    with pytest.raises(AugmentError, match=r"absent\.txt, given as --protect"):
        Copier(AugmentOptions(protect=tmp_path / "absent.txt"))


def test_english_imports_nothing_heavy(tmp_path):
    script = "import sys, augment; augment.generate(*sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, write_dataset(tmp_path / "data.jsonl"), tmp_path / "out"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not {"spacy", "nltk", "torch", "pandas", "polars", "trainer"} & set(imported)


@pytest.mark.parametrize(("name", "lang"), [("de", "de"), ("de", "en"), ("zh", "zh"), ("zh", "en")])
def test_xquad_gets_changed_copies_with_every_span_intact(shared_data, tmp_path, name, lang):
    result = generate(shared_data / f"wild/xquad.{name}.json.gz", tmp_path / "out", lang=lang)
    rows = read_rows(tmp_path / "out")
    assert not broken_spans(rows)
    assert len({row["context"] for row in rows}) >= 240 + 0.97 * 960
    assert set(result.manifest["counts"]["by_op"]) == {"original", "rs", "rd"}


@pytest.mark.parametrize("code", ["de", "fi", "nl", "xx"])
def test_splitting_each_distinct_run_once_finds_the_words_of_the_whole_text(code):
    texts = ["Dr. O'Neil kam (z.B. am 3. Mai) mit 5km/h,\u00a0„ohne“ Hut.\n\nHut", "auf's www.a.de/b?c=1 :-)"]
    language, characters = SpacyLanguage(code), Characters(texts)
    assert language._splits_at_spaces
    assert language._tokens_by_run(characters).tolist() == language._tokens(characters).tolist()
