"""The `cluster_ner` pipeline component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab

from ..pipeline.docs import batch_docs
from ..pipeline.scorer import score_mentions
from ..pipeline.serialization import check_format_version, intern_labels
from ..pipeline.spans import TokenSpan, write_mentions
from .crfsuite import CRFsuiteTrainer
from .features import DEFAULT_FEATURES, FeatureSet
from .lexicon import Lexicon
from .margin import MarginPerceptronTrainer
from .model import LinearModel
from .scheme import Scheme
from .tokens import Tokens, read_tokens
from .trainer import TrainerConfig

FORMAT_VERSION = 1
"""The version of what the component saves."""
_MODEL_FILENAME = "model.msgpack"
_TRAINING_BATCH_SIZE = 100_000


class ClusterTagger(Pipe):
    """Finds entities, and writes them to `doc.spans[spans_key]` and `doc.ents`.

    It learns from all examples at once, so `initialize` trains and there is no `update`.
    `features`, `scheme` and `trainer_config` are for training: a trained model stores its own.
    """

    def __init__(
        self,
        vocab: Vocab,
        name: str = "cluster_ner",
        *,
        features: FeatureSet,
        scheme: str,
        trainer_config: TrainerConfig,
        recall_bias: float,
        spans_key: str,
        scorer: Callable[..., dict[str, Any]] | None = score_mentions,
    ) -> None:
        self.vocab = vocab
        self.name = name
        self.features = features
        self.scheme = Scheme(scheme, []).name
        self.trainer_config = trainer_config
        self.recall_bias = recall_bias
        self.spans_key = spans_key
        self.scorer = scorer
        self.linear_model: LinearModel | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return self.linear_model.scheme.labels if self.linear_model else ()

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in batch_docs(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: Sequence[Doc]) -> list[list[TokenSpan]]:
        """Return each Doc's mentions. A score is the probability of the least certain tag."""
        if self.linear_model is None:
            raise ValueError(f"{self.name} is not trained. Run `spacy train` or nlp.initialize.")
        spans_by_doc: list[list[TokenSpan]] = [[] for _ in docs]
        if not docs or not len(tokens := self._read_tokens(docs, self.linear_model.features)):
            return spans_by_doc
        tags, probabilities = self.linear_model.predict_tags(tokens, self.recall_bias)
        doc_indices, token_indices, tag_probabilities = (
            tokens.doc_indices.tolist(),
            tokens.token_indices.tolist(),
            probabilities.tolist(),
        )
        for first, last, label in self.linear_model.scheme.decode_spans(tags):
            score = min(tag_probabilities[first : last + 1])
            spans_by_doc[doc_indices[first]].append(
                TokenSpan(token_indices[first], token_indices[last] + 1, label, score)
            )
        return spans_by_doc

    def set_annotations(self, docs: Iterable[Doc], scores: Iterable[Sequence[TokenSpan]]) -> None:
        for doc, mentions in zip(docs, scores, strict=True):
            write_mentions(doc, mentions, spans_key=self.spans_key, labels=self.labels)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        lexicons: list[Lexicon] | None = None,
    ) -> None:
        """Train on the reference Docs.

        labels: the labels to learn. By default, all in the examples.
        lexicons: the cluster lexicons to stack. They are saved with the component.
        """
        validate_get_examples(get_examples, "ClusterTagger.initialize")
        if nlp is not None and nlp.config["training"]["max_epochs"] == -1:
            raise ValueError(
                f"With max_epochs = -1, spaCy passes only 100 examples to {self.name}. Set it to 1."
            )
        docs = [example.reference for example in get_examples()]
        gold_labels = {entity.label_ for doc in docs for entity in doc.ents}
        scheme = Scheme(self.scheme, list(dict.fromkeys(labels or sorted(gold_labels))))
        if gold_labels.isdisjoint(scheme.labels):
            raise ValueError(f"{self.name} found no entity in the training data")
        features = replace(self.features, lexicons=lexicons or ())
        trainer = (
            MarginPerceptronTrainer
            if self.trainer_config.algorithm == "margin"
            else CRFsuiteTrainer
        )(features, scheme)
        for batch in batch_docs(docs, _TRAINING_BATCH_SIZE):
            inputs = self._tag_pos(batch, nlp) if nlp and "pos" in features.names else batch
            if len(tokens := self._read_tokens(inputs, features)):
                trainer.add_batch(tokens, scheme.encode_docs(batch, tokens))
        self._set_model(trainer.train_model(self.trainer_config))

    def _tag_pos(self, docs: list[Doc], nlp: Language) -> list[Doc]:
        """Copies, tagged by the components before this one as they will be when it runs."""
        docs = [doc.copy() for doc in docs]
        for _, component in takewhile(lambda pair: pair[1] is not self, nlp.components):
            pipe = getattr(component, "pipe", None)
            docs = list(pipe(docs) if pipe else map(component, docs))
        return docs

    def _read_tokens(self, docs: Sequence[Doc], features: FeatureSet) -> Tokens:
        tokens = read_tokens(docs)
        if "pos" in features.names and len(tokens) and not any(tokens.pos.values):
            raise ValueError(f'The "pos" feature of {self.name} needs a tagger before it')
        return tokens

    def _set_model(self, model: LinearModel) -> None:
        self.linear_model = model
        intern_labels(self.vocab, self.labels)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        model = self.linear_model.to_dict() if self.linear_model else None
        return srsly.msgpack_dumps({"format": FORMAT_VERSION, "model": model})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> ClusterTagger:
        saved = srsly.msgpack_loads(bytes_data)
        check_format_version(saved["format"], FORMAT_VERSION)
        if saved["model"]:
            self._set_model(LinearModel.from_dict(saved["model"]))
        return self

    def to_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, _MODEL_FILENAME).write_bytes(self.to_bytes())

    def from_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> ClusterTagger:
        return self.from_bytes(Path(path, _MODEL_FILENAME).read_bytes())


@Language.factory(
    "cluster_ner",
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type", "span._.sense_score"],
    default_config={
        "features": list(DEFAULT_FEATURES),
        "window": 5,
        "scheme": "BILOU",
        "algorithm": "margin",
        "iterations": 15,
        "ensemble": 4,
        "dropout": 0.3,
        "l1": 0.05,
        "l2": 0.1,
        "recall_bias": 0.0,
        "spans_key": "senses",
        "scorer": {"@scorers": "sense_ner.mention_scorer.v1"},
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_cluster_tagger(
    nlp: Language,
    name: str,
    features: list[str],
    window: int,
    scheme: str,
    algorithm: str,
    iterations: int,
    ensemble: int,
    dropout: float,
    l1: float,
    l2: float,
    recall_bias: float,
    spans_key: str,
    scorer: Callable | None,
) -> ClusterTagger:
    return ClusterTagger(
        nlp.vocab,
        name,
        features=FeatureSet(features, window),
        scheme=scheme,
        trainer_config=TrainerConfig(algorithm, iterations, l1, l2, ensemble, dropout),
        recall_bias=recall_bias,
        spans_key=spans_key,
        scorer=scorer,
    )
