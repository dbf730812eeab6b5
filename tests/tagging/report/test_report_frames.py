from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import sense_ner
from sense_ner import InputError, InputWarning
from sense_ner.report.ordering import get_sort_key, is_ordinal

REVIEWS = {
    "place": ["loft", "loft", "barn", "barn"],
    "year": [2020, 2021, 2021, None],
    "private": ["secret"] * 4,
    "text": ["Dogs barking and smoke.", "Fine.", "Some noise.", None],
}


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_from_tag_dataframe(library, ruler, tmp_path, rows):
    reviews = library.DataFrame(REVIEWS)
    mentions = sense_ner.tag_dataframe(reviews, keep="place", model=ruler)
    groups = sense_ner.measure_groups(mentions, "year", documents=reviews)
    assert isinstance(groups, library.DataFrame)
    assert sorted(
        zip(groups["year"], groups["mentions"], groups["documents"], groups["words"], strict=True)
    ) == [("", 0, 1, 0), ("2020", 2, 1, 4), ("2021", 1, 2, 3)]
    outputs = sense_ner.build_report(mentions, tmp_path / "a.html", documents=reviews)
    assert rows(outputs.totals)[-1]["share"] == "0.5"
    assert "secret" not in outputs.page.read_text("utf-8")

    with pytest.warns(InputWarning, match="pass the tagged frame as documents"):
        outputs = sense_ner.build_report(mentions, tmp_path / "b.html")
    assert [rows(outputs.totals)[-1][name] for name in ("mentions", "share")] == ["3", ""]
    assert "share" not in sense_ner.measure_groups(mentions, "place").columns
    with pytest.raises(InputError, match="documents"):
        sense_ner.compare_groups(mentions, "place", "loft")


def test_counts_agree_with_pandas(reviews):
    table = pd.read_csv(reviews).query("not negated and score >= 0.7 and stars in (9, 10)")
    counts = sense_ner.count_mentions(
        reviews, ["label", "category"], min_score=0.7, where={"stars": [9, 10]}
    )
    counts = counts.set_index(["label", "sense_category"]).sort_index()
    expected = table.groupby(["label", "sense_category"])
    assert counts["mentions"].equals(expected.size())
    assert counts["documents"].equals(expected["doc_id"].nunique())
    assert counts["pleasant"].sum() == (table["sense_valence"] == "pleasant").sum()
    assert sense_ner.list_relations(reviews, negated=True).empty


def test_column_names_in_another_case(reviews):
    table = pd.read_csv(reviews)
    counts = sense_ner.count_mentions(table.rename(columns=str.upper), min_score=0.9)
    assert counts.equals(sense_ner.count_mentions(table, min_score=0.9))


def test_numbers_sort_by_value(write_mentions, rows):
    expected = ["-3", "2,5", "９．５", "1e1", "1,200", "none", ""]
    outputs = sense_ner.build_report(write_mentions([{"n": value} for value in sorted(expected)]))
    assert [row["n"] for row in rows(outputs.totals)][:-3:3] == expected


def test_category_groups_depend_on_the_label(write_mentions):
    pairs = [("SOUND", "object"), ("SMELL", "object"), ("TASTE", "object"), ("SOUND", "unknown")]
    path = write_mentions([{"mentions": [{"label": a, "sense_category": b} for a, b in pairs]}])
    counts = sense_ner.count_mentions(path, ["label", "sense_group"])
    assert list(counts["sense_group"]) == ["industry", "mechanical", "unknown", "other"]


def test_user_categories_match_lemmas_endings_and_labels(write_mentions):
    sources = [
        ("SOUND", "neighbor"),
        ("SOUND", "cocktail bar"),
        ("SMELL", "bar"),
        ("SOUND", "tram"),
    ]
    path = write_mentions(
        [
            {
                "mentions": [
                    {"label": a, "sense_source": b, "sense_category": "traffic"} for a, b in sources
                ]
            }
        ]
    )
    Path("c.csv").write_text(
        "Source;Category;Group;Label\nNeighbours;next door;;\nbar;nightlife;street;sound\n"
    )
    counts = sense_ner.count_mentions(
        path, ["sense_source", "category", "sense_group"], categories="c.csv"
    )
    assert counts.to_numpy()[:, :3].tolist() == [
        ["bar", "traffic", "other"],
        ["cocktail bar", "nightlife", "street"],
        ["neighbor", "next door", "other"],
        ["tram", "traffic", "mechanical"],
    ]
    Path("c.csv").write_text("source,category\nbar,a\nbars,b\n")
    with pytest.raises(InputError, match="line 3: 'bar' is listed before"):
        sense_ner.count_mentions(path, categories="c.csv")


@pytest.mark.parametrize(
    ("dates", "date_format"),
    [
        (["2024-03-04", "2023-12-25T10:00:00Z"], None),
        (["2024/3/4 10:00", "2023-12"], None),
        (["04/03/2024", "25/12/2023"], None),
        (["3/4/2024 1:00 PM", "12/25/2023"], None),
        (["04.03.2024", "25.12.2023"], None),
        (["March 2024", "Mon, 25 Dec 2023 10:00:00 GMT"], None),
        (["20240304", "45285"], None),
        (["1709550000", "1703500000000"], None),
        (["04/03/24 10:00", "01/12/23"], "%d/%m/%y"),
    ],
)
def test_date_formats(write_mentions, dates, date_format):
    path = write_mentions([{"date": date, "mentions": [{}]} for date in dates])
    months = sense_ner.measure_groups(path, "month", date_format=date_format)
    assert list(months["date (month)"]) == ["2023-12", "2024-03"]


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (["03/04/2024", "05/06/2024"], "'03/04/2024' may have the day or the month first"),
        (["13/04/2024", "04/13/2024"], "'13/04/2024' has the day first and '04/13/2024' the month"),
        (["13/04/24"], "'13/04/24' has no century"),
        (["13-Apr-24"], "'13-Apr-24' has no century"),
    ],
)
def test_ambiguous_dates_are_reported_and_give_no_months(write_mentions, command, dates, message):
    result = command("report", write_mentions([{"date": date, "mentions": [{}]} for date in dates]))
    assert result.code == 0
    assert message in result.err
    page = Path("m.html").read_text("utf-8")
    assert message in page
    assert "date (month)" not in page


def test_a_year_column_groups_by_year(write_mentions, rows):
    outputs = sense_ner.build_report(write_mentions([{"year": 1901}, {"year": 1750}]))
    assert [row["year"] for row in rows(outputs.totals)][::3] == ["1750", "1901", "(all)"]


def test_years_give_decades_and_other_numbers_do_not(write_mentions):
    years = ["1851", "c. 1859", "[1626?]", "n.d."]
    path = write_mentions(
        [
            {
                "published": year,
                "room_id": 1900,
                "postcode": 45285,
                "price": 1200.5,
                "mentions": [{}],
            }
            for year in years
        ]
    )
    with pytest.warns(InputWarning, match="such as 'n.d.'"):
        decades = sense_ner.measure_groups(path, "decade")
    assert decades.to_numpy()[:, :2].tolist() == [["1620s", 1], ["1850s", 2], ["", 1]]
    sense_ner.build_report(path, on_message=print)
    assert not any(
        f"{name} (year)" in Path("m.html").read_text("utf-8")
        for name in ("room_id", "postcode", "price")
    )


def test_concatenated_frame_has_one_document_for_each_row(ruler):
    halves = pd.DataFrame(REVIEWS)[:2], pd.DataFrame(REVIEWS)[2:].reset_index(drop=True)
    reviews = pd.concat(halves)
    mentions = sense_ner.tag_dataframe(reviews, model=ruler)
    assert list(mentions["doc_id"]) == [0, 0, 2]
    groups = sense_ner.measure_groups(mentions, "place", documents=reviews).set_index("place")
    assert groups.loc[["loft", "barn"], ["mentions", "documents"]].values.tolist() == [
        [2, 2],
        [1, 2],
    ]


def test_documents_that_do_not_identify_mentions_are_refused(ruler):
    reviews = pl.DataFrame(REVIEWS)
    mentions = sense_ner.tag_dataframe(reviews, model=ruler)
    with pytest.raises(InputError, match="Pass the frame as it was tagged"):
        sense_ner.measure_groups(mentions, "place", documents=reviews.reverse())
    reviews = reviews.with_columns(id=pl.Series([1, 2, 1, 2]))
    mentions = sense_ner.tag_dataframe(reviews, model=ruler)
    with pytest.raises(InputError, match="doc_id '1' differ in 'place'"):
        sense_ner.measure_groups(mentions, "place", documents=reviews)


def test_kept_column_named_source_groups_documents(ruler):
    reviews = pd.DataFrame(REVIEWS).rename(columns={"place": "source"})
    mentions = sense_ner.tag_dataframe(reviews, keep="source", model=ruler)
    groups = sense_ner.measure_groups(mentions, "source", documents=reviews)
    assert sorted(groups["kept_source"]) == ["barn", "loft"]


def test_filter_ignores_case_and_warns_if_nothing_matches(ruler):
    mentions = sense_ner.tag_dataframe(pd.DataFrame(REVIEWS), model=ruler)
    counts = sense_ner.count_mentions(mentions, "label", where={"label": "sound"})
    assert list(counts["label"]) == ["SOUND"]
    with pytest.warns(InputWarning, match="no row has the label 'sounds'"):
        sense_ner.count_mentions(mentions, where={"label": "sounds"})


def test_quarters_give_years_and_month_names_sort_in_calendar_order(ruler):
    dates = {"date": ["Q1 2023", "2024Q2", "Spring 2024", "2024-W03"]}
    reviews = pd.DataFrame(REVIEWS | dates | {"month": ["April", "Jan", "February", "April"]})
    mentions = sense_ner.tag_dataframe(reviews, keep=["date", "month"], model=ruler)
    groups = sense_ner.measure_groups(mentions, "date (year)", documents=reviews)
    assert list(groups["documents"]) == [1, 3]
    assert sorted(set(reviews["month"]), key=get_sort_key) == ["Jan", "February", "April"]
    assert is_ordinal("month", set(reviews["month"]))


def test_unrecognized_date_format_is_reported(ruler):
    reviews = pd.DataFrame(REVIEWS | {"stay_date": "3 weeks ago"})
    mentions = sense_ner.tag_dataframe(reviews, keep="stay_date", model=ruler)
    with pytest.warns(InputWarning, match="no timeline.*'3 weeks ago'"):
        sense_ner.count_mentions(mentions)
