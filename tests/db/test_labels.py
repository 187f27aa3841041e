import io
import os

import numpy as np
import pytest

from layeratlas.db.inputs import Upload
from layeratlas.db.labels import last_word_of, read_labels


def read(name, text, *arguments, **options):
    return read_labels(Upload(name, text.encode()), *arguments, **options)


def words(labels):
    return labels.samples["word"].tolist()


@pytest.mark.parametrize(("name", "header"), [("a.txt", ""), ("a.csv", "Word\n")])
def test_words_for_nothing_are_words(name, header):
    expected = ["NA", "null", "nan", "None", "C++", "1.0", "1"]
    assert words(read(name, header + "\n".join(expected))) == expected


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ('She said, "the cat."', "cat"),
        ("It is the dog 's bone . ”", "bone"),
        ("a well-known don't", "don't"),
        ("यह है हिंदी।", "हिंदी"),
        ("...", ""),
    ],
)
def test_last_word(text, word):
    assert last_word_of(text) == word


def test_sentences_give_their_last_word_unless_told_otherwise():
    text = "I saw a cat.\nYou fed the cat\n"
    assert words(read("a.txt", text)) == ["cat", "cat"]
    assert words(read("a.txt", text, last_word=False)) == text.splitlines()
    assert words(read("a.txt", "New York\nYork\n")) == ["New York", "York"]
    assert words(read("a.csv", "text,word\nI saw a cat,saw\n")) == ["saw"]


def test_a_single_column_may_lack_its_header():
    assert words(read("a.csv", "cat\ndog\ncat\n")) == ["cat", "dog", "cat"]
    assert words(read("a.csv", "noun\ndog\ncat\n")) == ["dog", "cat"]
    assert words(read("a.csv", "noun\ndog\ncat\n", count=3)) == ["noun", "dog", "cat"]
    assert words(read("a.csv", "0\n0\n0\n1\n1\n")) == list("0011")
    assert words(read("a.csv", "0\n0\n1\n1\n")) == list("0011")


@pytest.mark.parametrize(("name", "header"), [("a.csv", "noun"), ("a.txt", "word")])
def test_a_header_never_makes_up_for_a_missing_label(name, header):
    with pytest.raises(ValueError, match="one label is missing"):
        read(name, f"{header}\ndog\ncat\ndog\n", count=4)


@pytest.mark.parametrize("table", ["word\na\na\n", "a\na\n", "word,n\na,1\na,2\n"])
def test_markdown_fences_are_no_labels(table):
    assert words(read("a.csv", f"```csv\n{table}```\n")) == ["a", "a"]


def test_a_table_saved_as_txt_is_a_table():
    assert words(read("a.txt", "word;domain\ncat;a\ncat;b\n")) == ["cat", "cat"]
    assert words(read("a.txt", "Context, I said, is all\nThat is all\n")) == ["all", "all"]


def test_rows_between_two_quote_tokens_are_not_one_label():
    with pytest.raises(ValueError, match="runs over several lines"):
        read("a.csv", 'token,kind\n",a\ncat,a\n",a\n')


@pytest.mark.parametrize("kind", ["0", "positive"])
def test_classes_are_not_taken_for_words(kind):
    assert words(read("a.csv", "text,label\nI saw a cat,Saw\n")) == ["Saw"]
    assert words(read("a.csv", "text,word\nI saw a cat,see\n", last_word=True)) == ["see"]
    text = f"text,label\nI saw a cat,{kind}\nI saw a dog,{kind}\n"
    with pytest.raises(ValueError, match="'text' for the last word"):
        read("a.csv", text)
    assert words(read("a.csv", text, last_word=True)) == ["cat", "dog"]
    assert words(read("a.csv", text, "label")) == [kind, kind]


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="Save it as a file"):
        read_labels(tmp_path / "pipe")


def test_spellings_and_gaps_are_reported():
    text = "noun,kind\ncafé,é\ncafe\u0301 ,e\u0301\nCafé,b\n,b\ndog,\n"
    labels = read("a.csv", text, group="KIND")
    assert {name: list(c) for name, c in labels.group_counts().items()} == {"é": [2], "b": [1]}
    assert "left out (2)" in labels.notes[1]
    assert "'café' and 'Café'" in labels.notes[2]


def test_files_of_one_name_are_separate_groups():
    labels = read_labels([Upload("a.txt", b"x\nx"), Upload("a.txt", b"x")])
    assert [counts.tolist() for counts in labels.group_counts().values()] == [[2], [1]]


def test_labels_in_an_array():
    np.save(file := io.BytesIO(), np.array(["nan", "b"]))
    assert words(read_labels(Upload("a.npy", file.getvalue()))) == ["nan", "b"]


def test_an_unclear_column_lists_the_choices():
    with pytest.raises(ValueError, match="'word', 'label'"):
        read("a.csv", ",word,label\n0,a,b\n")
