"""Real prose and code that every Python carries, for studies that need no data set."""

import ast
import sysconfig
from collections.abc import Iterator
from pathlib import Path
lazy from pydoc_data.topics import topics

_MODULES = (
    "argparse", "calendar", "configparser", "difflib", "fractions", "heapq", "inspect",
    "ipaddress", "shutil", "statistics", "tarfile", "textwrap",
)  # fmt: skip


def prose_documents() -> Iterator[str]:
    """The topics of the language reference, each with one paragraph a line."""
    for topic in sorted(topics):
        # Indented blocks are code and grammar, and headings and tables end without a full stop.
        blocks = [block for block in topics[topic].split("\n\n") if block[:1].isalpha()]
        yield "\n".join(" ".join(b.split()) for b in blocks if b.rstrip().endswith("."))


def prose_paragraphs() -> Iterator[str]:
    paragraphs = (line for document in prose_documents() for line in document.splitlines())
    yield from dict.fromkeys(line for line in paragraphs if 100 <= len(line) <= 600)


def functions() -> Iterator[str]:
    """Short functions from the standard library."""
    for module in _MODULES:
        source = Path(sysconfig.get_path("stdlib"), f"{module}.py").read_text(encoding="utf-8")
        lines = source.split("\n")
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef):
                text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
                if 100 <= len(text) <= 1000:
                    yield text
