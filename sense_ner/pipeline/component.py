"""The `sense_ner` pipeline component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..models.architecture import PredictionInput, TaggerModel, get_shim
from ..models.builder import initialize_tagger
from ..models.tagger import DecodingConfig, Tagger
from ..models.targets import AttributeSchema
from ..models.vectors import WordVectors
from ..schema import Prediction
from ..text.batch import group_by_length
from ..text.bio import filter_overlapping_spans
from ..text.segmenter import Segmentation, get_segmenter
from .docs import batch_docs, segment_docs
from .extensions import RESERVED_NAMES, register_attributes
from .gold import encode_gold_docs, read_gold_spans
from .scorer import score_mentions
from .serialization import check_format_version, intern_labels
from .spans import TokenSpan, write_mentions

FORMAT = 2
"""The version of what the component saves. Version 2 adds the attribute head."""
MAX_TRAINING_WORDS = 10_000
"""The approximate maximum number of words in one backward pass."""


def validate_range(name: str, value: Any, minimum: float = 0, maximum: float = 1) -> float:
    """Return `value` as a float, or raise ValueError if it is not a number in the range."""
    if isinstance(value, bool | str) or value is None or not minimum <= value <= maximum:
        raise ValueError(f"{name} must be a number between {minimum} and {maximum}, got {value!r}")
    return float(value)


class SenseTagger(TrainablePipe):
    """Finds mentions, and writes them to `doc.spans[spans_key]` and `doc.ents`."""

    def __init__(
        self,
        vocab: Vocab,
        model: TaggerModel,
        name: str = "sense_ner",
        *,
        threshold: float,
        skip_below: float,
        spans_key: str,
        temperature: float = 1.0,
        scorer: Callable[..., dict[str, Any]] | None = score_mentions,
    ) -> None:
        super().__init__(vocab, model, name, format=FORMAT, labels=[], lang=vocab.lang or "xx")
        self._threshold = self._configured_threshold = validate_range("threshold", threshold)
        self.skip_below = validate_range("skip_below", skip_below)
        self.temperature = validate_range("temperature", temperature, 0.1, 10)
        self.spans_key = spans_key
        self.scorer = scorer

    @property
    def threshold(self) -> float:
        return self._threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        # A component cannot change the pipeline's config. It saves the value together with the
        # configured one, so that a later override of the config still takes precedence.
        self._threshold = validate_range("threshold", value)
        # As strings, because spaCy's JSON reader changes the last digit of a float.
        self.cfg["threshold"] = {
            "value": str(self._threshold),
            "replaces": str(self._configured_threshold),
        }

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def tagger(self) -> Tagger:
        return get_shim(self.model).tagger

    def add_label(self, label: str) -> int:
        if label in self.labels:
            return 0
        if get_shim(self.model).is_built:
            raise ValueError(
                f"Cannot add {label!r} to a trained sense_ner component. Train a new one, "
                "which can run beside this one: `sense-ner teach` does that."
            )
        intern_labels(self.vocab, [label])
        self.cfg["labels"].append(label)
        return 1

    def find_mentions(
        self, texts: Sequence[str] | Segmentation, threshold: float | None = None
    ) -> list[list[Prediction]]:
        """Return the mentions of each string, without building Docs. Thread-safe."""
        if not isinstance(texts, Segmentation):
            texts = get_segmenter(self.cfg["lang"]).segment_texts(texts)
        threshold = self.threshold if threshold is None else validate_range("threshold", threshold)
        config = DecodingConfig(threshold, self.skip_below, self.temperature)
        return self.model.predict(PredictionInput(texts, self.labels, config))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in batch_docs(stream, batch_size):
            yield from super().pipe(docs, batch_size=len(docs))

    def predict(self, docs: Iterable[Doc]) -> list[list[TokenSpan]]:
        """Return each Doc's mentions, in order and without overlaps."""
        docs = list(docs)
        mentions: list[list[TokenSpan]] = [[] for _ in docs]
        if not any(map(len, docs)):
            return mentions
        doc_texts, segmentation = segment_docs(docs, self.cfg["lang"])
        for index, predictions in enumerate(self.find_mentions(segmentation)):
            if predictions:
                mentions[index] = filter_overlapping_spans(
                    TokenSpan(*doc_texts.find_token_range(index, start, end), label, score, values)
                    for start, end, label, score, values, _, _ in predictions
                )
        return mentions

    def set_annotations(self, docs: Iterable[Doc], scores: Iterable[Sequence[TokenSpan]]) -> None:
        labels = self.labels
        # A process that unpickled the component has not registered them.
        self._register_attributes()
        for doc, mentions in zip(docs, scores, strict=True):
            write_mentions(doc, mentions, spans_key=self.spans_key, labels=labels)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the reference Docs, whose words are the same under any tokenizer."""
        examples = list(examples)
        validate_examples(examples, "SenseTagger.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        docs = [example.reference for example in examples]
        if not docs:
            return losses
        self._check_labels(docs)
        data = encode_gold_docs(docs, self.cfg["lang"], self.labels, self.tagger.schema)
        set_dropout_rate(self.model, drop)
        for indices in group_by_length(data.sentences.sentence_lengths, MAX_TRAINING_WORDS):
            loss, backprop = self.model.begin_update(data.select_sentences(indices))
            backprop(1.0)
            losses[self.name] += loss
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        attributes: list[str] | None = None,
        vectors: WordVectors | None = None,
        max_tuned_words: int = 12_000,
    ) -> None:
        """Build a new network.

        labels: the labels to learn. By default, those added so far and all in the examples.
        attributes: the attributes to learn. By default, all in the examples.
        vectors: pretrained vectors. By default, the pipeline's own, if it has any.
        max_tuned_words: how many of the most frequent words get a trainable embedding.
        """
        validate_get_examples(get_examples, "SenseTagger.initialize")
        spans = [span for example in get_examples() for span in read_gold_spans(example.reference)]
        observed_labels = sorted({span.label for span in spans})
        self.cfg["labels"] = list(dict.fromkeys(labels or [*self.labels, *observed_labels]))
        self.cfg["ignores_other_labels"] = bool(labels)
        self._require_labels()
        schema = AttributeSchema.from_spans(
            (span for span in spans if span.label in self.labels), attributes
        )
        if reserved := set(schema.names).intersection(RESERVED_NAMES):
            raise ValueError(f"{min(reserved)!r} is reserved, and cannot be an attribute name")
        data = [
            encode_gold_docs(docs, self.cfg["lang"], self.labels, schema)
            for docs in minibatch((example.reference for example in get_examples()), size=1000)
        ]
        vectors = vectors or WordVectors.from_vocab(self.vocab)
        config = get_shim(self.model).network_config
        self.set_tagger(
            initialize_tagger(config, data, schema, vectors, max_tuned_words), self.labels
        )

    def set_tagger(self, tagger: Tagger, labels: Sequence[str]) -> None:
        """Use a tagger that was built with this component's `NetworkConfig`."""
        get_shim(self.model).tagger = tagger
        self.cfg.update(labels=list(labels), format=FORMAT)
        self._finish_loading()

    def from_disk(self, path: Any, *, exclude: Iterable[str] = ()) -> SenseTagger:
        if (cfg_path := Path(path) / "cfg").exists():
            check_format_version(srsly.read_json(cfg_path)["format"], FORMAT)
        return super().from_disk(path, exclude=exclude)._finish_loading()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> SenseTagger:
        return super().from_bytes(bytes_data, exclude=exclude)._finish_loading()

    def _finish_loading(self) -> SenseTagger:
        check_format_version(self.cfg["format"], FORMAT)
        intern_labels(self.vocab, self.labels)
        saved = self.cfg.pop("threshold", None)
        if saved and float(saved["replaces"]) == self._configured_threshold:
            self.threshold = float(saved["value"])
        self._register_attributes()
        return self

    def _register_attributes(self) -> None:
        if get_shim(self.model).is_built:
            register_attributes(self.tagger.schema.names)

    def _check_labels(self, docs: list[Doc]) -> None:
        """Learning an unknown label as O is correct only if the user selected the labels."""
        unknown = {entity.label_ for doc in docs for entity in doc.ents}.difference(self.labels)
        if unknown and not self.cfg.get("ignores_other_labels"):
            raise ValueError(
                f"{self.name} has no label {min(unknown)!r}. Train a new component, and name its "
                f"labels in [initialize.components.{self.name}] to leave some out."
            )


@Language.factory(
    "sense_ner",
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type", "span._.sense_score"],
    default_config={
        "model": {"@architectures": "sense_ner.WindowLSTM.v1"},
        "threshold": 0.5,
        "skip_below": 0.02,
        "temperature": 1.0,
        "spans_key": "senses",
        "scorer": {"@scorers": "sense_ner.mention_scorer.v1"},
    },
    default_score_weights={
        "ents_f": 0.5,
        "ents_p": 0.0,
        "ents_r": 0.0,
        "ents_overlap_f": 0.5,
        "ents_per_type": None,
        "attributes_score": 0.0,
        "attributes_per_type": None,
    },
)
def make_sense_tagger(
    nlp: Language,
    name: str,
    model: Model,
    threshold: float,
    skip_below: float,
    temperature: float,
    spans_key: str,
    scorer: Callable | None,
) -> SenseTagger:
    return SenseTagger(
        nlp.vocab,
        model,
        name,
        threshold=threshold,
        skip_below=skip_below,
        temperature=temperature,
        spans_key=spans_key,
        scorer=scorer,
    )
