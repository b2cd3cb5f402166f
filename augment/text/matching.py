"""Find every match of every rule in a stream of tokens, all rules at once and one slot a step."""

import numpy as np

from augment.base.arrays import expand
from augment.lexicon.rules import RuleTable

# A run or a search stops after this many tokens, so that a huge list or table takes no huge time.
_LONGEST_RUN = 80


def find_matches(rules: RuleTable, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each match's rule, and four rows: the tokens before which its two brackets open and close.

    A rule with one bracket gives it twice. `kinds` must begin and end with the end of a passage.
    """
    rule, cursor = _attempts(rules, kinds)
    takes, width = rules.takes.ravel(), rules.takes.shape[1]
    attempt = np.arange(len(rule))
    # A row for each step, with the attempts that have come so far and the token that each has reached.
    trail = [(attempt, cursor)]
    all_rules, finished = rule, []
    for step in range(len(rules.row)):
        if step and not len(rule):
            break
        row, looks_back = rules.row[step].take(rule) * width, rules.looks_back[step].take(rule)
        matched = takes.take(row + kinds.take(cursor - looks_back, mode="clip"))
        cursor = cursor + (matched & ~looks_back)
        running = np.flatnonzero(matched & rules.repeats[step].take(rule))
        for _ in range(_LONGEST_RUN):
            if not len(running):
                break
            running = running[takes.take(row.take(running) + kinds.take(cursor.take(running), mode="clip"))]
            cursor[running] += 1
        alive = np.flatnonzero(matched | rules.optional[step].take(rule))
        attempt, rule, cursor = attempt[alive], rule[alive], cursor[alive]
        trail.append((attempt, cursor))
        is_done = rules.lengths.take(rule) == step + 1
        finished.append(attempt[is_done])
        attempt, rule, cursor = attempt[~is_done], rule[~is_done], cursor[~is_done]

    found = np.sort(np.concatenate(finished))
    steps = rules.brackets[:, all_rules[found]]
    bounds = np.empty_like(steps)
    for step, (attempt, cursor) in enumerate(trail):
        edge, match = np.nonzero(steps == step)
        bounds[edge, match] = cursor[np.searchsorted(attempt, found[match])]
    return all_rules[found], bounds


def _attempts(rules: RuleTable, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair each token with the rules that it anchors, and say where each such match would begin."""
    counts = np.diff(rules.first_of_kind)
    anchors = np.flatnonzero((counts > 0).take(kinds))
    kind = kinds[anchors]
    owner, rank = expand(counts.take(kind))
    rule = rules.rules_by_kind.take(rules.first_of_kind.take(kind).take(owner) + rank)
    anchors, distance = anchors.take(owner), rules.distance.take(rule)
    fixed, loose = np.flatnonzero((distance >= 0) & (distance <= anchors)), np.flatnonzero(distance < 0)
    found = _search_back(rules, kinds, rule[loose], anchors[loose] - 1)
    return np.append(rule[fixed], found & 0xFFFF), np.append(anchors[fixed] - distance[fixed], found >> 16)


def _search_back(rules: RuleTable, kinds: np.ndarray, rule: np.ndarray, cursor: np.ndarray) -> np.ndarray:
    """Walk back from anchors to each token that could start their rule. Give token and rule as one number."""
    found = [rule[:0]]
    while len(rule) and len(found) <= _LONGEST_RUN:
        kind = kinds.take(cursor, mode="clip")
        starts = rules.takes[rules.row[0].take(rule), kind] & (cursor >= 0)
        found.append(cursor[starts] << 16 | rule[starts])
        going = np.flatnonzero(rules.before_anchor[rule, kind])
        rule, cursor = rule[going], cursor[going] - 1
    ordered = np.sort(np.concatenate(found))
    return ordered[np.diff(ordered, prepend=-1) > 0]
