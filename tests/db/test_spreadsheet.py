import csv
import io

import pandas as pd
import pytest

from layeratlas.db.spreadsheet import to_csv


def cells(frame):
    return list(csv.reader(io.StringIO(to_csv(frame), newline="")))


@pytest.mark.parametrize("dtype", ["str", "object", "category", "string[pyarrow]"])
def test_formulas_become_text(dtype):
    formulas = ["=1+1", "+a", "-a", "@a", " =a", "\ta", "-1+1"]
    frame = pd.DataFrame({"=name": pd.Series(formulas, dtype=dtype)})
    assert cells(frame) == [["'" + text] for text in ["=name", *formulas]]
    assert frame["=name"].tolist() == formulas


def test_numbers_and_plain_text_are_untouched():
    frame = pd.DataFrame({"a": [-1.5, None], "b": ["-3e-2", "a\r=b"], "c": [-2, "NA"]})
    assert cells(frame)[1:] == [["-1.5", "-3e-2", "-2"], ["", "a\r=b", "NA"]]
