"""Turn DATA arguments into a list of files, each with its domain."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from augment.base.errors import AugmentError
from augment.base.files import URL, Location
from augment.base.output import LOCK, STAGING
from augment.base.terminal import printable
from augment.corpus import recognise as corpus
from augment.corpus.schema import MANIFEST, REJECTED

DATA_EXTENSIONS = re.compile(r"(\.(jsonl?|ndjson|[ct]sv|tab|txt|xls[xm]?|parquet|pq|arrow|gz))+$", re.I)
# The parts of one Hugging Face split are one domain.
PART_NUMBER = re.compile(r"-\d{5}-of-\d{5}(-[0-9a-f]+)?$")
# Hidden files, Office's lock files, the folders that macOS and Python leave, and a dataset's paperwork.
CLUTTER = re.compile(r"[.~]|__|(readme|licen[cs]e|notice|citation|changelog)(\.|$)|.*\.(py|ipynb)$", re.I)
# The words by which the Hugging Face Hub tells splits apart, in a file's or a folder's name.
SPLIT_NAME = re.compile(
    r"(?<![a-z])(train(ing)?|val(id(ation)?)?|dev|test(ing)?|eval(uation)?)(?![a-z])", re.I
)
MARKDOWN = re.compile(r"\.(md|markdown)(\.gz)?$", re.I)
PLAIN_TEXT = re.compile(r"\.(txt|text)(\.gz)?$", re.I)


@dataclass(frozen=True)
class Input:
    """One file to read.

    Attributes:
        named_after: The file itself, or the corpus or saved dataset that it is a part of.
        domain_is_given: Whether NAME=PATH named the domain, which then overrides even a corpus's own.
        sha256: The hash that the manifest gives, where the file is a corpus's shard.
        argument: The file or folder that the user named.
    """

    location: Location
    named_after: Location
    domain: str = ""
    domain_is_given: bool = False
    in_folder: bool = False
    sha256: str | None = None
    argument: Location | None = None

    @property
    def files(self) -> list[Location]:
        """The file itself and, for a shard, the manifest that vouches for it."""
        return [self.location, self.named_after / MANIFEST] if self.sha256 else [self.location]

    @property
    def is_prose(self) -> bool:
        return bool(PLAIN_TEXT.search(self.location.name) or MARKDOWN.search(self.location.name))

    @property
    def is_markdown_in_folder(self) -> bool:
        return self.in_folder and MARKDOWN.search(self.location.name) is not None


def find_inputs(
    data: Sequence[str | os.PathLike[str]],
    notes: list[str],
    *,
    prose: bool = False,
    every_split: bool = False,
) -> list[Input]:
    """Every file that `data` names, once, in a fixed order. What is passed over is told in `notes`.

    A folder that holds several splits of a dataset is refused, unless `every_split` is wanted.
    """
    arguments = [data] if isinstance(data, str | os.PathLike) else list(data)
    if not arguments:
        raise AugmentError("No input was given. Name a file, a folder of files or a corpus.")
    inputs: dict[object, Input] = {}
    for argument in arguments:
        name, location = _split_name(argument)
        found = _expand(location, notes, prose)
        if not every_split:
            _refuse_several_splits(location, found)
        for each in found:
            identity = (name, each.location.local_path or each.location.shown)
            # A folder that holds questions is not read for its prose, but a file that is named too is.
            if prose and not each.in_folder and identity in inputs and inputs[identity].in_folder:
                del inputs[identity]
            inputs.setdefault(
                identity, replace(each, domain=name, domain_is_given=bool(name), argument=location)
            )
    unnamed = (each for each in inputs.values() if not each.domain and not each.is_markdown_in_folder)
    domains = _name_domains({each.named_after for each in unnamed})
    return [
        replace(each, domain=each.domain or domains.get(each.named_after, "")) for each in inputs.values()
    ]


def named_after_argument(source: Input) -> Input:
    """A folder of documents is one domain, where each file of questions is one of its own."""
    if source.domain_is_given or not (source.in_folder and source.argument):
        return source
    return replace(source, domain=printable(source.argument.name))


def _split_name(argument: str | os.PathLike[str]) -> tuple[str, Location]:
    text = os.fspath(argument)
    name, _, path = text.partition("=")
    # A path such as lang=de/train.json is taken whole where it exists.
    if isinstance(argument, str) and name and path and not URL.match(text):
        whole = Location.parse(text)
        if not whole.exists():
            return printable(name), Location.parse(path)
    if not text:
        raise AugmentError("An input's path is empty. Name a file, a folder of files or a corpus.")
    return "", Location.parse(text)


def _expand(location: Location, notes: list[str], prose: bool) -> list[Input]:
    if location.exists() and not location.is_folder():
        return [Input(location, location)]
    if corpus.is_data_of_corpus(location):
        location = location.parent
    if corpus.is_corpus(location):
        beside = (child for child in location.children() if _is_data_beside_corpus(child.name))
        notes += [f"Passed over {file}, which lies in a corpus; name it to have it read." for file in beside]
        return _shards_of(location)

    corpora: list[Location] = []
    found = list(_walk(location, corpora, prose))
    # A corpus among data files, at any depth, was most likely made from them, and may be this run's output.
    if any(_may_be_data(each.location.name) or (prose and each.is_prose) for each in found):
        notes += [f"Passed over the corpus {folder}; name it to have it read." for folder in corpora]
    else:
        found += [shard for folder in corpora for shard in _shards_of(folder)]
    if found:
        return found
    if (location / LOCK).exists() or (location / STAGING).exists():
        raise corpus.unfinished(location)
    if location.exists():
        raise AugmentError(f"{location} holds no data files. Name a file, or a folder that has some.")
    raise AugmentError(f"{location}: there is no such file or folder. Check the path.")


def _refuse_several_splits(folder: Location, found: list[Input]) -> None:
    """Training must not get a test split unasked, nor scoring a training split, so the user has to choose."""
    if len(found) < 2:
        return
    is_dataset_dict = (folder / "dataset_dict.json").is_file()
    # Splits of one dataset agree up to the split's name, so train_times.csv and blood_test.csv are no pair.
    datasets: dict[str, dict[str, Location]] = defaultdict(dict)
    for each in found:
        name = each.named_after.path.removeprefix(f"{folder.path}/")
        if is_dataset_dict and not each.in_folder:
            datasets[""][name] = each.named_after
        elif _may_be_data(each.location.name) and not each.is_prose and (split := SPLIT_NAME.search(name)):
            start = name[: split.start()]
            rest = re.sub(r"/.*|(?<=-)\d{5}-of-.*", "", name[split.start() :])
            datasets[start][split[0].lower()] = folder / f"{start}{rest}{'*' if rest.endswith('-') else ''}"
    for splits in datasets.values():
        if len(splits) > 1:
            raise AugmentError(
                f"{folder} holds several splits, and reading them as one would mix training questions with "
                f"held-out ones. Name the one that you mean: {', '.join(map(str, splits.values()))}."
            )


def _walk(folder: Location, corpora: list[Location], prose: bool) -> Iterator[Input]:
    """Give the files in and below a folder, and add the corpora there to `corpora`."""
    if parts := _saved_dataset_parts(folder):
        yield from (Input(part, folder) for part in parts)
        return
    for child in folder.children():
        if CLUTTER.match(child.name):
            continue
        if not child.is_folder():
            if prose or not MARKDOWN.search(child.name):
                yield Input(child, child, in_folder=True)
        elif corpus.is_corpus(child):
            corpora.append(child)
        elif not child.holds(folder):  # A link to a folder above it could be followed for ever.
            yield from _walk(child, corpora, prose)


def _shards_of(folder: Location) -> list[Input]:
    return [Input(shard.location, folder, sha256=shard.sha256) for shard in corpus.list_shards(folder)]


def _is_data_beside_corpus(name: str) -> bool:
    return name not in (MANIFEST, REJECTED) and bool(DATA_EXTENSIONS.search(name)) and not CLUTTER.match(name)


def _may_be_data(name: str) -> bool:
    return "." not in name or DATA_EXTENSIONS.search(name) is not None


def _saved_dataset_parts(folder: Location) -> list[Location]:
    """The files of `datasets.Dataset.save_to_disk`, without the cache files that may lie beside them."""
    state = folder / "state.json"
    if not (state.is_file() and (folder / "dataset_info.json").is_file()):
        return []
    try:
        return [folder / entry["filename"] for entry in state.read_json()["_data_files"]]
    except (KeyError, TypeError):
        raise AugmentError(f"{state} is damaged. Save the dataset again with save_to_disk.") from None


def _name_domains(locations: set[Location]) -> dict[Location, str]:
    """Name each input after its file, with as many of its folders as it takes to tell namesakes apart."""
    namesakes: dict[str, dict[Location, tuple[str, ...]]] = defaultdict(dict)
    for location in locations:
        *folders, name = location.parts
        stem = PART_NUMBER.sub("", DATA_EXTENSIONS.sub("", MARKDOWN.sub("", name))) or name
        namesakes[stem][location] = (*folders, stem)

    domains: dict[Location, str] = {}
    for paths in namesakes.values():
        depth = 1
        while len({path[-depth:] for path in paths.values()}) < len(set(paths.values())):
            depth += 1
        domains |= {location: printable("/".join(path[-depth:])) for location, path in paths.items()}
    return domains
