"""Measure `adapt` behind a retriever, on clean questions, and on questions as people give them.

    python benchmarks/adapt.py DATA --out runs [--model NAME] [--minutes N] [DOMAIN...]

DATA holds domains/, search/ and conditions/, as docs/adapt-evidence.md describes. Every choice is made on a
domain's validation file. Finished domains are kept in --out, so the script can be repeated after a kill.
"""

import argparse
import json
import re
from pathlib import Path

import augment
import trainer
from trainer.model.tuning import tune_process
from trainer.scoring.compare import compare_scores

DOMAINS = ("amazon", "bioasq", "sleep", "policy", "grocery", "wiki")
CONDITIONS = ("clean", "typed", "spoken", "disfluent", "decoy")
# A quotation mark or a bracket may close in the middle of a sentence, and so may an initial's full stop.
SENTENCE_START = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.) +(?=\S)|(?<=[\"”)\]]) +(?=[A-Z])")


def adapt(data, domain, out, options):
    folder, search = data / "domains" / domain, data / "search" / f"{domain}.jsonl.gz"
    test = search if search.exists() else folder / "test.json.gz"
    given = {"val": folder / "val.json.gz", "test": test if test.exists() else None}
    result = trainer.adapt(folder / "train.json.gz", out=out / domain, progress=True, **given, **options)
    figures = result.to_dict()
    if domain in ("amazon", "bioasq", "policy"):
        # `adapt` tests on the search lists, or on as much of the test file as it has time for.
        figures["test_f1"] = trainer.evaluate(
            folder / "test.json.gz", model=result.path, no_answer="never"
        ).f1
    if domain == "wiki":
        figures["conditions"] = conditions(
            data / "conditions", options.get("model", figures["model"]), result.path
        )
    return figures


def conditions(folder, start, adapted):
    """Each set's F1 before and after, made to answer; and how often each reader answers on the news."""
    sets = {name: folder / f"{name}.json.gz" for name in CONDITIONS}
    sets["decoy, moved to the front"] = list(with_last_sentence_first(sets["decoy"]))
    figures = {}
    for name, data in sets.items():
        before, after = (trainer.evaluate(data, model=model, no_answer="never") for model in (start, adapted))
        figures[name] = compare_scores([before], [after]).overall.to_dict()
        if name in ("spoken", "disfluent"):
            tidied = trainer.evaluate(data, model=start, no_answer="never", tidy=True)
            figures[f"{name}, by --tidy alone"] = compare_scores([before], [tidied]).overall.to_dict()
    for name in ("news_answerable", "news_unanswerable"):
        rows = augment.read_table(folder / f"{name}.json.gz")[0]
        scores = [trainer.evaluate(rows, model=model, no_answer=0) for model in (start, adapted)]
        scores.append(trainer.evaluate(rows, model=adapted))
        figures[name] = [100 * float(each.answered.mean()) for each in scores]
    return figures


def with_last_sentence_first(path):
    for row in augment.read_table(path)[0].select(["id", "context", "question", "answers"]).to_pylist():
        context, answers = row["context"].rstrip(), row["answers"]
        gaps = list(SENTENCE_START.finditer(context))
        ends = (start + len(text) for text, start in zip(*answers.values(), strict=True))
        if gaps and max(ends) <= (gap := gaps[-1]).start():
            last = context[gap.end() :] + " "
            moved = answers | {"answer_start": [start + len(last) for start in answers["answer_start"]]}
            yield row | {"context": last + context[: gap.start()], "answers": moved}


def gain(interval):
    return "{mean:+.1f} [{low:.1f}, {high:.1f}]".format_map(interval)


def tables(results):
    yield "| domain | questions | search: start | plain | adapt | gain over plain | calibration error |"
    for domain, record in results.items():
        start, plain, ours = record["models"].values()
        if record["scored_on"] == "test" and "search" in ours:
            scores = " | ".join(f"{each['search']['score']:.1f}" for each in (start, plain, ours))
            rest = f"{gain(record['gains']['plain']['search'])} | {ours['calibration_error']:.3f}"
            yield f"| {domain} | {ours['search']['count']} | {scores} | {rest} |"
    yield "\n| domain | questions | F1: start | plain | adapt | gain over plain | whole test file | minutes |"
    for domain, record in results.items():
        scores = " | ".join(f"{each['f1']:.1f}" for each in record["models"].values())
        whole = f"{record['test_f1']:.1f}" if "test_f1" in record else ""
        rest = f"{gain(record['gains']['plain']['f1'])} | {whole} | {record['seconds'] / 60:.1f}"
        count = record["models"]["adapt"]["count"]
        yield f"| {domain} ({record['scored_on']}) | {count} | {scores} | {rest} |"
    for domain, record in results.items():
        yield " ".join(
            [f"\n{domain}: began from {record['model']}.", *record["recipe"], *record["fallbacks"]]
        )
    if record := results.get("grocery"):
        yield f"\ngrocery: never answering has an F1 of {record['silent_f1']:.1f}"
        for name, each in record["models"].items():
            kinds = (
                f"answerable {each['answerable']['f1']:.1f}, unanswerable {each['unanswerable']['f1']:.1f}"
            )
            f1 = "{:.1f} [{:.1f}, {:.1f}]".format(each["f1"], *each["f1_interval"])
            yield f"  {name}: F1 {f1}, {kinds}, answers {each['answered']:.0f}%"
    for name, each in results.get("wiki", {}).get("conditions", {}).items():
        if name.startswith("news"):
            yield "{}: answered {:.1f}% before, {:.1f}% after, {:.1f}% at its own threshold".format(
                name, *each
            )
        else:
            yield f"| {name} | {{count}} | {{f1_a:.1f}} | {{f1_b:.1f}} | {gain(each['f1'])} |".format_map(
                each
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("domains", nargs="*", default=DOMAINS)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model")
    parser.add_argument("--minutes", type=float)
    given = parser.parse_args()
    options = {name: value for name in ("model", "minutes") if (value := getattr(given, name))}
    tune_process()
    results = {}
    for domain in given.domains:
        path = given.out / f"{domain}.json"
        if not path.exists():
            figures = adapt(given.data, domain, given.out, options)
            path.write_text(json.dumps(figures, indent=1))
        results[domain] = json.loads(path.read_text())
    print(*tables(results), sep="\n")


if __name__ == "__main__":
    main()
