"""A file that is likely being misread is refused, and the option that the message gives then works."""

import pytest

from tests.augment.reading.samples import FERRY, by_question, question, refusal, save_csv, save_jsonl

LAMP = "Bo's lamp gives a warm light in Oslo, and its cord is long."
ASKED = [(FERRY, "When?"), (FERRY, "Back?"), (LAMP, "What light?")]
RIGHT = {"When?": ["at dawn"], "Back?": ["dusk"], "What light?": ["a warm light"]}
TEXTS = ["at dawn", "dusk", "a warm light"]


def table(tmp_path, **columns):
    rows = [[*asked, *cells] for asked, *cells in zip(ASKED, *columns.values(), strict=True)]
    return save_csv(tmp_path / "a.csv", [["context", "question", *columns], *rows])


@pytest.mark.parametrize(
    ("offsets", "starts", "ends"),
    [
        ("words", [3, 10, 3], [5, 11, 6]),
        ("words-inclusive", [3, 10, 3], [4, 10, 5]),
        ("characters-inclusive", [17, 51, 16], [23, 54, 27]),
    ],
)
def test_positions_that_cut_words(tmp_path, offsets, starts, ends):
    path = table(tmp_path, start=starts, end=ends)
    assert offsets in refusal(path, skip_invalid=True)
    read = by_question(path, offsets=offsets)
    assert {asked: [text.rstrip(",.")] for asked, (text,) in read.items()} == RIGHT


def test_one_span_that_is_a_scrap_is_rejected_by_itself(tmp_path):
    path = table(tmp_path, start=[17, 51, 6], end=[24, 55, 21])
    assert by_question(path, skip_invalid=True).keys() == {"When?", "Back?"}
    assert "cuts a word at each end" in refusal(path)
    assert by_question(path, offsets="characters")["What light?"] == ["amp gives a war"]


@pytest.mark.parametrize(
    "tags", [["O", "B", "I"], ["['O', 'B', 'I']"] * 3, ["O O B-ANS I-ANS"] * 3, ["A", "C", "D"], [0, 1, 1]]
)
def test_tags_and_choices_are_no_answers(tmp_path, tags):
    path = table(tmp_path, answer=tags, words=TEXTS)
    assert "BIO tags" in refusal(path, skip_invalid=True)
    assert by_question(path, columns={"answer": "words"}) == RIGHT


def test_letters_that_are_words_of_their_passages_are_answers(tmp_path):
    rows = [
        question(f"q{letter}", f"Take vitamin {letter} daily.", letter, None, f"{letter}?") for letter in "BC"
    ]
    assert by_question(save_jsonl(tmp_path / "a.jsonl", rows)) == {"B?": ["B"], "C?": ["C"]}


@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("Antwort", {}),
        ("highlight", {"answer": [""] * 3}),
        ("Annotator 2", {"answer": ["at dawn", "", "warm"]}),
        ("final answer", {"answer": ["dawn", "", "warm"]}),
    ],
)
def test_a_column_of_answers_does_not_go_to_meta(tmp_path, name, others):
    path = table(tmp_path, **others, **{name: ["At dawn", *TEXTS[1:]]})
    assert f'"{name}" may hold answers' in refusal(path, skip_invalid=True)
    assert by_question(path, columns={"answer": name}) == RIGHT
    assert by_question(path, columns={"answer": ""}) == dict.fromkeys(RIGHT)


def test_answers_in_a_nested_field_are_named_by_their_path(tmp_path):
    rows = [
        {"context": c, "question": q, "result": {"picks": [text]}}
        for (c, q), text in zip(ASKED, TEXTS, strict=True)
    ]
    path = save_jsonl(tmp_path / "a.jsonl", rows)
    assert '"result.picks" may hold answers' in refusal(path)
    assert by_question(path, columns={"answer": "result.picks"}) == RIGHT


def test_other_columns_that_quote_the_passage_do_go_to_meta(tmp_path):
    assert by_question(table(tmp_path, topic=["ferry", "ferry", "lamp"], page=[1, 2, 3])) == dict.fromkeys(
        RIGHT
    )
    beside = {"subject": ["leaves", "returns", "lamp"], "predicted_answer": ["dawn", "dawn", "warm"]}
    assert by_question(table(tmp_path, answer=TEXTS, answer_copy=TEXTS, **beside)) == RIGHT


@pytest.mark.parametrize("names", [("Question 2", "Answer 2"), ("follow-up question", "follow-up answer")])
def test_a_second_question_does_not_go_to_meta(tmp_path, names):
    path = table(
        tmp_path, answer=TEXTS, **{names[0]: ["A?", "B?", "C?"], names[1]: ["leaves", "returns", "Oslo"]}
    )
    assert names[0] in refusal(path, skip_invalid=True)
    assert "--column answer=NAME" in refusal(path, columns={"question": names[0]})
    assert by_question(path, columns={"question": "question", "answer": "answer"}) == RIGHT
    assert by_question(path, columns={"question": names[0], "answer": names[1]})["C?"] == ["Oslo"]


def test_a_tag_for_every_word_is_no_list_of_answers(tmp_path):
    row = {"text": "I like plan B or O", "question": "Which?", "labels": ["O", "O", "B", "I", "O", "O"]}
    path = save_jsonl(tmp_path / "a.jsonl", [row])
    assert "BIO tags" in refusal(path, columns={"answer": "labels"}, skip_invalid=True)
    assert "--column answer=" in refusal(path)
    assert by_question(path, columns={"answer": ""}) == {"Which?": None}


@pytest.mark.parametrize("number", [1, "2.0", "Q3"])
def test_questions_that_are_numbers(tmp_path, number):
    path = save_csv(
        tmp_path / "a.csv", [["context", "question", "wording", "answer"], [FERRY, number, "When?", "dawn"]]
    )
    assert "only a number" in refusal(path)
    assert by_question(path, columns={"question": "wording"}) == {"When?": ["dawn"]}


def labelled_as(tmp_path, pattern):
    answers = {"x": "dawn", ".": "", "-": "N/A"}
    rows = [[f"{FERRY} Trip {n // 2}.", f"{n}?", answers[mark]] for n, mark in enumerate(pattern)]
    return save_csv(tmp_path / "a.csv", [["context", "question", "answer"], *rows])


@pytest.mark.parametrize("pattern", ["xx.....", "x.xxx.xx......", "x" * 200 + "." * 12])
def test_answers_that_stop_partway(tmp_path, pattern):
    path, last = labelled_as(tmp_path, pattern), f"{len(pattern) - 1}?"
    assert "--blank-answers unanswerable" in refusal(path, skip_invalid=True)
    assert by_question(path, blank_answers="unanswerable")[last] == []
    assert by_question(path, blank_answers="unlabelled")[last] is None


@pytest.mark.parametrize("pattern", ["xxxx..", "x...x..x...", "xx-----", "xx.....x", "x" * 40 + "..."])
def test_ordinary_unanswerable_questions_pass(tmp_path, pattern):
    assert list(by_question(labelled_as(tmp_path, pattern)).values()) == [
        ["dawn"] * (mark == "x") for mark in pattern
    ]


def test_answers_that_stop_partway_through_one_passage(tmp_path):
    rows = [[FERRY, f"{n}?", "dawn" * (n < 4)] for n in range(10)]
    assert "--blank-answers" in refusal(
        save_csv(tmp_path / "a.csv", [["context", "question", "answer"], *rows])
    )


def test_one_question_may_be_a_number(tmp_path):
    rows = [question(asked, question=asked) for asked in ("404", "When?", "Who?")]
    assert len(by_question(save_jsonl(tmp_path / "a.jsonl", rows))) == 3


@pytest.mark.parametrize("names", [("start_token", "end_token"), ("from", "to"), ("begin", "stop")])
def test_positions_do_not_go_to_meta(tmp_path, names):
    path = table(tmp_path, **dict(zip(names, ([17, 51, 16], [24, 55, 28]), strict=True)))
    assert f'"{names[0]}" may hold' in refusal(path)
    assert by_question(path, columns={"answer_start": names[0], "answer_end": names[1]}) == RIGHT
    assert by_question(path, columns={"answer": ""}) == dict.fromkeys(RIGHT)


def test_tags_do_not_go_to_meta(tmp_path):
    path = table(tmp_path, tags=["['O', 'B-ANS', 'I-ANS']"] * 3, start_year=[1998] * 3)
    assert '"tags" holds BIO tags' in refusal(path)
    assert by_question(path, columns={"answer": ""}) == dict.fromkeys(RIGHT)
    assert by_question(table(tmp_path, start_year=[1998] * 3)) == dict.fromkeys(RIGHT)


def test_a_topic_is_no_answer_even_with_one_question_a_passage(tmp_path):
    rows = [["context", "question", "topic"], [FERRY, "When?", "ferry"], [LAMP, "What?", "lamp"]]
    assert by_question(save_csv(tmp_path / "a.csv", rows)) == {"When?": None, "What?": None}


def test_verdicts_are_no_answers_even_without_their_tools_fields(tmp_path):
    rows = [
        {"text": f"We {word} cards.", "question": "Who?", "answer": word} for word in ("accept", "reject")
    ]
    assert '"accept"' in refusal(save_jsonl(tmp_path / "a.jsonl", rows))


@pytest.mark.parametrize(
    "context",
    [
        "https://example.org是网站，欢迎访问。",
        "/etc/hosts is read first, and its format is set out in hosts.txt",
    ],
)
def test_a_sentence_that_starts_with_a_path_is_a_passage(tmp_path, context):
    path = save_jsonl(tmp_path / "a.jsonl", [question("q", context, context[:10], 0, "What?")])
    assert by_question(path) == {"What?": [context[:10]]}


@pytest.mark.parametrize("marker", ["NOT_FOUND", "NO_ANSWER_FOUND", "<END>"])
def test_other_end_markers_count_only_after_a_whole_sentence(tmp_path, marker):
    contexts = {"Who?": f"{FERRY} {marker}", "What?": f"The call returns {marker}"}
    rows = [question(asked, text, marker, text.index(marker), asked) for asked, text in contexts.items()]
    assert by_question(save_jsonl(tmp_path / "a.jsonl", rows)) == {"Who?": [], "What?": [marker]}
