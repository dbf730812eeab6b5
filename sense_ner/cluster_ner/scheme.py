"""BIO and BILOU tags: from gold entities to targets, and from tags to spans."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..pipeline.spans import BEGIN, UNSET
from ..text.batch import Floats, Ints
from ..text.bio import MISSING_TAG, encode_tags
from .tokens import Tokens

SCHEMES = {"BIO": "BI", "BILOU": "BILU"}


class TransitionConstraints(NamedTuple):
    """0 if a tag may start a sentence, follow another (from, to) or end one, otherwise -inf."""

    start_scores: Floats
    transition_scores: Floats
    end_scores: Floats


class Scheme:
    """Tag 0 is O. Each label's tags follow, in the order B, I, L, U."""

    def __init__(self, name: str, labels: Sequence[str]) -> None:
        if name.upper() not in SCHEMES:
            raise ValueError(f"scheme must be {' or '.join(SCHEMES)}, not {name!r}")
        self.name = name.upper()
        self.labels = tuple(labels)
        self._roles = SCHEMES[self.name]
        self.tags = ["O", *(f"{role}-{label}" for label in labels for role in self._roles)]
        roles = np.array([tag[0] for tag in self.tags])
        self._label_indices = (np.arange(len(self.tags)) - 1) // len(self._roles)
        self.label_matrix = np.eye(len(labels) + 1)[self._label_indices + 1]
        """(tags, O and the labels): 1 where the tag belongs to the label."""
        self._is_continuation = (roles == "I") | (roles == "L")
        is_incomplete = (roles == "B") | (roles == "I")
        end_mask = ~is_incomplete | (self.name == "BIO")
        is_same_entity = is_incomplete[:, None] & (
            self._label_indices[:, None] == self._label_indices
        )
        transition_mask = np.where(self._is_continuation, is_same_entity, end_mask[:, None])
        masks = ~self._is_continuation, transition_mask, end_mask
        scores = (np.where(mask, 0, -np.inf).astype(np.float32) for mask in masks)
        self.constraints = TransitionConstraints(*scores)

    def encode_docs(self, docs: Sequence[Doc], tokens: Tokens) -> Ints:
        """A tag for each token, or MISSING_TAG. An entity that crosses sentences counts as two."""
        offsets = np.cumsum([0, *map(len, docs)])
        indices = offsets[tokens.doc_indices] + tokens.token_indices
        iob, types = np.concatenate([doc.to_array([ENT_IOB, ENT_TYPE]) for doc in docs]).T
        label_indices = np.full(len(indices), -1)
        for index, name in enumerate(self.labels):
            label_indices[types[indices] == np.uint64(get_string_id(name))] = index
        bio = encode_tags((iob == BEGIN).cumsum()[indices], label_indices, tokens.lengths)
        bio[iob[indices] == UNSET] = MISSING_TAG
        if self.name == "BIO":
            return bio
        label, inside = np.divmod(bio - 1, 2)
        is_last = ~np.append((inside[1:] == 1) & (bio[1:] > 0), False)
        role = np.where(is_last, 3 - inside, inside)
        return np.where(np.isin(bio, (0, MISSING_TAG)), bio, 4 * label + 1 + role)

    def decode_spans(self, tags: Ints) -> list[tuple[int, int, str]]:
        """Return (first token, last token, label) for each span in a valid sequence."""
        is_continuation = self._is_continuation[tags]
        firsts = np.flatnonzero((tags > 0) & ~is_continuation)
        lasts = np.flatnonzero((tags > 0) & ~np.append(is_continuation[1:], False))
        labels = [self.labels[label] for label in self._label_indices[tags[firsts]].tolist()]
        return list(zip(firsts.tolist(), lasts.tolist(), labels, strict=True))
