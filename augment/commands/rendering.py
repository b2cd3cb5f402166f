"""Fill in an HTML page. Jinja escapes all of the user's text, and the page may run no script but its own."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from augment.base.terminal import printable

_HEAD = """\
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'">
<style>{style}</style>"""


def render_page(package: str, **values: object) -> str:
    """Fill in the package's page.html. It gets its filter.js, and its page.css after the corpus report's."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        autoescape=True,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = "{:,}".format
    script = files(package).joinpath("filter.js").read_text("utf-8")
    styled = dict.fromkeys(["augment.commands.report", package])
    style = "".join(files(each).joinpath("page.css").read_text("utf-8") for each in styled)
    head = _HEAD.format(style=style, style_hash=_hash(style), script_hash=_hash(script))
    return environment.get_template("page.html").render(head=Markup(head), script=Markup(script), **values)


def _visible(value: Any) -> Any:
    """Spell out control characters, which a browser would hide and `cat` would obey."""
    if isinstance(value, float):
        return round(value, 1)
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return "\n".join(map(printable, value.replace("\r\n", "\n").replace("\t", " ").split("\n")))


def _hash(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
