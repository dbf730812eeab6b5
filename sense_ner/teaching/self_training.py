"""Cross-validated taggers label a corpus, and the final tagger learns from both kinds of label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, cycle

import numpy as np
from tqdm import tqdm

from ..models.tagger import Tagger
from ..models.targets import LabelledBatch
from ..text.batch import Floats, Ints, SentenceBatch
from ..training.loop import TrainingConfig, iter_epoch, train_tagger
from .networks import copy_tagger, predict_mean_tags
from .tasks import Hyperparameters, Task

FOLD_COUNT = 5
MEMBER_WORD_BUDGET = 300_000
"""Only as many folds get a member as this many words of training allow, and at least one."""
STEPS_PER_ROOT_WORD = 1.8
MIN_BATCH_WORDS, EPOCH_COUNT = 300, 7
FINAL_STEP_COUNT, CORPUS_BATCH_WORDS = 400, 700
"""The steps that a corpus adds to the final training, and its words in each batch."""
_FROZEN_MODULES = "trainable_embedding", "characters"
"""The embeddings of single words and of bytes would memorize a few hundred sentences."""


@dataclass
class SelfTrainer:
    task: Task
    data: LabelledBatch
    seed: int
    show_progress: bool = False

    def __post_init__(self) -> None:
        self._rng = np.random.default_rng(self.seed)
        word_count = len(self.data.tags)
        self._step_count = round(STEPS_PER_ROOT_WORD * word_count**0.5)
        self._batch_words = max(MIN_BATCH_WORDS, EPOCH_COUNT * word_count // self._step_count)

    def cross_validate(self) -> tuple[list[Tagger], Ints, Floats]:
        """Return the members, the sentences that they held out, and their predictions on those."""
        folds = self._split_folds()
        affordable_count = MEMBER_WORD_BUDGET // (self._step_count * self._batch_words)
        folds = folds[: max(affordable_count, 1)]
        members, predictions, settings = [], [], cycle(self.task.member_settings)
        for index, fold in enumerate(folds, start=1):
            others = np.setdiff1d(np.arange(len(self.data.sentences.sentence_lengths)), fold)
            member = self._train_copy(
                [(self.data.select_sentences(others), self._batch_words)],
                self._step_count,
                next(settings),
                f"Fold {index} of {len(folds)}",
            )
            members.append(member)
            held_out = self.data.sentences.select_sentences(fold)
            predictions.append(predict_mean_tags([member], held_out))
        return members, np.concatenate(folds), np.concatenate(predictions)

    def train_final(
        self, members: Sequence[Tagger], corpus: SentenceBatch | None, threshold: float
    ) -> Tagger:
        """Train on all the labelled sentences, and on the members' labels for `corpus`."""
        sources, step_count = [(self.data, self._batch_words)], self._step_count
        settings = self.task.final_settings if corpus else self.task.member_settings[-1]
        if corpus is not None:
            schema, label_count = self.task.initial_tagger.schema, self.data.tags.shape[1] // 2
            pseudo_labelled = LabelledBatch.from_sentences(corpus, label_count, schema)
            pseudo_labelled.tags[:] = self.task.compute_pseudo_labels(members, corpus, threshold)
            added_steps = min(FINAL_STEP_COUNT, 3 * len(corpus.word_ids) // CORPUS_BATCH_WORDS)
            step_count += added_steps
            sources = [
                (self.data, self._batch_words * self._step_count // step_count),
                (pseudo_labelled, max(CORPUS_BATCH_WORDS * added_steps // FINAL_STEP_COUNT, 1)),
            ]
        return self._train_copy(sources, step_count, settings, "Final model")

    def _split_folds(self) -> list[Ints]:
        """Divide the sentences at random, with the mentions spread evenly over the folds."""
        sentences = self.data.sentences
        tags = np.maximum.reduceat(self.data.tags.argmax(axis=1), sentences.sentence_starts)
        order = np.lexsort([self._rng.random(len(tags)), -tags])
        return [order[index::FOLD_COUNT] for index in range(FOLD_COUNT)]

    def _train_copy(
        self,
        sources: list[tuple[LabelledBatch, int]],
        step_count: int,
        settings: Hyperparameters,
        name: str,
    ) -> Tagger:
        """`sources` pairs each data set with its number of words in a batch."""
        word_count = sum(batch_words for _, batch_words in sources)
        background = self.task.background, round(settings.background_ratio * word_count)
        streams = [self._iter_batches(*source) for source in [*sources, background] if source[1]]
        batches = map(LabelledBatch.from_batches, zip(*streams, strict=True))
        config = TrainingConfig(
            step_count=step_count,
            learn_rate=settings.learn_rate,
            dropout=settings.dropout,
            weight_decay=0.0,
            seed=int(self._rng.integers(2**31)),
        )
        tagger = copy_tagger(self.task.initial_tagger)
        for parameter_name, parameter in tagger.network.named_parameters():
            parameter.requires_grad_(not any(part in parameter_name for part in _FROZEN_MODULES))
        is_hidden = None if self.show_progress else True
        with tqdm(desc=name, total=step_count, disable=is_hidden, leave=False) as progress:
            train_tagger(tagger, batches, config, on_step=lambda _: progress.update())
        tagger.network.requires_grad_(True)
        return tagger

    def _iter_batches(self, data: LabelledBatch, batch_words: int) -> Iterator[LabelledBatch]:
        return chain.from_iterable(iter_epoch(data, batch_words, self._rng) for _ in count())
