"""The `layeratlas` command. Errors are raised where they are known and printed here."""

import io
import sys

import typer

from ..db.files import disk_is_full
from .commands import audit, own_data, sharing, studies
from .commands.common import messages

cli = typer.Typer(
    help="The geometry of language models' hidden states, layer by layer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (sharing, own_data, studies, audit):
    cli.add_typer(group.commands)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        cli(prog_name="layeratlas")
    except (ValueError, OSError) as error:
        advice = "The disk is full. Free some space and run the same command again. "
        messages.print(f"Error: {advice if disk_is_full(error) else ''}{error}", style="red")
        sys.exit(1)


if __name__ == "__main__":
    main()
