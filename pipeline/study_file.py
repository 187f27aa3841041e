"""Finding and reading a study: a TOML file or a preset."""

import tomllib
from pathlib import Path

from pydantic import ValidationError

from .spelling import unknown
from .study import Study

PRESETS = Path(__file__).with_name("studies")


def presets() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def load_study(name: str) -> Study:
    path = Path(name)
    if not path.is_file():
        if name not in presets():
            raise ValueError(f"{name} is not a file, and {unknown('preset', name, presets())}")
        path = PRESETS / f"{name}.toml"
    try:
        return Study.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"{path} is not a TOML file in UTF-8: {error}") from error
    except ValidationError as error:
        lines = []
        for problem in error.errors():
            place = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in problem["loc"])
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] not in ("value_error", "missing"):
                message += f", not {problem['input']!r}"
            lines.append(f"{place[1:]}: {message}" if place else message)
        raise ValueError(f"In {path}: " + "\n  ".join(lines)) from error
