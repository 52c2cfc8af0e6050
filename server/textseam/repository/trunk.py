"""The first layers of the public encoder as an ONNX graph, written directly with fused operators.

A row of `token_ids` may hold several texts, each opened by the `OPEN` token. They do not attend to one
another and each counts positions from zero, so packing a text with others leaves its states as they were.
"""

import numpy as np
import onnx
import onnx.parser
from onnx import numpy_helper

from textseam.arrays import Array
from textseam.inference.tokens import OPEN, PAD
from textseam.repository.public_encoder import HEADS, WIDTH, PublicEncoder

HEADER = '<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>'

_EMBED = f"""
    zero = Constant<value_int = 0>()
    one = Constant<value_int = 1>()
    open_id = Constant<value = int32 {{{OPEN}}}>()
    pad_id = Constant<value = int32 {{{PAD}}}>()
    axis_1 = Constant<value_ints = [1]>()
    axis_2 = Constant<value_ints = [2]>()
    allowed = Constant<value = float {{0.0}}>()
    barred = Constant<value = float {{-10000.0}}>()

    is_open = Equal(token_ids, open_id)
    is_pad = Equal(token_ids, pad_id)
    opens = Cast<to = 6>(is_open)
    pieces_so_far = CumSum(opens, one)
    no_piece = Cast<to = 6>(zero)
    token_pieces = Where(is_pad, no_piece, pieces_so_far)
    query_piece = Unsqueeze(token_pieces, axis_2)
    key_piece = Unsqueeze(token_pieces, axis_1)
    same_piece = Equal(query_piece, key_piece)
    pair_bias = Where(same_piece, allowed, barred)
    attention_bias = Unsqueeze(pair_bias, axis_1)

    pair_count = Cast<to = 1>(same_piece)
    minus_one = Neg(one)
    earlier = Trilu<upper = 0>(pair_count, minus_one)
    earlier_count = ReduceSum<keepdims = 0>(earlier, axis_2)
    token_positions = Cast<to = 6>(earlier_count)

    word_codes = Gather(word_table, token_ids)
    word_steps = Cast<to = 1>(word_codes)
    word_scale = Gather(word_scales, token_ids)
    words = Mul(word_steps, word_scale)
    places = Gather(position_table, token_positions)
    embedded = Add(words, places)
    states_0 = LayerNormalization<epsilon = 1e-12>(embedded, embedding_gain, embedding_shift)
"""

_LAYER = """
    attended_{n} = com.microsoft.Attention<num_heads = {heads}>(
        states_{before}, qkv_weight_{n}, qkv_bias_{n}, "", "", attention_bias)
    mixed_{n} = MatMul(attended_{n}, mix_weight_{n})
    mixed_biased_{n} = Add(mixed_{n}, mix_bias_{n})
    mixed_sum_{n} = Add(mixed_biased_{n}, states_{before})
    middle_{n} = LayerNormalization<epsilon = 1e-12>(mixed_sum_{n}, middle_weight_{n}, middle_bias_{n})
    widened_{n} = MatMul(middle_{n}, widen_weight_{n})
    activated_{n} = com.microsoft.BiasGelu(widened_{n}, widen_bias_{n})
    narrowed_{n} = MatMul(activated_{n}, narrow_weight_{n})
    narrowed_biased_{n} = Add(narrowed_{n}, narrow_bias_{n})
    narrowed_sum_{n} = Add(narrowed_biased_{n}, middle_{n})
    states_{n} = LayerNormalization<epsilon = 1e-12>(narrowed_sum_{n}, out_weight_{n}, out_bias_{n})
"""

_LAYER_PARTS = {
    "mix": "attention.output.dense",
    "middle": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "out": "output.LayerNorm",
}


def trunk_graph(encoder: PublicEncoder, layers: int) -> onnx.ModelProto:
    """`token_ids` in. Out come `states_0` (embeddings) to `states_<layers>`, and for each token
    `token_pieces` (which text of its row it is in, from 1; 0 for padding) and `token_positions`."""
    outputs = [f"float[batch, length, {WIDTH}] states_{n}" for n in range(layers + 1)]
    outputs += ["int32[batch, length] token_pieces", "int32[batch, length] token_positions"]
    body = _EMBED + "".join(_LAYER.format(n=n + 1, before=n, heads=HEADS) for n in range(layers))
    model = onnx.parser.parse_model(
        f"{HEADER} trunk (int32[batch, length] token_ids) => ({', '.join(outputs)}) {{{body}}}"
    )
    weights = _embedding_weights(encoder)
    for layer in range(layers):
        weights |= _layer_weights(encoder, layer)
    model.graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in weights.items())
    return model


def _embedding_weights(encoder: PublicEncoder) -> dict[str, Array]:
    codes, scales = encoder.quantised_embeddings
    first_text_type = encoder.weight("embeddings.token_type_embeddings.weight")[0]
    return {
        "word_table": codes,
        "word_scales": scales,
        "position_table": encoder.weight("embeddings.position_embeddings.weight") + first_text_type,
        "embedding_gain": encoder.weight("embeddings.LayerNorm.weight"),
        "embedding_shift": encoder.weight("embeddings.LayerNorm.bias"),
    }


def _layer_weights(encoder: PublicEncoder, layer: int) -> dict[str, Array]:
    weights = {}
    for kind in ("weight", "bias"):
        parts = {name: [source] for name, source in _LAYER_PARTS.items()}
        parts["qkv"] = [f"attention.self.{role}" for role in ("query", "key", "value")]
        for name, sources in parts.items():
            joined = np.concatenate([encoder.weight(f"encoder.layer.{layer}.{source}.{kind}") for source in sources])
            weights[f"{name}_{kind}_{layer + 1}"] = joined.T
    return weights
