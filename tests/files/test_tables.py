import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sense_ner.files import delimited, sources
from sense_ner.files.errors import InputError
from sense_ner.files.tables import read_table, unescape_formula, write_table

CLEAN = 'listing_id,comments\nCafé,"Loud; very, very\nloud"\nB,\nC,It’s fine\n'
SEMICOLONS = 'listing_id;comments\nCafé;"Loud; very, very\nloud"\nB;\nC;It’s fine\n'
ROWS = [("Café", "Loud; very, very\nloud"), ("B", ""), ("C", "It’s fine")]


def read_rows(path, **options):
    rows = read_table(path, ["listing_id", "comments"], **options)
    return [(row["listing_id"], row["comments"]) for row in rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        "Comments\nExported: 1 May, by hand\n\n" + CLEAN,
        "Comments;\n;\n" + SEMICOLONS + ";\n;\n",
        CLEAN.replace("listing_id,comments", "Listing ID ,COMMENTS,"),
        CLEAN.replace("B,\n", "\n  \nB,\n"),
        'listing_id\tcomments\r\nCafé\t"Loud; very, very\nloud"\r\nB\t\r\nC\tIt’s fine',
        'listing_id, comments\rCafé, "Loud; very, very\nloud"\rB, \rC, It’s fine\r',
    ],
)
def test_dialects_and_encodings_give_same_rows(tmp_path, text, encoding):
    (path := tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_rows(path) == ROWS


@pytest.mark.parametrize("text", [SEMICOLONS, "Reviews\n\n" + CLEAN])
def test_missing_column_error_lists_columns(tmp_path, text):
    (path := tmp_path / "a.csv").write_bytes(text.encode())
    with pytest.raises(InputError, match=r"no column 'text'.*: 'listing_id', 'comments'$"):
        list(read_table(path, ["text"]))


def test_unambiguous_unquoted_text_is_literal(tmp_path):
    (path := tmp_path / "a.csv").write_text("text\nLoud, damp; small\n")
    assert [row["text"] for row in read_table(path, ["text"])] == ["Loud, damp; small"]
    path.write_text('listing_id\tcomments\nA\t"Cosy" means small\nB\t"Loud\nC\tFine\n')
    assert read_rows(path) == [("A", '"Cosy" means small'), ("B", '"Loud'), ("C", "Fine")]


def test_invalid_row_is_reported_with_line_number(tmp_path):
    (path := tmp_path / "a.csv").write_bytes((CLEAN + 'D,Loud, damp\nE,Fine\nF,"Never').encode())
    errors = []
    assert read_rows(path, on_error=errors.append) == [*ROWS, ("E", "Fine")]
    assert [error.line for error in errors] == [6, 8]


def test_writer_escapes_formulas_but_not_numbers(tmp_path):
    cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-33.8", "it's", -1]
    write_table(path := tmp_path / "a.csv", ["=name"], [cells])
    header, row = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
    assert header == ["'=name"]
    assert row == [f"'{cell}" for cell in cells[:6]] + ["-33.8", "it's", "-1"]


@given(st.lists(st.text("a1 ,;\t\r\n\"'=-é"), max_size=5))
def test_written_table_round_trips(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_table(path, ["n", "text"], enumerate(cells))
    assert [unescape_formula(row.cells["text"]) for row in read_table(path, ["text"])] == cells


def read_bytes(tmp_path, data, required=("text",)):
    """Return the first required cell of each row, and the errors."""
    (path := tmp_path / "a.csv").write_bytes(data)
    errors = []
    return [row[required[0]] for row in read_table(path, required, on_error=errors.append)], errors


@pytest.mark.parametrize(
    "last_row, last_text",
    [
        ("4,Damp", "Damp"),
        ('4,"Damp, cold"', "Damp, cold"),
        ('4,"Damp\ncold"', "Damp\ncold"),
        ('4,The TV is 50"', 'The TV is 50"'),
        ('4,""', ""),
    ],
)
def test_unclosed_quote_loses_one_row(tmp_path, last_row, last_text):
    data = f'id,text\n1,Sirens\n2,"Best stay\n3,Bleach\n{last_row}\n5,Bells\n'
    texts, [error] = read_bytes(tmp_path, data.encode())
    assert texts == ["Sirens", "Bleach", last_text, "Bells"]
    assert (error.line, error.record_count) == (3, 1)


@given(
    st.lists(st.text('ab ,"', min_size=1).filter(lambda text: text.strip('" ,')), max_size=8),
    st.integers(0, 8),
)
def test_unclosed_quote_never_loses_other_rows(tmp_path_factory, texts, index):
    stream = io.StringIO()
    csv.writer(stream).writerows([i, f"x{text}", "y"] for i, text in enumerate(texts))
    lines = stream.getvalue().splitlines(keepends=True)
    lines.insert(index, '99,"unclosed,y\n')
    data = "".join(["id,text,other\n", *lines]).encode()
    actual, errors = read_bytes(tmp_path_factory.getbasetemp(), data)
    assert (actual, len(errors)) == ([f"x{text}".strip() for text in texts], 1)


@given(st.lists(st.tuples(*[st.text('a1 ,\n"')] * 2), max_size=6), st.sampled_from(",;\t|"))
def test_valid_quoting_is_preserved(tmp_path_factory, rows, delimiter):
    rows = [[f"id{i}", *row] for i, row in enumerate(rows)]
    with (path := tmp_path_factory.getbasetemp() / "a.csv").open("w", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([["id", "title", "text"], *rows])
    assert [list(row.cells.values()) for row in read_table(path, ["text"])] == rows


def test_late_quotes_in_tsv_are_literal(tmp_path):
    texts = ["Fine"] * 1100 + ['"Great place', "Honking cars", 'The TV is 50"']
    data = "id\ttext\n" + "".join(f"x\t{text}\n" for text in texts)
    assert read_bytes(tmp_path, data.encode()) == (texts, [])


def test_consecutive_invalid_rows_share_one_error_and_keep_their_numbers(tmp_path):
    (path := tmp_path / "a.csv").write_text("n,text\n1,a\n2,b,c\n3,b,c\n4,d\n")
    errors = []
    assert [row.number for row in read_table(path, ["text"], on_error=errors.append)] == [1, 4]
    assert [error.record_count for error in errors] == [2]
    assert "line 3: 3 cells" in str(errors[0]) and "2 rows lost, to line 4" in str(errors[0])


def test_short_row_is_reported_if_its_text_is_missing_or_shifted(tmp_path):
    data = b"id,host,text,stars\n1,Noisy\n2,We heard the cars,5\n3,Ann,Damp\n"
    texts, errors = read_bytes(tmp_path, data)
    assert (texts, [error.line for error in errors]) == (["Damp"], [2, 3])


@pytest.mark.parametrize("cell", ["x" * 500, '"' + "x, y\n" * 30 + '"'])
def test_oversized_cell_does_not_affect_later_rows(tmp_path, monkeypatch, cell):
    for module in sources, delimited:
        monkeypatch.setattr(module, "MAX_RECORD_SIZE", 100)
    field_size_limit = csv.field_size_limit()
    (path := tmp_path / "a.csv").write_text(f"id,text\n1,a\n2,{cell}\n3,b\n")
    errors = []
    rows = list(read_table(path, ["text"], on_error=errors.append))
    csv.field_size_limit(field_size_limit)
    assert (rows[0]["text"], rows[-1]["text"]) == ("a", "b")
    assert len(rows) + len(errors) == 3


def test_invalid_byte_loses_one_row(tmp_path):
    data = "id,text\n1,We didn’t\n".encode() + b"2,caf\xe9.\n" + "3,It’s\n".encode()
    texts, [error] = read_bytes(tmp_path, data)
    assert texts == ["We didn’t", "It’s"]
    assert "line 3: byte 0xE9 is not valid UTF-8" in str(error)


def test_repeated_header_is_not_a_row(tmp_path):
    assert read_bytes(tmp_path, b"id,text\n1,a\nid,text\n2,b\n") == (["a", "b"], [])


def test_repeated_text_column_is_selected_by_number(tmp_path):
    with pytest.raises(InputError, match=r"'text \(1\)', 'text \(2\)'"):
        read_bytes(tmp_path, b"text,text\na,b\n")
    assert read_bytes(tmp_path, b"text,text\na,b\n", ["text (2)"]) == (["b"], [])


@pytest.mark.parametrize(
    "text",
    [
        "id,text,stars\n,(words),[1-5]\n1,Loud,2\n2,Damp,4\n",
        "id,text,stars\n1,Loud,2\nSubtotal,,2\n2,Damp,4\nTOTAL:,2,6\nAverage,,3.0\n",
        "text,id,stars\nLoud,1,2\nDamp,2,4\nTotal,,6\n",
        'id,text,stars\nId,Any noise?,Rate us\n"{""ImportId"":""a""}","{""ImportId"":""b""}",\n'
        "1,Loud,2\n2,Damp,4\n",
        "id,text,stars\n1,Loud,2\n\ufeffID,Text,Stars\n2,Damp,4\n",
        "id,text,stars\n1,Loud,2\nstars,id,text\n4,2,Damp\n",
        "Exported by,front desk,May\nid,text,stars\n1,Loud,2\n2,Damp,4\n",
    ],
)
def test_rows_without_data_are_not_read(tmp_path, text):
    (path := tmp_path / "a.csv").write_text(text, "utf-8")
    rows = [
        (row.number, row["id"], row["text"], row["stars"]) for row in read_table(path, ["text"])
    ]
    assert rows == [(1, "1", "Loud", "2"), (2, "2", "Damp", "4")]


def test_answers_that_resemble_summary_labels_are_read(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,stars\n(none),2\nAverage,3\nTotal mess,1\n")
    assert [row["text"] for row in read_table(path, ["text"])] == [
        "(none)",
        "Average",
        "Total mess",
    ]
    path.write_text("station,text\nTotal,Petrol fumes\n")
    assert [row["text"] for row in read_table(path, ["text"])] == ["Petrol fumes"]


@pytest.mark.parametrize("rows", ["1,Loud,phone\n2,Damp,text\n", "a,Loud,text\nb,Damp,text\n"])
def test_value_that_equals_text_column_name_is_not_header(tmp_path, rows):
    (path := tmp_path / "a.csv").write_text("id,comment,channel\n" + rows)
    with pytest.raises(InputError, match="The columns are: 'id', 'comment', 'channel'"):
        list(read_table(path, ["text"]))


def test_unrelated_quotes_do_not_join_rows_with_numeric_column(tmp_path):
    (path := tmp_path / "a.csv").write_text('id,text,stars\nx,"Loud,2\nq,Damp,3\nb,TV of 50",4\n')
    errors = []
    assert [row["id"] for row in read_table(path, ["text"], on_error=errors.append)] == ["q", "b"]
    assert [error.line for error in errors] == [2]
