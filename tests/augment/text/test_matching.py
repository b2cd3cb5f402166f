"""Patterns of tokens, against regular expressions that say the same."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from augment.lexicon.rules import RuleTable, kinds, rules_of
from augment.options import EDA_OPERATIONS
from augment.text.matching import find_matches

LETTERS = {"the": "t", "and": "a", "however": "h", ",": "c", ":N": "n", ":stop": "s", ":end": "e"}
PATTERNS = {
    "the [:N+] and [:N+] PAUSE -> x": "t(n++)a(n++)[cse]",
    "^ [] the? :N|and* however -> x": "[se]()t?+[na]*+h",
    "!the [:N|the+ <:N] ,? however -> x": "[^t]([nt]++)(?<=n)c?+h",
    "[however ,] !:N -> x": "(hc)[^n]",
}


@given(st.lists(st.sampled_from([*LETTERS, ":N", ":N", "however"]), max_size=40))
def test_rules_match_where_their_regular_expressions_do(tokens):
    tokens = [":end", *tokens, ":end"]
    text = "".join(LETTERS[token] for token in tokens)
    expected = {
        (rule, *match.span(1), *match.span(match.lastindex))
        for rule, pattern in enumerate(PATTERNS.values())
        for start in range(len(text))
        if (match := re.compile(pattern).match(text, start))
    }
    rule, bounds = find_matches(
        RuleTable(list(PATTERNS)), np.array([kinds().numbers[each] for each in tokens])
    )
    assert sorted(zip(rule.tolist(), *bounds.tolist(), strict=True)) == sorted(expected)


@pytest.mark.parametrize("op", EDA_OPERATIONS)
def test_every_rule_can_match_and_has_the_brackets_of_its_operation(op):
    table = rules_of(op)
    assert table.takes.any(axis=1).all()
    for rule in table.rules:
        assert len(rule.brackets) == (4 if op == "rs" else 2)
        assert (rule.brackets[0] == rule.brackets[1]) == (op == "ri") or op == "rs"
        assert all(rule.texts) == (op != "rd")


def test_no_deletion_takes_a_number_or_a_negation():
    numbers_and_negations = kinds().members("NUMERAL|ORDINAL|one|:symbolic|:!")
    for rule in rules_of("rd").rules:
        for slot in rule.slots[slice(*rule.brackets)]:
            assert slot.looks_back or not (kinds().members(slot.members) & numbers_and_negations).any(), rule
