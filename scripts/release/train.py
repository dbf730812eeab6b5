"""Train the tagger on the labelled sentences, and then its filter on running text."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Annotated

import numpy as np
import spacy
import srsly
import torch
import typer
from spacy.language import Language
from torch import Tensor
from tqdm import tqdm

from sense_ner.files.atomic import write_atomically
from sense_ner.layers.encoder import NetworkConfig, WindowLSTMEncoder
from sense_ner.models.architecture import get_shim
from sense_ner.models.builder import initialize_tagger
from sense_ner.models.loss import compute_filter_loss
from sense_ner.models.serialization import deserialize_tagger, iter_saved_tensors
from sense_ner.models.tagger import DecodingConfig, Tagger
from sense_ner.models.targets import AttributeSchema, LabelledBatch
from sense_ner.models.vocabulary import Vocabulary
from sense_ner.text.batch import Floats
from sense_ner.training.augmentation import add_spelling_noise
from sense_ner.training.callbacks import replace_schedule_with_constant_rate
from sense_ner.training.loop import TrainingConfig, iter_epoch, train_tagger
from sense_ner.training.storage import load_batch
from sense_ner.training.vectors import read_vectors

from .prepare import get_component

BASE_WEIGHTS_PATH = "en_sense_ner/pipeline/sense_ner/model"
PRETRAINED_ENCODER_RATE = 0.6
"""The learning rate of an encoder that starts from earlier weights, relative to the heads'."""
SPELLING_NOISE_RATE = 0.025
FILTER_TRAINING = TrainingConfig(step_count=800, learn_rate=0.004, weight_decay=0.02, dropout=0.0)
FILTER_BATCH_WORDS = 40_000

app = typer.Typer(pretty_exceptions_enable=False)


@app.command("tagger")
def train_release_tagger(
    directory: Path,
    config: Path,
    output: Path,
    vectors: str = "en_sense_ner",
    base: Annotated[
        str, typer.Option(help="A commit whose weights to start from, or none.")
    ] = "none",
    steps: Annotated[int | None, typer.Option(help="By default, the config's max_steps.")] = None,
) -> None:
    """Train on `directory`/labelled.npz, and save a pipeline. An interrupted run resumes."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    nlp = spacy.util.load_model_from_config(spacy.util.load_config(config), auto_fill=True)
    component, settings = get_component(nlp), nlp.config.interpolate()
    network_config = get_shim(component.model).network_config
    metadata = json.loads((directory / "schema.json").read_bytes())
    data, word_vectors = load_batch(directory / "labelled.npz"), read_vectors(vectors)
    assert word_vectors
    max_tuned_words = settings["initialize"]["components"]["sense_ner"]["max_tuned_words"]
    schema = AttributeSchema(**metadata["attributes"])
    tagger = initialize_tagger(network_config, [data], schema, word_vectors, max_tuned_words)
    training = settings["training"]
    learn_rate = training["optimizer"]["learn_rate"]["initial_rate"]
    training_config = TrainingConfig(
        step_count=steps or training["max_steps"],
        learn_rate=learn_rate,
        weight_decay=training["optimizer"]["L2"],
        dropout=training["dropout"],
    )
    if base != "none":
        copy_weights(load_committed_tagger(base, network_config), tagger)
        training_config = replace(
            training_config, encoder_learn_rate=learn_rate * PRETRAINED_ENCODER_RATE
        )
    component.set_tagger(tagger, metadata["labels"])
    batches = iter_batches(data, training["batcher"]["size"], np.load(directory / "weights.npy"))
    progress = tqdm(batches, "Tagger", total=training_config.step_count, mininterval=10)
    checkpoint_path = directory / "checkpoint.pt"
    train_tagger(tagger, progress, training_config, checkpoint_path=checkpoint_path)
    save_pipeline(nlp, output)
    checkpoint_path.unlink(missing_ok=True)


@app.command("filter")
def train_release_filter(directory: Path, pipeline: Path, output: Path) -> None:
    """Train the filter alone to pass the sentences in which the network finds a span."""
    torch.set_num_threads(1)
    nlp = spacy.load(pipeline)
    tagger = get_component(nlp).tagger
    paths = [*sorted(directory.glob("sample/*.npz")), directory / "labelled.npz"]
    data = LabelledBatch.from_batches(
        [label_sentences(tagger, load_batch(path)) for path in tqdm(paths, "Labelling")]
    )
    encoder = tagger.network.encoder
    assert isinstance(encoder, WindowLSTMEncoder) and encoder.filter
    tagger.network.requires_grad_(False)
    encoder.filter.requires_grad_(True)
    batches = iter_batches(data, FILTER_BATCH_WORDS)
    progress = tqdm(batches, "Filter", total=FILTER_TRAINING.step_count, mininterval=10)
    train_tagger(FilterTagger(**vars(tagger)), progress, FILTER_TRAINING)
    save_pipeline(nlp, output)


class FilterTagger(Tagger):
    """Computes the loss of the filter only, and so skips the LSTMs."""

    def compute_loss(self, data: LabelledBatch, dropout: float) -> Tensor:
        encoding = self.encode_batch(data.sentences, dropout=dropout, skip_below=np.inf)
        tags, lengths = map(self.network.to_tensor, (data.tags, data.sentences.sentence_lengths))
        return compute_filter_loss(encoding.filter_logits, tags.float(), lengths)


def label_sentences(tagger: Tagger, data: LabelledBatch) -> LabelledBatch:
    """Return two tags, "no mention" and "mention": the gold ones, or else the tagger's."""
    is_mention = data.tags[:, 1:].any(axis=1)
    if data.tags.shape[1] == 1:
        offset = 0
        for batch in data.sentences.split_batch(60_000):
            for span in tagger.predict_spans(batch, DecodingConfig(0.4, skip_below=0.03))[0]:
                is_mention[offset + span.start] = True
            offset += len(batch.word_ids)
    unlabelled = LabelledBatch.from_sentences(data.sentences, 0, AttributeSchema())
    return replace(unlabelled, tags=np.stack([~is_mention, is_mention], axis=1))


def iter_batches(
    data: LabelledBatch, batch_words: int, weights: Floats | None = None
) -> Iterator[LabelledBatch]:
    """Yield batches without end. Each epoch damages the spelling of other sentences."""
    rng = np.random.default_rng(0)
    for _ in count():
        noisy = replace(
            data, sentences=add_spelling_noise(data.sentences, SPELLING_NOISE_RATE, rng)
        )
        yield from iter_epoch(noisy, batch_words, rng, weights=weights, length_noise=1.5)


def load_committed_tagger(commit: str, config: NetworkConfig) -> Tagger:
    command = ["git", "show", f"{commit}:{BASE_WEIGHTS_PATH}"]
    model = srsly.msgpack_loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return deserialize_tagger(model["shims"][0][0], config)


def copy_weights(source: Tagger, target: Tagger) -> None:
    """Copy the weights that `source` has. Trainable embeddings are matched by word."""
    assert isinstance(source.featurizer, Vocabulary) and isinstance(target.featurizer, Vocabulary)
    weights = dict(iter_saved_tensors(source.network))
    for key, tensor in iter_saved_tensors(target.network):
        if key == "words.tuned":
            source_ids = source.featurizer.word_to_id
            rows = torch.tensor(
                [0, *(source_ids.get(word, 0) for word in target.featurizer.word_to_id)]
            )
            tensor.copy_(weights[key][(rows * (rows < len(weights[key])))[: len(tensor)]])
        elif key in weights and key != "words.pretrained":
            tensor.copy_(weights[key])


def save_pipeline(nlp: Language, output: Path) -> None:
    shutil.rmtree(output, ignore_errors=True)
    with write_atomically(output) as temporary_path:
        replace_schedule_with_constant_rate(nlp).to_disk(temporary_path)


if __name__ == "__main__":
    app()
