"""Adding a component for new labels to a pipeline, and adapting one that it has."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from spacy.language import Language

from ..files.errors import InputError
from ..files.labelled import LabelledText
from ..models.prediction import MAX_BATCH_WORDS
from ..models.tagger import DecodingConfig, Tagger
from ..models.targets import AttributeSchema, LabelledBatch, encode_targets
from ..pipeline.component import SenseTagger
from ..text.batch import SentenceBatch
from ..text.segmenter import Segmentation, get_segmenter
from ..training.sampling import hash_sentences, sample_sentences
from .background import load_background
from .evaluation import HeldOutPredictions, LabelScore, SentenceError
from .self_training import FOLD_COUNT, SelfTrainer
from .tasks import AdaptationTask, NewLabelTask, Task, complete_targets

CORPUS_SAMPLE_SIZE = 8000
MIN_SENTENCES = 2 * FOLD_COUNT
MAX_SKIP_BELOW = 0.05


class ComponentReport(NamedTuple):
    """The cross-validated results of one component."""

    name: str
    threshold: float
    scores: dict[str, LabelScore]
    errors: list[SentenceError]
    sentence_count: int
    corpus_sentence_count: int


@dataclass(frozen=True)
class ComponentTeacher:
    nlp: Language
    read_corpus: Callable[[], Iterable[str]] | None
    seed: int
    show_progress: bool

    def add_component(
        self, source: SenseTagger, texts: Sequence[LabelledText], labels: list[str]
    ) -> ComponentReport:
        """Add a last component that tags `labels`, starting from the encoder of `source`."""
        lang = source.cfg["lang"]
        segmentation, data = _encode_texts(texts, lang, labels, AttributeSchema())
        task = NewLabelTask(source.tagger, data, load_background(lang))
        tagger, held_out, corpus = self._train_tagger(task, data, lang, temperature=1.0)
        name = "_".join([source.name, *re.findall(r"\w+", labels[0].lower())])
        while name in self.nlp.component_names:
            name += "_"
        threshold = held_out.choose_threshold()
        # The pseudo-labels already apply the threshold.
        is_calibrated = corpus and len(corpus.sentence_lengths) >= CORPUS_SAMPLE_SIZE // 5
        config = {
            "model": self.nlp.config.interpolate()["components"][source.name]["model"],
            "threshold": 0.5 if is_calibrated else threshold,
            "skip_below": _choose_skip_below(tagger, corpus) if corpus else 0.0,
            "spans_key": source.spans_key,
        }
        component = self.nlp.add_pipe("sense_ner", name, config=config)
        assert isinstance(component, SenseTagger)
        component.set_tagger(tagger, labels)
        return _build_report(component, labels, threshold, held_out, segmentation, texts, corpus)

    def adapt_component(
        self, component: SenseTagger, texts: Sequence[LabelledText], labels: list[str]
    ) -> ComponentReport:
        """Fine-tune `component` on `texts`, which are annotated for its `labels` only."""
        base, lang, all_labels = component.tagger, component.cfg["lang"], component.labels
        segmentation, data = _encode_texts(texts, lang, all_labels, base.schema)
        absent_labels = [index for index, label in enumerate(all_labels) if label not in labels]
        data = complete_targets(base, data, absent_labels)
        task = AdaptationTask(base, len(all_labels), load_background(lang))
        tagger, held_out, corpus = self._train_tagger(task, data, lang, component.temperature)
        component.set_tagger(tagger, all_labels)
        return _build_report(
            component, labels, component.threshold, held_out, segmentation, texts, corpus
        )

    def _train_tagger(
        self, task: Task, data: LabelledBatch, lang: str, temperature: float
    ) -> tuple[Tagger, HeldOutPredictions, SentenceBatch | None]:
        corpus = None
        if self.read_corpus:
            sentences = sample_sentences(
                task,
                self.read_corpus(),
                lang=lang,
                size=CORPUS_SAMPLE_SIZE,
                excluded_hashes=hash_sentences(data.sentences),
            )
            if sentences:
                corpus = get_segmenter(lang).segment_texts(sentences).batch
        trainer = SelfTrainer(task, data, self.seed, self.show_progress)
        members, indices, probabilities = trainer.cross_validate()
        held_out = HeldOutPredictions.from_probabilities(data, indices, probabilities, temperature)
        return trainer.train_final(members, corpus, held_out.choose_threshold()), held_out, corpus


def _encode_texts(
    texts: Sequence[LabelledText], lang: str, labels: Sequence[str], schema: AttributeSchema
) -> tuple[Segmentation, LabelledBatch]:
    segmentation = get_segmenter(lang).segment_texts([text.text for text in texts])
    if (sentence_count := len(segmentation.batch.sentence_lengths)) < MIN_SENTENCES:
        raise InputError(
            f"too few labels: {sentence_count} sentences are annotated for {', '.join(labels)}, "
            f"and teaching needs at least {MIN_SENTENCES}"
        )
    spans = [text.spans or [] for text in texts]
    ranges = [text.unannotated_ranges for text in texts]
    try:
        data = encode_targets(segmentation, spans, ranges, labels, schema)
    except ValueError as error:
        raise InputError(str(error)) from None
    if not data.tags[:, 1:].any():
        raise InputError(f"no span of {', '.join(labels)} contains a word. Check the offsets")
    return segmentation, data


def _choose_skip_below(tagger: Tagger, corpus: SentenceBatch) -> float:
    """Return a filter threshold that passes almost every sentence with a predicted mention."""
    probabilities = []
    for batch in corpus.split_batch(MAX_BATCH_WORDS):
        spans, _, encoding = tagger.predict_spans(batch, DecodingConfig(threshold=0.2))
        sentences = batch.find_sentences(np.array([span.start for span in spans], np.int64))
        probabilities += encoding.filter_logits.sigmoid().cpu().numpy()[sentences].tolist()
    if len(probabilities) < 200:
        return 0.0
    return round(min(float(np.quantile(probabilities, 0.005)) / 2, MAX_SKIP_BELOW), 4)


def _build_report(
    component: SenseTagger,
    labels: list[str],
    threshold: float,
    held_out: HeldOutPredictions,
    segmentation: Segmentation,
    texts: Sequence[LabelledText],
    corpus: SentenceBatch | None,
) -> ComponentReport:
    all_labels = list(component.labels)
    return ComponentReport(
        component.name,
        component.threshold,
        {label: held_out.compute_score(threshold, all_labels.index(label)) for label in labels},
        held_out.list_errors(threshold, segmentation, [text.text for text in texts], all_labels),
        len(segmentation.batch.sentence_lengths),
        len(corpus.sentence_lengths) if corpus else 0,
    )
