"""The study file: its settings, their defaults and their checks."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from ..geometry.arguments import MAX_POINTS
from ..geometry.dimension import DEFAULT_SCALES, requests
from ..geometry.four_point import MAX_QUADRUPLES
from ..geometry.pair_distances import DISTANCES
from .levels import default_levels
from .spelling import unknown

WordClass = Literal[
    "NOUN", "VERB", "ADJ", "ADV", "PROPN", "ADP", "AUX", "CCONJ", "DET", "INTJ", "NUM", "PART",
    "PRON", "SCONJ", "mixed", "any",
]  # fmt: skip
MAX_LEVELS = 60


def _distance(name: str) -> str:
    if name not in DISTANCES:
        raise ValueError(unknown("distance", name, DISTANCES))
    return name


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _without_repeats(values: tuple[Any, ...]) -> tuple[Any, ...]:
    if not values:
        raise ValueError("it needs at least one entry")
    names = [getattr(value, "label", value) for value in values]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{repeated[0]!r} is listed twice")
    return values


# A list of distinct entries. A single entry needs no brackets.
_MANY = (BeforeValidator(_listed), AfterValidator(_without_repeats))
Name = Annotated[str, Field(min_length=1, max_length=200)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_settings(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("setting", key, cls.model_fields))
        return data


class Model(Section):
    id: str
    """A Hub id or a local folder."""
    name: Name | None = None
    """The model's name in the store. By default the Hub id, or the folder's name."""
    revision: str | None = None
    family: str | None = None
    specialisation: str | None = None
    trust_remote_code: bool = False

    @property
    def label(self) -> str:
        return self.name or self.id


class Source(Section):
    """Where texts come from."""

    domain: Name
    path: Annotated[tuple[str, ...], *_MANY] | None = None
    """Files, folders or patterns, relative to the data folder."""
    hub: str | None = None
    """A Hub data set's id, or a local folder in the Hub's layout."""
    builtin: Literal["python-prose", "python-code"] | None = None
    config: str | None = None
    split: str = "train"
    revision: str | None = None
    column: str | None = None
    credit: str | None = None

    @property
    def label(self) -> str:
        return self.domain

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(origin is not None for origin in (self.path, self.hub, self.builtin)) != 1:
            raise ValueError("give exactly one of path, hub and builtin")
        return self


class Corpus(Source):
    format: Literal["text", "wikitext", "conllu"] | None = None
    """By default the files' endings decide."""
    tagger: str = "en_core_web_sm"
    """A spaCy model's name or folder, or "none". CoNLL-U brings its own tags."""
    min_count: PositiveInt = 300
    lower_case_only: bool | None = None
    """Outside PROPN, pool only lower-case forms. By default true, except with a German tagger."""
    group_column: str | None = None


class PromptSet(Source):
    id_column: str | None = None
    """Names the examples. By default they are numbered from 0."""
    limit: PositiveInt | None = None
    """Take only the first prompts."""
    strip: bool = False
    """Remove white space from the end of each prompt."""


class Dimension(Section):
    corpora: Annotated[tuple[Corpus, ...], *_MANY]
    design: Literal["levels", "comparison", "groups"] = "levels"
    total: Annotated[int, Field(ge=4, le=MAX_POINTS)] = 10_000
    levels: Annotated[tuple[PositiveInt, ...], *_MANY, Field(max_length=MAX_LEVELS)] | None = None
    word_classes: Annotated[tuple[WordClass, ...], *_MANY] = ("NOUN",)
    matched_words: PositiveInt = 25
    partitions: Annotated[int, Field(ge=1, le=1000)] = 5
    vocabulary_seeds: Annotated[tuple[Annotated[int, Field(ge=0, lt=2**31)], ...], *_MANY] = (0,)
    purity: Annotated[float, Field(gt=0.5, le=1)] = 0.8
    k: Annotated[tuple[int, ...], *_MANY] = DEFAULT_SCALES
    estimators: Annotated[tuple[str, ...], *_MANY] = ("gride", "mle", "twonn")
    max_tokens: Annotated[int, Field(ge=2)] = 512
    keep_states: bool = False

    def levels_at(self, total: int) -> list[int]:
        """The numbers of words of the balanced conditions."""
        if self.design == "comparison":
            return [self.matched_words]
        return sorted(self.levels or default_levels(total))

    def unused_settings(self) -> set[str]:
        drawing = {"total", "word_classes", "partitions", "vocabulary_seeds", "purity"}
        return {
            "levels": {"matched_words"},
            "comparison": {"levels"},
            "groups": {"levels", "matched_words", *drawing},
        }[self.design]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        requests(self.k, self.estimators)
        for setting in self.unused_settings() & self.model_fields_set:
            raise ValueError(f'{setting} has no meaning with design = "{self.design}"')
        if (most := self.levels_at(self.total)[-1]) > self.total:
            raise ValueError(f"total = {self.total} samples cannot hold {most} words")
        if self.design == "comparison" and (
            len(self.word_classes) < 2 or "mixed" in self.word_classes
        ):
            raise ValueError('a comparison needs two word_classes, such as ["NOUN", "ADP"]')
        for corpus in self.corpora:
            if (self.design == "groups") != (corpus.group_column is not None):
                raise ValueError('design = "groups" and a corpus\'s group_column go together')
            if (
                self.design != "groups"
                and corpus.tagger == "none"
                and self.word_classes != ("any",)
            ):
                raise ValueError('with tagger = "none", set word_classes = ["any"]')
        return self


class Hyperbolicity(Section):
    prompts: Annotated[tuple[PromptSet, ...], *_MANY]
    quadruples: Annotated[int, Field(ge=1, le=MAX_QUADRUPLES)] = 2000
    distances: Annotated[tuple[Annotated[str, AfterValidator(_distance)], ...], *_MANY] = (
        "euclidean",
    )
    new_tokens: NonNegativeInt = 0
    """Above 0, continue each prompt greedily and measure three spans."""
    chat_template: bool = False
    max_tokens: Annotated[int, Field(ge=4)] = 4096


def _model(value: Any) -> Any:
    return {"id": value} if isinstance(value, str) else value


class Study(Section):
    name: Name
    description: str = ""
    models: Annotated[tuple[Annotated[Model, BeforeValidator(_model)], ...], *_MANY]
    seed: NonNegativeInt = 0
    dtype: Literal["float32", "bfloat16", "float16"] = "float32"
    final_norm: bool = True
    """Whether layer L is taken after the model's final norm."""
    dimension: Dimension | None = None
    hyperbolicity: Hyperbolicity | None = None

    @model_validator(mode="after")
    def _measures_something(self) -> Self:
        if self.dimension is None and self.hyperbolicity is None:
            raise ValueError("a study needs a [dimension] or a [hyperbolicity] section")
        return self
