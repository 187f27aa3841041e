import pytest
import spacy

from layeratlas.pipeline.tag_rules import universal_tags

WORD = {"patterns": [[{"LOWER": "run"}]], "attrs": {"POS": "VERB"}}
PAIR = {"patterns": [[{"LOWER": "a"}, {"LOWER": "run"}]], "attrs": {"POS": "NOUN"}, "index": 1}
PARSED = {"patterns": [[{"DEP": {"IN": ["det"]}}, {"LOWER": "run"}]], "attrs": {"POS": "X"}}
FIRST = {"patterns": [[{"LOWER": "run", "IS_SENT_START": True}]], "attrs": {"POS": "INTJ"}}


@pytest.mark.parametrize(
    ("rules", "taken_over", "expected"),
    [
        ([WORD], True, ["VERB", "", "VERB"]),
        ([WORD, PARSED], True, ["VERB", "", "VERB"]),
        ([WORD, PAIR], False, ["VERB", "", "NOUN"]),
        ([WORD, FIRST], False, ["INTJ", "", "VERB"]),
    ],
)
def test_only_rules_about_one_word_are_applied_once_a_word(rules, taken_over, expected):
    nlp = spacy.blank("en")
    nlp.add_pipe("attribute_ruler").add_patterns(rules)
    tags_of = universal_tags(nlp)
    assert (not nlp.pipe_names) == taken_over
    assert [tags_of(nlp("run a run")) for _ in range(2)] == [expected] * 2
