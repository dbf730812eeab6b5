import datetime
import zipfile
from pathlib import Path

import openpyxl
import pytest

from sense_ner.files.errors import InputError
from sense_ner.files.tables import read_table

ROWS = [("Café", "Loud; very, very\nloud"), ("B", ""), ("C", "It’s fine")]
HEADER = ["Listing ID", "Comments"]


def read_rows(path):
    errors = []
    rows = read_table(path, ["comments", "listing_id"], on_error=errors.append)
    return [(row["listing_id"], row["comments"]) for row in rows], list(map(str, errors))


def make_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def replace_bytes(path, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in data for data in members.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data.replace(old, new))


def test_sheets_that_are_not_read_are_reported(tmp_path):
    june = [HEADER[::-1], ["Damp", datetime.datetime(2024, 6, 1)]]
    may = [["Comments"], [], HEADER, *ROWS, [], [7.0, "Fine", "a note"]]
    workbook = make_workbook(Notes=[["Read me", "first"]], May=may, June=june, Old=june, Empty=[])
    workbook["Old"].sheet_state = "hidden"
    workbook.save(path := tmp_path / "a.xlsx")
    rows, [notes_error, hidden_error] = read_rows(path)
    assert rows == [*ROWS, ("7", "Fine"), ("2024-06-01", "Damp")]
    assert "sheet 'Notes': no column 'comments'" in notes_error
    assert "sheet 'Old': is hidden" in hidden_error
    with pytest.warns(UserWarning, match="sheet '(Notes|Old)'"):
        assert len(list(read_table(path, ["comments"]))) == len(rows)


def test_table_away_from_first_cell_keeps_row_numbers(tmp_path):
    rows = [[]] * 40 + [[None, None, *row] for row in (HEADER, ["A", "=1+1"], ["B", "Damp"])]
    make_workbook(May=rows).save(path := tmp_path / "a.xlsx")
    actual, [error] = read_rows(path)
    assert actual == [("B", "Damp")] and "line 42: a formula" in error


def test_strict_xlsx(tmp_path):
    make_workbook(May=[HEADER, *ROWS]).save(path := tmp_path / "a.xlsx")
    for name in b"spreadsheetml/%smain", b"officeDocument/%srelationships":
        transitional = b"schemas.openxmlformats.org/" + name % b"2006/"
        replace_bytes(path, transitional, b"purl.oclc.org/ooxml/" + name % b"")
    assert read_rows(path) == (ROWS, [])


def test_xls():
    assert read_rows(Path(__file__).parents[1] / "data/reviews.xls") == (ROWS, [])


def test_ods(tmp_path):
    def format_cell(text):
        paragraphs = "".join(f"<text:p>{line}</text:p>" for line in text.splitlines())
        return f'<table:table-cell office:value-type="string">{paragraphs}</table:table-cell>'

    rows = "".join(
        f"<table:table-row>{''.join(map(format_cell, row))}</table:table-row>"
        for row in (HEADER, *ROWS)
    )
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path := tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="May">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read_rows(path) == (ROWS, [])


def test_uncached_formulas_and_error_values_are_reported(tmp_path):
    rows = [HEADER, ["A", "=A2"], ["B", "Damp", "=A3"], ["C", "#NAME?"], [None, "=A5"]]
    make_workbook(May=rows).save(path := tmp_path / "a.xlsx")
    actual, errors = read_rows(path)
    assert actual == [("B", "Damp")]
    expected = ["line 2: a formula", "line 4: 'Comments' holds the error #NAME?", "line 5: a form"]
    assert all(part in error for part, error in zip(expected, errors, strict=True))


@pytest.mark.parametrize("result", ["Damp", ""])
def test_cached_formula_is_read(tmp_path, result):
    make_workbook(May=[HEADER, ["A", "=A2"]]).save(path := tmp_path / "a.xlsx")
    replace_bytes(path, b'"B2"><f>A2</f>', f'"B2" t="str"><f>A2</f><v>{result}</v><!--'.encode())
    replace_bytes(path, b"<v></v></c>", b"--></c>")
    assert read_rows(path) == ([("A", result)], [])


def test_merged_metadata_cell_applies_to_each_row(tmp_path):
    workbook = make_workbook(May=[HEADER, ["A", "Loud"], [None, "Damp"], [None, "Fine"]])
    workbook["May"].merge_cells("A2:A3")
    workbook.save(path := tmp_path / "a.xlsx")
    assert read_rows(path) == ([("A", "Loud"), ("A", "Damp"), ("", "Fine")], [])


def test_sheet_over_cell_limit_is_refused(tmp_path):
    workbook = make_workbook(May=[HEADER])
    workbook["May"]["XFD1048576"] = "x"
    workbook.save(path := tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"sheet 'May'.*limit"):
        read_rows(path)


def test_summary_row_with_uncached_formula_is_not_reported(tmp_path):
    rows = [["listing_id", "comments", "stars"], ["a", "Loud", 2], ["Total", None, "=SUM(C2:C2)"]]
    make_workbook(May=rows).save(path := tmp_path / "a.xlsx")
    assert [row["stars"] for row in read_table(path, ["comments", "stars"])] == ["2"]
