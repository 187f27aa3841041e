import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st

from layeratlas.geometry import regime
from layeratlas.pipeline.designs import DrawnDesign
from layeratlas.pipeline.levels import default_levels
from layeratlas.pipeline.study import Dimension


@pytest.fixture(scope="module")
def design(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    tiny.write_conllu(folder / "corpus.conllu")

    def make(seed=0, path="corpus.conllu", **settings):
        section = Dimension(corpora=[tiny.CORPUS | {"path": path}], **settings)
        return DrawnDesign(section, section.corpora[0], seed, folder, folder / "tags")

    return make


def drawn(design):
    """For each draw, each condition's texts."""
    found = []
    for draw in design.draws():
        samples = design.samples(draw)
        for condition in samples.conditions:
            texts = [samples.texts[i] for i in condition.samples]
            assert [text.split()[-1] for text in texts] == condition.words
        found.append([[samples.texts[i] for i in c.samples] for c in samples.conditions])
    return found


def words_of(texts):
    return Counter(text.split()[-1] for text in texts)


def test_the_default_levels_are_the_papers():
    assert default_levels(10_000) == [1, 20, 39, 78, 156, 312, 625, 1250, 2500, 5000, 10_000]
    assert default_levels(2560) == [1, *(5 << j for j in range(10))]
    assert default_levels(6) == [1, 2, 3, 6]
    for k in (16, 32, 64, 128, 256, 512):
        names = [regime(10_000, n, k).name for n in default_levels(10_000)]
        assert names.count("transition") == 1


@given(st.integers(0, 999), st.integers(8, 75))
def test_conditions_are_balanced_nested_and_free_of_repeats(design, seed, total):
    first, second = drawn(design(seed, total=total, partitions=2))
    for conditions in (first, second):
        for n, texts in zip(default_levels(total), conditions, strict=True):
            assert list(words_of(texts).values()) == [total // n] * n
            assert len({text.rpartition(" . ")[0] for text in texts}) == len(texts)
        for smaller, larger in pairwise(conditions):
            assert words_of(smaller).keys() <= words_of(larger).keys()
            shared = {text for text in larger if text.split()[-1] in words_of(smaller)}
            assert shared <= set(smaller)
    assert [words_of(texts) for texts in first] == [words_of(texts) for texts in second]
    assert first != second


def test_a_partition_does_not_depend_on_how_many_there_are(design):
    three = design(total=32, partitions=3)
    partitions = drawn(three)
    assert drawn(design(total=32, partitions=2)) == partitions[:2]
    shares = [len(set(a) & set(b)) / len(a) for a, b in zip(*partitions[:2], strict=True)]
    assert three.samples(three.draws()[0]).overlaps == pytest.approx(shares)


def test_vocabulary_seeds_choose_other_words(design):
    one, other = drawn(design(total=32, partitions=1, vocabulary_seeds=[0, 1]))
    assert words_of(one[-1]) != words_of(other[-1])


def test_a_mixed_set_drops_adverbs_from_a_quarter_of_n(design):
    [conditions] = drawn(
        design(total=80, levels=[1, 5, 10, 20, 80], partitions=1, word_classes="mixed")
    )
    classes = [Counter(word[:-2].upper() for word in words_of(texts)) for texts in conditions]
    four = ["NOUN", "VERB", "ADJ", "PROPN"]
    assert classes[1:3] == [dict.fromkeys([*four, "ADV"], each) for each in (1, 2)]
    assert classes[3:] == [dict.fromkeys(four, each) for each in (5, 20)]
    for texts in conditions:
        assert len({text.rpartition(" . ")[0] for text in texts}) == len(texts) == 80


def test_a_comparison_has_natural_and_matched_frequencies(design):
    made = design(
        design="comparison", word_classes=["NOUN", "ADP"], total=200, matched_words=10, partitions=1
    )
    for draw, [texts] in zip(made.draws(), drawn(made), strict=True):
        counts = words_of(texts)
        assert len(set(texts)) == 200
        assert all(word.startswith(draw.word_class.lower()) for word in counts)
        if draw.design == "matched":
            assert list(counts.values()) == [20] * 10
        else:
            assert counts.most_common(1)[0][0] == tiny.word(draw.word_class, 0)


def test_a_design_too_large_is_refused_with_one_that_fits(design):
    with pytest.raises(
        ValueError, match="n = 1 needs 1,000 samples of each word, which 0"
    ) as refusal:
        design(total=1000).check()
    total = int(re.search(r"can fill is total = (\d+)", str(refusal.value))[1])
    assert total == np.count_nonzero(np.diff(design().pool("NOUN").starts))
    assert len(drawn(design(total=total, partitions=1))[0][0]) == total
    with pytest.raises(ValueError, match="cannot fill"):
        design(total=total + 1).check()


def test_a_repeated_document_supplies_its_samples_once(design):
    folder = design().data_dir
    tiny.write_conllu(folder / "one.conllu", documents=1)
    (folder / "many.conllu").write_text((folder / "one.conllu").read_text() * 30)
    with pytest.raises(ValueError, match="cannot fill"):
        design(path="many.conllu", total=40, levels=[1]).check()


def test_a_comparison_too_large_is_refused_with_fewer_words(design):
    settings = {"design": "comparison", "word_classes": ["NOUN", "ADP"], "total": 200}
    with pytest.raises(ValueError, match="cannot fill") as refusal:
        design(**settings, matched_words=100).check()
    words = int(re.search(r"total = 200 with matched_words = (\d+)", str(refusal.value))[1])
    assert (
        len(words_of(drawn(design(**settings, matched_words=words, partitions=1))[1][0])) == words
    )


def test_documents_too_short_for_a_sample_are_named_as_the_cause(design, tmp_path):
    tiny.write_conllu(tmp_path / "short.conllu", sentences=3)
    with pytest.raises(ValueError, match="three sentences before it"):
        design(path=str(tmp_path / "short.conllu"), total=8).check()
