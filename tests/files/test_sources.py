import gzip
import zipfile
from pathlib import Path

import pytest

from sense_ner.files import sources
from sense_ner.files.atomic import check_outputs, write_atomically
from sense_ner.files.errors import InputError, OutputExistsError
from sense_ner.files.sources import Source, find_files, iter_sources


def read_text(path, data):
    path.write_bytes(data)
    with Source.from_path(path).open_text() as stream:
        return "".join(stream)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["We didn’t\r\n", "“Café…” for £5 – it’s naïve, señor"])
def test_supported_encodings_are_decoded(tmp_path, text, encoding):
    assert read_text(tmp_path / "a.txt", text.encode(encoding)) == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("line_count", [1, 5000])
@pytest.mark.parametrize("read_ahead_bytes", [1 << 10, 1 << 20])
def test_invalid_utf8_is_refused_with_line_number(
    tmp_path, monkeypatch, line_end, line_count, read_ahead_bytes
):
    monkeypatch.setattr(sources, "READ_AHEAD_BYTES", read_ahead_bytes)
    lines = f"We didn’t hear it{line_end}".encode() * line_count
    with pytest.raises(InputError, match=f"line {line_count + 1}: byte 0xE9 is not valid UTF-8"):
        read_text(tmp_path / "a.txt", lines + b"caf\xe9 " + lines)


def test_mac_roman_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 2: byte 0xD5"):
        read_text(tmp_path / "a.txt.gz", gzip.compress("Hm\rWe didn’t".encode("mac_roman")))


def test_zip_member_names_are_normalized(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        for name in "./", "./a.txt", "b\\c.txt", "./.git/d.txt", "__MACOSX/._a.txt":
            archive.writestr(name, "")
    assert [source.name for source in iter_sources(path)] == [f"{path}/a.txt", f"{path}/b/c.txt"]


def test_empty_zip_is_reported(tmp_path):
    zipfile.ZipFile(path := tmp_path / "a.zip", "w").close()
    with pytest.raises(InputError, match="has no files"):
        list(iter_sources(path))


def test_unreadable_directory_is_reported_and_others_are_read(tmp_path, monkeypatch):
    for name in "a", "b":
        (tmp_path / name).mkdir()
        (tmp_path / name / "x.txt").touch()
    list_directory = Path.iterdir

    # Permission bits do not restrict root, or anyone on Windows.
    def deny_first_directory(path):
        if path.name == "a":
            raise PermissionError
        return list_directory(path)

    monkeypatch.setattr(Path, "iterdir", deny_first_directory)
    errors = []
    names = [s.name for path in find_files([tmp_path]) for s in iter_sources(path, errors.append)]
    assert names == [str(tmp_path / "b" / "x.txt")]
    assert list(map(str, errors)) == [f"{tmp_path / 'a'}: the directory cannot be listed"]


def test_error_message_escapes_control_characters():
    assert str(InputError.from_line("é\x1b[2J\n.csv", 2, "x")) == r"é\x1b[2J\n.csv, line 2: x"


def test_output_guard_requires_overwrite(tmp_path):
    check_outputs([output := tmp_path / "a.csv"], inputs=[tmp_path], overwrite=False)
    output.touch()
    check_outputs([output], inputs=[], overwrite=True)
    with pytest.raises(OutputExistsError, match="overwrite=True"):
        check_outputs([output], inputs=[], overwrite=False)


@pytest.mark.parametrize(
    "outputs, inputs, message",
    [
        (["a.csv"], ["a.csv"], "among the inputs"),
        (["link.csv"], ["a.csv"], "among the inputs"),
        (["a.csv"], ["."], "among the inputs"),
        (["."], [], "not a file"),
        (["a.csv/b.csv"], [], "not a directory"),
        (["b.csv", "b.csv"], [], "two outputs"),
    ],
)
def test_output_guard_refuses_despite_overwrite(tmp_path, monkeypatch, outputs, inputs, message):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").touch()
    Path("link.csv").hardlink_to("a.csv")
    with pytest.raises(InputError, match=message):
        check_outputs(map(Path, outputs), inputs=map(Path, inputs), overwrite=True)


def test_failed_write_leaves_existing_file(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(RuntimeError), write_atomically(path) as temporary_path:
        temporary_path.write_text("new")
        raise RuntimeError
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
