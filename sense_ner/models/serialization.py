"""The saved form of a tagger: safetensors, under keys that do not depend on attribute names."""

import json
from collections.abc import Iterator

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from ..layers.encoder import NetworkConfig, WindowLSTMEncoder
from ..layers.network import Network
from ..layers.sentence import SentenceEncoder
from .builder import build_tagger
from .tagger import Tagger
from .targets import AttributeSchema
from .vocabulary import Vocabulary


def serialize_tagger(tagger: Tagger) -> bytes:
    assert isinstance(tagger.featurizer, Vocabulary)
    tensors = {key: tensor.cpu().clone() for key, tensor in iter_saved_tensors(tagger.network)}
    tensors = {key: tensor.contiguous() for key, tensor in tensors.items()}
    tensors["vocabulary"] = _encode_string("\n".join(tagger.featurizer.word_to_id))
    if tagger.schema.names:
        schema = {"classes": tagger.schema.classes, "spans": tagger.schema.spans}
        tensors["attributes.schema"] = _encode_string(json.dumps(schema))
    return safetensors.torch.save(tensors)


def deserialize_tagger(data: bytes, config: NetworkConfig) -> Tagger:
    tensors = safetensors.torch.load(data)
    words = _decode_string(tensors.pop("vocabulary")).split()
    schema = AttributeSchema()
    allowed_values = np.zeros((1 + len(tensors["output.bias"]) // 2, 0), bool)
    if "attributes.schema" in tensors:
        schema = AttributeSchema(**json.loads(_decode_string(tensors.pop("attributes.schema"))))
        allowed_values = tensors["attributes.allowed_values"].numpy()
    tagger = build_tagger(
        config,
        Vocabulary(words, modernize_spelling=config.modernize_spelling),
        tensors["words.pretrained"].numpy(),
        len(tensors["words.tuned"]),
        schema,
        allowed_values,
    )
    targets = dict(iter_saved_tensors(tagger.network))
    for key in sorted(targets.keys() | tensors.keys()):
        shapes = [tuple(side[key].shape) if key in side else None for side in (tensors, targets)]
        if shapes[0] != shapes[1]:
            raise ValueError(
                f"The saved weight {key!r} has the shape {shapes[0]}; the config needs {shapes[1]}"
            )
        targets[key].copy_(tensors[key])
    return tagger


def iter_saved_tensors(network: Network) -> Iterator[tuple[str, Tensor]]:
    """Yield each weight under its saved key, as a view. The keys are part of the format."""
    encoder, tags, attributes = network.encoder, network.tag_head, network.attribute_head
    assert isinstance(encoder, WindowLSTMEncoder)
    words = encoder.words
    yield "words.pretrained", words.pretrained
    yield "words.tuned", words.trainable_embedding.data
    modules: dict[str, nn.Module | None] = {
        "words.characters.embed": words.characters and words.characters.embedding,
        "words.characters.trigrams": words.characters and words.characters.convolution,
        "words.mix": words.projection,
        "words.norm": words.norm,
        "gate.input": encoder.filter and encoder.filter.input,
        "gate.output": encoder.filter and encoder.filter.output,
        "window.input": encoder.window.input,
        "window.recurrent": encoder.window.recurrent,
        "sentence": encoder.sentence,
        "output": tags.output,
        "recurrence": tags.recurrence,
    }
    if attributes:
        yield "attributes.allowed_values", attributes.allowed_values
        modules |= {
            "attributes.projection": attributes.projection,
            "attributes.distances": attributes.distances,
            "attributes.labels": attributes.labels,
            "attributes.context": attributes.context,
            "attributes.pointer_hidden": attributes.pointer_hidden,
            "attributes.pointer_output": attributes.pointer_output,
            "attributes.class_hidden": attributes.class_hidden,
            "attributes.class_output": attributes.class_output,
        }
    for prefix, module in modules.items():
        if isinstance(module, SentenceEncoder):
            yield from _iter_lstm_tensors(prefix, module)
        elif module:
            yield from ((f"{prefix}.{name}", p.data) for name, p in module.named_parameters())


def _iter_lstm_tensors(prefix: str, encoder: SentenceEncoder) -> Iterator[tuple[str, Tensor]]:
    for depth, layer in enumerate(encoder.layers):
        for name, parameter in layer.named_parameters():
            direction = "leftward" if name.endswith("_reverse") else "rightward"
            # The last input column holds the constant weights of the reset feature.
            weight = parameter.data[:, :-1] if name.startswith("weight_ih") else parameter.data
            yield f"{prefix}.{direction}.{depth}.{name.removesuffix('_reverse')}", weight


def _encode_string(text: str) -> Tensor:
    return torch.tensor(np.frombuffer(text.encode(), np.uint8))


def _decode_string(tensor: Tensor) -> str:
    return tensor.numpy().tobytes().decode()
