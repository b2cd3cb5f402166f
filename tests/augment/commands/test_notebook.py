"""The examples of docs/notebook.md run, and results show themselves in Jupyter."""

import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

import augment
from tests.augment.reading.kinds import dataset
from tests.augment.reading.samples import FERRY, question

PAGE = Path(__file__).parents[3] / "docs" / "notebook.md"
MARKUP = "<img src=x> &lt; [link=x]y[/link]"


def test_the_examples_run(tmp_path, monkeypatch):
    dataset([question()])
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        exec(code, names)
    assert len(names["larger"]) == len(names["mapped"]) == len(names["batch"]) == 6
    assert augment.read_table("out/corpus")[0]["context"].to_pylist() == names["larger"]["context"].tolist()


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, text):
        self.text += text


@pytest.mark.parametrize(
    "run",
    [
        lambda rows, out: augment.preview(rows),
        lambda rows, out: augment.validate(rows),
        lambda rows, out: augment.read_table(rows)[1],
        lambda rows, out: augment.generate(rows, out, workers=1),
        lambda rows, out: augment.convert(rows, out),
        lambda rows, out: augment.split(rows, out, val=0.5),
    ],
    ids=["preview", "validate", "report", "generate", "convert", "split"],
)
def test_a_result_shows_as_html_in_which_users_text_stays_text(tmp_path, run):
    rows = [question(f"{MARKUP}{n}", f"{FERRY} {MARKUP} {n}", start=18, title=MARKUP) for n in range(4)]
    page = Page(run(rows, tmp_path / "out")._repr_mimebundle_(include=None, exclude=None)["text/html"])
    assert page.tags <= {"pre", "span"}
    assert MARKUP in " ".join(page.text.split())
