import io

import numpy as np
import pandas as pd
import pytest

from layeratlas.app.checks.matching import match_groups
from layeratlas.db.inputs import Upload
from layeratlas.db.subsample import table_bytes

FRAME = pd.DataFrame(
    {
        "word": ["NA"] * 6 + ["b"] * 3 + ["c"] + ["d"] * 4 + ["e"] * 4 + ["f"] * 2,
        "group": ["x"] * 10 + ["y"] * 10,
        "code": [f"{number:03}" for number in range(20)],
    }
)
GAPPED = FRAME.reindex([0, -1, *range(1, 20)])
SOURCES = {
    "a.csv": GAPPED.to_csv(index=False).encode(),
    "a.jsonl": GAPPED.to_json(orient="records", lines=True).encode(),
    "a.parquet": GAPPED.to_parquet(index=False, row_group_size=7),
}
READERS = {
    "out.csv": lambda file: pd.read_csv(file, dtype=str, keep_default_na=False),
    "out.jsonl": lambda file: pd.read_json(file, lines=True, dtype=False),
    "out.parquet": pd.read_parquet,
}


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("out", READERS)
def test_the_users_rows_come_back_matched(name, out):
    found = match_groups([Upload(name, SOURCES[name])])
    rows = READERS[out](io.BytesIO(table_bytes(found.rows, out)))
    assert rows["word"].value_counts().to_dict() == {"NA": 3, "b": 3, "d": 3, "e": 3}
    assert rows.to_dict("list") == FRAME[FRAME["code"].isin(rows["code"])].to_dict("list")


def test_the_seed_decides_the_draw():
    def codes(seed):
        return match_groups([Upload("a.csv", SOURCES["a.csv"])], seed=seed).rows["code"].tolist()

    assert codes(0) == codes(0) != codes(1)


def test_files_are_groups_and_formulas_stay_text():
    found = match_groups([Upload("a.csv", b"=a\n=a\n"), Upload("b.txt", b"c\nd\nc\n")])
    lines = table_bytes(found.rows, "out.csv").decode().split()
    assert lines == ["group,text", "a.csv,'=a", "a.csv,'=a", "b.txt,c", "b.txt,c"]
    assert "2 cells" in found.spreadsheet_notes()[0]


def test_one_group_is_refused():
    with pytest.raises(ValueError, match="two groups"):
        match_groups([Upload("a.csv", b"word,group\na,x\n")])


def test_the_labels_of_unlike_files_share_a_column():
    files = {"a.csv": "word,ID,,\ncat,1,,\n", "b.csv": "Token,id\nin,2\n", "c.txt": "the\n"}
    rows = match_groups([Upload(name, text.encode()) for name, text in files.items()]).rows
    assert rows.fillna("").to_dict("list") == {
        "group": list(files),
        "word": ["cat", "in", "the"],
        "ID": ["1", "2", ""],
    }


def test_rows_of_arrays_are_numbered():
    words, groups = (FRAME[name].to_numpy(str) for name in ("word", "group"))
    np.savez(file := io.BytesIO(), states=np.eye(20), word=words, group=groups)
    rows = match_groups([Upload("a.npz", file.getvalue())]).rows
    assert len(rows) == 12 and words[rows["row"]].tolist() == rows["word"].tolist()
