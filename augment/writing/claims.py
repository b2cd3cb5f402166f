"""Decide whether a run may write a corpus to a folder. It replaces only what qa-aug wrote, never an input."""

from augment.base.errors import AugmentError
from augment.base.files import Location
from augment.base.output import STAGING, refuse_to_replace
from augment.base.terminal import printable
from augment.corpus.recognise import find_manifest, has_our_shards, is_training_run, refuse_inside_corpus
from augment.corpus.schema import DATA_DIR, MANIFEST, PRODUCT, REJECTED, SHARD_NAME, UNFINISHED_DIR
from augment.reading import ReadReport
from augment.writing.manifest import Json, differences

# The names that a corpus takes in its folder. The manifest is last, since its arrival finishes the corpus.
CORPUS_NAMES = (DATA_DIR, REJECTED, MANIFEST)
PLAN = "plan.json"


def files_read(report: ReadReport) -> list[Location]:
    return list(dict.fromkeys(file for source in report.sources for file in source.files))


def check_place(folder: Location, report: ReadReport) -> None:
    """Refuse a place that no option makes fit for a corpus."""
    if file := next(filter(Location.is_file, (folder, folder.parent)), None):
        raise AugmentError(f"{file} is a file, and a corpus is a folder. Choose another --out.")
    if is_training_run(folder):
        raise _in_the_way(folder, ["an unfinished run of qa-train"])
    refuse_to_replace(
        [folder / name for name in (*CORPUS_NAMES, UNFINISHED_DIR, STAGING)], files_read(report)
    )
    refuse_inside_corpus(folder)
    in_folders = [(each.argument, each.location) for each in report.sources if each.argument != each.location]
    for named, file in in_folders if folder.exists() else ():
        if named and folder.holds(file) and named.holds(folder):
            raise AugmentError(
                f"{folder} holds an input, {file}. A corpus there would be read in place of the folder's own "
                "files. Choose another --out."
            )


def check_claim(folder: Location, plan: Json, *, overwrite: bool, may_repeat: bool) -> None:
    """Refuse a folder that is not this run's to write. With `may_repeat`, the same plan's corpus is."""
    earlier = find_manifest(folder) or (folder / UNFINISHED_DIR / PLAN).read_json()
    if not isinstance(made_by := earlier.get("made_by"), dict) or made_by.get("name") != PRODUCT:
        earlier = {}
    has_lost_manifest = not earlier and has_our_shards(folder)
    names = [child.name for child in folder.children() if not child.name.startswith(".")]
    if (folder / DATA_DIR).is_folder() and not (folder / DATA_DIR).children():
        names.remove(DATA_DIR)

    foreign = set(names) & set(CORPUS_NAMES)
    if earlier or has_lost_manifest:
        wrote_rejected = has_lost_manifest or earlier.get("rejected_count")
        foreign -= {DATA_DIR, MANIFEST, REJECTED} if wrote_rejected else {DATA_DIR, MANIFEST}
        in_data = (file.name for file in (folder / DATA_DIR).children())
        foreign |= {f"{DATA_DIR}/{name}" for name in in_data if not SHARD_NAME.fullmatch(name)}
    if foreign:
        raise _in_the_way(folder, sorted(foreign))

    if overwrite:
        return
    if has_lost_manifest:
        raise AugmentError(
            f"{folder} holds shards whose {MANIFEST} is missing or damaged. Pass --overwrite to replace them."
        )
    if not earlier:
        if names:
            raise AugmentError(
                f"{folder} is not empty and is not a corpus. Choose another --out, or pass --overwrite "
                "to write beside its files, which will be left as they are."
            )
    elif changes := differences(earlier, plan):
        raise AugmentError(
            f"{folder} holds another run's corpus: {printable('; '.join(changes))}. "
            "Choose another --out, or pass --overwrite to replace it."
        )
    elif not may_repeat:
        raise AugmentError(f"{folder} already holds a corpus. Pass --overwrite to replace it.")


def _in_the_way(folder: Location, names: list[str]) -> AugmentError:
    return AugmentError(
        f"{folder} holds {printable(', '.join(names[:5]))}, which qa-aug did not write and will not replace. "
        "Move that away, or choose another --out."
    )
