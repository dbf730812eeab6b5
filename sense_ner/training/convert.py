"""Labelled texts to DocBin."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from ..files.atomic import write_atomically
from ..files.errors import InputError
from ..files.labelled import LabelledText
from ..pipeline.spans import TokenSpan, write_gold_attributes
from ..pipeline.tokenizer import make_tokenizer


@dataclass
class Conversion:
    """Counts of what a DocBin received."""

    docs: int = 0
    unlabelled: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    attributes: Counter[str] = field(default_factory=Counter)
    misaligned: list[str] = field(default_factory=list)


def make_blank_pipeline(lang: str = "en") -> Language:
    """Return a pipeline with no components. English gets `sense_ner.Tokenizer.v1`."""
    nlp = spacy.blank(lang)
    if nlp.lang == "en":
        nlp.tokenizer = make_tokenizer()(nlp)
    return nlp


def make_doc(nlp: Language, labelled: LabelledText) -> tuple[Doc, list[str]]:
    """Return the Doc, and a message for each span that splits a token. Such tokens are missing."""
    doc = _tokenize_text(nlp, labelled)
    if labelled.spans is None:
        return doc, []
    entities: list[Span] = []
    mentions: list[TokenSpan] = []
    unannotated_ranges, messages = list(labelled.unannotated_ranges), list(labelled.warnings)
    for start, end, label, attributes in labelled.spans:
        text = labelled.text[start:end]
        start, end = end - len(text.lstrip()), start + len(text.rstrip())
        if start < end and (span := doc.char_span(start, end, label)) is not None:
            entities.append(span)
            mentions.append(TokenSpan(span.start, span.end, label, None, attributes))
        else:
            unannotated_ranges.append((start, end))
            messages.append(f"{labelled.origin}: {text!r} does not start and end with a token")
    unannotated_spans = (
        doc.char_span(start, end, alignment_mode="expand")
        for start, end in unannotated_ranges
        if start < end
    )
    missing = {token.i for span in unannotated_spans for token in span or ()}
    missing.difference_update(token.i for entity in entities for token in entity)
    doc.set_ents(entities, missing=[doc[i : i + 1] for i in missing], default="outside")
    if any(mention.attributes for mention in mentions):
        write_gold_attributes(doc, mentions)
    return doc, messages


def _tokenize_text(nlp: Language, labelled: LabelledText) -> Doc:
    if len(labelled.text) > nlp.max_length:
        raise InputError(f"{labelled.origin}: the text is over {nlp.max_length:,} characters")
    if not labelled.sentences:
        try:
            return nlp.make_doc(labelled.text)
        except UnicodeEncodeError:
            raise InputError(f"{labelled.origin}: the text has half a surrogate pair") from None
    words = [word for sentence in labelled.sentences for word in sentence]
    starts: list[bool | int | None] = [
        i == 0 for sentence in labelled.sentences for i in range(len(sentence))
    ]
    return Doc(nlp.vocab, words, [True] * (len(words) - 1) + [False], sent_starts=starts)


def write_docbin(nlp: Language, texts: Iterable[LabelledText], path: Path) -> Conversion:
    """Write `texts` atomically, with their entities and attributes."""
    docs, conversion = DocBin(attrs=["ENT_IOB", "ENT_TYPE", "SENT_START"]), Conversion()
    attribute_types: dict[str, tuple[str, str]] = {}
    for labelled in texts:
        _check_attribute_types(labelled, attribute_types)
        doc, messages = make_doc(nlp, labelled)
        docs.add(doc)
        conversion.docs += 1
        conversion.unlabelled += labelled.spans is None
        conversion.labels.update(entity.label_ for entity in doc.ents)
        conversion.attributes.update(
            name for span in labelled.spans or () for name in span.attributes
        )
        conversion.misaligned += messages
    if not conversion.docs:
        raise InputError("the input holds no text")
    with write_atomically(path) as temporary_path:
        docs.to_disk(temporary_path)
    return conversion


def _check_attribute_types(labelled: LabelledText, types: dict[str, tuple[str, str]]) -> None:
    """Raise if an attribute changes type. `types` maps each name to its first type and origin."""
    type_names = {tuple: "a character range", bool: "a boolean", int: "an integer", str: "a string"}
    for span in labelled.spans or ():
        for name, value in span.attributes.items():
            if value is None:
                continue
            actual = type_names[type(value)]
            expected, origin = types.setdefault(name, (actual, labelled.origin))
            if actual != expected:
                raise InputError(
                    f"{labelled.origin}: the attribute {name!r} is {actual} ({value!r}), "
                    f"but {expected} in {origin}"
                )
