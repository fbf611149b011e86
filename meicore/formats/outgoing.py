"""Write work in any of the formats that hold mentions."""

from collections.abc import Callable
from enum import StrEnum

from meicore.story import Status
from meicore.work import Work


class Format(StrEnum):
    JSON = "json"
    CSV = "csv"
    CONLL = "conll"
    CONLLU = "conllu"
    BRAT = "brat"
    ANN = "ann"
    TEI = "tei"
    HTML = "html"

    @property
    def suffix(self) -> str:
        return {Format.BRAT: ".zip", Format.TEI: ".xml"}.get(self, f".{self}")


_WITHOUT_STATUS = {Format.CONLL: "CoNLL", Format.CONLLU: "CoNLL-U", Format.BRAT: "brat", Format.ANN: "brat"}


def dumps(work: Work, format_: str) -> str | bytes:
    """Text, but for brat's archive.

    CoNLL, CoNLL-U and brat cannot mark a passage as unreviewed, so of a gold version they hold the reviewed ones alone.
    """
    from meicore.formats import brat_writer, conll, conllu, csv, json, tei

    annotation = work.annotation
    passages = annotation.reviewed if work.origin.gold else None
    writers: dict[Format, Callable[[], str | bytes]] = {
        Format.JSON: lambda: json.dumps(work),
        Format.CSV: lambda: csv.dumps(annotation),
        Format.CONLL: lambda: conll.dumps(annotation, passages),
        Format.CONLLU: lambda: conllu.dumps(annotation, passages),
        Format.BRAT: lambda: brat_writer.dump_archive(annotation, passages),
        Format.ANN: lambda: brat_writer.dumps(annotation),
        Format.TEI: lambda: tei.dumps(annotation),
        Format.HTML: lambda: _highlighted(work),
    }
    return writers[Format(format_)]()


def _highlighted(work: Work) -> str:
    """Only this format needs pandas, which is slow to import."""
    from meicore.formats import highlighted

    return highlighted.dumps(work)


def unmarked_suggestions(work: Work, format_: Format) -> str | None:
    """A warning, if the file would pass suggestions off as gold."""
    unchecked = sum(mention.status == Status.SUGGESTED for mention in work.annotation.mentions)
    if format_ in _WITHOUT_STATUS and unchecked:
        return f"{_WITHOUT_STATUS[format_]} cannot mark the unchecked suggestions, of which it has {unchecked:,}."
    return None
