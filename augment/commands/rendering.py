"""Fill in an HTML page. Jinja escapes all of the user's text, and the page may run no script but its own."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from augment.base.terminal import printable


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
    return environment.get_template("page.html").render(
        script=Markup(script),
        style=Markup(style),
        script_hash=_hash(script),
        style_hash=_hash(style),
        **values,
    )


def _visible(value: Any) -> Any:
    """Spell out control characters, which a browser would hide and `cat` would obey."""
    if isinstance(value, float):
        return round(value, 1)
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return "\n".join(map(printable, value.replace("\r\n", "\n").replace("\t", " ").split("\n")))


def _hash(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
