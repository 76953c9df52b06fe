import csv
import gzip
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from agora import InputError, read_graph, read_table, write_table

TEXTS = ['She said "no", twice;\nthen left', "# not a comment", "NA", "  padded ", "007", "é|😀\tx"]


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.csv.gz", "t.xlsx", "t.parquet", "t.json.gz"])
def test_every_format_gives_the_same_table(tmp_path, name):
    scores = [0.5, -1, None, 1e-7, 2, 0.1 + 0.2 if name != "t.xlsx" else 0.3]
    table, path = pd.DataFrame({"Review Text": TEXTS, "score": scores}), tmp_path / name
    if name == "t.xlsx":
        table.to_excel(path, index=False)
    elif name == "t.parquet":
        table.to_parquet(path)
    elif name == "t.json.gz":
        rows = [{"Review Text": t, "score": s} for t, s in zip(TEXTS, scores, strict=True)]
        path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    else:
        table.to_csv(path, index=False, sep="\t" if name == "t.tsv" else ",")
    read = read_table(path, needs=["review_text"], numbers=["score"])
    assert list(read["review_text"]) == TEXTS
    np.testing.assert_array_equal(read["score"], table["score"])
    assert list(read_table(path)["Review Text"]) == TEXTS


@pytest.mark.parametrize("seed", range(12))
def test_whatever_the_csv_module_writes_comes_back(tmp_path, seed):
    rng = np.random.default_rng(seed)
    rows = [
        ["".join(rng.choice([*'ab ,;"\n\t#é'], 6)) + "z" for _ in range(3)]
        for _ in range(rng.integers(1, 40))
    ]
    with (tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=",;\t"[seed % 3]).writerows([["a", "text", "c"], *rows])
    assert read_table(tmp_path / "t.csv", ["text"]).to_numpy().tolist() == rows


def test_text_that_was_guarded_against_spreadsheets_comes_back(tmp_path):
    texts = ["@ann hi", "=1+1", " +x", "\n-x", "a\r=1", "\tx", "'=x", "''@x", "'tis", "-5", "'-5"]
    path = write_table(tmp_path / "t.csv", pd.DataFrame({"n": range(len(texts)), "text": texts}))
    with path.open(newline="") as file:
        cells = [row["text"] for row in csv.DictReader(file)]
    assert [cell for cell in cells if cell.lstrip()[0] in "=+-@"] == ["-5"]
    assert read_table(path, ["text"])["text"].tolist() == texts


def test_a_title_that_names_a_column_is_not_the_header(tmp_path):
    table = read_table(written(tmp_path / "t.csv", "My text, raw\n\nid;text\n1;a, b\n"), ["text"])
    assert table.to_dict("list") == {"id": ["1"], "text": ["a, b"]}
    assert "My text, raw" in table.attrs["notes"][0]


def test_one_column_and_unquoted_tabs(tmp_path):
    assert list(read_table(written(tmp_path / "t.csv", "text\na; b\nc; d\n"), ["text"]).text) == [
        "a; b",
        "c; d",
    ]
    tabs = read_table(written(tmp_path / "t.tsv", 'id\ttext\n1\t"Hi" he said\n2\t"Oh\n3\tx\n'))
    assert list(tabs.text) == ['"Hi" he said', '"Oh', "x"]


def test_half_an_emoji_in_json_becomes_the_replacement_character(tmp_path):
    texts = ["cut \ud83d", "\ude00 😀 \ud83d\ud83d", "a backslash \\ud83d"]
    (tmp_path / "t.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    found = read_table(tmp_path / "t.jsonl")["text"].tolist()
    assert found == ["cut \ufffd", "\ufffd 😀 \ufffd\ufffd", "a backslash \\ud83d"]


def test_json_rows_may_differ(tmp_path):
    lines = '{"id": 1234567890123456789}\n\n{"text": "a", "style": {"b": 1}}\n'
    table = read_table(written(tmp_path / "t.jsonl", lines)).fillna("")
    assert table.to_numpy().tolist() == [["1234567890123456789", "", ""], ["", "a", '{"b":1}']]


def test_the_worksheet_with_the_columns_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this survey"])
    sheet = book.create_sheet("Data")
    for row in [["Wave 1"], [], [None, "ID", "Text"], [None, 1, "a"], [], [None, 2, "b"]]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx", ["text"])
    assert table.to_dict("list") == {"ID": ["1", "2"], "text": ["a", "b"]}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "id,scoer\n1,2\n", "Did you mean 'scoer'"),
        ("t.csv", "score,Score\n1,2\n", "2 columns named"),
        ("t.csv", "id,score\n1,0,5\n", "3 cells under a header of 2"),
        ("t.csv", 'score,text\n1,"open\n2,b\n', "unclosed"),
        ("t.csv", "id;score\n1;1,234\n", "decimals or thousands"),
        ("t.csv", "id,score\n1,50%\n2,inf\n", "2 cells .* '50%', 'inf'"),
        ("t.jsonl", '{"score": 1}\n{"score"\n', "Line 2"),
        ("t.jsonl", "3\n", "JSON object"),
        ("t.xlsx", "id,score\n", "not a readable workbook"),
        ("t.parquet", "id,score\n", "not a whole Parquet"),
        ("t.xls", "", "Save it as .xlsx"),
    ],
)
def test_bad_tables_get_their_cause(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(written(tmp_path / name, text), numbers=["score"])


def test_a_path_may_start_at_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    written(tmp_path / "e.csv", "source,target\na,b\n")
    written(tmp_path / "n.csv", "id\na\nb\nc\n")
    assert read_table("~/e.csv")["target"].tolist() == ["b"]
    assert read_graph("~/e.csv", nodes="~/n.csv").ids.tolist() == ["a", "b", "c"]
