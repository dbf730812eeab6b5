"""A transformer with the tagger's heads, which labels sentences for a student."""

from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from tqdm import tqdm

from ..files.atomic import write_atomically
from ..layers.network import Network
from ..layers.tag_head import TagHead
from ..models.builder import build_attribute_head, find_allowed_values
from ..models.tagger import DecodingConfig, Tagger
from ..models.targets import UNLABELLED, AttributeSchema, LabelledBatch
from ..text.batch import Floats, group_by_length
from ..text.bio import decode_spans
from .loop import TrainingConfig, iter_epoch, train_tagger
from .transformer import SubwordFeaturizer, TransformerEncoder

ENCODER_LEARN_RATE = 8e-5
HEAD_LEARN_RATE = 1e-3
_HEAD_DEPTH = 2
_MIN_BATCH_WORDS, _MAX_BATCH_WORDS, _STEPS_PER_EPOCH = 400, 8000, 1000
_SPAN_THRESHOLD = 0.4
_WEIGHTS_FILE = "tagger.safetensors"


def train_teacher(
    name: str,
    data: LabelledBatch,
    schema: AttributeSchema,
    directory: Path,
    *,
    epochs: int,
    weights: Floats | None = None,
) -> Tagger:
    """Fine-tune the Hugging Face encoder `name`, or load the result from `directory`.

    An interrupted run resumes from a checkpoint there. A GPU is used if torch finds one.
    """
    torch.manual_seed(0)
    encoder, allowed_values = TransformerEncoder(name), find_allowed_values([data], schema)
    network = Network(
        encoder,
        TagHead(
            encoder.state_width,
            len(allowed_values) - 1,
            output_recurrence=False,
            teacher_forcing=False,
        ),
        build_attribute_head(
            encoder, schema, allowed_values, width=encoder.state_width // 4, depth=_HEAD_DEPTH
        ),
    )
    teacher = Tagger(SubwordFeaturizer(name), network.to(get_training_device()), schema)
    if (weights_path := directory / _WEIGHTS_FILE).exists():
        network.load_state_dict(safetensors.torch.load_file(weights_path))
        return teacher

    lengths = data.sentences.sentence_lengths
    word_count = int((lengths if weights is None else lengths * weights).sum())
    batch_words = int(np.clip(word_count // _STEPS_PER_EPOCH, _MIN_BATCH_WORDS, _MAX_BATCH_WORDS))
    config = TrainingConfig(
        step_count=epochs * -(-word_count // batch_words),
        learn_rate=HEAD_LEARN_RATE,
        encoder_learn_rate=ENCODER_LEARN_RATE,
    )
    rng, checkpoint_path = np.random.default_rng(0), directory / "checkpoint.pt"
    batches = chain.from_iterable(
        iter_epoch(data, batch_words, rng, weights=weights, length_noise=0.3) for _ in count()
    )
    progress = tqdm(batches, "Teacher", total=config.step_count, disable=None)
    train_tagger(teacher, progress, config, checkpoint_path=checkpoint_path)
    with write_atomically(weights_path) as temporary_path:
        state = {key: value.cpu().clone() for key, value in network.state_dict().items()}
        safetensors.torch.save_file(state, temporary_path)
    checkpoint_path.unlink(missing_ok=True)
    return teacher


def get_training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def label_sentences(teacher: Tagger, data: LabelledBatch) -> LabelledBatch:
    """Return `data` with the teacher's predictions for every unlabelled tag and attribute.

    Labelled tags become the mean of the label and the prediction.
    """
    lengths = data.sentences.sentence_lengths
    order = np.argsort(lengths, kind="stable")
    batch_words = 40_000 if get_training_device().type == "cuda" else 2000
    parts = [
        _label_batch(teacher, data.select_sentences(order[group]))
        for group in group_by_length(lengths[order], batch_words)
    ]
    return LabelledBatch.from_batches(parts).select_sentences(np.argsort(order))


@torch.inference_mode()
def _label_batch(teacher: Tagger, data: LabelledBatch) -> LabelledBatch:
    batch = data.sentences
    _, log_probs, encoding = teacher.predict_spans(batch, DecodingConfig(threshold=1))
    predicted = np.exp(log_probs)
    tags = np.where(data.tags.any(axis=1, keepdims=True), data.tags, predicted)
    spans = decode_spans(np.log(tags.clip(1e-9)), batch.sentence_lengths, _SPAN_THRESHOLD)
    mentions = np.array([span[:3] for span in spans], np.int64).reshape(-1, 3)
    class_targets, span_targets = teacher.predict_attributes(batch, encoding, mentions)

    _, rows, gold_rows = np.intersect1d(mentions[:, 0], data.mentions[:, 0], return_indices=True)
    for columns in teacher.schema.columns.values():
        gold = data.class_targets[gold_rows, columns]
        class_targets[rows[gold.any(axis=1)], columns] = gold[gold.any(axis=1)]
    gold_spans = data.span_targets[gold_rows]
    span_targets[rows] = np.where(
        gold_spans[:, :, :1] != UNLABELLED, gold_spans, span_targets[rows]
    )
    return replace(
        data,
        tags=((tags + predicted) / 2).astype(np.float16),
        mentions=mentions,
        class_targets=class_targets.astype(np.float16),
        span_targets=span_targets,
    )
