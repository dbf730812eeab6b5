from pathlib import Path

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from lxml import etree
from playwright.sync_api import expect

import sense_ner

MARKUP = "</script><img src=x onerror=alert(1)><!--"
RELEASE = Path(__file__).parents[2] / "data" / "release-0.1.1"


def get_numbers(rows, name):
    return [float(row[name]) for row in rows]


def get_focused_id(page):
    return page.evaluate("document.activeElement.id")


@pytest.mark.parametrize("measure", ["share", "rate"])
def test_figures_equal_the_data_frames(reviews, open_page, download, measure):
    page = open_page(
        reviews, f"measure={measure}&f.label=SOUND&f.stars=9&f.stars=10&score=0.6&first=L7"
    )
    options = {"where": {"label": "SOUND", "stars": [9, 10]}, "min_score": 0.6, "measure": measure}
    value_columns = {
        "value": "share" if measure == "share" else "per_10000_words",
        "low": f"{measure}_low",
        "high": f"{measure}_high",
        "mentions": "mentions",
    }
    for name, by in (
        ("groups", "listing"),
        ("timeline", "month"),
        ("crosstab", ["listing", "category"]),
    ):
        rows, expected = download(page, name), sense_ner.measure_groups(reviews, by, **options)
        if name == "crosstab":
            expected = expected.set_index(["listing", "sense_category"]).loc[
                [(row["row"], row["column"]) for row in rows]
            ]
        for page_column, frame_column in value_columns.items():
            assert get_numbers(rows, page_column) == pytest.approx(
                list(expected[frame_column]), rel=1e-5, abs=1e-9
            )
    rows = download(page, "comparison-sense_source")
    expected = sense_ner.compare_groups(reviews, "listing", "L7", **options)
    for name in "ratio", "ratio_low", "ratio_high", "p_value", "adjusted_p_value":
        values = dict(
            zip((row["sense_source"] for row in rows), get_numbers(rows, name), strict=True)
        )
        assert values == pytest.approx(
            dict(zip(expected["sense_source"], expected[name], strict=True)), rel=1e-5
        )
    del options["measure"]
    expected = sense_ner.list_relations(reviews, **options).astype(str).to_dict("records")
    assert sorted(download(page, "relations"), key=str) == sorted(expected, key=str)


def test_filters_combine_and_narrow_every_section(reviews, open_page, download):
    page = open_page(reviews)
    page.locator("#breakdown").get_by_role("button", name="animal").first.click()
    page.locator("#facets summary", has_text="Intensity").click()
    page.locator("#facets").get_by_title("strong").click()
    page.get_by_label("Negated mentions").select_option("included")
    expect(page.locator(".chip")).to_have_text(
        ["Sense: SOUND", "Category: animal", "Intensity: strong", "Negated: included"]
    )
    expected = pd.read_csv(reviews).query("text == 'barking' and sense_intensity == 'strong'")
    assert len(download(page, "mentions")) == len(expected)
    for name in "SOUND-sense_source", "groups", "timeline", "crosstab":
        assert sum(get_numbers(download(page, name), "mentions")) == len(expected)
    assert sum(get_numbers(download(page, "relations"), "mentions")) == (~expected["negated"]).sum()
    assert (
        sum(get_numbers(download(page, "books"), "mentions"))
        == expected["doc_id"].isin(["Guide", "Diary"]).sum()
    )
    page.get_by_label("Remove filter Sense: SOUND").click()
    assert {row["text"] for row in download(page, "mentions")} == {"barking", "wet dog"}


def test_the_url_restores_data_and_controls(reviews, open_page):
    page = open_page(reviews)
    summary, checkbox = page.locator("#summary"), page.get_by_role("checkbox", name="SMELL")
    unfiltered = summary.text_content()
    checkbox.click()
    page.locator("#groups").get_by_label("Group by").select_option("stars")
    page.fill("#search", "roses")
    expect(page.locator(".chip")).to_have_count(2)
    filtered = summary.text_content()
    page.reload()
    expect(summary).to_have_text(filtered)
    expect(page.locator("#search")).to_have_value("roses")
    expect(page.locator("#groups tbody th")).to_have_text(["1", "2", "9", "10"])
    for _ in range(3):
        page.go_back()
    expect(summary).to_have_text(unfiltered)
    expect(checkbox).not_to_be_checked()
    expect(page.locator("#search")).to_have_value("")
    expect(page.locator("#groups").get_by_label("Group by")).to_have_value("listing")


def test_an_invalid_url_falls_back_to_defaults(reviews, open_page):
    page = open_page(
        reviews,
        "by=x&measure=x&sort=constructor&page.groups=-4&cross=x&first=x&period=x&position=x&score=x",
    )
    expect(page.locator("#groups tbody th").first).to_have_text("L7")
    open_page(reviews, "f.listing=x")
    expect(page.locator("#sentences")).to_contain_text("No mention passes")


def test_paging_sorting_and_choosing_keep_focus_page_and_scale(reviews, open_page):
    page = open_page(reviews)
    groups = page.locator("#groups")
    axis = groups.locator(".axis").text_content()
    for button in (
        groups.get_by_role("button", name="listing"),
        groups.get_by_label("Next page"),
        groups.get_by_role("button", name="L13"),
    ):
        button.press("Enter")
        expect(button).to_be_focused()
    expect(groups.locator("tbody th")).to_have_text([f"L{number}" for number in range(12, 24)])
    expect(groups.locator(".axis")).to_have_text(axis)
    expect(page.locator("#sentences cite").first).to_contain_text("listing: L13")
    groups.get_by_role("button", name="Hide the other groups").click()
    expect(groups.locator("tbody th")).to_have_text(["L13"])
    page.locator(".chip").press("Enter")
    assert get_focused_id(page) == "chips"


def test_strips_are_one_tab_stop_with_arrow_keys(reviews, open_page):
    page = open_page(reviews)
    tab_stop = page.locator('.strip button[tabindex="0"]')
    expect(tab_stop).to_have_count(1)
    tab_stop.press("End")
    page.keyboard.press("ArrowDown")
    expect(tab_stop).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".chip")).to_have_text(
        ["Sense: SMELL", "doc_id: Guide", "Position: 98–100%"]
    )


@pytest.mark.parametrize(
    ("width", "fragment"), [(1300, "f.listing=L7&highlight=listing&search=noise"), (390, "")]
)
def test_accessibility_and_layout(reviews, open_page, width, fragment):
    page = open_page(reviews, fragment, width)
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    for selector in (
        "#groups tbody .name",
        "#groups tbody .value",
        ".level .inline-chart",
        *[".strip button"] * (not fragment),
    ):
        box = page.locator(selector).first.bounding_box()
        assert 24 <= box["width"] <= width - box["x"]


def test_every_chart_downloads_as_standalone_svg(reviews, open_page, download):
    page = open_page(reviews, "f.label=SOUND")
    expected_texts = {
        "SOUND-sense_category": "traffic",
        "groups": "L7",
        "comparison-sense_source": "tram",
        "timeline": "Sounds",
        "crosstab": "bird",
        "books": "Guide, sound",
    }
    for name, expected_text in expected_texts.items():
        svg = etree.fromstring(download(page, name, "SVG"))
        assert svg.tag == "{http://www.w3.org/2000/svg}svg"
        assert {expected_text, "Sense: SOUND"} <= set(svg.itertext())


def test_search_matches_words_and_phrases_and_shows_a_sentence_once(write_mentions, open_page):
    sentence = "🙂 The rain’s noise, and a Café smell."
    mentions = [
        {"start": 13, "sentence": sentence, "citation": "Chapter 2"},
        {
            "start": 31,
            "sentence": sentence,
            "text": "smell",
            "label": "SMELL",
            "citation": "Chapter 2",
        },
        {"start": 90, "sentence": "The train made a noise, the rascal."},
    ]
    page = open_page(sense_ner.build_report(write_mentions([{"mentions": mentions}])).page)
    expect(page.locator("blockquote")).to_have_count(2)
    expect(page.locator("cite").first).to_have_text("1 · Chapter 2")
    color = page.locator("mark").nth(1).get_attribute("style")
    for query, expected in [
        ("rain", ["rain"]),
        ("“the rain's”", ["The rain’s"]),
        ('"noise the"', []),
        ("ra* CAFÉ", ["rain", "Café"]),
        ("caf", []),
        ("(", []),
    ]:
        page.fill("#search", query)
        expect(page.locator(".chip")).to_have_text(f"Search: {query}")
        expect(page.locator(".match")).to_have_text(expected)
        expect(page.locator("mark")).to_have_text(["noise", "smell"] if expected else [])
        expect(page.locator("#search")).to_be_focused()
    sense_ner.build_report(write_mentions([{"mentions": mentions[1:2]}]), overwrite=True)
    open_page(Path("m.html")).reload()
    expect(page.locator("mark")).to_have_attribute("style", color)


def test_user_text_stays_text(write_mentions, open_page, download):
    mention = {
        "label": MARKUP,
        "sentence": f"{MARKUP} noise",
        "sense_source": MARKUP,
        "sense_x": "__proto__",
    }
    path = write_mentions(
        [{MARKUP: value, "mentions": [mention] * 3} for value in ("=1+1", MARKUP + "\x01")]
    )
    page = open_page(sense_ner.build_report(path, title=MARKUP).page)
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("blockquote").first).to_have_text(f"{MARKUP} noise")
    expect(page.locator("img")).to_have_count(0)
    assert "'=1+1" in {row["group"] for row in download(page, "groups")}
    assert MARKUP in etree.fromstring(download(page, "groups", "SVG")).itertext()


def test_pages_without_attributes_documents_or_mentions(write_mentions, open_page):
    page = open_page(sense_ner.build_report(RELEASE / "mentions.csv", "a/m.html").page)
    expect(page.locator("#breakdown .name")).to_have_text(
        ["dogs barking", "honking cars", "fresh paint"]
    )
    open_page(
        sense_ner.build_report(
            pd.read_csv(RELEASE / "mentions.csv"), "b/m.html", on_message=print
        ).page
    )
    expect(page.locator("#groups").get_by_label("Measure").locator("option")).to_have_count(2)
    open_page(sense_ner.build_report(write_mentions([{"words": 3000, "year": 1900}])).page)
    expect(page.locator("#summary")).to_contain_text("0 mentions")
    expect(page.locator("#groups tbody tr")).to_have_count(1)
