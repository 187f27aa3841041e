from rich.console import Console

from layeratlas.app.commands import printing


def test_the_papers_design_fits_80_columns_without_splitting_a_cell(monkeypatch, capsys):
    monkeypatch.setattr(printing, "output", Console(width=80))
    row = ["10,000", "10,000", *["transition"] * 6]
    printing.print_table(["n", "m", *(f"k = {2**i}" for i in range(4, 10))], [row])
    lines = capsys.readouterr().out.splitlines()
    assert row in [line.split() for line in lines]
    assert max(map(len, lines)) <= 80
