"""Units and tasks. A unit makes one part, through stages of tasks that each write one file.

A task whose file exists is done, which is all that resuming and retrying need.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..db.files import atomic
from ..db.parts import Part, Provenance, software_versions, write_part
from .checkpoints import Checkpoint
from .designs import Design
from .tokens import load_tokenizer
lazy from .model import LanguageModel, load_model, pick_device

CHUNK_TOKENS = 32_768
"""Tokens in one extraction task: what a killed run can lose."""


@dataclass(frozen=True)
class Task:
    output: str
    """A file in the unit's scratch folder. Parquet files hold rows of the unit's part."""
    size: float
    write: Callable[[Bench, Path], None]


@dataclass(frozen=True)
class Work:
    stages: dict[str, list[Task]]
    rows: list[pa.Table]
    """The rows that are known before any model runs."""
    samples: int
    tokens: int
    """Both without what an earlier unit runs for it."""
    spent: list[str] = field(default_factory=list)
    """Scratch files that no later unit reads."""
    scratch_bytes: int = 0
    kept_bytes: int = 0
    other_flops: float = 0
    """Roughly the work besides the forward passes."""
    remarks: list[str] = field(default_factory=list)
    keep: Callable[[Path, Path], None] | None = None
    """Copies the hidden states from the scratch folder to another."""


@dataclass(frozen=True)
class Unit:
    part: Part
    checkpoint: Checkpoint
    lay_out: Callable[[], Work]
    scratch_key: str
    """Names its scratch folder. Partitions that are extracted together share one."""
    design: Design | None = None
    keep_states: bool = False

    @property
    def series(self) -> str:
        """Its title without the partition."""
        part = self.part
        details = [part.model, part.domain, part.word_class]
        details += [part.design] * (part.design in ("naive", "matched", "generation"))
        details += [f"vocabulary {part.vocabulary_seed}"] * bool(part.vocabulary_seed)
        return ", ".join(filter(None, details))

    @property
    def title(self) -> str:
        number = self.part.partition_id
        return self.series if number is None else f"{self.series}, partition {number}"


@dataclass(frozen=True)
class Bench:
    """Where a unit's tasks run, on this machine or on a cluster's worker."""

    folder: Path
    checkpoint: Checkpoint
    device: str | None

    def run(self, task: Task) -> None:
        if not self.folder.is_dir():
            raise ValueError(
                f"a worker cannot see {self.folder}. Put --work-dir on a shared file system."
            )
        if not (self.folder / task.output).exists():
            with atomic(self.folder / task.output) as temporary:
                task.write(self, temporary)

    def model(self) -> LanguageModel:
        model = load_model(self.checkpoint, pick_device(self.device))
        shape = load_tokenizer(self.checkpoint)
        provenance = Provenance(
            n_layers=shape.n_layers,
            width=shape.width,
            parameters=model.parameters,
            device=model.device.partition(":")[0],
            software=software_versions("torch", "transformers", "tokenizers"),
        )
        with atomic(self.folder / "provenance.json") as temporary:
            temporary.write_text(json.dumps(asdict(provenance)))
        return model

    def geometry_device(self) -> str:
        device = pick_device(self.device)
        return device if device.startswith("cuda") else "cpu"

    def assemble(self, work: Work, path: Path) -> None:
        """Join the tasks' rows into the part."""
        outputs = [task.output for tasks in work.stages.values() for task in tasks]
        rows = [pq.read_table(self.folder / name) for name in outputs if name.endswith(".parquet")]
        provenance = Provenance(**json.loads((self.folder / "provenance.json").read_text()))
        write_part(self.folder / "part", [*work.rows, *rows], provenance)
        path.parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "part").replace(path)
