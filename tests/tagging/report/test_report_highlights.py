from hypothesis import given
from hypothesis import strategies as st

from sense_ner.report.highlights import find_offsets, iter_sentence_runs
from sense_ner.report.join import join_tables

WORDS = st.tuples(st.sampled_from(["ring", "spring", "rings", "a", "🙂"]), st.booleans())


@given(st.lists(WORDS, min_size=1, max_size=12), st.integers(0, 40), st.integers(0, 40))
def test_the_true_offset_is_among_the_highlighted_ones(words, prefix_length, suffix_length):
    sentence = " ".join(word for word, _ in words)
    spans, offset = [], 0
    for word, is_mention in words:
        spans += [(offset, word)] * is_mention
        offset += len(word) + 1
    constants = {"doc_id": "1", "label": "SOUND", "concept": "", "negated": "false"}
    mentions = {name: [value] * len(spans) for name, value in constants.items()}
    mentions["sentence"] = [sentence] * len(spans)
    mentions["start"] = [str(prefix_length + offset) for offset, _ in spans]
    mentions["text"] = [word for _, word in spans]
    character_count = prefix_length + len(sentence) + suffix_length
    documents = {"doc_id": ["1"], "words": ["9"], "characters": [str(character_count)]}
    data = join_tables(mentions, documents, ("mentions", "documents"))
    actual = [offsets for run in iter_sentence_runs(data) for offsets in find_offsets(data, run)]
    for (offset, word), offsets in zip(spans, actual, strict=True):
        assert offset in offsets
        assert all(sentence.startswith(word, candidate) for candidate in offsets)
        assert len(offsets) == 1 or prefix_length + suffix_length > 0
