"""Finding a model and pinning its revision, without torch."""

import json
from dataclasses import dataclass
from pathlib import Path

lazy from huggingface_hub import errors, hf_hub_download

from .sources import hash_files
from .study import Model, Study

_MODEL_FILES = (".json", ".safetensors", ".model", ".txt", ".jinja", ".py", ".tiktoken")


@dataclass(frozen=True)
class Checkpoint:
    """A model, and how a study runs it."""

    name: str
    location: str
    """A Hub id or a folder."""
    revision: str
    """The Hub's commit, or a hash of the folder's files."""
    local: bool
    trust_remote_code: bool
    dtype: str
    final_norm: bool

    @property
    def options(self) -> dict[str, str | bool | None]:
        """Arguments for transformers' from_pretrained."""
        revision = None if self.local else self.revision
        return {"revision": revision, "trust_remote_code": self.trust_remote_code}


def model_folder(model: Model, data_dir: Path) -> Path | None:
    path = Path(model.id).expanduser()
    return next((folder.resolve() for folder in (data_dir / path, path) if folder.is_dir()), None)


def model_name(model: Model, data_dir: Path) -> str:
    folder = model_folder(model, data_dir)
    return model.name or (folder.name if folder else model.id)


def find_checkpoint(model: Model, study: Study, data_dir: Path) -> Checkpoint:
    folder = model_folder(model, data_dir)
    if folder is None:
        config = _hub_config(model)
        revision = config.parent.name
    elif model.revision:
        raise ValueError(
            f"{folder} is a local folder, which has no revision {model.revision!r}. Leave revision "
            "out, or move the folder to take the model from the Hub."
        )
    elif (config := folder / "config.json").is_file():
        revision = hash_files(f for f in sorted(folder.iterdir()) if f.suffix in _MODEL_FILES)
    else:
        raise ValueError(f"{folder} has no config.json. Name a folder that save_pretrained wrote.")
    if json.loads(config.read_bytes()).get("is_encoder_decoder"):
        raise ValueError("it is an encoder-decoder model. Choose a causal (decoder-only) one.")
    return Checkpoint(
        name=model_name(model, data_dir),
        location=str(folder or model.id),
        revision=revision,
        local=folder is not None,
        trust_remote_code=model.trust_remote_code,
        dtype=study.dtype,
        final_norm=study.final_norm,
    )


def _hub_config(model: Model) -> Path:
    """config.json in the Hub's cache, whose folder is named after the commit."""
    try:
        return Path(hf_hub_download(model.id, "config.json", revision=model.revision))
    except errors.GatedRepoError as error:
        raise ValueError(
            f"it is gated. Ask for access at huggingface.co/{model.id}, then run `hf auth login`."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise ValueError(f"it has no revision {model.revision!r} on the Hub.") from error
    except (errors.HFValidationError, errors.EntryNotFoundError, errors.HfHubHTTPError) as error:
        raise ValueError(
            "it is not a local folder, and the Hub gave no model of that name. Check the "
            "spelling and the connection; a private model needs `hf auth login`."
        ) from error
