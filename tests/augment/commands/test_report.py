"""The report, opened in a real browser."""

import re
from collections import Counter
from pathlib import Path

import pytest

from augment import AugmentError, convert, generate, report, split
from augment.commands.report.comparing import make_example
from tests.augment.reading.samples import FERRY, question, read_rows, save_jsonl
from tests.browser import MARKUP, look_at

FIELDS = """
    counts: all("#counts tbody tr").map((row) => [...row.cells].map((cell) => cell.textContent)),
    bars: all("svg").map((svg) => [...svg.querySelectorAll("rect")].some((bar) => bar.getBBox().height > 50)),
    answers: [...new Set(all(".pair .answer").map((span) => span.textContent))],
    answerColour: frames[0].getComputedStyle(all(".answer")[0]).backgroundColor,
    examples: visible(".example").length,
    bySearch: withFilter("words", "LIGHTHOUSE 3", () => visible(".example").length),
    byDomain: withFilter("domain", '<b>"x', () => visible(".example").length),
    byOp: withFilter("op", "rd", () => [...new Set(visible(".pair").map((pair) => pair.dataset.op))]),
"""


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    story = FERRY + " A really large crowd also waits on the very quiet pier beside the old lighthouse {}."
    boats = save_jsonl(folder / "boats.jsonl", [question(f"q{n}", story.format(n)) for n in range(6)])
    hostile = question(MARKUP, story.format(MARKUP + "\x1b[31m"), start=18, question=MARKUP, title=MARKUP)
    generate([boats, f'<b>"x={save_jsonl(folder / "x.jsonl", [hostile])}'], folder / "corpus")
    return folder / "corpus"


@pytest.fixture(scope="module")
def page(corpus):
    return look_at(Path(report(corpus, corpus.parent / "report.html")), FIELDS)


def test_counts_plots_and_repairs(page, corpus):
    rows = Counter(row["domain"] for row in read_rows(corpus))
    assert {cells[0]: int(cells[-1]) for cells in page["counts"]} == rows
    assert page["bars"] == [True] * 4
    assert "counted from 1: 1" in page["text"]
    assert page["answers"] == ["at dawn"]
    assert page["answerColour"] != "rgba(0, 0, 0, 0)"


def test_the_filters(page):
    assert [page[name] for name in ("examples", "bySearch", "byDomain", "byOp")] == [7, 1, 1, ["rd"]]


def test_markup_stays_text_and_nothing_is_fetched(page):
    assert (page["title"], page["injected"], page["fetched"]) == ("corpus: corpus report", 0, 0)
    assert MARKUP + r"\x1b[31m" in page["text"]


@pytest.mark.parametrize("padding", ["", "".join(f"Wave {n} rolls by. " for n in range(900))])
def test_only_what_changed_is_marked(padding):
    def rows(op, text):
        context = padding + text + padding
        return [question(context=context, start=context.index("at dawn"), op=op, domain="d", title="")]

    (pair,) = make_example([rows("original", FERRY), rows("sr", FERRY.replace("leaves", "sets off"))]).pairs
    assert [piece for piece in pair.original if piece.kinds] == [
        ("leaves", ("removed",)),
        ("at dawn", ("answer",)),
    ]
    assert [piece for piece in pair.copy if piece.kinds] == [
        ("sets off", ("added",)),
        ("at dawn", ("answer",)),
    ]


def test_corpora_with_no_copies_no_originals_or_no_answers(tmp_path, corpus):
    generate(corpus.parent / "boats.jsonl", tmp_path / "copies", originals=False)
    convert(save_jsonl(tmp_path / "a.jsonl", [question(answer="")]), tmp_path / "unlabelled")
    for name in ("copies", "unlabelled"):
        assert "ferry" in report(tmp_path / name, tmp_path / f"{name}.html").read_text()


def test_refusals(tmp_path, corpus):
    out = tmp_path / "mine.html"
    out.write_text("mine")
    with pytest.raises(AugmentError, match="--overwrite"):
        report(corpus, out)
    with pytest.raises(AugmentError, match="not a corpus"):
        report(tmp_path, out, overwrite=True)
    assert out.read_text() == "mine"


@pytest.mark.parametrize("copied", [False, True])
def test_a_part_of_a_split_is_told_its_own_repairs_and_counts(tmp_path, copied):
    story = FERRY + " A large crowd waits on quiet pier {}."
    rows = [question(f"q{n}", story.format(n), start=18) for n in range(10)]
    rows += [question(f"none{n}", story.format(n), answer="") for n in range(10)]
    data = save_jsonl(tmp_path / "a.jsonl", rows)
    split(generate(data, tmp_path / "corpus", n_aug=3).out if copied else data, tmp_path / "parts")
    for part, passages in (("train", 8), ("val", 2)):
        page = report(tmp_path / "parts" / part, tmp_path / f"{part}.html").read_text()
        text = " ".join(re.sub("<.*?>", " ", page).split())
        copies = 3 * passages if copied and part == "train" else 0
        assert f"counted from 1: {passages} " in text
        assert f"original questions {2 * passages} of them {passages} unanswerable" in text
        assert f"copied questions {2 * copies} of them {copies} unanswerable" in text
