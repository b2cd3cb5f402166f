"""The options of `qa-aug` and `qa-train`. The only module that imports both packages.

Each command is a thin call of a public function. Both packages load their modules on first use, so that
--help answers at once.
"""

import io
import json
import os
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import augment
import trainer
from augment.base.errors import AugmentError
from trainer.data.corpus import is_corpus, refuse_to_replace
from trainer.errors import TrainerError

if TYPE_CHECKING:
    from trainer.data.loading import Part

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Commands(click.Group):
    """Reports a user's mistake without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        # A terminal that cannot show a character gets its escape.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (AugmentError, TrainerError, OSError) as error:
            from trainer.display import plain

            message = "\n".join(plain(line).plain for line in str(error).split("\n"))
            raise click.ClickException(message) from None
        except KeyboardInterrupt:
            click.echo("\nInterrupted. To resume generate or any training, repeat the command.", err=True)
            ctx.exit(130)


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def example(*lines: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Leave out what the user did not set, so that each default is stated once, in its package."""
    return {name: value for name, value in options.items() if value is not None}


def show(result: Any, *, as_json: bool = False, stderr: bool = False) -> None:
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    else:
        from rich.console import Console

        Console(stderr=stderr, highlight=False).print(result)


def parse_columns(_: click.Context, __: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    if bad := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{bad[0]!r} is not FIELD=NAME, such as context=review.")
    return dict(value.split("=", 1) for value in values)


def parse_alpha(_: click.Context, __: click.Parameter, values: Sequence[str]) -> dict[str, float]:
    """Each operation's alpha, with the one for all the others under the empty name."""
    parts = [part.rpartition("=") for value in values for part in value.split(",")]
    alphas = {op.strip(): click.FLOAT(number) for op, _, number in parts}
    if len(alphas) < len(parts):
        raise click.BadParameter("an operation has two values. Write decimals with a point, as in 0.1.")
    return alphas


def read_options(options: dict[str, Any]) -> "augment.ReadOptions":
    """Take the options of `reading` out of a command's."""
    names = ("columns", "encoding", "skip_invalid", "locate_by_question")
    return augment.ReadOptions(**{name: options.pop(name) for name in names})


def augment_options(options: dict[str, Any]) -> dict[str, Any]:
    ops = tuple(op.strip() for op in options["ops"].split(","))
    alphas = options["alpha"]
    alpha = (dict.fromkeys(ops, alphas.pop("")) if "" in alphas else {}) | alphas
    return options | {"ops": ops, "alpha": alpha}


option = click.option
SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 100}
data_argument = click.argument("data", nargs=-1, required=True)
out_folder = option("--out", required=True, metavar="DIR", help="The folder to write.")
overwrite = option("--overwrite", is_flag=True, help="Replace what an earlier run wrote there.")
seed = option("--seed", default=0, help="The same seed gives the same result.")
as_json = option("--json", "as_json", is_flag=True, help="Print one JSON object.")
reading = together(
    option("--column", "columns", multiple=True, callback=parse_columns, metavar="FIELD=NAME",
           help="Name a column, as in context=review. Repeatable."),
    option("--encoding", metavar="NAME", help="The encoding of text that is not UTF-8, such as cp1252."),
    option("--locate-by-question", is_flag=True,
           help="For answers with no offset, take the occurrence nearest to the question's words."),
    option("--skip-invalid", is_flag=True, help="Leave out bad questions, and list them."),
)  # fmt: skip
augmenting = together(
    option("--n-aug", default=4, help="Copies of each passage."),
    option("--ops", default="sr,ri,rs,rd",
           help="Synonym replacement; random insertion, swap, deletion. Also: entity, distract, crop, move, "
                "reword, typo, cloze."),
    option("--alpha", multiple=True, callback=parse_alpha, metavar="[OP=]SHARE",
           help="The share of words to change, for all operations or for one. Repeatable.  [default: 0.1]"),
    option("--preset", type=click.Choice(["default", "paper"]), default="default",
           help="Keep the text natural, or follow the paper exactly."),
    seed,
    option("--lang", default="en", help="The passages' language, as a spaCy code."),
    option("--synonyms", metavar="FILE", help="Your own synonyms."),
    option("--protect", metavar="FILE", help="Terms never to touch, one a line."),
    option("--tagger", metavar="MODEL", help="A spaCy pipeline for parts of speech and entities."),
)  # fmt: skip


@click.group(cls=Commands, context_settings=SETTINGS)
@click.version_option(package_name="qa-aug")
def qa_aug() -> None:
    """Turn a QA dataset into a larger corpus in which every answer offset is still right.

    DATA is a file, a folder of files or a corpus. NAME=PATH names its domain.
    """


@qa_aug.command(epilog=example("qa-aug generate train.json --out corpus --n-aug 8 --alpha sr=0.3"))
@together(data_argument, out_folder, augmenting)
@option("--originals/--no-originals", default=True, help="Write the original questions too.")
@option("--workers", type=int, help="Processes to use.  [default: by the size of the data]")
@option("--ray", metavar="ADDRESS", help="Run on this Ray cluster.")
@together(reading, overwrite)
def generate(data: Sequence[str], out: str, **options: Any) -> None:
    """Write a corpus of the questions and changed copies of their passages."""
    read = read_options(options)
    show(augment.generate(data, out, read=read, progress=True, **augment_options(options)))


@qa_aug.command(epilog=example("qa-aug preview train.json --ops sr --alpha 0.3"))
@together(data_argument, option("--passages", default=3, help="Passages to show."), augmenting, reading)
def preview(data: Sequence[str], passages: int, **options: Any) -> None:
    """Show the edits that generate would make, and write nothing."""
    read = read_options(options)
    settings = augment.AugmentOptions(**augment_options(options))
    show(augment.preview(data, options=settings, passages=passages, read=read))


@qa_aug.command(epilog=example("qa-aug validate reviews.csv --column context=review"))
@together(data_argument, reading, as_json)
def validate(data: Sequence[str], as_json: bool, **options: Any) -> None:
    """List counts, repairs and problems. Exits with 1 where there are problems."""
    result = augment.validate(data, read=read_options(options))
    show(result, as_json=as_json)
    sys.exit(0 if result.ok else 1)


@qa_aug.command(epilog=example("qa-aug convert export.xlsx --out train.json --to squad"))
@together(data_argument, option("--out", required=True, metavar="PATH", help="The file or corpus to write."))
@option("--to", type=click.Choice(["parquet", "squad", "jsonl", "mrqa"]), help="[default: by PATH's suffix]")
@together(reading, overwrite)
def convert(data: Sequence[str], out: str, **options: Any) -> None:
    """Check the data and write it in another format. Parquet is written as a corpus folder."""
    show(augment.convert(data, out, read=read_options(options), **options))


@qa_aug.command(epilog=example("qa-aug split labelled.csv --out parts --val 0.2 --test 0.2"))
@together(data_argument, out_folder)
@option("--val", default=0.2, help="The share of questions for validation.")
@option("--test", default=0.0, help="The share of questions for testing.")
@option("--by", type=click.Choice(["passage", "title"]), default="passage", help="What stays on one side.")
@together(seed, reading, overwrite)
def split(data: Sequence[str], out: str, **options: Any) -> None:
    """Divide the data into corpora that share no passage."""
    show(augment.split(data, out, read=read_options(options), **options))


@qa_aug.command(epilog=example("qa-aug report corpus --out report.html"))
@click.argument("corpus")
@together(option("--out", required=True, metavar="FILE.html", help="The page to write."), overwrite)
def report(corpus: str, out: str, overwrite: bool) -> None:
    """Describe a corpus in one self-contained HTML page."""
    click.echo(f"Wrote {augment.report(corpus, out, overwrite=overwrite)}.")


@qa_aug.command(epilog=example("qa-aug lexicon --wordnet ~/nltk_data --out lexicon"))
@option("--out", required=True, type=click.Path(path_type=Path), help="Where to write the table.")
@option("--wordnet", type=click.Path(path_type=Path), help="WordNet 3.0's folder.  [default: NLTK's]")
def lexicon(out: Path, wordnet: Path | None) -> None:
    """Rebuild the packaged English synonym table from WordNet."""
    show(augment.build_lexicon(out, wordnet))


def trainer_data(data: Sequence[str], read: "augment.ReadOptions", spare: str | None = None) -> "list[Part]":
    """The trainer opens corpora itself; the augmenter reads everything else and hands over a table.

    `spare` is about to be written, and must not be or hold an input.
    """
    parts: list[Part] = [path for path in data if is_corpus(Path(path))]
    if others := [path for path in data if path not in parts]:
        table, findings = augment.read_table(others, read)
        if spare:
            refuse_to_replace(findings.local_paths, spare)
        if findings.has_findings:
            show(findings, stderr=True)
        parts.append(table)
    return parts


def train_with(stage: str, inputs: Sequence[str], options: dict[str, Any]) -> None:
    data = read_inputs(options, *inputs)
    result = getattr(trainer, stage)(**data, progress=True, **given(options))
    # Under torchrun every process gets here.
    if os.environ.get("RANK", "0") == "0":
        show(result)


def data_option(name: str, help: str, *, required: bool = True) -> Decorator:
    return option(name, required=required, multiple=True, metavar="DATA", help=f"{help} Repeatable.")


def model_option(note: str = "", *, required: bool = False) -> Decorator:
    return option(
        "--model", required=required, metavar="NAME", help=f"A folder or a Hugging Face name.  {note}"
    )


PAPER_MODEL = "[default: distilbert/distilbert-base-uncased]"
language = option("--lang", metavar="CODE", help="Score by MLQA's rules for this language.")
max_length = option("--max-length", type=int, help="Tokens in a window.  [default: the model's, or 384]")
precision = option(
    "--precision", type=click.Choice(["auto", "bf16", "fp32"]), help="[default: bf16 where native]"
)
answering = together(
    max_length,
    option("--overlap", type=int, help="Tokens that neighbouring windows share.  [default: 128]"),
    option("--min-answer-tokens", type=int, help="2 matches the paper's decoder.  [default: 1]"),
    option("--max-answer-tokens", type=int, help="[default: from the training answers, 30 at least]"),
    option("--no-answer", metavar="never|THRESHOLD",
           help="Abstain where no answer leads by more than this.  [default: as tuned in training]"),
    option("--decoder", type=click.Choice(["likeliest", "consensus"]),
           help="consensus aims at F1, not exact match.  [default: the model's, or likeliest]"),
    precision,
)  # fmt: skip


def training(epochs: str = "3", batch_size: int = 16, rate: str = "3e-5") -> Decorator:
    return together(
        data_option("--val", "The questions that choose the checkpoint."),
        out_folder,
        seed,
        option("--epochs", type=int, help=f"[default: {epochs}]"),
        option("--batch-size", type=int, help=f"Windows a step, in all.  [default: {batch_size}]"),
        option("--learning-rate", type=float, help=f"[default: {rate}]"),
        option("--warmup", type=float, help="The share of steps over which the rate rises.  [default: 0]"),
        option("--schedule", type=click.Choice(["linear", "constant"]), help="[default: linear, down to 0]"),
        option("--max-grad-norm", type=float, help="0 turns clipping off.  [default: 1]"),
        option("--reinit-layers", type=int, help="Re-initialise this many last blocks.  [default: 0]"),
        option("--negative-windows", metavar="N|all",
               help="Windows without the answer, for each question and epoch.  [default: 2]"),
        option("--answers", type=click.Choice(["first", "every", "likeliest"]),
               help="Which of a question's answers to learn. likeliest is every one, each at the "
                    "occurrence of its text that the model prefers.  [default: first]"),
        option("--eval-every", type=int, help="Steps between validations.  [default: by their cost]"),
        option("--checkpoint-seconds", type=float, help="Time between checkpoints.  [default: 120]"),
        option("--allow-leaks", is_flag=True, help="Train on validation questions too."),
        answering, language, reading, overwrite,
    )  # fmt: skip


@click.group(cls=Commands, context_settings=SETTINGS)
@click.version_option(package_name="qa-aug")
def qa_train() -> None:
    """Train extractive QA readers, and tell with error bars what helped.

    DATA is a file in any format that qa-aug reads, a folder of files or a corpus.
    """
    wants_help = not {"-h", "--help"}.isdisjoint(sys.argv)
    if not wants_help and not all(map(find_spec, ("torch", "transformers", "accelerate", "matplotlib"))):
        raise click.ClickException('qa-train needs the train extra: pip install "qa-aug[train]"')


unlabelled = option(
    "--unlabelled", multiple=True, metavar="DATA", help="Text from your field, without questions. Repeatable."
)
generator = option(
    "--generator", metavar="NAME", help="The model that writes questions.  [default: google/flan-t5-base]"
)


def read_inputs(options: dict[str, Any], *names: str, spare: str | None = None) -> dict[str, Any]:
    """Take the options of `reading` and the named inputs out of a command's, and read those given."""
    read = read_options(options)
    paths = {name: value for name in names if (value := options.pop(name))}
    return {
        name: unlabelled_text(value, read, spare)
        if name == "unlabelled"
        else trainer_data(value, read, spare)
        for name, value in paths.items()
    }


def unlabelled_text(data: Sequence[str], read: "augment.ReadOptions", spare: str | None) -> Any:
    if spare:
        refuse_to_replace([Path(path.rpartition("=")[2]) for path in data], spare)
    return augment.read_passages(data, read.for_passages)


@qa_train.command(epilog=example("qa-train adapt --train labelled.csv --test test.csv --out reader"))
@data_option("--train", "Your questions.")
@data_option("--val", "The questions that choose.  [default: a fifth of --train]", required=False)
@data_option("--test", "Questions that are scored once, after every choice.", required=False)
@together(unlabelled, out_folder, model_option("[default: by the time and the hardware]"))
@option("--minutes", type=float, help="The time for the whole run.  [default: 45]")
@option(
    "--teacher",
    metavar="NAME|none",
    help="Teaches a smaller --model.  [default: deepset/roberta-base-squad2]",
)
@together(generator, seed, max_length, precision, language, as_json, reading, overwrite)
def adapt(as_json: bool, **options: Any) -> None:
    """Make the best reader for your questions in a given time, and show what it gained."""
    data = read_inputs(options, "train", "val", "test", "unlabelled")
    show(trainer.adapt(**data, write=augment.write_table, progress=True, **given(options)), as_json=as_json)


@qa_train.command(epilog=example("qa-train baseline --train squad.json --val dev.json --out base"))
@together(data_option("--train", "The source questions."), model_option(PAPER_MODEL), training())
def baseline(**options: Any) -> None:
    """Train a reader on a large source dataset."""
    train_with("baseline", ("train", "val"), options)


@qa_train.command(
    epilog=example("qa-train adversarial --source squad.json --target corpus --val val.json \\",
                   "    --mode binary --out aligned")
)  # fmt: skip
@data_option("--source", "Labelled questions from other fields.")
@data_option("--target", "Questions from your field, with or without answers.")
@option(
    "--mode", type=click.Choice(["binary", "multi"]), default="binary", help="Two classes, or one a domain."
)
@model_option(PAPER_MODEL)
@option("--confusion-weight", type=float, help="The weight of the KL loss; 0 turns it off.  [default: 0.01]")
@option("--wasserstein/--no-wasserstein", default=True, help="Clamp the discriminator's weights.")
@option("--mmd/--no-mmd", default=False, help="Add the maximum mean discrepancy loss.")
@option("--mmd-weight", type=float, help="[default: 0.1]")
@option("--discriminator-rate", type=float, help="[default: 5e-4]")
@option(
    "--sampling",
    type=click.Choice(["balanced", "pooled"]),
    help="pooled is the paper's.  [default: balanced]",
)
@training(batch_size=32, rate="5e-5")
def adversarial(**options: Any) -> None:
    """Train on source and target while hiding the domain from a discriminator."""
    train_with("adversarial", ("source", "target", "val"), options)


@qa_train.command(epilog=example("qa-train finetune --train corpus --val val.json --model base --out tuned"))
@data_option("--train", "Your questions.")
@together(model_option(required=True), training(epochs="2 to 8, more for less data"))
def finetune(**options: Any) -> None:
    """Fit a reader to a small dataset from your field."""
    train_with("finetune", ("train", "val"), options)


@qa_train.command(epilog=example("qa-train average run1 run2 run3 --out mean"))
@together(click.argument("models", nargs=-1, required=True), out_folder)
@data_option("--val", "Questions that score the mean and tune its no-answer threshold.", required=False)
@together(answering, language, reading, overwrite)
def average(models: Sequence[str], **options: Any) -> None:
    """Average the weights of runs that began from the same model."""
    show(trainer.average(models, **read_inputs(options, "val"), progress=True, **given(options)))


min_f1 = option("--min-f1", type=float, help="The F1 that the model must reach on a row.  [default: 50]")
temperature = option("--temperature", type=float, help="Above 1 softens the model's scores.  [default: 2]")


@qa_train.command("filter", epilog=example("qa-train filter corpus --model tuned --out filtered"))
@together(
    data_argument, model_option(required=True), out_folder, min_f1, answering, language, reading, overwrite
)
def filter_copies(**options: Any) -> None:
    """Drop the copies that a reader can no longer answer."""
    data = read_inputs(options, "data", spare=options["out"])
    show(trainer.filter_copies(**data, write=augment.write_table, progress=True, **given(options)))


@qa_train.command(epilog=example("qa-train label corpus --model teacher --out taught"))
@together(data_argument, model_option(required=True), out_folder, temperature, answering, reading, overwrite)
def label(**options: Any) -> None:
    """Add a teacher's scores to every question, so that training on them distils it."""
    data = read_inputs(options, "data", spare=options["out"])
    show(trainer.label(**data, write=augment.write_table, progress=True, **given(options)))


@qa_train.command(
    epilog=example("qa-train ask --train train.json --unlabelled manuals/ --model tuned --out asked")
)
@data_option("--train", "Your questions: they set the style, and their passages are asked about.")
@data_option("--held-out", "Validation and test data, whose text gets no questions.", required=False)
@together(unlabelled, model_option("It chooses and confirms the answers.", required=True), out_folder)
@option("--count", type=int, help="Questions to write, before the reader's check.  [default: 1000]")
@option("--lessons", type=int, help="Examples of your style that the generator learns from.  [default: 128]")
@together(generator, min_f1, temperature, seed, answering, language, reading, overwrite)
def ask(**options: Any) -> None:
    """Write new, model-labelled questions for your passages."""
    data = read_inputs(options, "train", "held_out", "unlabelled", spare=options["out"])
    show(trainer.ask(**data, write=augment.write_table, progress=True, **given(options)))


@qa_train.command(epilog=example("qa-train evaluate test.json --model tuned"))
@together(data_argument, model_option())
@option("--predictions", metavar="FILE", help="Score this .json, .csv or .parquet file instead of a model.")
@together(as_json, answering, language, reading)
def evaluate(data: Sequence[str], as_json: bool, **options: Any) -> None:
    """Score a model or its predictions: F1 and exact match, overall and by domain."""
    parts = trainer_data(data, read_options(options))
    show(trainer.evaluate(parts, progress=True, **given(options)), as_json=as_json)


@qa_train.command(epilog=example("qa-train predict questions.jsonl --model tuned --out answers.csv"))
@together(data_argument, model_option(required=True))
@option("--out", required=True, metavar="FILE", help="A .json, .csv or .parquet file.")
@together(answering, reading, overwrite)
def predict(data: Sequence[str], **options: Any) -> None:
    """Answer every question, and write the answers by id."""
    parts = trainer_data(data, read_options(options), spare=options["out"])
    answers = trainer.predict(parts, progress=True, **given(options))
    click.echo(f"Wrote {len(answers):,} answers to {options['out']}.")


@qa_train.command(
    epilog=example("qa-train compare test.json --predictions base.json --predictions tuned.json")
)
@data_argument
@option("--predictions", multiple=True, required=True, metavar="FILE", help="Twice: first A, then B.")
@together(as_json, language, reading)
def compare(data: Sequence[str], predictions: Sequence[str], as_json: bool, **options: Any) -> None:
    """Say whether B is better than A, worse, or too close to tell."""
    if len(predictions) != 2:
        raise click.UsageError("Give --predictions twice: first A, then B.")
    parts = trainer_data(data, read_options(options))
    show(trainer.compare(parts, predictions[0], predictions[1], **options), as_json=as_json)


@qa_train.command(epilog=example("qa-train run recipes/table2.toml --out runs/table2 --dry-run"))
@together(click.argument("recipe"), out_folder)
@option("--data-dir", metavar="DIR", help="Where the recipe's data lies, in place of its data_dir.")
@model_option("Replaces the recipe's starting model.")
@option("--dry-run", is_flag=True, help="List the steps and their size, and run nothing.")
def run(recipe: str, **options: Any) -> None:
    """Run an experiment over a grid of options and seeds. Finished steps are reused."""

    def read(paths: Sequence[str]) -> "list[Part]":
        return trainer_data(paths, augment.ReadOptions())

    augmenter: dict[str, Any] = {"augment": augment.generate, "check_augment": augment.check_options}
    show(trainer.run(recipe, read=read, write=augment.write_table, progress=True, **augmenter, **options))
