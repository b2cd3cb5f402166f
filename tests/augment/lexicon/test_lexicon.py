import gzip
from pathlib import Path

import pytest

from augment import lexicon
from augment.base.errors import AugmentError
from augment.lexicon.build import LICENCE, build_lexicon
from augment.lexicon.inflection import Inflector
from augment.lexicon.wordnet import WordNet


def default_entries():
    lines = gzip.decompress((lexicon.TABLES / lexicon.DEFAULT_TABLE).read_bytes()).decode().splitlines()
    return {word: lexicon.default_synonyms(word) for word, _, _ in (line.partition("\t") for line in lines)}


@pytest.mark.parametrize(
    ("word", "synonym"),
    [
        ("car", "automobile"),
        ("cars", "automobiles"),
        ("bought", "purchased"),
        ("buying", "purchasing"),
        ("kids", "children"),
        ("quickly", "rapidly"),
    ],
)
def test_default_synonyms_are_inflected_to_fit(word, synonym):
    assert synonym in lexicon.default_synonyms(word)


def test_default_synonyms_keep_to_common_senses():
    assert not {
        word for word in ("food", "ribs", "wings", "time", "hungry") if lexicon.default_synonyms(word)
    }
    assert "frosting" not in lexicon.default_synonyms("ice")
    assert "frosting" in lexicon.paper_synonyms("ice")


def test_default_synonyms_are_plain_inoffensive_words():
    entries = default_entries()
    offered = {synonym for synonyms in entries.values() for synonym in synonyms}
    assert len(offered) > 400
    assert all(synonym.replace("-", "").isalpha() and synonym.islower() for synonym in offered)
    assert not offered & {
        "shit",
        "bitch",
        "whore",
        "faggot",
        "retard",
        "negro",
        "coolie",
        "honky",
        "ass",
        "never",
        "dozen",
    }
    assert not any(word in synonyms for word, synonyms in entries.items())


def test_paper_synonyms_are_lemmas_of_any_sense():
    assert "seacoast" in lexicon.paper_synonyms("coast")
    assert "connexion" in lexicon.paper_synonyms("association")
    assert {"act as", "play"} <= set(lexicon.paper_synonyms("played"))
    assert "purchase" in lexicon.paper_synonyms("bought")


@pytest.mark.parametrize(
    ("lemma", "part", "forms"),
    [
        ("city", "n", "city cities"),
        ("mouse", "n", "mouse mice"),
        ("physics", "n", "physics"),
        ("carry", "v", "carry carries carrying carried"),
        ("tie", "v", "tie ties tying tied"),
        ("stop", "v", "stop stops stopping stopped"),
        ("take", "v", "take takes taking"),
        ("cost", "v", "cost costs costing"),
    ],
)
def test_inflection_leaves_out_what_it_is_unsure_of(lemma, part, forms):
    irregular = {
        "mice n": "mouse",
        "stopped v": "stop",
        "stopping v": "stop",
        "took v": "take",
        "taken v": "take",
    }
    wordnet = WordNet({}, {tuple(key.split()): [value] for key, value in irregular.items()}, "")
    assert list(Inflector(wordnet).forms(lemma, part).values()) == forms.split()


def test_the_licence_ships_with_the_tables():
    assert "WordNet 3.0 Copyright 2006 by Princeton University" in (lexicon.TABLES / LICENCE).read_text()


def test_a_folder_without_wordnet_is_refused(tmp_path):
    with pytest.raises(AugmentError, match=r"no WordNet in .*wordnet-base"):
        build_lexicon(tmp_path / "out", tmp_path)


@pytest.mark.cluster
@pytest.mark.skipif(not Path("/usr/share/wordnet/data.noun").exists(), reason="needs Debian's wordnet-base")
def test_the_shipped_tables_are_what_the_build_makes(tmp_path):
    build_lexicon(tmp_path, Path("/usr/share/wordnet"))
    for name in (lexicon.DEFAULT_TABLE, lexicon.PAPER_TABLE, lexicon.SHARED_TABLE):
        built, shipped = (
            gzip.decompress((folder / name).read_bytes()) for folder in (tmp_path, lexicon.TABLES)
        )
        is_current = built == shipped
        assert is_current, f"{name} is out of date: run `qa-aug lexicon --out augment/lexicon/data`"
