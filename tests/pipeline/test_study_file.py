import pytest
import tiny

from layeratlas.pipeline.prompts import read_prompts
from layeratlas.pipeline.study import PromptSet
from layeratlas.pipeline.study_file import load_study, presets


@pytest.mark.parametrize("name", presets())
def test_every_preset_is_valid_and_named_after_its_file(name):
    assert load_study(name).name == name


def test_the_papers_presets_have_the_papers_designs():
    nouns = load_study("paper-nouns").dimension
    assert (nouns.total, nouns.partitions, len(nouns.levels_at(nouns.total))) == (10_000, 5, 11)
    assert len(load_study("paper-hyperbolicity").models) == 10
    generation = load_study("paper-generation").hyperbolicity
    assert (generation.prompts[0].limit, generation.new_tokens, generation.quadruples) == (
        50,
        512,
        1000,
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"partitons": 2}, "dimension: there is no setting 'partitons'. Did you mean 'partitions'"),
        ({"k": [16, 33]}, "must be even"),
        ({"total": "many"}, "dimension.total: .*integer.*'many'"),
        ({"levels": [1, 100]}, "cannot hold 100 words"),
        ({"levels": [2, 2]}, "listed twice"),
        ({"estimators": ["twonnn"]}, "Unknown estimator"),
        ({"word_classes": ["NOUNS"]}, "'NOUN'"),
        ({"design": "comparison"}, "two word_classes"),
        ({"matched_words": 5}, "no meaning"),
        ({"corpora": [{"domain": "d"}]}, r"corpora\[0\]: give exactly one of path"),
        ({"corpora": [tiny.CORPUS | {"tagger": "none"}]}, "word_classes"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, changes, message):
    name = tiny.write_study(tmp_path, tiny.settings(["m"], dimension=tiny.DIMENSION | changes))
    with pytest.raises(ValueError, match=message):
        load_study(str(tmp_path / name))


def test_files_that_are_no_study(tmp_path):
    (tmp_path / "a.toml").write_text("name = ")
    with pytest.raises(ValueError, match="not a TOML file"):
        load_study(str(tmp_path / "a.toml"))
    with pytest.raises(ValueError, match="Did you mean 'demo'"):
        load_study("dmeo")


def test_prompts_are_verbatim_unless_stripped(tmp_path):
    (tmp_path / "p.jsonl").write_text('{"prompt": " def f():\\n"}\n')
    for strip, expected in [(False, " def f():\n"), (True, " def f():")]:
        source = PromptSet(domain="d", path="p.jsonl", strip=strip)
        assert read_prompts(source, tmp_path) == {"0": expected}
