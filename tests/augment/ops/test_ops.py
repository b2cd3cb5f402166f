"""What each built-in operation does to passages that read like real ones."""

import re
from collections import Counter

import pytest

from augment import AddQuestion, AugmentError, AugmentOptions
from augment.copying.copier import Copier
from augment.copying.pool import SAMPLED_PASSAGES, gather_pool
from augment.corpus.schema import SCHEMA
from augment.ops.typo import NEIGHBOURS
from augment.text.entities import MONTHS
from augment.text.sentences import split_sentences
from augment.text.spans import Ranges
from augment.text.terms import UserTerms
from tests.augment.passages import CHINESE, GERMAN, HARBOUR, HARBOUR_QUESTIONS, as_table, passage_rows

PLANS = "Maria Olsen drew the new plans in 1887. The council later paid Maria Olsen in silver."
SENTENCES = [f"{name} keeps a small boat." for name in ("Ada", "Bo", "Cy", "Di", "Ed")]


def made(context, questions, op, others=(), terms=None, changes=None, n_aug=20, **options):
    table = as_table(passage_rows(context, questions))
    table = table.from_pylist([row | (changes or {}) for row in table.to_pylist()], SCHEMA)
    options = AugmentOptions(n_aug=n_aug, ops=[op], **options)
    pool = gather_pool(options, [table, *(as_table(passage_rows(other, {"Why?": []})) for other in others)])
    augmenter = Copier(options, terms, pool=pool)
    return augmenter.augment(table, originals=False)[0].to_pylist()


def answer(row):
    return row["answers"]["text"][0]


def test_entity_renames_in_passage_question_answer_and_aliases_alike():
    context = "The council asked Maria Olsen, who drew plans. They paid Olsen in 1887."
    rows = made(
        context,
        {"Who was olsen?": ["Maria Olsen"]},
        "entity",
        others=["The prize went to Ivo Brandt, who sang."],
        changes={"aliases": ["Mrs Olsen", "the architect"]},
    )
    assert "Ivo Brandt" in map(answer, rows), "substitutes come from the user's data"
    for row in rows:
        surname = answer(row).split()[1]
        assert "Olsen" not in row["context"]
        assert f"They paid {surname} in" in row["context"]
        assert (row["question"], row["aliases"]) == (f"Who was {surname.lower()}?", [f"Mrs {surname}"])


def test_entity_keeps_the_order_of_years_and_drops_a_question_that_cannot_follow():
    questions = {"Which came first?": ["1887"], "What opened in the 1880s?": ["pier"]}
    rows = made("The pier opened in 1887 and the tower in 1890.", questions, "entity")
    assert len(rows) > 5
    for row in rows:
        first, second = re.findall(r"\d+", row["context"])
        assert first < second
        assert answer(row) == (first if row["source_id"] == "q0" else "pier")
        assert row["source_id"] == "q0" or first == "1887"


def test_entity_renames_a_gene_in_any_case_and_leaves_other_numbers_alone():
    context = "Mice need Foxp2, and people need FOXP2 in 6 of the cells that make IL-6."
    rows = made(context, {"Which gene?": ["Foxp2"]}, "entity", others=["They all lack SGLT2 there."])
    assert "SGLT2" in map(answer, rows)
    assert all(row["context"].lower().count("foxp2") in (0, 2) for row in rows)
    assert all("IL-6" in row["context"] or "make SGLT2" in row["context"] for row in rows)


def test_entity_spares_protected_terms_and_names_that_an_answer_cuts():
    context = "They asked Maria Olsen, who came."
    assert made(context, {"Who?": ["Maria Olsen"]}, "entity")
    assert not made(context, {"Who?": ["asked Maria"]}, "entity")
    assert not made(context, {"Who?": ["Maria Olsen"]}, "entity", terms=UserTerms(protected=("olsen",)))


NAMES = ["The prize went to Ivo Brandt, who sang in Lyon. They joined the EU there."]


@pytest.mark.parametrize("name", ["Ronald McDonald", "Jet Li"])
def test_entity_renames_a_surname_of_any_shape(name):
    context = f"They asked {name}, who sang. Later {name.split()[1]} bought a farm."
    rows = made(context, {f"What did {name} buy?": ["a farm"]}, "entity", others=NAMES)
    assert "They asked Ivo Brandt, who sang. Later Brandt bought a farm." in [row["context"] for row in rows]


@pytest.mark.parametrize(
    "context",
    [
        "Two ships sank in the storm. Divers found the two ships.",
        "The team won five titles, and all 5 cups stand in the hall.",
        "The ships cost 1,200 crowns, and the 1200 were never paid.",
        "The ships came in mid-1887. The tower also dates from 1887.",
        "The ships sailed in 1887–88 with timber.",
        "The twenty-two men left in two boats.",
        "The ships left for the UK, since the U.K. paid well.",
        "They asked Maria Olsen, who sang. The Olsens were poor.",
    ],
)
def test_entity_leaves_alone_what_it_could_change_only_in_part(context):
    old = re.search(r"two|five|1,200|1887|UK|Maria Olsen", context)[0]
    rows = made(context, {"Which?": [old]}, "entity", others=NAMES)
    assert {row["context"].count(old) for row in rows} <= {context.count(old)}
    assert all("–" not in context or "1887–88" in row["context"] for row in rows)


@pytest.mark.parametrize(
    ("context", "question"),
    [
        ("They asked Bill Turner, who wrote the bill on boats.", "Who wrote the bill?"),
        ("The firm sold its boats in the UK last year.", "what did it sell in the uk"),
        ("The firm sold its boats in the UK last year.", "What went to the U.K.?"),
        ("The firm sold its boats in January to a rival.", "What was sold in Jan.?"),
    ],
)
def test_entity_drops_a_question_that_may_or_may_not_name_the_old_value(context, question):
    rows = made(context, {question: ["boats"], "What floats?": ["boats"]}, "entity", others=NAMES)
    assert {row["question"] for row in rows} == {"What floats?"}


def test_entity_keeps_the_order_of_months():
    rows = made("The pier opened in March and the tower in April.", {"Which was first?": ["pier"]}, "entity")
    assert rows
    for row in rows:
        first, second = (MONTHS.index(month) for month in re.findall(r"in (\w+)", row["context"]))
        assert first < second


def test_entity_renames_every_mention_in_a_script_without_spaces(tmp_path):
    import spacy

    pipeline = spacy.blank("xx")
    pipeline.add_pipe("entity_ruler").add_patterns(
        [{"label": "PER", "pattern": name} for name in ("玛丽亚", "伊沃")]
    )
    pipeline.to_disk(tmp_path)
    context, others = "(玛丽亚) 来了。议会请玛丽亚设计码头。", ["(伊沃) 唱歌。"]
    rows = made(context, {"玛丽亚设计了什么？": ["码头"]}, "entity", others, lang="xx", tagger=tmp_path)
    assert ("(伊沃) 来了。议会请伊沃设计码头。", "伊沃设计了什么？") in [
        (r["context"], r["question"]) for r in rows
    ]


@pytest.mark.parametrize("op", ["entity", "distract", "move", "cloze"])
def test_a_final_no_answer_marker_is_no_name_and_no_sentence(op):
    context = "Ships took Maria Olsen, who sang old songs. Music sounds great in the car ANSWERNOTFOUND"
    rows = made(context, {"Why?": []}, op, others=NAMES)
    assert rows
    for row in rows:
        assert row["context"].endswith(" ANSWERNOTFOUND")
        assert "ANSWERNOTFOUND" not in f"{row['question']} {row['answers']}"


def test_distract_inserts_only_what_answers_nothing():
    harmless = "Gulls nest on the cliffs."
    other = f"{harmless} MARIA OLSEN sang well. A famous painter was there. Tom designed that pier too."
    rows = made(HARBOUR, HARBOUR_QUESTIONS, "distract", others=[other])
    assert len({row["context"] for row in rows}) == 6, "one copy for each place between sentences"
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


def test_reword_keeps_the_meaning_and_the_passage():
    rows = made(HARBOUR, {"Which film was not sold to the US by Olsen?": []}, "reword")
    questions = {row["question"] for row in rows}
    assert {"which film not sold to US by olsen", "Which movie was not sold to the US by Olsen?"} <= questions
    assert all(re.search("not sold to (the )?US by", question) for question in questions)
    assert {(row["context"], row["labelled"]) for row in rows} == {(HARBOUR, True)}


def test_reword_heeds_the_users_terms():
    terms = UserTerms({"heart attack": ("infarct",)}, protected=("Bank of Oslo",))
    rows = made(HARBOUR, {"Who had a heart attack at the Bank of Oslo?": []}, "reword", terms=terms)
    assert all("Bank of Oslo" in row["question"] for row in rows)
    assert any("an infarct" in row["question"] for row in rows)


@pytest.mark.parametrize(
    ("question", "kept"),
    [
        ("WHO recommends which drug?", "WHO recommends"),
        ("what causes vitamin a deficiency", "vitamin a "),
        ("What led to the passage of the bill?", "passage"),
    ],
)
def test_reword_spares_words_that_only_look_familiar(question, kept):
    assert all(kept in row["question"] for row in made(HARBOUR, {question: []}, "reword"))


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


def test_cloze_asks_for_a_recurring_phrase():
    rest = "The council rebuilt the wooden pier in stone."
    rows = made(f"Storms broke the wooden pier in 1887. {rest}", {"Why?": []}, "cloze")
    assert ("Storms broke what in 1887?", rest, "wooden pier") in [
        (r["question"], r["context"], answer(r)) for r in rows
    ]


def test_cloze_asks_from_one_occurrence_and_answers_with_the_other():
    rows = made(PLANS, {"When?": []}, "cloze", changes={"labelled": False, "meta": '{"a":1}'})
    by_question = {row["question"]: (row["context"], answer(row)) for row in rows}
    assert by_question["What drew the new plans in 1887?"] == (PLANS.partition(". ")[2], "Maria Olsen")
    assert by_question["Maria Olsen drew the new plans when?"] == (PLANS, "1887")
    assert len(by_question) == len(rows)
    original = as_table(passage_rows(PLANS, {"When?": []})).to_pylist()[0]
    for row in rows:
        assert (row["source_id"], row["passage_id"]) == (row["id"], original["passage_id"])
        assert (row["labelled"], row["meta"]) == (True, '{"made-from":{"passages":[]}}')
        assert answer(row) not in row["question"]


def test_cloze_does_not_add_a_question_that_the_passage_has():
    question = "Maria Olsen drew the new plans when?"
    assert question not in {row["question"] for row in made(PLANS, {question: ["1887"]}, "cloze")}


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
