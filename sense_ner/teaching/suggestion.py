"""`suggest_sentences`. docs/teach.md is its manual."""

from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

import numpy as np

from ..files.annotations import read_annotations
from ..files.errors import InputError, warn_about_input
from ..files.labelled import LabelledText
from ..jobs.pipelines import load_pipeline
from ..models.threads import use_one_thread
from ..pipeline.component import SenseTagger
from ..schema import DEFAULT_MODEL, CharSpan
from ..text.bio import filter_overlapping_spans
from ..text.segmenter import HEADING_MARKER, get_segmenter
from ..training.sampling import sample_sentences
from .annotation_tasks import write_annotation_tasks
from .history import hash_texts, read_history
from .inputs import Corpus, PathLike, Paths, get_components, list_paths
from .output import check_output_directory, write_directory
from .selection import select_sentences

DEFAULT_SIZE = 100
MAX_SIZE = 5000
CANDIDATE_COUNT = 20_000


def suggest_sentences(
    corpus: Paths,
    output: PathLike | None = None,
    *,
    model: PathLike = DEFAULT_MODEL,
    size: int = DEFAULT_SIZE,
    exclude: Paths = None,
    text_column: str | Sequence[str] = "text",
    on_message: Callable[[str], None] | None = None,
    show_progress: bool = False,
) -> list[LabelledText]:
    """Return the sentences that are most useful to label next, with the spans that `model` finds.

    corpus: files and directories of raw text.
    output: a new directory, which receives them as JSONL and for Prodigy and Label Studio.
    model: a pipeline. If `teach_concept` wrote it, the suggestions are for the labels that it was
        taught, and contain no sentence that it was taught from.
    size: the number of sentences. There are fewer if the corpus has fewer.
    exclude: labelled files, such as a test set, whose sentences are not suggested.
    """
    corpus_paths, excluded_paths, outputs = map(list_paths, (corpus, exclude, output))
    if type(size) is not int or not 1 <= size <= MAX_SIZE:
        raise InputError(f"size must be an integer from 1 to {MAX_SIZE}, got {size!r}")
    if not corpus_paths:
        raise InputError("corpus must name at least one file or directory")
    for directory in outputs:
        check_output_directory(directory, inputs=[*corpus_paths, *excluded_paths])
    nlp = load_pipeline(model)
    history, components = read_history(nlp.path), get_components(nlp, model)
    labels = history.labels or [label for component in components for label in component.labels]
    components = [c for c in components if not set(c.labels).isdisjoint(labels)]
    excluded_texts = [text.text for path in excluded_paths for text in read_annotations(path)]
    hashes = history.sentence_hashes + hash_texts(excluded_texts, components[0].cfg["lang"])
    raw_text = Corpus(corpus_paths, text_column, on_message or warn_about_input, show_progress)
    with use_one_thread():
        rankings = [_rank_sentences(c, raw_text, hashes, size) for c in components]
    interleaved = filter(None, chain.from_iterable(zip_longest(*rankings)))
    if not (sentences := list(dict.fromkeys(interleaved))[:size]):
        raise InputError("the corpus has no sentence that is not labelled already")

    suggestions = []
    predictions = [component.find_mentions(sentences) for component in components]
    for index, (sentence, *mentions) in enumerate(zip(sentences, *predictions, strict=True)):
        selected = filter_overlapping_spans(m for m in chain(*mentions) if m.label in labels)
        spans = [CharSpan(*mention[:3]) for mention in selected]
        suggestions.append(LabelledText(sentence, spans, f"suggestion {index + 1}"))
    for directory in outputs:
        with write_directory(directory) as temporary_path:
            write_annotation_tasks(suggestions, labels, temporary_path)
    return suggestions


def _rank_sentences(
    component: SenseTagger, corpus: Corpus, excluded_hashes: list[int], size: int
) -> list[str]:
    tagger, lang = component.tagger, component.cfg["lang"]
    candidates = sample_sentences(
        tagger,
        corpus.iter_texts(),
        lang=lang,
        size=CANDIDATE_COUNT,
        excluded_hashes=np.array(excluded_hashes, np.uint64),
    )
    if not candidates:
        return []
    segmentation = get_segmenter(lang).segment_texts(candidates)
    indices = select_sentences(tagger, segmentation.batch, size)
    text_indices = segmentation.find_texts(segmentation.batch.sentence_starts[indices])
    return [candidates[i].removeprefix(f"{HEADING_MARKER} ") for i in text_indices.tolist()]
