"""Run an exported model on ONNX Runtime, with neither torch nor transformers."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from loky import cpu_count
from tokenizers import Tokenizer

from trainer.errors import TrainerError
from trainer.files import AnyPath
from trainer.model.folder import READER_FILE, TRAINING_FILE, read_record
from trainer.model.windows import Window
from trainer.options import ModelOptions

GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
# The keys in the graph's metadata: the most tokens that it takes, and the token type of a passage.
LONGEST_WINDOW, PASSAGE_TYPE = "longest_window", "passage_type"

# On x86 these fused kernels take longer than the steps that they replace, the first several times as long.
_SLOWER_FUSIONS = ["SkipLayerNormFusion", "BiasGeluFusion"]
_PROVIDERS = ["CPUExecutionProvider"]
# The graph `c = MatMulInteger(a, b)` on 8 by 8 matrices. It is kept as bytes, since building it needs `onnx`.
PRODUCT_GRAPH = bytes.fromhex(
    "08073a5e0a1a0a01610a0162120163220d4d61744d756c496e74656765723a001201675a130a0161120e0a0c080212080a02"
    "08080a0208085a130a0162120e0a0c080312080a0208080a02080862130a0163120e0a0c080612080a0208080a0208084204"
    "0a00100d"
)


def is_exported(model: AnyPath) -> bool:
    """A folder with a config.json is transformers', even if some other tool has put an ONNX file in it."""
    folder = Path(model)
    if (folder / "config.json").exists():
        return False
    return (folder / GRAPH_FILE).exists() or read_record(folder / TRAINING_FILE).get("stage") == "export"


def only_answers(exported: AnyPath) -> TrainerError:
    source = read_record(Path(exported) / TRAINING_FILE).get("model")
    return TrainerError(
        f"{exported} is an exported model, which can only answer. Give the model that it was exported "
        f"from{f', {source}' if source else ''}."
    )


class OnnxNetwork:
    """Reads one window at a time, which on a CPU is as fast as a batch and needs no padding.

    The int8 scales are taken from the input, so this also keeps an answer from depending on its batch.
    """

    def __init__(self, folder: Path, options: ModelOptions) -> None:
        if options.device not in ("auto", "cpu") or options.precision != "auto":
            raise TrainerError(
                f"{folder} is an exported model, which runs on the CPU in the precision that it was exported "
                "in. Leave out --device and --precision, or give the model that it was exported from."
            )
        # Both libraries raise errors whose only common base is Exception.
        try:
            # Without its settings the reader would answer by another threshold, and say nothing of it.
            (folder / READER_FILE).stat()
            self.tokenizer = Tokenizer.from_str((folder / TOKENIZER_FILE).read_text(encoding="utf-8"))
            self._session = open_session(folder / GRAPH_FILE)
        except Exception as error:
            raise TrainerError(
                f"Cannot load the exported model {folder}: {str(error).splitlines()[0].rstrip('.')}. "
                "Copy the whole folder again, or repeat `qa-train export`."
            ) from None
        metadata = self._session.get_modelmeta().custom_metadata_map
        if LONGEST_WINDOW not in metadata:
            raise TrainerError(
                f"{folder / GRAPH_FILE} was made by another tool. Run `qa-train export` on its original."
            )
        self.longest_window, self._passage_type = int(metadata[LONGEST_WINDOW]), int(metadata[PASSAGE_TYPE])

    def logits(self, windows: Sequence[Window]) -> Iterator[np.ndarray]:
        """Each window's start and end logits, as an array of shape (2, len(window))."""
        return (self._session.run(None, inputs_of(window, self._passage_type))[0] for window in windows)


def inputs_of(window: Window, passage_type: int) -> dict[str, np.ndarray]:
    """The graph's inputs. It takes token types only where the passage has one of its own."""
    inputs = {"input_ids": window.ids.astype(np.int64)[None]}
    if passage_type:
        in_passage = np.arange(len(window)) >= len(window.head)
        inputs["token_type_ids"] = in_passage.astype(np.int64)[None] * passage_type
    return inputs


def import_runtime() -> Any:
    """ONNX Runtime's official builds report their use to Microsoft unless they are told not to."""
    # The uploader starts with the library, and only this variable prevents that.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    # This silences a library that the host program had already imported.
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def int8_overflows() -> bool:
    """An x86 processor without VNNI adds pairs of int8 products in 16 bits, which spoils large ones."""
    runtime = import_runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(PRODUCT_GRAPH, options, providers=_PROVIDERS)
    largest = {"a": np.full((8, 8), 255, np.uint8), "b": np.full((8, 8), 127, np.int8)}
    return bool((session.run(None, largest)[0] != 8 * 255 * 127).any())


def open_session(graph: Path) -> Any:
    runtime = import_runtime()
    options = runtime.SessionOptions()
    # The runtime's own default ignores OMP_NUM_THREADS, which the torch back end follows.
    asked = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(asked) if asked.isdecimal() else cpu_count(only_physical_cores=True)
    # This setting avoids the overflow at half the speed, even on a processor that has no overflow.
    options.add_session_config_entry("session.x64quantprecision", str(int(int8_overflows())))
    options.log_severity_level = 3
    return runtime.InferenceSession(graph, options, providers=_PROVIDERS, disabled_optimizers=_SLOWER_FUSIONS)
