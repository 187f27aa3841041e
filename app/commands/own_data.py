"""Checking one's own data: regime, measure and match."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from .common import StoreOption, messages, open_store
lazy from ...db.files import atomic
lazy from ...db.labels import read_labels
lazy from ...db.locations import readable_store
lazy from ...db.measured import check_name
lazy from ...db.subsample import check_format, table_bytes
lazy from ...geometry.dimension import DEFAULT_SCALES
lazy from ..checks.balanced import check_design
lazy from ..checks.comparison import compare_groups
lazy from ..checks.labelled import check_counts
lazy from ..checks.matching import match_groups
lazy from ..checks.measuring import add_to_store, measure_cloud, read_cloud
lazy from .printing import print_json, print_lines, print_measured, print_shares, print_table

commands = typer.Typer()

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
SeedOption = Annotated[int, typer.Option(help="The seed of the random draws.")]
ColumnOption = Annotated[
    str | None, typer.Option("--column", metavar="NAME", help="The column of labels or texts.")
]
GroupOption = Annotated[
    str | None,
    typer.Option(
        "--group", metavar="NAME", help="The column of groups. Else each file is a group."
    ),
]
LastWordOption = Annotated[
    bool | None,
    typer.Option(
        "--last-word/--whole-label",
        help="Whether the label is a cell's last word. By default it is, in a column of sentences.",
    ),
]


@commands.command()
def regime(
    k: Annotated[int, typer.Option("--k", "-k", help="The scale, in neighbours.")],
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[LABELS_FILE]...", help="Labels or texts.")
    ] = None,
    total: Annotated[int | None, typer.Option(metavar="N", help="The number of samples.")] = None,
    words: Annotated[int | None, typer.Option(metavar="n", help="The number of words.")] = None,
    column: ColumnOption = None,
    group: GroupOption = None,
    last_word: LastWordOption = None,
    db: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say which regime an ID at k is in, and whether the IDs of groups can be compared."""
    if files and total is None and words is None:
        _regime_of_labels(files, k, column, group, last_word, as_json)
    elif not files and total is not None and words is not None:
        _regime_of_design(total, words, k, db, as_json)
    else:
        raise ValueError("Give either a file of labels, or both --total and --words.")


def _regime_of_design(total: int, words: int, k: int, db: Path | None, as_json: bool) -> None:
    store = open_store(db) if db or readable_store(None).exists() else None
    found = check_design(total, words, k, store)
    if as_json:
        return print_json(vars(found))
    print_lines([found.summary], "bold")
    print_table(
        ["regime", "m", "k/m", "ρ_min", "N/k"],
        [[found.regime, found.m, found.k_over_m, found.rho_min, f"{found.n_transition:,.1f}"]],
    )
    print_lines(found.advice)


def _regime_of_labels(
    files: list[Path],
    k: int,
    column: str | None,
    group: str | None,
    last_word: bool | None,
    as_json: bool,
) -> None:
    labels = read_labels(files, column, group=group, last_word=last_word)
    found = check_counts(labels.counts, k)
    compared = compare_groups(labels.group_counts(), k) if group or len(files) > 1 else None
    if as_json:
        return print_json(
            {**vars(found), "comparison": compared and vars(compared), "notes": labels.notes}
        )
    print_lines(labels.notes, "dim")
    if compared:
        print_lines([compared.summary], "bold")
        print_shares(compared.groups, {"group": "group", "total": "N", "words": "n"})
        print_lines(compared.advice)
    else:
        print_lines([found.summary], "bold")
        print_shares(found.scales, {"k": "k"})
        print_lines(found.advice)


@commands.command()
def match(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labels or texts.")],
    out: Annotated[
        Path,
        typer.Option(
            "--out", "--output", "-o", metavar="FILE", help=".csv, .tsv, .jsonl or .parquet."
        ),
    ] = Path("matched.csv"),
    column: ColumnOption = None,
    group: GroupOption = None,
    last_word: LastWordOption = None,
    m: Annotated[
        int | None,
        typer.Option("--m", help="Samples a word. By default, what keeps the most rows."),
    ] = None,
    uneven: Annotated[
        bool, typer.Option("--uneven", help="Keep unequal counts, the same in every group.")
    ] = False,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Write the largest subsample in which groups agree in words and in samples a word."""
    kind = check_format(out.name)
    if out.exists() and any(file.exists() and out.samefile(file) for file in files):
        raise ValueError(f"{out} is an input. Name another file with --out.")
    found = match_groups(
        files, column, group=group, last_word=last_word, m=m, uneven=uneven, seed=seed
    )
    with atomic(out) as temporary:
        temporary.write_bytes(table_bytes(found.rows, out.name))
    notes = found.notes + (found.spreadsheet_notes() if kind in (".csv", ".tsv") else [])
    if as_json:
        return print_json({**vars(found), "rows": len(found.rows), "notes": notes, "out": str(out)})
    print_lines(notes, "dim")
    print_lines([found.summary], "bold")
    print_table(["group", "n before", "N before", "n", "N"], found.groups.to_numpy().tolist())
    print_lines([f"Wrote {len(found.rows):,} rows to {out}."])


@commands.command()
def measure(
    file: Annotated[
        Path, typer.Argument(metavar="VECTORS", help=".npy, .npz, .safetensors, .parquet or .csv.")
    ],
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A label or a text for each point.")
    ] = None,
    column: ColumnOption = None,
    last_word: LastWordOption = None,
    key: Annotated[
        str | None, typer.Option(metavar="NAME", help="The array, or column of lists, to read.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A column to leave out.")
    ] = None,
    k: Annotated[
        list[str] | None,
        typer.Option("--k", "-k", metavar="K", help="Scales, such as 16,64. By default 16 to 512."),
    ] = None,
    estimator: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="gride and mle by default, or twonn.")
    ] = None,
    distance: Annotated[
        str, typer.Option(help="For δ: euclidean, cosine, l2 or centred_l2.")
    ] = "euclidean",
    quadruples: Annotated[int, typer.Option(help="Random quadruples for δ.")] = 2000,
    seed: SeedOption = 0,
    add: Annotated[bool, typer.Option("--add", help="Add the results to ./atlas.duckdb.")] = False,
    db: Annotated[
        Path | None, typer.Option("--db", metavar="FILE", help="Add the results to this store.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The results' name in the store. By default the file's.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace earlier results of that name.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Measure ID with its regime, the same-word fraction and δ_rel on your own vectors."""
    scales = _listed(k)
    if not all(scale.isdecimal() for scale in scales):
        raise ValueError(f"--k takes whole numbers, such as 16,64, not {','.join(scales)!r}.")
    adding = add or db is not None or name is not None
    name = file.name if name is None else name
    if adding:
        check_name(db, name, replace=replace)
    cloud = read_cloud(file, labels, column, key=key, ignore=ignore or (), last_word=last_word)
    depth, total, width = cloud.vectors.shape
    with messages.status(f"Measured 0 of {depth} layers") as status:
        found = measure_cloud(
            cloud,
            [int(scale) for scale in scales] or DEFAULT_SCALES,
            _listed(estimator) or ("gride", "mle"),
            quadruples=quadruples,
            seed=seed,
            distance=distance,
            progress=lambda done: status.update(f"Measured {done} of {depth} layers"),
        )
    store = add_to_store(found, db, name, replace=replace) if adding else None
    if as_json:
        result: dict[str, Any] = {
            "points": total,
            "width": width,
            "words": None if cloud.counts is None else len(cloud.counts),
            "dimensions": found.dimension_table(),
            "layers": found.layer_table(),
            "notes": found.notes,
            "store": store and str(store),
        }
        return print_json(result)
    print_measured(found)
    if store:
        browse = shlex.join(["layeratlas", "serve", "--db", str(store)])
        print_lines([f"Added to {store} as {name!r}. Browse it with `{browse}`."])


def _listed(options: list[str] | None) -> list[str]:
    """The values of an option that can be repeated, or hold several with commas between."""
    return [value for option in options or () for value in option.replace(",", " ").split()]
