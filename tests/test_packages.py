import subprocess
import sys
from pathlib import Path

import pytest

import augment
import trainer

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("package", [augment, trainer])
def test_every_public_name_loads(package):
    assert all(callable(getattr(package, name)) for name in package.__all__)


def python(code):
    return subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"pyarrow", "numpy", "rich", "torch"}),
        (["generate", "datasets/sample/val", "--out", "OUT"], {"torch", "spacy", "nltk"}),
    ],
)
def test_heavy_libraries_wait_until_needed(arguments, unwanted, tmp_path):
    arguments = [str(tmp_path) if argument == "OUT" else argument for argument in arguments]
    result = python(f"import sys, cli; cli.qa_aug({arguments}, standalone_mode=False); print(*sys.modules)")
    loaded = set(result.stdout.split())
    assert "click" in loaded
    assert not loaded & unwanted


def test_a_missing_extra_gets_one_line():
    result = python("import sys, cli; sys.modules['torch'] = None; cli.qa_train(['finetune'])")
    assert result.returncode == 1
    assert result.stderr.splitlines() == [
        'Error: qa-train finetune needs the train extra: pip install "qa-aug[train]"'
    ]


def test_training_works_where_only_the_sample_folder_is_called_datasets(tiny_model, tmp_path):
    arguments = ["finetune", "--train", "datasets/sample/val", "--val", "datasets/sample/test"]
    arguments += ["--model", str(tiny_model), "--out", str(tmp_path), "--epochs", "1"]
    result = python(
        "import sys, importlib.machinery as m, importlib.util as u, cli;"
        "sys.modules['datasets'] = u.module_from_spec(m.PathFinder.find_spec('datasets', ['.']));"
        f"cli.qa_train({arguments})"
    )
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "model.safetensors").exists()


def test_searching_for_passages_does_not_start_jax(tmp_path):
    (tmp_path / "jax.py").write_text("raise SystemExit('JAX was imported')")
    result = python(
        f"import sys, augment; sys.path.insert(0, {str(tmp_path)!r});"
        f"augment.generate('datasets/helpdesk/test.csv', {str(tmp_path / 'out')!r}, ops=['absent']);"
        "assert 'bm25s' in sys.modules and 'jax' not in sys.modules"
    )
    assert result.returncode == 0, result.stderr
