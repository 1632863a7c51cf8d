"""Runs an embedding model in this process, with ONNX Runtime."""

import json
import os
import platform
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from .embedder import EmbeddingError, Floats, Habits, habits_of

# A passage seldom has more, and the cost of a text grows faster than its length.
_MAX_TOKENS = 256
_IS_ARM = platform.machine().lower() in ("arm64", "aarch64")
# The usual names of a model's graph. Those with 8-bit weights are smaller and quicker.
_GRAPHS = (
    "onnx/model_quantized.onnx",
    "onnx/model_qint8_arm64.onnx" if _IS_ARM else "onnx/model_quint8_avx2.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
)
_SETTINGS = [
    "tokenizer.json",
    "config.json",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
]
# Our name for each way of pooling, and the end of its flag in `1_Pooling/config.json`.
_POOLINGS = {
    "cls": "cls_token",
    "mean": "mean_tokens",
    "max": "max_tokens",
    "lasttoken": "lasttoken",
}
_INPUTS = {"input_ids", "attention_mask", "token_type_ids", "position_ids"}
_POOLED_OUTPUT = "sentence_embedding"
_ONLY_FATAL_MESSAGES = 4


class LocalModel:
    """Safe across threads. Each call uses one core."""

    def __init__(self, model: str) -> None:
        folder = Path(model) if os.path.isabs(model) else _downloaded(model)
        graph = _graph_among([name for name in _GRAPHS if (folder / name).is_file()])
        if not (folder / "tokenizer.json").is_file():
            raise EmbeddingError("The model has no tokenizer.json.")
        self._habits = _habits(folder, Path(model).name)
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        longest = _settings(folder, "sentence_bert_config.json").get("max_seq_length")
        tokenizer.truncation = Truncation(min(longest or _MAX_TOKENS, _MAX_TOKENS))
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _ONLY_FATAL_MESSAGES
        self._session = onnxruntime.InferenceSession(
            folder / graph, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = _POOLED_OUTPUT if _POOLED_OUTPUT in outputs else outputs[0]
        lacks_last_layer = self._output != _POOLED_OUTPUT and _has_dense_layer(folder)
        if lacks_last_layer or not _INPUTS.issuperset(self._inputs):
            raise EmbeddingError("The model's graph is not a whole text encoder. Use an endpoint.")

    def passages(self, texts: Sequence[str]) -> Floats:
        # In a batch, padding would be wasted, and 8-bit rounding would depend on the neighbours.
        return np.stack([self._embedded(self._habits.passage_prefix + text) for text in texts])

    def query(self, text: str) -> Floats:
        return self._embedded(self._habits.query_prefix + text)

    def _embedded(self, text: str) -> Floats:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64).reshape(ids.shape),
        }
        [[output]] = self._session.run(
            [self._output], {name: inputs[name] for name in self._inputs}
        )
        return _pooled(output.astype(np.float32), self._habits.pooling)


def _pooled(output: Floats, pooling: str) -> Floats:
    """One vector from the vectors of a text's tokens."""
    if output.ndim == 1:
        return output
    if pooling in ("cls", "lasttoken"):
        return np.asarray(output[0 if pooling == "cls" else -1])
    return np.asarray(output.max(axis=0) if pooling == "max" else output.mean(axis=0))


def _downloaded(name: str) -> Path:
    """The model's folder in the hub's cache. Only the first start needs the network."""
    for graph in _GRAPHS:
        cached = huggingface_hub.try_to_load_from_cache(name, graph)
        if isinstance(cached, str):
            return Path(cached.removesuffix(graph).removesuffix(os.path.normpath(graph)))
    try:
        info = huggingface_hub.model_info(name)
        graph = _graph_among([each.rfilename for each in info.siblings or ()])
        # The graph comes last, so that having it means having everything. A large graph keeps its
        # weights beside it, in `model.onnx_data` or `model.onnx.data`.
        huggingface_hub.snapshot_download(name, allow_patterns=[*_SETTINGS, f"{graph}?data"])
        return Path(huggingface_hub.snapshot_download(name, allow_patterns=[graph]))
    except EmbeddingError:
        raise
    except Exception as error:  # The hub's client raises those of its HTTP library too.
        detail = "cannot be downloaded. Check its name and the network, or give a folder."
        raise EmbeddingError(f"{name} {detail}") from error


def _graph_among(files: Collection[str]) -> str:
    for name in _GRAPHS:
        if name in files:
            return name
    raise EmbeddingError("The model has no ONNX file, such as onnx/model.onnx.")


def _habits(folder: Path, name: str) -> Habits:
    """What the model's files say, else what is known of its family."""
    known = habits_of(f"{name} {_settings(folder, 'config.json').get('_name_or_path', '')}")
    prompts = _settings(folder, "config_sentence_transformers.json").get("prompts") or {}
    pooling = _settings(folder, "1_Pooling/config.json")
    chosen = (mode for mode, flag in _POOLINGS.items() if pooling.get(f"pooling_mode_{flag}"))
    habits = Habits(
        prompts.get("query") or known.query_prefix,
        prompts.get("document") or prompts.get("passage") or known.passage_prefix,
        pooling.get("pooling_mode") or next(chosen, "" if pooling else known.pooling),
    )
    if habits.pooling not in _POOLINGS:
        raise EmbeddingError("The model's pooling is not supported. Use an endpoint.")
    return habits


def _has_dense_layer(folder: Path) -> bool:
    modules = _settings(folder, "modules.json")
    return any(module["type"].endswith(".Dense") for module in modules)


def _settings(folder: Path, name: str) -> Any:
    file = folder / name
    return json.loads(file.read_bytes()) if file.is_file() else {}
