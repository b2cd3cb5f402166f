"""The options of `qa-aug` and `qa-train`.

Each command is a thin call of a public function, and each default is stated once, in its package. Both
packages load their modules on first use, so that --help answers at once.
"""

import atexit
import gc
import inspect
import io
import json
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import click

import augment
import trainer
from augment import AugmentError
from trainer import TrainerError
from trainer.extras import require_for
from trainer.model.tuning import tune_process

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Command(click.Command):
    """`defaults` names, as MODULE:NAME, the options classes and functions that state its defaults."""

    def __init__(self, *arguments: Any, defaults: Sequence[str] = (), **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._homes = [name.split(":") for name in defaults]

    def default_of(self, option: str) -> object:
        for module, name in self._homes:
            home = getattr(import_module(module), name)
            fields = getattr(home, "model_fields", None) or inspect.signature(home).parameters
            if option in fields:
                return fields[option].default
        return None


class Option(click.Option):
    """Shows the package's default in its help, and passes nothing on where the user gives nothing.

    `otherwise` describes a default that depends on the data, and may name constants of `trainer.options`.
    """

    def __init__(self, *arguments: Any, otherwise: str = "", **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._otherwise = otherwise

    def get_help_extra(self, ctx: click.Context) -> Any:
        default = ctx.command.default_of(str(self.name)) if isinstance(ctx.command, Command) else None
        if self.secondary_opts:
            default = (self.opts if default else self.secondary_opts)[0].lstrip("-")
        elif default is None and "{" in self._otherwise:
            default = self._otherwise.format_map(vars(import_module("trainer.options")))
        elif not isinstance(default, str | int | float) or self.is_flag:
            default = self._otherwise
        return super().get_help_extra(ctx) | ({} if default == "" else {"default": str(default)})


class Commands(click.Group):
    """Reports a user's mistake without a traceback."""

    command_class = Command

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


def keywords(options: dict[str, Any]) -> dict[str, Any]:
    """What the user set, as the command's function takes it."""
    given = {name: value for name, value in options.items() if value not in (None, (), {})}
    names = inspect.signature(augment.ReadOptions).parameters
    read = augment.ReadOptions(**{name: given.pop(name) for name in names if name in given})
    return given | {"read": read}


def show(result: Any, *, as_json: bool = False) -> None:
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    else:
        from rich.console import Console

        Console(highlight=False).print(result)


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


def augment_keywords(options: dict[str, Any]) -> dict[str, Any]:
    """A bare --alpha stands for every operation that has none of its own."""
    given = keywords(options)
    if (for_all := given.get("alpha", {}).pop("", None)) is not None:
        ops = augment.AugmentOptions(
            **{key: given[key] for key in ("ops", "preset") if key in given}
        ).op_names
        given["alpha"] = dict.fromkeys(ops, for_all) | given["alpha"]
    return given


def option(*names: str, **settings: Any) -> Decorator:
    return click.option(*names, cls=Option, **settings)


SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
data_argument = click.argument("data", nargs=-1, required=True)
out_folder = option("--out", required=True, metavar="DIR", help="The folder to write.")
overwrite = option("--overwrite", is_flag=True, help="Replace what an earlier run wrote there.")
seed = option("--seed", type=int, help="The same seed gives the same result.")
as_json = option("--json", "as_json", is_flag=True, help="Print one JSON object.")
reading = together(
    option("--column", "columns", multiple=True, callback=parse_columns, metavar="FIELD=NAME",
           help="Name a column, as in context=review. Repeatable."),
    option("--encoding", metavar="NAME", help="The encoding of text that is not UTF-8, such as cp1252."),
    option("--locate-by-question", is_flag=True,
           help="For answers with no offset, take the occurrence nearest to the question's words."),
    option("--offsets", metavar="UNIT",
           help="What start and end count, for answers that have no text: characters, utf16 or words. Add "
                "-inclusive where the end is the last one."),
    option("--blank-answers", type=click.Choice(["unanswerable", "unlabelled"]),
           otherwise="unanswerable, in a file that has answers", help="What a blank answer means."),
    option("--skip-invalid", is_flag=True, help="Leave out bad questions, and list them."),
)  # fmt: skip
unlabelled = option(
    "--unlabelled", multiple=True, metavar="DATA", help="Text from your field, without questions. Repeatable."
)
augmenting = together(
    option("--n-aug", type=int, help="Copies of each passage."),
    option("--ops", otherwise="the preset's",
           help="sr, ri, rs, rd: synonym replacement; random insertion, swap, deletion. Also: entity, "
                "distract, crop, move, reword, typo, cloze, absent, decoy, spoken."),
    option("--alpha", multiple=True, callback=parse_alpha, metavar="[OP=]SHARE",
           help="The share of words to change, for all operations or for one. Repeatable."),
    option("--preset", type=click.Choice(["default", "paper", "robust"]),
           help="default keeps the text natural, and paper follows the paper exactly. robust adds wrong "
                "passages, misleading sentences and spoken questions."),
    unlabelled,
    seed,
    option("--lang", help="The passages' language, as a spaCy code."),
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
    # At exit Python would search every object for cycles, which takes a twentieth of a small run.
    atexit.register(gc.freeze)


@qa_aug.command(
    defaults=["augment:AugmentOptions", "augment:generate"],
    epilog=example("qa-aug generate train.json --out corpus --n-aug 8 --alpha sr=0.3"),
)
@together(data_argument, out_folder, augmenting)
@option("--originals/--no-originals", default=None, help="Write the original questions too.")
@option("--workers", type=int, otherwise="by the size of the data", help="Processes to use.")
@option("--ray", metavar="ADDRESS", help="Run on this Ray cluster.")
@together(reading, overwrite)
def generate(data: Sequence[str], out: str, **options: Any) -> None:
    """Write a corpus of the questions and changed copies of their passages."""
    show(augment.generate(data, out, progress=True, **augment_keywords(options)))


@qa_aug.command(
    defaults=["augment:AugmentOptions", "augment:preview"],
    epilog=example("qa-aug preview train.json --ops sr --alpha 0.3"),
)
@together(data_argument, option("--passages", type=int, help="Passages to show."), augmenting, reading)
def preview(data: Sequence[str], **options: Any) -> None:
    """Show the edits that generate would make, and write nothing."""
    given = augment_keywords(options)
    own = {name: given.pop(name) for name in ("passages", "unlabelled", "read") if name in given}
    show(augment.preview(data, options=augment.AugmentOptions(**given), **own))


@qa_aug.command(epilog=example("qa-aug validate reviews.csv --column context=review"))
@together(data_argument, reading, as_json)
def validate(data: Sequence[str], as_json: bool, **options: Any) -> None:
    """List counts, repairs and problems. Exits with 1 where there are problems."""
    result = augment.validate(data, **keywords(options))
    show(result, as_json=as_json)
    sys.exit(0 if result.ok else 1)


@qa_aug.command(epilog=example("qa-aug convert export.xlsx --out train.json --to squad"))
@together(data_argument, option("--out", required=True, metavar="PATH", help="The file or corpus to write."))
@option("--to", type=click.Choice(["parquet", "squad", "jsonl", "mrqa"]), otherwise="by PATH's suffix")
@together(reading, overwrite)
def convert(data: Sequence[str], out: str, **options: Any) -> None:
    """Check the data and write it in another format. Parquet is written as a corpus folder."""
    show(augment.convert(data, out, **keywords(options)))


@qa_aug.command(
    defaults=["augment:split"], epilog=example("qa-aug split labelled.csv --out parts --val 0.2 --test 0.2")
)
@together(data_argument, out_folder)
@option("--val", type=float, help="The share of questions for validation.")
@option("--test", type=float, help="The share of questions for testing.")
@option("--by", type=click.Choice(["passage", "title"]), help="What stays on one side.")
@together(seed, reading, overwrite)
def split(data: Sequence[str], out: str, **options: Any) -> None:
    """Divide the data into corpora that share no passage."""
    show(augment.split(data, out, **keywords(options)))


@qa_aug.command(epilog=example("qa-aug report corpus --out report.html"))
@click.argument("corpus")
@together(option("--out", required=True, metavar="FILE.html", help="The page to write."), overwrite)
def report(corpus: str, out: str, overwrite: bool) -> None:
    """Describe a corpus in one self-contained HTML page."""
    click.echo(f"Wrote {augment.report(corpus, out, overwrite=overwrite)}.")


@qa_aug.command(epilog=example("qa-aug lexicon --wordnet ~/nltk_data --out lexicon"))
@option("--out", required=True, type=click.Path(path_type=Path), help="Where to write the table.")
@option("--wordnet", type=click.Path(path_type=Path), otherwise="NLTK's", help="WordNet 3.0's folder.")
def lexicon(out: Path, wordnet: Path | None) -> None:
    """Rebuild the packaged English synonym table from WordNet."""
    show(augment.build_lexicon(out, wordnet))


def train_with(stage: Callable[..., Any], options: dict[str, Any]) -> None:
    # Under torchrun every process gets here, and only the first reports.
    is_first = os.environ.get("RANK", "0") == "0"
    result = stage(progress=is_first, **keywords(options))
    if is_first:
        show(result)


def data_option(name: str, help: str, *, required: bool = True) -> Decorator:
    return option(name, required=required, multiple=True, metavar="DATA", help=f"{help} Repeatable.")


def model_option(note: str = "", **settings: Any) -> Decorator:
    return option(
        "--model", metavar="NAME", help=f"A folder or a Hugging Face name. {note}".strip(), **settings
    )


language = option("--lang", metavar="CODE", help="Score by MLQA's rules for this language.")
running = together(
    option("--max-length", type=int, otherwise="the model's, or {MAX_LENGTH}", help="Tokens in a window."),
    option("--precision", type=click.Choice(["auto", "bf16", "fp16", "fp32"]),
           help="auto takes half precision where the hardware has it."),
    option("--device", metavar="NAME", help="cpu, cuda, cuda:1 or mps."),
)  # fmt: skip
no_answer = option("--no-answer", metavar="never|THRESHOLD", otherwise="as tuned in training",
                   help="Abstain where giving no answer leads the best span by more than this.")  # fmt: skip
precision_target = option("--precision-target", type=float, metavar="SHARE",
                          help="Abstain so that this share of the answers is right, as in 0.9.")  # fmt: skip
answering = together(
    running,
    option("--overlap", type=int, otherwise="{OVERLAP}", help="Tokens that neighbouring windows share."),
    option("--min-answer-tokens", type=int, help="2 matches the paper's decoder."),
    option("--max-answer-tokens", type=int,
           otherwise="from the training answers, {MAX_ANSWER_TOKENS} at least"),
    no_answer,
    option("--decoder", type=click.Choice(["likeliest", "consensus"]), otherwise="the model's, or {DECODER}",
           help="consensus aims at F1, not exact match."),
    option("--tidy", type=bool, otherwise="the model's, or false",
           help="Mend dictated questions: their self-corrections, capital and question mark."),
)  # fmt: skip
training = together(
    data_option("--val", "The questions that choose the checkpoint."),
    out_folder,
    seed,
    option("--epochs", type=int, otherwise="{FEWEST_EPOCHS} to {MOST_EPOCHS}, more for less data"),
    option("--batch-size", type=int, help="Windows a step, in all."),
    option("--learning-rate", type=float),
    option("--warmup", type=float, help="The share of steps over which the rate rises."),
    option("--schedule", type=click.Choice(["linear", "constant"]), help="linear falls to 0."),
    option("--max-grad-norm", type=float, help="0 turns clipping off."),
    option("--reinit-layers", type=int, help="Re-initialise this many last blocks."),
    option("--freeze-layers", type=int, help="Leave the embeddings and this many first blocks as they are."),
    option("--negative-windows", metavar="N|all",
           help="Windows without the answer, for each question and epoch."),
    option("--answers", type=click.Choice(["first", "every", "likeliest"]),
           help="Which of a question's answers to learn. likeliest is every one, each at the occurrence of "
                "its text that the model prefers."),
    option("--eval-every", type=int, otherwise="by their cost", help="Steps between validations."),
    option("--checkpoint-seconds", type=float, help="Time between checkpoints."),
    option("--allow-leaks", is_flag=True, help="Train on validation questions too."),
    answering, language, reading, overwrite,
)  # fmt: skip


@click.group(cls=Commands, context_settings=SETTINGS)
@click.version_option(package_name="qa-aug")
@click.pass_context
def qa_train(ctx: click.Context) -> None:
    """Train extractive QA readers, and tell with error bars what helped.

    DATA is a file in any format that qa-aug reads, a folder of files or a corpus.
    """
    if {"-h", "--help"}.isdisjoint(sys.argv):
        require_for(str(ctx.invoked_subcommand))
    tune_process()


generator = option("--generator", metavar="NAME", help="The model that writes questions.")
min_f1 = option("--min-f1", type=float, help="The F1 that the model must reach on a row.")
temperature = option("--temperature", type=float, help="Above 1 softens the model's scores.")


def train_command(settings: str, *lines: str, name: str | None = None) -> Decorator:
    """A command of qa-train, with the class in `trainer.options` that holds its defaults, and an example."""
    return qa_train.command(name, defaults=[f"trainer.options:{settings}"], epilog=example(*lines))


@train_command("AdaptOptions", "qa-train adapt --train labelled.csv --test test.csv --out reader")
@data_option("--train", "Your questions.")
@data_option("--val", "The questions that choose, in place of folds of --train.", required=False)
@data_option("--test", "Questions that are scored once, after every choice.", required=False)
@together(unlabelled, out_folder, model_option(otherwise="by the time and the hardware"))
@option("--minutes", type=float, help="The time for the whole run.")
@option(
    "--teacher", metavar="NAME|none", help="A stronger reader that teaches --model, on generated questions."
)
@together(generator, no_answer, precision_target, seed, running, language, as_json, reading, overwrite)
def adapt(as_json: bool, **options: Any) -> None:
    """Make the best reader for your questions in a given time, and show what it gained."""
    show(trainer.adapt(progress=True, **keywords(options)), as_json=as_json)


@train_command("TrainOptions", "qa-train baseline --train squad.json --val dev.json --out base")
@together(data_option("--train", "The source questions."), model_option(otherwise="{PAPER_MODEL}"), training)
def baseline(**options: Any) -> None:
    """Train a reader on a large source dataset."""
    train_with(trainer.baseline, options)


@train_command(
    "AdversarialOptions",
    "qa-train adversarial --source squad.json --target corpus --val val.json \\",
    "    --mode binary --out aligned",
)
@data_option("--source", "Labelled questions from other fields.")
@data_option("--target", "Questions from your field, with or without answers.")
@option("--mode", type=click.Choice(["binary", "multi"]), help="Two classes, or one a domain.")
@model_option(otherwise="{PAPER_MODEL}")
@option("--confusion-weight", type=float, help="The weight of the KL loss; 0 turns it off.")
@option("--wasserstein/--no-wasserstein", default=None, help="Clamp the discriminator's weights.")
@option("--mmd/--no-mmd", default=None, help="Add the maximum mean discrepancy loss.")
@option("--mmd-weight", type=float)
@option("--discriminator-rate", type=float)
@option("--sampling", type=click.Choice(["balanced", "pooled"]), help="pooled is the paper's.")
@training
def adversarial(**options: Any) -> None:
    """Train on source and target while hiding the domain from a discriminator."""
    train_with(trainer.adversarial, options)


@train_command("FinetuneOptions", "qa-train finetune --train corpus --val val.json --model base --out tuned")
@together(data_option("--train", "Your questions."), model_option(required=True), training)
def finetune(**options: Any) -> None:
    """Fit a reader to a small dataset from your field."""
    train_with(trainer.finetune, options)


@train_command("ValidationOptions", "qa-train average run1 run2 run3 --out mean")
@together(click.argument("models", nargs=-1, required=True), out_folder)
@data_option("--val", "Questions that score the mean and tune its no-answer threshold.", required=False)
@together(answering, language, reading, overwrite)
def average(**options: Any) -> None:
    """Average the weights of runs that began from the same model."""
    show(trainer.average(progress=True, **keywords(options)))


@train_command("ScoringOptions", "qa-train export reader --val val.json --out shipped")
@together(click.argument("model"), out_folder)
@data_option("--val", "Questions on which the export may lose 1 F1 at most.", required=False)
@together(language, as_json, reading, overwrite)
def export(as_json: bool, **options: Any) -> None:
    """Write a small, quick int8 ONNX model that answers without torch."""
    show(trainer.export(progress=True, **keywords(options)), as_json=as_json)


@train_command("FilterOptions", "qa-train filter corpus --model tuned --out filtered", name="filter")
@together(data_argument, model_option(required=True), out_folder, min_f1)
@together(answering, language, reading, overwrite)
def filter_copies(**options: Any) -> None:
    """Drop the copies that a reader can no longer answer."""
    show(trainer.filter_copies(progress=True, **keywords(options)))


@train_command("LabelOptions", "qa-train label corpus --model teacher --out taught")
@together(data_argument, model_option(required=True), out_folder, temperature, answering, reading, overwrite)
def label(**options: Any) -> None:
    """Add a teacher's scores to every question, so that training on them distils it."""
    show(trainer.label(progress=True, **keywords(options)))


@train_command(
    "AskOptions", "qa-train ask --train train.json --unlabelled manuals/ --model tuned --out asked"
)
@data_option("--train", "Your questions: they set the style, and their passages are asked about.")
@data_option("--held-out", "Validation and test data, whose text gets no questions.", required=False)
@together(unlabelled, model_option("It chooses and confirms the answers.", required=True), out_folder)
@option("--count", type=int, help="Questions to write, before the reader's check.")
@option("--lessons", type=int, help="Examples of your style that the generator learns from.")
@together(generator, min_f1, temperature, seed, answering, language, reading, overwrite)
def ask(**options: Any) -> None:
    """Write new, model-labelled questions for your passages."""
    show(trainer.ask(progress=True, **keywords(options)))


page = option("--report", metavar="FILE.html", help="Write a page that shows where the answers go wrong.")


@train_command("ValidationOptions", "qa-train evaluate test.json --model tuned --report errors.html")
@together(data_argument, model_option())
@option("--predictions", metavar="FILE", help="Score this .json, .csv or .parquet file instead of a model.")
@together(page, as_json, answering, precision_target, language, reading, overwrite)
def evaluate(as_json: bool, **options: Any) -> None:
    """Score a model or its predictions: F1 and exact match, overall and by domain."""
    show(trainer.evaluate(progress=True, **keywords(options)), as_json=as_json)


@train_command("StressOptions", "qa-train stress val.json --model tuned --report stress.html")
@together(data_argument, model_option(required=True))
@option("--sample", metavar="N|all", help="The number of questions to use.")
@option("--ops", otherwise="all but cloze", help="The operations to try, as in typo,decoy.")
@option("--lang", metavar="CODE", help="The data's language, for the operations and for scoring.")
@together(seed, page, as_json, answering, precision_target, reading, overwrite)
def stress(as_json: bool, **options: Any) -> None:
    """Score a model on changed copies of the questions, and among passages that lack the answer."""
    show(trainer.stress(progress=True, **keywords(options)), as_json=as_json)


@train_command("AnswerOptions", "qa-train predict questions.jsonl --model tuned --out answers.csv")
@together(data_argument, model_option(required=True))
@option("--out", required=True, metavar="FILE", help="A .json, .csv or .parquet file.")
@option("--details", is_flag=True, help="In a .csv, add each question, label, score and offsets.")
@together(answering, precision_target, reading, overwrite)
def predict(**options: Any) -> None:
    """Answer every question, and write the answers by id."""
    answers = trainer.predict(progress=True, **keywords(options))
    click.echo(f"Wrote {len(answers):,} answers to {options['out']}.")


@train_command(
    "ScoringOptions", "qa-train compare test.json --predictions base.json --predictions tuned.json"
)
@data_argument
@option("--predictions", multiple=True, required=True, metavar="FILE", help="Twice: first A, then B.")
@together(as_json, language, reading)
def compare(data: Sequence[str], predictions: Sequence[str], as_json: bool, **options: Any) -> None:
    """Say whether B is better than A, worse, or too close to tell."""
    if len(predictions) != 2:
        raise click.UsageError("Give --predictions twice: first A, then B.")
    first, second = predictions
    show(trainer.compare(data, first, second, progress=True, **keywords(options)), as_json=as_json)


@qa_train.command(epilog=example("qa-train run recipes/table2.toml --out runs/table2 --dry-run"))
@together(click.argument("recipe"), out_folder)
@option("--data-dir", metavar="DIR", help="Where the recipe's data lies, in place of its data_dir.")
@model_option("Replaces the recipe's starting model.")
@option("--dry-run", is_flag=True, help="List the steps and their size, and run nothing.")
def run(**options: Any) -> None:
    """Run an experiment over a grid of options and seeds. Finished steps are reused."""
    show(trainer.run(progress=True, **options))
