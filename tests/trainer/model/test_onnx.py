import os
import subprocess
import sys
from pathlib import Path

import onnx
import pytest

from trainer import Reader, TrainerError
from trainer.model.onnx import PRODUCT_GRAPH

PRODUCT = "g (uint8[8,8] a, int8[8,8] b) => (int32[8,8] c) { c = MatMulInteger(a, b) }"


def test_the_stored_graph_is_one_int8_product():
    assert onnx.load_from_string(PRODUCT_GRAPH).graph == onnx.parser.parse_graph(PRODUCT)


def test_telemetry_is_off_before_the_runtime_loads():
    # A stand-in for the runtime reports what it would find, so that a failure here sends nothing either.
    code = """
import importlib.machinery, os, sys
from trainer.model.onnx import import_runtime

class StandIn:
    def find_spec(self, name, *_):
        return importlib.machinery.ModuleSpec(name, self) if name == "onnxruntime" else None
    def create_module(self, spec): pass
    def exec_module(self, module):
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
        module.disable_telemetry_events = lambda: print("silenced")

sys.meta_path.insert(0, StandIn())
import_runtime()
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    root = Path(__file__).parents[3]
    said = subprocess.check_output([sys.executable, "-c", code], cwd=root, env=environment, text=True)
    assert said.split() == ["1", "silenced"]


def test_another_tools_graph_is_refused(tiny_model, tmp_path):
    (tmp_path / "model.onnx").write_bytes(PRODUCT_GRAPH)
    (tmp_path / "reader.json").write_text('{"format_version": 1}')
    (tmp_path / "tokenizer.json").write_bytes((tiny_model / "tokenizer.json").read_bytes())
    with pytest.raises(TrainerError, match="another tool"):
        Reader(tmp_path)
