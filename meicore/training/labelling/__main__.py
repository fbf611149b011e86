"""Prepare passages for labelling, and check and store their labels."""

import argparse
import re
import sys
from pathlib import Path

from meicore.errors import MeiError
from meicore.training.labelling.checking import check
from meicore.training.labelling.passage import Passage
from meicore.training.labelling.selection import choose_excerpts
from meicore.training.labelling.standoff import read_excerpts, read_source, write_labels


def prepare(data: Path, work: Path, passages: int, labels: Path, seed: int) -> None:
    if any(work.glob("[0-9]*.lab")):
        raise MeiError(f"{work} holds labels that new passages would not match. Choose another work folder.")
    labelled = read_excerpts(labels)
    excerpts = choose_excerpts(data, passages, labelled.values(), seed)
    last_number = max((int(name.partition("-")[0]) for name in labelled), default=0)
    for position, excerpt in enumerate(excerpts, last_number + 1):
        number = f"{position:03}"
        slug = "-".join(re.findall("[a-z]+", Path(excerpt.source).stem)[:5])
        Passage.cut(f"{number}-{slug}", excerpt, read_source(data / excerpt.source)).save(work, number)
    sys.stdout.write(f"Wrote {len(excerpts)} passages to {work}.\n")


def check_and_store(work: Path, number: str, labels: Path) -> None:
    passage = Passage.load(work, number)
    notation = work / f"{number}.lab"
    if not notation.is_file():
        raise MeiError(f"There is no {notation}. Write the labels there first.")
    draft = check(passage, notation.read_text(encoding="utf-8"))
    for doubt in draft.doubts:
        sys.stdout.write(f"note: {doubt}\n")
    if draft.problems:
        raise MeiError("\n".join([*draft.problems, f"{number} NOT stored. Append the corrected lines, each in full."]))
    labelled = draft.labelled()
    path = write_labels(labelled, passage.excerpt, labels)
    sys.stdout.write(
        f"Stored {path.name}: {sum(map(len, labelled.clusters))} mentions of {len(labelled.clusters)} entities.\n"
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m meicore.training.labelling", description=__doc__)
    commands = parser.add_subparsers(required=True)
    preparing = commands.add_parser("prepare", help="choose passages and write them to a work folder")
    preparing.add_argument("data", type=Path)
    preparing.add_argument("work", type=Path)
    preparing.add_argument("--passages", type=int, default=100)
    preparing.add_argument("--labels", type=Path, default=Path("labels"), help="passages that are already labelled")
    preparing.add_argument("--seed", type=int, default=0)
    preparing.set_defaults(run=prepare)
    checking = commands.add_parser("check", help="check WORK/NUMBER.lab, and store it if it has no problem")
    checking.add_argument("work", type=Path)
    checking.add_argument("number")
    checking.add_argument("--labels", type=Path, default=Path("labels"))
    checking.set_defaults(run=check_and_store)
    return parser


def main() -> None:
    arguments = vars(_parser().parse_args())
    try:
        arguments.pop("run")(**arguments)
    except MeiError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
