import gzip

import pytest

from sense_ner.files.errors import InputError
from sense_ner.training.vectors import read_vectors

CONTENT = b"the 0.5 1 2\r\n. . . 0 0 0\r\ncat 3 4 -0.25\r\n\r\n"


@pytest.mark.parametrize(
    "name, data", [("a.txt", CONTENT), ("a.gz", gzip.compress(CONTENT))], ids=["plain", "gzip"]
)
def test_vectors_without_header_are_read(tmp_path, name, data):
    (path := tmp_path / name).write_bytes(data)
    vectors = read_vectors(str(path))
    assert (vectors.words, vectors.table.tolist()) == (["the", "cat"], [[0.5, 1, 2], [3, 4, -0.25]])


@pytest.mark.parametrize("line", ["cat 0.1", "cat 0.1 x", "cat 0.1 nan", "cat 0.1 0.2 0.3"])
def test_invalid_vector_error_names_line(tmp_path, line):
    (path := tmp_path / "a.txt").write_text(f"the 0.1 0.2\n{line}\n")
    with pytest.raises(InputError, match="line 2: expected a word and 2 numbers"):
        read_vectors(str(path))
