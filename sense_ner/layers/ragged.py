"""Index arithmetic for sequences that are concatenated in one flat tensor."""

from collections.abc import Iterator

import torch
from torch import Tensor

CPU_BUCKET_WORDS = 4096
"""On a CPU, sentences are encoded in buckets of about this many words, which fit its cache."""


def get_bucket_size(tensor: Tensor) -> int:
    return CPU_BUCKET_WORDS if tensor.is_cpu else 1 << 20


def compute_offsets(lengths: Tensor) -> Tensor:
    return lengths.cumsum(0) - lengths


def expand_ranges(starts: Tensor, lengths: Tensor) -> Tensor:
    """Return every index of the given ranges, range after range."""
    shifts = (starts - compute_offsets(lengths)).repeat_interleave(lengths)
    return shifts + torch.arange(len(shifts), device=shifts.device)


def extract_windows(word_ids: Tensor, lengths: Tensor, size: int, padding_id: int) -> Tensor:
    """(words,) -> (words, size): each word's neighbors, with `padding_id` beyond its sentence."""
    gap = size - 1
    gaps = (torch.arange(len(lengths), device=word_ids.device) * gap).repeat_interleave(lengths)
    indices = gaps + torch.arange(len(word_ids), device=word_ids.device)
    padded = word_ids.new_full((len(word_ids) + gap * len(lengths),), padding_id)
    padded[indices + size // 2] = word_ids
    return padded.unfold(0, size, 1).index_select(0, indices)


def split_into_buckets(lengths: Tensor) -> Iterator[tuple[slice, slice]]:
    """Yield parts of about equal size, as a slice of the sequences and one of their elements."""
    sizes = lengths.tolist()
    bucket_size = sum(sizes) / max(round(sum(sizes) / get_bucket_size(lengths)), 1)
    first = start = end = 0
    for index, length in enumerate(sizes):
        if end - start >= bucket_size:
            yield slice(first, index), slice(start, end)
            first, start = index, end
        end += length
    yield slice(first, None), slice(start, None)
