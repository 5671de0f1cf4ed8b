"""Turns the publisher's weights, which are those of a BERT network, into 8-bit files for ONNX Runtime.

The table of token vectors is four fifths of the weights. It becomes a file of its own, of which only the rows that a
text needs are read. The network takes those rows for one text, and returns a vector for each token.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from app.core.recall.meaning import model
from app.core.system import files

# These three are from the publisher's config.json.
_LAYERS = 12
_HEADS = 12
_LAYER_NORM_EPSILON = 1e-12

_ONNX_OPSET = 17
_ONNX_FILE_VERSION = 8
# The operators that ONNX Runtime adds to the standard ones.
_RUNTIME_DOMAIN = "com.microsoft"
_LARGEST_TABLE_VALUE = 127
# Weights use only seven bits. With eight, the multiplication overflows on processors without VNNI instructions.
_LARGEST_WEIGHT = 63
# The table is converted in parts, which keeps the memory needed small.
_ROWS_AT_ONCE = 10_000
_TABLE_ROW = np.dtype([("scale", "<f4"), ("values", "i1", model.DIMENSIONS)])


def convert(weights_file: Path, folder: Path) -> None:
    """Write the network and the table of token vectors into `folder`."""
    with safe_open(weights_file, framework="numpy") as weights:
        with files.replacing(folder / model.TOKEN_TABLE_FILE) as file:
            np.save(file, _token_table(weights.get_slice("embeddings.word_embeddings.weight")))
        files.write_atomically(folder / model.NETWORK_FILE, _NetworkBuilder(weights).build())


def _quantized(rows: NDArray[np.float32], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """The rows as integers of up to `limit`, and for each row the factor that restores it."""
    largest = np.maximum(np.abs(rows).max(axis=1), np.finfo(np.float32).eps)
    scales = largest / limit
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


def _token_table(token_vectors: Any) -> NDArray[np.void]:
    count = token_vectors.get_shape()[0]
    table = np.empty(count, _TABLE_ROW)
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = slice(start, min(start + _ROWS_AT_ONCE, count))
        values, scales = _quantized(token_vectors[rows], _LARGEST_TABLE_VALUE)
        table["values"][rows] = values
        table["scale"][rows] = scales
    return table


class _NetworkBuilder:
    """Builds the ONNX graph. Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Any) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def build(self) -> bytes:
        states = self._add_positions("tokens")
        for layer in range(_LAYERS):
            states = self._layer(states, f"encoder.layer.{layer}")
        shape: list[int | str] = [1, "length", model.DIMENSIONS]
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            inputs=[helper.make_tensor_value_info("tokens", TensorProto.FLOAT, shape)],
            outputs=[helper.make_tensor_value_info(states, TensorProto.FLOAT, shape)],
            initializer=self._constants,
        )
        opsets = [helper.make_opsetid("", _ONNX_OPSET), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        network = helper.make_model(graph, opset_imports=opsets, ir_version=_ONNX_FILE_VERSION)
        return bytes(network.SerializeToString())

    def _add_positions(self, tokens: str) -> str:
        positions = self._weights.get_tensor("embeddings.position_embeddings.weight")[: model.MAX_TOKENS]
        # A single text has the first token type throughout.
        token_type = self._weights.get_tensor("embeddings.token_type_embeddings.weight")[0]
        length = self._node("Shape", [tokens], start=1, end=2)
        used = self._node(
            "Slice", [self._constant(positions + token_type), self._constant(np.zeros(1, np.int64)), length]
        )
        return self._normalized_sum(tokens, used, "embeddings.LayerNorm")

    def _layer(self, states: str, name: str) -> str:
        projections = [self._linear(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._node("MultiHeadAttention", projections, domain=_RUNTIME_DOMAIN, num_heads=_HEADS)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        states = self._normalized_sum(attended, states, f"{name}.attention.output.LayerNorm")
        widened = self._linear(states, f"{name}.intermediate.dense")
        widened = self._node("Gelu", [widened], domain=_RUNTIME_DOMAIN)
        narrowed = self._linear(widened, f"{name}.output.dense")
        return self._normalized_sum(narrowed, states, f"{name}.output.LayerNorm")

    def _linear(self, states: str, name: str) -> str:
        values, scales = _quantized(self._weights.get_tensor(f"{name}.weight"), _LARGEST_WEIGHT)
        zero_points = np.zeros(len(scales), np.int8)
        bias = self._weights.get_tensor(f"{name}.bias")
        constants = [self._constant(array) for array in (values.T, scales, zero_points, bias)]
        return self._node("DynamicQuantizeMatMul", [states, *constants], domain=_RUNTIME_DOMAIN)

    def _normalized_sum(self, first: str, second: str, name: str) -> str:
        total = self._node("Add", [first, second])
        weight = self._constant(self._weights.get_tensor(f"{name}.weight"))
        bias = self._constant(self._weights.get_tensor(f"{name}.bias"))
        return self._node("LayerNormalization", [total, weight, bias], epsilon=_LAYER_NORM_EPSILON)

    def _node(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        name = f"result{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
