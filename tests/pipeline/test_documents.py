import gzip
import json
from importlib.util import find_spec

import pandas as pd
import pytest

from layeratlas.pipeline import sentences, tagging
from layeratlas.pipeline.builtin_texts import prose_documents
from layeratlas.pipeline.corpus import TaggedCorpus
from layeratlas.pipeline.documents import content_key, documents
from layeratlas.pipeline.study import Corpus

needs_tagger = pytest.mark.skipif(
    find_spec("en_core_web_sm") is None,
    reason="the spaCy tagger is not installed: python -m spacy download en_core_web_sm",
)
TEXTS = ['One, with "quotes".\nAnd a line.', "Two; NA"]
WIKITEXT = (
    " \n = First = \n \n A well @-@ known 1 @,@ 000 . \n = = Part = = \n More 2 @.@ 5 . \n"
    " \n = Second = \n \n Other . \n"
)
ARTICLES = ["A well-known 1,000 .\nMore 2.5 .", "Other ."]


def read(folder, **settings):
    return list(filter(None, documents(Corpus(domain="d", **settings), folder)))


def test_every_container_gives_the_same_documents(tmp_path):
    frame = pd.DataFrame({"id": [1, 2], "Text": TEXTS})
    frame.to_csv(tmp_path / "a.csv")
    frame.to_csv(tmp_path / "a.CSV.gz", sep=";", encoding="utf-8-sig", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.jsonl.gz", orient="records", lines=True)
    (tmp_path / "texts/.hidden").mkdir(parents=True)
    (tmp_path / "texts/1.TXT").write_text(TEXTS[0], encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "texts/2.txt.gz").write_bytes(gzip.compress(TEXTS[1].encode()))
    for other in ("README.md", ".hidden/3.txt", "picture.png"):
        (tmp_path / "texts" / other).write_text("not part of it")
    for path in ("a.csv", "a.CSV.gz", "*.parquet", "a.jsonl.gz", "texts", "**/[12].[tT]*"):
        assert read(tmp_path, path=path) == TEXTS


def test_wikitext_articles_stay_apart_without_headings(tmp_path):
    (tmp_path / "wiki.valid.raw").write_text(WIKITEXT)
    assert read(tmp_path, path="wiki.valid.raw") == ARTICLES


def test_a_folder_in_the_hubs_layout(tmp_path):
    (tmp_path / "set/raw-v1").mkdir(parents=True)
    lines = [line if line.strip() else "" for line in WIKITEXT.splitlines(keepends=True)]
    pd.DataFrame({"text": lines}).to_parquet(tmp_path / "set/raw-v1/train-00000-of-00001.parquet")
    layout = [
        {"config_name": "raw-v1", "data_files": [{"split": "train", "path": "raw-v1/train-*"}]}
    ]
    (tmp_path / "set/README.md").write_text(f"---\nconfigs: {json.dumps(layout)}\n---\n")
    hub = {"hub": "set", "config": "raw-v1", "format": "wikitext"}
    assert read(tmp_path, **hub) == ARTICLES
    with pytest.raises(ValueError, match=r"no column 'txt'\. Did you mean 'text'"):
        read(tmp_path, **hub, column="txt")
    with pytest.raises(ValueError, match="Check hub, config and split"):
        read(tmp_path, **hub, split="dev")


def test_unreadable_corpora_name_the_cause(tmp_path):
    (tmp_path / "a.txt").write_bytes("Größe".encode("cp1252"))
    (tmp_path / "b.conllu").write_text("")
    (tmp_path / "c.conll").write_text("")
    cases = {
        "a.txt": "UTF-8",
        "gone": "--data-dir",
        ".": "mix the formats",
        "c.conll": "Set format",
    }
    for path, message in cases.items():
        with pytest.raises(ValueError, match=message):
            read(tmp_path, path=path)


def test_the_content_key_follows_content_and_not_names(tmp_path):
    for name, text in [("a", "One."), ("b", "One."), ("c", "Two.")]:
        (tmp_path / f"{name}.txt").write_text(text)
    a, b, c = (content_key(Corpus(domain=n, path=f"{n}.txt"), tmp_path) for n in "abc")
    assert a == b != c


def conllu(*rows):
    return "".join(f"{i}\t{form}\t_\t{tag}\t_\t_\t_\t_\t_\t{misc}\n" for i, form, tag, misc in rows)


def test_gold_tags_with_multiword_tokens_and_space_after():
    text = conllu(
        ("1-2", "Im", "_", "_"), (1, "In", "ADP", "_"), (2, "dem", "DET", "_"),
        (3, "Haus", "NOUN", "SpaceAfter=No"), (4, ",", "PUNCT", "_"), ("4.1", "ist", "AUX", "_"),
        ("5-6", "cat's", "_", "SpaceAfter=No"), (5, "cat", "NOUN", "_"), (6, "'s", "PART", "_"),
        (7, ".", "PUNCT", "_"),
    )  # fmt: skip
    [[sentence]] = sentences.gold_tagged([text])
    assert sentence.text == "Im Haus, cat's. "
    assert sentence.words == [("Haus", "NOUN", 7), ("cat", "NOUN", 12)]
    with pytest.raises(ValueError, match="CoNLL-U"):
        sentences.gold_tagged(["just some text\n"])


def test_words_in_scripts_with_marks_are_alphabetic():
    assert [sentences.is_alphabetic(w) for w in ("किताब", "été", "b2b", "n't")] == [1, 1, 0, 0]
    [[sentence]] = sentences.untagged(["भारत well-known"])
    assert sentence.words == [("भारत", "X", 4)]


def tagged(folder, **settings):
    corpus = Corpus(domain="d", **settings)
    tagger = tagging.find_tagger(corpus, folder)
    return TaggedCorpus(tagging.tag_corpus(corpus, folder, tagger, folder / "tags"))


def test_a_sample_is_three_sentences_of_its_document_and_ends_at_the_word(tmp_path):
    texts = ["A cat. B b. C c.\nD cat sat. E a cat!", "The cat. F f. G cat."]
    pd.DataFrame({"text": texts}).to_parquet(tmp_path / "a.parquet")
    corpus = tagged(tmp_path, path="a.parquet", tagger="none")
    pool = corpus.pool("any", purity=0.8, min_count=5, lower_case_only=True)
    assert (pool.words, pool.frequencies.tolist()) == (["cat"], [5])
    assert corpus.texts(pool.places) == ["A cat. B b. C c.\nD cat", "B b. C c.\nD cat sat. E a cat"]


def test_the_pool_keeps_pure_frequent_lower_case_forms(tmp_path):
    words = [("pure", "NOUN")] * 4 + [("pure", "VERB"), ("rare", "NOUN")]
    words += [("walk", "NOUN")] * 3 + [("walk", "VERB"), *[("Haus", "NOUN")] * 2]
    (tmp_path / "a.conllu").write_text("\n".join(conllu((1, *word, "_")) for word in words))
    corpus = tagged(tmp_path, path="a.conllu")
    for lower, expected in [(True, ["pure"]), (False, ["Haus", "pure"])]:
        assert corpus.pool("NOUN", purity=0.8, min_count=2, lower_case_only=lower).words == expected


@needs_tagger
def test_the_trimmed_tagger_gives_spacys_own_tags():
    import spacy

    texts = [text for text in prose_documents() if text][:6]
    plain = spacy.load("en_core_web_sm", exclude=["parser", "ner"])
    plain.enable_pipe("senter")
    for text, found in zip(texts, sentences.spacy_tagged("en_core_web_sm", texts), strict=True):
        assert "".join(sentence.text for sentence in found) == text
        assert all(s.text[:end].endswith(form) for s in found for form, _, end in s.words)
        expected = [(t.text, t.pos_) for p in plain.pipe(text.split("\n")) for t in p if t.is_alpha]
        assert [word[:2] for sentence in found for word in sentence.words] == expected


@needs_tagger
def test_tagging_in_worker_processes_is_cached(tmp_path, monkeypatch):
    monkeypatch.setattr(tagging, "_SHARD_CHARACTERS", 100)
    text = "It rained. We stayed in. Nobody left. The {} slept under the table."
    pd.DataFrame({"text": map(text.format, ["dog", "cat"] * 4)}).to_csv(tmp_path / "a.csv")
    corpus = tagged(tmp_path, path="a.csv")
    pool = corpus.pool("NOUN", purity=0.8, min_count=4, lower_case_only=True)
    assert (len(corpus.shards), pool.words) == (4, ["cat", "dog", "table"])
    monkeypatch.delattr(tagging, "_tag_shards")
    assert tagged(tmp_path, path="a.csv").shards == corpus.shards


def test_a_missing_tagger_says_how_to_get_it(tmp_path):
    with pytest.raises(ValueError, match="python -m spacy download xx_none_sm"):
        tagged(tmp_path, builtin="python-prose", tagger="xx_none_sm")


def test_the_same_bytes_read_in_another_way_have_another_key(tmp_path):
    names = ["a.txt", "a.jsonl", "a.csv"]
    for name in names:
        (tmp_path / name).write_text('{"text": "One."}\n')
    assert len({content_key(Corpus(domain="d", path=name), tmp_path) for name in names}) == 3
