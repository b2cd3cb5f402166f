import csv
import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import trainer
from tests.tiny import toy
from trainer.errors import TrainerError
from trainer.experiments.recipe import read_recipe
from trainer.training.loop import Loop

RECIPES = sorted((Path(__file__).parents[3] / "recipes").glob("*.toml"))
ADAPT_RECIPES = sorted((RECIPES[0].parent / "adapt").glob("*.toml"))
CHAIN = """
seeds = [0, 1]
data = { source = "indomain_train", target = "oodomain_train", val = "indomain_val", test = "oodomain_val" }
training = { val = "val", epochs = 1 }
steps.copies = { do = "augment", data = "target", ops = ["rs"], grid.n_aug = [1, 2] }
steps.base = { do = "baseline", train = "source" }
steps.tuned = { do = "finetune", model = "base", train = "copies" }
evaluate = { data = "test", reference = "base" }
"""


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    parts = {"indomain_train": ("farm", 0), "indomain_val": ("farm", 1)}
    parts |= {"oodomain_train": ("city", 0), "oodomain_val": ("city", 1)}
    for name, (domain, seed) in parts.items():
        (root / name).mkdir()
        pq.write_table(toy(3, seed, domain, filler=12), root / name / f"{domain}.parquet")
    return root


@pytest.fixture
def run(tiny_model, data_dir, tmp_path):
    def run(text, **options):
        (tmp_path / "recipe.toml").write_text(text)
        options = {"model": str(tiny_model), "data_dir": data_dir} | options
        return trainer.run(tmp_path / "recipe.toml", out=tmp_path / "out", **options)

    return run


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.stem)
def test_every_recipe_runs_end_to_end(recipe, run):
    summary = run(recipe.read_text().replace("seeds = [0, 1, 2]", "seeds = [0]"))
    with (summary.out / "results.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {row["model"] for row in rows} == set(summary.by_label)
    assert {row["min_answer_tokens"] for row in rows} == {"1", "2"}
    assert ("†" in (summary.out / "results.md").read_text()) == (recipe.stem != "reduced")
    expected = {"learning_curves.png"}
    expected |= {f"f1_by_{key}.png" for key in ("alpha", "n_aug") if f"grid.{key}" in recipe.read_text()}
    expected |= {"domain_features.png"} if "adversarial" in recipe.read_text() else set()
    assert {path.name for path in summary.out.glob("*.png")} == expected


def test_steps_in_which_models_make_data_and_are_averaged(run, tiny_generator, trained_model):
    text = f"""
        data = {{ train = "indomain_train", val = "indomain_val", test = "oodomain_val" }}
        training = {{ val = "val", epochs = 1, lang = "de" }}
        steps.copies = {{ do = "augment", data = "train", ops = ["rs"], n_aug = 1 }}
        steps.sound = {{ do = "filter", data = "copies" }}
        steps.taught = {{ do = "label", data = "sound" }}
        steps.asked = {{ do = "ask", train = "train", generator = '{tiny_generator}', count = 8, min_f1 = 0 }}
        steps.one = {{ do = "finetune", train = ["taught", "asked"] }}
        steps.two = {{ do = "finetune", train = ["taught", "asked"], replica = 1 }}
        steps.mean = {{ do = "average", models = ["one", "two"], decoder = "consensus" }}
        evaluate = {{ data = "test", reference = "one" }}
    """
    summary = run(text, model=str(trained_model))
    one, two, mean = summary.outcomes
    assert one.training.record["train"]["farm"] > 6
    assert one.training.log != two.training.log
    assert mean.job.options == {"lang": "de", "decoder": "consensus"}
    assert (summary.out / "learning_curves.png").exists()


def test_a_step_asks_about_unlabelled_passages(run, trained_model, tiny_generator):
    options = f"generator = '{tiny_generator}', count = 48, min_f1 = 0"
    text = f"""
        data = {{ train = "indomain_train", text = "oodomain_train", test = "indomain_val" }}
        training = {{ val = "test", epochs = 1 }}
        steps.asked = {{ do = "ask", train = "train", unlabelled = "text", {options} }}
        steps.tuned = {{ do = "finetune", train = "asked" }}
        evaluate = {{ data = "test", reference = "tuned" }}
    """
    [tuned] = run(text, model=str(trained_model)).outcomes
    assert tuned.training.record["train"].keys() == {"farm", "city"}


def test_steps_that_give_the_same_inputs_other_roles_are_not_taken_for_each_other(run):
    def key(step):
        text = CHAIN.replace("steps.base", f"steps.other = {{ {step} }}\nsteps.base")
        jobs = run(text, dry_run=True).jobs
        return next(job.key for job in jobs if job.step == "other")

    aligned = 'do = "adversarial", source = {}, target = {}'.format
    assert key(aligned(["source", "target"], ["val"])) != key(aligned(["source"], ["target", "val"]))
    asked = 'do = "ask", train = '
    assert key(f'{asked}["source", "target"]') != key(f'{asked}"source", unlabelled = "target"')


@pytest.mark.parametrize("recipe", ADAPT_RECIPES, ids=lambda path: path.stem)
def test_the_recipes_behind_adapt_plan_every_step(recipe, run, tmp_path):
    text = recipe.read_text().replace(".json.gz", ".parquet")
    for seed, entry in enumerate(read_recipe(recipe).data.values()):
        path = tmp_path / entry.paths.replace(".json.gz", ".parquet")
        path.parent.mkdir(exist_ok=True)
        pq.write_table(toy(3, seed), path)
    jobs = run(text, data_dir=tmp_path, dry_run=True).jobs
    assert {job.step for job in jobs} == read_recipe(recipe).steps.keys()


def test_a_dry_run_lists_the_grid_and_writes_nothing(run, tmp_path):
    labels = ["copies[n_aug=1]", "copies[n_aug=2]", "base", "tuned[n_aug=1]", "tuned[n_aug=2]"]
    jobs = run(CHAIN, dry_run=True).jobs
    assert [(job.label, job.seed) for job in jobs] == [(label, seed) for seed in (0, 1) for label in labels]
    assert len({job.key for job in jobs}) == 10
    assert not (tmp_path / "out").exists()


def test_only_what_changed_is_trained_again(run, data_dir, tmp_path, monkeypatch):
    trained, loop = [], Loop.run
    monkeypatch.setattr(Loop, "run", lambda *args: trained.append(1) or loop(*args))

    def trainings(text, **options):
        trained.clear()
        run(text, **options)
        return len(trained)

    assert trainings(CHAIN) == 6
    moved = shutil.copytree(data_dir, tmp_path / "moved")
    assert trainings(CHAIN, data_dir=moved) == 0
    assert trainings(CHAIN.replace("[1, 2]", "[1, 3]")) == 2
    pq.write_table(toy(4, 0, "city"), moved / "oodomain_train" / "city.parquet")
    assert trainings(CHAIN, data_dir=moved) == 4


def test_test_questions_are_kept_out_of_training(run, data_dir, tmp_path):
    leaky = shutil.copytree(data_dir, tmp_path / "leaky")
    pq.write_table(toy(30, 1, "city", filler=12), leaky / "oodomain_val" / "city.parquet")
    pq.write_table(toy(1, 1, "city", filler=12), leaky / "oodomain_train" / "leak.parquet")
    summary = run(CHAIN.replace("[0, 1]", "[0]"), data_dir=leaky)
    record = json.loads((summary.by_label["tuned[n_aug=2]"][0].training.path / "training.json").read_text())
    assert record["leaks"] == {"questions": 1, "dropped_rows": 3, "shared_passages": 1, "allowed": False}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds =", "seed =", "unknown key 'seed'"),
        ("epochs = 1", "epoch = 1", "steps.base: unknown key 'epoch'"),
        ("epochs = 1", 'epochs = "many"', "epochs = 'many'"),
        ("grid.n_aug", "grid.copies", "steps.copies: unknown key 'copies'"),
        ('ops = ["rs"]', 'preset = "papr"', "steps.copies: There is no preset"),
        ('ops = ["rs"]', 'originals = "false"', "true or false"),
        ('ops = ["rs"]', 'synonyms = ["a"]', "one file's path"),
        ('train = "source"', 'train = "sauce"', "'sauce' is not an earlier"),
        ('model = "base"', 'model = "copies"', "'copies' is not an earlier training step"),
        ('do = "baseline"', 'do = "pretrain"', "steps.base: do = 'pretrain'"),
        ('reference = "base"', 'reference = "tuned"', "no model is called 'tuned'"),
        ('reference = "base"', 'reference = "base", plots = 1', "evaluate: unknown key 'plots'"),
        ("seeds = [0, 1]", "seeds = [0, 1", "not TOML"),
    ],
)
def test_a_mistake_in_a_recipe_is_named_before_any_work(old, new, message, run, tmp_path):
    with pytest.raises(TrainerError, match=f"recipe.toml.*{message}"):
        run(CHAIN.replace(old, new))
    assert not (tmp_path / "out").exists()
