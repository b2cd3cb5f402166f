"""What `entity` changes at one go."""

import random
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Value(NamedTuple):
    """A name, a number or a word of a date.

    stems: in lower case, how any word begins that may stand for the same thing: "norw" for "Norway".
    """

    text: str
    stems: Sequence[str] = ()


class Drawn(NamedTuple):
    """A new text for each of a variable's values, and the id of the passage that lent it, if one did."""

    texts: Sequence[str]
    lender: str = ""


class Variable(NamedTuple):
    """Values that change together, as all the years of a passage do.

    draw: gives new values, or None where this draw found none.
    allusion: what a text has that depends on the old values without spelling them: "the 19th century".
    """

    kind: str
    values: Sequence[Value]
    draw: Callable[[random.Random], Drawn | None]
    allusion: re.Pattern[str] | None = None
