"""Draw copies from each operation beyond EDA, as sheets from which a judge can tell if each label is right.

    python benchmarks/label_sheets.py reviews.json wiki.json --out sheets [--seed 0] [--ops cloze,entity]

Each sheet, OUT/OP.md, has 50 copies from different passages, spread evenly over the files. The table that is
printed gives the share of the files' questions that each operation copies, so that an operation cannot look
safe by doing nothing. For `cloze` that is the share whose passage gets a new question, and for `reword` it
leaves out changes of only case, punctuation, articles and auxiliaries.
"""

import argparse
import random
import re
from difflib import SequenceMatcher
from itertools import chain, zip_longest
from pathlib import Path

import pyarrow.compute as pc

import augment
from augment.options import EDA_OPERATIONS, OPERATIONS

# A sheet shows this many words on each side of the answer and of each change, and fewer near the answer
# where it is the question that changed.
AROUND_ANSWER, AROUND_CHANGE, NEAR_ANSWER = 70, 10, 25
TRIVIAL = re.compile(r"\b(?:an?|the|is|are|was|were|do|does|did|of)\b|['’]s\b|\W")
LEGEND = """A label is wrong if the marked span does not answer the copy's question on the copy's passage, or
if a question marked unanswerable has an answer there. Go by the passage, and not by facts about the world.
The original is listed only where its question or answers differ. **Bold** is the answer, [-this-] was removed
from the original, {+this+} was added, and … stands for unchanged text."""


def marked_words(row: dict) -> list[str]:
    text = row["context"]
    for answer, start in zip(row["answers"]["text"][:1], row["answers"]["answer_start"], strict=False):
        text = f"{text[:start]}**{answer}**{text[start + len(answer) :]}"
    return text.split()


def shown_passage(original: dict, copy: dict) -> str:
    """Show the copy around its answer and its changes, or whole where the evidence may be anywhere."""
    words, op = marked_words(copy), copy["op"]
    if op in ("absent", "crop", "move"):
        return " ".join(words)
    marks = [place for place, word in enumerate(words) if "**" in word] or [0]
    reach = NEAR_ANSWER if op in ("reword", "spoken", "typo") else AROUND_ANSWER
    shown = set(range(marks[0] - reach, marks[-1] + reach))
    old = original["context"].split()
    changes = SequenceMatcher(None, old, copy["context"].split(), autojunk=False).get_opcodes()
    for _, first, stop, start, end in (change for change in changes if change[0] != "equal"):
        if start < end:
            words[start] = "{+" + words[start]
            words[end - 1] += "+}"
        if first < stop:
            place = min(start, len(words) - 1)
            words[place] = f"[-{' '.join(old[first:stop])}-] {words[place]}"
        if op != "typo":
            shown.update(range(start - AROUND_CHANGE, end + AROUND_CHANGE))
    return re.sub("(?:… )+…", "…", " ".join(w if place in shown else "…" for place, w in enumerate(words)))


def entry(number: int, file: str, original: dict, copy: dict) -> str:
    lines = [f"## {number}. {file}"]
    is_new = copy["source_id"] != original["id"]
    for name, row in [*([] if is_new else [("Original", original)]), ("Copy", copy)]:
        answers = " | ".join(dict.fromkeys(row["answers"]["text"])) or "(unanswerable)"
        lines.append(f"- {name}: {row['question']} → {answers}")
    if not is_new and lines[1].removeprefix("- Original") == lines[2].removeprefix("- Copy"):
        del lines[1]
    return "\n".join([*lines, f"- Passage: {shown_passage(original, copy)}"])


def copies_of(table, op: str, seed: int) -> tuple[list[tuple[dict, dict]], float]:
    """Return each copy after its original, and the share of the questions that were copied."""
    originals = table.to_pylist()
    by_id = {row["id"]: row for row in originals}
    by_passage = {row["passage_id"]: row for row in originals}
    copies = augment.Augmenter(ops=[op], seed=seed, originals=False)(table).to_pylist()
    pairs = [(by_id.get(copy["source_id"]) or by_passage[copy["passage_id"]], copy) for copy in copies]
    key = "passage_id" if OPERATIONS[op].makes_questions else "id"
    copied = {
        original[key]
        for original, copy in pairs
        if op != "reword"
        or TRIVIAL.sub("", original["question"].lower()) != TRIVIAL.sub("", copy["question"].lower())
    }
    return pairs, sum(row[key] in copied for row in originals) / len(originals)


def drawn(pairs: list[tuple[dict, dict]], rng: random.Random) -> list[tuple[dict, dict]]:
    """Return one copy of each passage, in a random order."""
    by_passage = {pair[0]["passage_id"]: pair for pair in rng.sample(pairs, len(pairs))}
    return rng.sample(list(by_passage.values()), len(by_passage))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--ops", default=",".join(op for op in OPERATIONS if op not in EDA_OPERATIONS))
    parser.add_argument("--copies", type=int, default=50, help="on each sheet")
    parser.add_argument("--passages", type=int, default=200, help="to take from each file")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    tables = {}
    for path in args.data:
        table, _ = augment.read_table(path)
        ids = sorted(set(table["passage_id"].to_pylist()))
        kept = random.Random(args.seed).sample(ids, min(len(ids), args.passages))
        tables[f"{path.parent.name}/{path.name.partition('.json')[0]}"] = table.filter(
            pc.field("passage_id").isin(kept)
        )
    args.out.mkdir(parents=True, exist_ok=True)
    print(f"| questions copied | {' | '.join(tables)} | mean |\n|{' --- |' * (len(tables) + 2)}")
    for op in args.ops.split(","):
        rng = random.Random(f"{args.seed}:{op}")
        by_file, shares = [], []
        for file, table in tables.items():
            pairs, share = copies_of(table, op, args.seed)
            by_file.append([(file, *pair) for pair in drawn(pairs, rng)])
            shares.append(share)
        chosen = [each for each in chain.from_iterable(zip_longest(*by_file)) if each][: args.copies]
        entries = [entry(number, *each) for number, each in enumerate(chosen, 1)]
        heading = f"# {op}: {OPERATIONS[op].description}"
        (args.out / f"{op}.md").write_text("\n\n".join([heading, LEGEND, *entries]) + "\n", encoding="utf-8")
        shares.append(sum(shares) / len(shares))
        print(f"| `{op}` | {' | '.join(f'{share:.0%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main()
