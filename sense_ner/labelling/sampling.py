"""A sample of texts that does not depend on their order."""

import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator


class BottomKSample:
    """The `size` distinct texts with the lowest hashes.

    The samples of a corpus's shards therefore merge into the sample of the whole corpus.
    """

    def __init__(self, size: int, texts: Iterable[str] = ()) -> None:
        self._size = size
        self._items: list[tuple[int, str]] = []
        for text in texts:
            self.add_text(text)

    def add_text(self, text: str) -> None:
        items, item = self._items, (zlib.crc32(text.encode(errors="replace")), text)
        index = bisect_left(items, item)
        if index < self._size and items[index : index + 1] != [item]:
            items.insert(index, item)
            del items[self._size :]

    def __iter__(self) -> Iterator[str]:
        return (text for _, text in self._items)
