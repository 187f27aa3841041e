import gzip

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from layeratlas.db.inputs import UPLOAD_LIMITS, Upload
from layeratlas.db.tables import read_columns

TEXTS = ["NA", "null", '    def f():\r\n  "a, b"; c\u2028d\n', "", "x" * 200_000, "007"]
FRAME = pd.DataFrame({"Text ": TEXTS, "id": range(len(TEXTS))})
WRITERS = {
    "a.csv": lambda path: FRAME.to_csv(path),
    "a.CSV.GZ": lambda path: FRAME.to_csv(path, sep=";", encoding="utf-8-sig", compression="gzip"),
    "a.tsv": lambda path: FRAME.to_csv(path, sep="\t", index=False),
    "a.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True, force_ascii=False),
    "a.jsonl.gz": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "a.Parquet": lambda path: FRAME.to_parquet(path, row_group_size=2),
    "a.parquet.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_parquet())),
}


def read(name, content, columns=(None,)):
    data = content.encode() if isinstance(content, str) else content
    return list(read_columns(Upload(name, data), columns))


def parquet(table, **options):
    pq.write_table(table, sink := pa.BufferOutputStream(), **options)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize("name", WRITERS)
def test_cells_are_verbatim_in_every_format(tmp_path, name):
    WRITERS[name](tmp_path / name)
    expected = [(text, str(number)) for number, text in enumerate(TEXTS)]
    assert list(read_columns(tmp_path / name, [None, " ID"])) == expected
    assert read(name, (tmp_path / name).read_bytes(), ["text", "id"]) == expected


@pytest.mark.parametrize(
    "content",
    [
        "My export\n\ntext,n\ncat,1\ndog,2\n",
        "My export, 2024;;\n;;\nn;text;z\n1,5;cat;\n;;\n2,5;dog;\n",
        "sep=,\ntext\ncat\ndog\n",
        "My export\ntext\ncat\n  \ndog",
        ",noun\r0,cat\r1,dog\r",
        "Unnamed: 0,noun\n0,cat\n1,dog\n",
        "n\ttext\n1\tcat\n2\tdog\n",
        'n, note, text\n1, "a, b", cat\n2, "c, d", "dog"\n',
        '"n", "note, if any", "text"\n1, "a, b", "cat"\n2, "c, d", "dog"\n',
        "text\ncat,\ndog,\n",
    ],
)
def test_spreadsheet_habits(content):
    assert read("a.csv", content) == [("cat",), ("dog",)]


def test_a_leading_space_is_text_unless_the_header_has_it_too():
    assert read("a.csv", "n,text\n1, cat\n") == [(" cat",)]
    assert read("a.csv", 'n, text\n1, " cat"\n') == [(" cat",)]


def test_a_cell_is_not_taken_for_the_header():
    assert read("a.csv", "noun\ncat\ntext\n") == [("cat",), ("text",)]
    assert read("a.csv", "text\na;b\nc;d\n") == [("a;b",), ("c;d",)]
    with pytest.raises(ValueError, match="'noun', 'tag'"):
        read("a.csv", "noun,tag\ntext,N\ncat,N\n")


def test_text_files_are_lines_unless_excel_wrote_a_table():
    assert read("a.txt", 'a, "b\n\n c\n') == [('a, "b',), (" c",)]
    assert read("a.txt", "\nPrompt\nWhy so?\ntext\n") == [("Why so?",), ("text",)]
    assert read("a.txt", "n\ttext\n1\tcat\n") == [("cat",)]


def test_only_wholly_blank_rows_are_skipped():
    expected = [("a",), ("",), ("b",)]
    assert read("a.csv", "n,text\n1,a\n2\n,\n4,b\n") == expected
    lines = '{"text": "a"}\n{"n": 2}\n{"text": null}\n\n{"TEXT": "b"}\n'
    assert read("a.jsonl", lines) == expected
    table = pa.table({"text": ["a", None, None, "b"], "n": [1, 2, None, 4]})
    assert read("a.parquet", parquet(table)) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text\ncafé\n".encode("cp1252"), "not UTF-8"),
        ("a.csv", "text,n\na,1\nb,c,2\n", "line 3: 3 cells"),
        ("a.csv", 'text,n\n"a,1\nb,2\n', "quote"),
        ("a.csv", "", "no rows"),
        ("a.csv", "text,prompt\na,b\n", "unclear"),
        ("a.csv.gz", gzip.compress(b"text\na\n")[:-9], "cut short"),
        ("a.jsonl", '{"text": "a"}\n{"text":\n', "line 2"),
        ("a.jsonl", '{"text": ["a"]}\n', "list"),
        ("a.parquet", "text", "Parquet"),
        ("a.xlsx", "text", "Save it as"),
    ],
)
def test_faults_are_named(name, content, message):
    with pytest.raises(ValueError, match=message):
        read(name, content)


def test_small_uploads_that_unpack_past_the_limit_are_refused():
    with pytest.raises(ValueError, match="limit of 100,000,000 bytes"):
        read("a.txt.gz", gzip.compress(b"a" * 10**6) * (UPLOAD_LIMITS.bytes // 10**6 + 1))
    repeated = pa.DictionaryArray.from_arrays(pa.array([0] * 2_000), ["a" * 10**6])
    with pytest.raises(ValueError, match="limit of 100,000,000 bytes"):
        read("a.parquet", parquet(pa.table({"text": repeated}), store_schema=False))
    with pytest.raises(ValueError, match="limit of 2,000,000 rows"):
        read("a.txt", "\n" * 5_000_000)
    with pytest.raises(ValueError, match="row of over"):
        read("a.csv", "text,n\n" + "a,1\n" * 99 + '"\n",' * 300_000)


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("My set,,\nprompt,note,x\nWhy so?,,\nName one.,,\n", None),
        ("Benchmark\nprompt\nWhy so?\nName one.\n", None),
        ("My prompt set\nquestion text\nWhy so?\nName one.\n", "question text"),
        ("sep=;\nquestion\nWhy so?\nName one.\n", None),
        ("question text\nWhy so?\nName one.\n", None),
    ],
)
def test_titles_above_narrow_tables(content, column):
    assert read("a.csv", content, [column]) == [("Why so?",), ("Name one.",)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "What is two and two\nName a fruit\n", "whether the first line"),
        ("a.csv", "Define entropy\nName a fruit\n", "whether the first line"),
        ("a.csv", "12+7=\n3+4=\n", "whether the first line"),
        ("a.csv", "text\nName a fruit\nOnce upon a time,\n", "line 3: 2 cells"),
        ("a.csv", "Why?\nName a fruit\n", "whether the first line"),
        ("a.csv", "Benchmark\nquestion\nName a fruit\n", "whether the first line"),
        ("a.tsv", 'id\ttext\n1\t"Go.\n2\tNo.\n3\tNow."\n', "quote in line 2 joins the rows"),
        ("a.txt", "id\tquestion\n1\tName a fruit\n", "Name one: 'id', 'question'"),
        ("a.jsonl", '{"text": "a"}\n{"text": "cut \\ud83d"}\n', "line 2.*half of a character"),
    ],
)
def test_texts_are_not_guessed(name, content, message):
    with pytest.raises(ValueError, match=message):
        read(name, content)


def test_indented_lines_are_not_rows_of_a_table():
    assert read("a.tsv", 'id\ttext\n1\t"if a:\n\tb"\n') == [("if a:\n\tb",)]
    assert read("a.txt", "\tone two\n\tthree\n") == [("\tone two",), ("\tthree",)]
