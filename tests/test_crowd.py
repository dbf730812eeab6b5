import csv
import json
from collections import Counter
from itertools import combinations
from pathlib import Path
from string import Template
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from sense_ner.cli import app
from sense_ner.files.errors import InputError
from sense_ner.files.phrases import Phrase, read_phrases
from sense_ner.files.votes import Vote, read_votes
from sense_ner.labelling.majority import compute_fleiss_kappa, hold_out, sample_phrases, tally_votes
from sense_ner.labelling.tasks import write_tasks

ASSETS = Path(__file__).parent.parent / "assets"
SPECIAL_CHARACTER_PHRASE = Phrase(
    '=<b>"café" & 🎺 ${x}', "SOUND", examples=("<script>alert(1)</script>",)
)


def count_votes(**answers_by_phrase):
    answers = {"y": "yes", "n": "no", "?": "notsure", "r": "rejected", "_": "blank"}
    [result] = tally_votes(
        Vote(phrase, "A", str(worker), answers[letter])
        for phrase, letters in answers_by_phrase.items()
        for worker, letter in enumerate(letters)
    )
    return {phrase.text: phrase.verdict for phrase in result.phrases}, result.compute_summary()


def save_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_majorities_and_ties():
    verdicts, summary = count_votes(a="yyn", b="nn?", c="yn?", d="??y", e="yynn")
    assert verdicts == {"a": "yes", "b": "no", "c": "notsure", "d": "notsure", "e": "notsure"}
    assert (summary["percent_majority_yes"], summary["not_sure_votes"]) == (20, 4)


def test_missing_and_rejected_votes_count_for_neither_side():
    verdicts, summary = count_votes(a="yyy", b="nnn", c="yyy", d="yy", e="y__", f="yrr", g="rrr")
    assert [verdicts[phrase] for phrase in "defg"] == ["yes", "notsure", "notsure", "notsure"]
    counts = [summary[name] for name in ("short_of_votes", "rejected_votes", "blank_votes")]
    assert counts == [4, 5, 2]


def test_single_voter_decides_without_kappa():
    verdicts, summary = count_votes(a="y", b="n")
    assert (verdicts, summary["fleiss_kappa"]) == ({"a": "yes", "b": "no"}, None)


def test_last_vote_of_worker_counts():
    [result] = tally_votes(Vote("a", "A", "w", answer) for answer in ["yes", "yes", "no", "blank"])
    assert result.phrases[0].verdict == "no"
    assert (result.compute_summary()["votes"], result.compute_summary()["repeated_votes"]) == (1, 2)


@given(st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=3), min_size=1, max_size=20))
def test_kappa_against_counting_pairs(items):
    pairs = [a == b for item in items for a, b in combinations(item, 2)]
    votes = [vote for item in items for vote in item]
    expected_agreement = sum(a == b for a in votes for b in votes) / len(votes) ** 2
    expected = (
        (sum(pairs) / len(pairs) - expected_agreement) / (1 - expected_agreement)
        if expected_agreement < 1
        else None
    )
    table = [[item.count(category) for category in range(3)] for item in items]
    assert compute_fleiss_kappa(table) == pytest.approx(expected)


@pytest.mark.parametrize(
    "answer",
    [
        {"Answer.answer": "notsure"},
        {"Answer.answer.label": "Not sure"},
        {"Answer.answer.yes": "false", "Answer.answer.notsure": "true"},
        {"Answer.taskAnswers": '[{"answer":{"no":false,"notsure":true}}]'},
        {"Answer.taskAnswers": '[{"answer":{"no":False,"notsure":True}}]'},
    ],
)
def test_mturk_round_trip(tmp_path, answer):
    write_tasks([SPECIAL_CHARACTER_PHRASE], tmp_path / "task")
    [task] = csv.DictReader((tmp_path / "task/mturk.csv").read_text("ascii").splitlines())
    page = Template((tmp_path / "task/mturk.html").read_text()).substitute(task)
    assert "<b>" not in page and "<script>alert" not in page and "${" not in page
    inputs = {f"Input.{name}": cell for name, cell in task.items()}
    rows = [
        {"WorkerId": "W", "AssignmentStatus": status, **inputs, **answer, "Reject": reason}
        for status, reason in [("Approved", ""), ("Rejected", ""), ("Submitted", "too fast")]
    ]
    assert read_votes(save_csv(tmp_path / "batch.csv", rows)) == [
        Vote(SPECIAL_CHARACTER_PHRASE.text, "SOUND", "w", vote)
        for vote in ("notsure", "rejected", "rejected")
    ]


def test_label_studio_round_trip(tmp_path):
    write_tasks([SPECIAL_CHARACTER_PHRASE], tmp_path)
    [task] = json.loads((tmp_path / "label_studio.json").read_text())
    config = ElementTree.parse(tmp_path / "label_studio.xml")
    displayed_fields = {e.get("value")[1:] for e in config.iter() if e.tag in ("Text", "Header")}
    assert displayed_fields <= set(task["data"])
    choices = [choice.get("value") for choice in config.iter("Choice")]
    task["annotations"] = [
        {"completed_by": i, "result": [{"value": {"choices": [choice]}}]}
        for i, choice in enumerate(choices)
    ] + [{"completed_by": {"id": 7}, "result": [], "was_cancelled": True}]
    minimal = task["data"] | {"annotator": 9, "answer": "no"}
    (tmp_path / "export.json").write_text(json.dumps([task, minimal]))
    votes = read_votes(tmp_path / "export.json")
    assert {vote.phrase for vote in votes} == {SPECIAL_CHARACTER_PHRASE.text}
    answers = {vote.worker: vote.answer for vote in votes}
    assert answers == {"0": "yes", "1": "no", "2": "notsure", "7": "blank", "9": "no"}


def test_prodigy_round_trip(tmp_path):
    write_tasks([SPECIAL_CHARACTER_PHRASE], tmp_path)
    task = json.loads((tmp_path / "prodigy.jsonl").read_text()) | {"_annotator_id": "a"}
    rows = [task | {"answer": answer} for answer in ("accept", "reject", "ignore")]
    rows.append(task | {"answer": "accept", "options": [], "accept": ["no"]})
    (tmp_path / "out.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert [v.answer for v in read_votes(tmp_path / "out.jsonl")] == ["yes", "no", "notsure", "no"]


def test_completed_sheet_is_read_and_not_replaced(tmp_path):
    write_tasks([SPECIAL_CHARACTER_PHRASE], tmp_path)
    [row] = csv.DictReader((tmp_path / "votes.csv").read_text("utf-8-sig").splitlines())
    assert row["phrase"].startswith("'=")
    save_csv(tmp_path / "votes.csv", [row | {"answer": "Y"}])
    with pytest.raises(InputError, match="already exists"):
        write_tasks([SPECIAL_CHARACTER_PHRASE], tmp_path)
    [vote] = read_votes(tmp_path / "votes.csv")
    assert (vote.phrase, vote.answer) == (SPECIAL_CHARACTER_PHRASE.text, "yes")


def test_vote_table_values_are_normalized(tmp_path):
    text = "My votes\r\n\r\nAnswer;Phrase;Sense;Worker\r\nNot Sure; Miller’s  Café ;smell.;Ann\r\n"
    (tmp_path / "v.csv").write_bytes(text.encode("cp1252"))
    assert read_votes(tmp_path / "v.csv") == [Vote("miller's café", "SMELL", "ann", "notsure")]


@pytest.mark.parametrize(
    "text, message",
    [
        ("phrase,sense,worker,answer\na,A,w,yes\nb,A,w,yse", "line 3: the answer 'yse'"),
        ("phrase,sense,worker,answer\na,A,,yes", "line 2: the vote has no worker"),
        ("phrase,sense,worker,answer\nlow, sweet voice,A,w,yes", "line 2: 5 cells"),
        ("phrase,worker,answer\na,w,yes", "no column 'sense'"),
        ("phrase,sense,worker,answer\n", "no votes"),
    ],
)
def test_invalid_vote_table_error_names_cause(tmp_path, text, message):
    (tmp_path / "v.csv").write_text(text)
    with pytest.raises(InputError, match=f"v.csv.*{message}"):
        read_votes(tmp_path / "v.csv")


def test_test_phrase_is_excluded_from_every_sense():
    phrases = [Phrase(str(i), sense) for sense in "AB" for i in range(20 + 9 * (sense == "B"))]
    train, test = hold_out(phrases, 5)
    assert Counter(phrase.sense for phrase in test) == {"A": 5, "B": 5}
    assert train and not {p.text for p in train} & {p.text for p in test}
    assert test == sample_phrases(phrases[::-1], 5)
    with pytest.raises(InputError, match="leaves none"):
        hold_out(phrases, 20)


def test_shipped_votes_cover_500_harvested_phrases_three_times(tmp_path):
    files = [tmp_path / "voted.jsonl", tmp_path / "report.json"]
    command = ["crowd", "import", ASSETS / "votes/model_votes.csv", "-o", files[0]]
    CliRunner().invoke(app, [*map(str, command), "--report", str(files[1])], catch_exceptions=False)
    report = json.loads(files[1].read_text())
    assert [(row["phrases"], row["votes"]) for row in report.values()] == [(500, 1500)] * 2
    harvested = {phrase.key for phrase in read_phrases([ASSETS / "phrases/paper.jsonl"])}
    assert {phrase.key for phrase in read_phrases(files[:1])} <= harvested


@pytest.mark.parametrize("sheets", [["y", "y", "n"], ["yyn"], ["yy", "n"]])
def test_voters_with_prefilled_worker_are_counted_separately(tmp_path, sheets):
    row = {"phrase": "rain", "sense": "A", "worker": "1"}
    paths = [
        save_csv(tmp_path / f"{index}.csv", [row | {"answer": answer} for answer in answers])
        for index, answers in enumerate(sheets)
    ]
    [result] = tally_votes(vote for path in [*paths, paths[0]] for vote in read_votes(path))
    assert (result.compute_summary()["votes"], result.phrases[0].verdict) == (3, "yes")


def test_numbered_worker_can_correct_vote(tmp_path):
    (path := tmp_path / "v.csv").write_text("phrase,sense,worker,answer\na,A,1,n\na,A,2,y\na,A,1,y")
    [result] = tally_votes(read_votes(path))
    assert (result.compute_summary()["votes"], result.phrases[0].verdict) == (2, "yes")
