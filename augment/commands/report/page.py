"""Gather what the page shows, and write it."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

from augment.base.errors import AugmentError
from augment.base.files import Location
from augment.base.output import replacing_file
from augment.commands.rendering import render_page
from augment.commands.report.comparing import make_example
from augment.commands.report.histograms import CHART_HEIGHT, CHART_WIDTH
from augment.commands.report.survey import Survey
from augment.corpus.recognise import is_corpus, read_manifest, refuse_inside_corpus
from augment.corpus.schema import ORIGINAL
from augment.options import OPERATIONS
from augment.reading import open_source
from augment.writing.claims import files_read
from augment.writing.manifest import all_repairs

SHOWN_REPAIRS = 200


def report(corpus: str | os.PathLike[str], out: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
    """Write one HTML page on a corpus: counts, plots, repairs, and a sample of originals beside copies.

    >>> report("corpus", "report.html")
    """
    folder, target = Location.parse(corpus), Location.parse(out)
    if not is_corpus(folder):
        raise AugmentError(f"{folder} is not a corpus. Name a folder that generate, convert or split wrote.")
    manifest = read_manifest(folder)
    refuse_inside_corpus(target)
    with (
        open_source(corpus) as source,
        replacing_file(target, files_read(source.report), overwrite=overwrite) as output,
    ):
        # The manifest tells of all the inputs, of which a split's part holds only some questions.
        changed_ids = {entry["id"] for entry in (*all_repairs(manifest), *manifest.get("renamed_ids", []))}
        page = _render(folder.name, manifest, Survey(source.batches(shared_contexts=True), changed_ids))
        output.write(output.new / output.target.name, page.encode())
    return Path(out)


def _render(name: str, manifest: dict[str, Any], survey: Survey) -> str:
    by_op: Counter[str] = sum(survey.by_domain_and_op.values(), Counter())
    repairs = [repair for repair in all_repairs(manifest) if repair["id"] in survey.found_ids]
    return render_page(
        __package__,
        name=name,
        passages=survey.original_passages,
        originals=survey.by_series_and_kind["originals"],
        copies=survey.by_series_and_kind["copies"],
        by_domain=sorted(survey.by_domain_and_op.items()),
        by_op={op: by_op[op] for op in sorted(by_op, key=lambda op: (op != ORIGINAL, op))},
        op_names={name: op.description for name, op in OPERATIONS.items()},
        charts=[histogram.chart() for histogram in survey.histograms],
        chart_width=CHART_WIDTH,
        chart_height=CHART_HEIGHT,
        examples=[make_example(family) for family in survey.sample],
        repairs=repairs[:SHOWN_REPAIRS],
        repair_counts=Counter(repair["kind"] for repair in repairs),
        renamed_ids=sum(entry["id"] in survey.found_ids for entry in manifest.get("renamed_ids", [])),
        rejected=manifest.get("rejected_count", 0),
        inputs=manifest.get("inputs", []),
        options={
            key: json.dumps(value, ensure_ascii=False) for key, value in manifest.get("options", {}).items()
        },
    )
