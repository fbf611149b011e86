"""Write work in any of the formats that hold mentions."""

from meicore.formats import conll, csv, json
from meicore.work import Work


def dumps(work: Work, format_: str) -> str:
    """CoNLL cannot say that a passage is unreviewed, so of a gold version it holds the reviewed ones alone."""
    if format_ == "conll":
        return conll.dumps(work.annotation, work.annotation.reviewed if work.origin.gold else None)
    return csv.dumps(work.annotation) if format_ == "csv" else json.dumps(work)
