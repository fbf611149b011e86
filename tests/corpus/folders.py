"""Tiny corpora, and `mei tag` run over them."""

import csv
from pathlib import Path

from typer.testing import CliRunner

from meicore.cli import mei

NAMES = ["Ada", "Clara", "Edith", "Harriet", "Lucy", "Martha", "Nora", "Susan"]


def tale(name):
    return f"{name} met Tom on the quay. She waved, and he ran to her.\r\n“You are late, {name},” said Tom."


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text if isinstance(text, bytes) else text.encode())


def write_tales(count):
    for name in NAMES[:count]:
        write(f"books/{name.lower()}.txt", tale(name))


def tag(*arguments, out="out", status=0):
    result = CliRunner().invoke(mei, ["tag", "books", "--fast", "-o", out, *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    assert result.stdout == ""
    return result.stderr


def summary(column, out="out"):
    with Path(out, "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["story"]: row[column] for row in csv.DictReader(file)}


def results(out="out"):
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in Path(out).rglob("*.json")}
