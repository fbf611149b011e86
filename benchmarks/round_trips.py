"""Write each document of some corpora in every two-way format, read it back, and say what changed.

python benchmarks/round_trips.py DATA/litbank/{train,dev,test,brat} DATA/fantasycoref DATA/gum
"""

from itertools import accumulate
from pathlib import Path

import typer

from meicore.errors import MeiError
from meicore.evaluation.coreference import clusters_of
from meicore.evaluation.corpus import annotation_files, read_annotations
from meicore.formats import json
from meicore.formats.incoming import read_clusters, read_with_text, read_work
from meicore.formats.outgoing import dumps
from meicore.work import Work


def main(paths: list[Path]) -> None:
    files = [file for path in paths for file in annotation_files(path)]
    documents = [document for file in files for document in read_annotations(file)]
    imported = sum(len(read_work(read_with_text(file), file.name)) for file in files)
    typer.echo(f"{len(documents)} documents, {imported} imported, {sum(len(d.mentions) for d in documents):,} mentions")
    for format_ in ("conll", "conllu", "brat", "json"):
        problems = [f"  {d.story.title}: {problem}" for d in documents if (problem := _problem(d, format_))]
        typer.echo("\n".join([f"{format_}: {len(documents) - len(problems)} unchanged", *problems]))


def _problem(before, format_):
    written = dumps(Work(before), format_)
    data = written if isinstance(written, bytes) else written.encode()
    try:
        after = json.loads(data) if format_ == "json" else read_clusters(data, f"written.{format_}")[0]
    except MeiError as error:
        return str(error)
    return None if _clusters(after) == _clusters(before) else "its clusters changed"


def _clusters(annotation):
    """Offsets count visible characters, since CoNLL-2012 keeps no white space."""
    visible = [0, *accumulate(not character.isspace() for character in annotation.text)]
    return sorted(sorted((visible[a], visible[b]) for a, b in spans) for spans in clusters_of(annotation.mentions))


if __name__ == "__main__":
    typer.run(main)
