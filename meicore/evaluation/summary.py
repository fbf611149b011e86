"""One system's results as plain data, for JSON and for tables. Scores run from 0 to 100."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from meicore.evaluation.bootstrap import averages
from meicore.evaluation.coreference import ConllScores
from meicore.evaluation.errors import ErrorType, confusion, kind_rows, tally_kinds
from meicore.evaluation.gold import by_frequency
from meicore.evaluation.report import Result

Record = dict[str, Any]
ERROR_COLUMNS = ("model", "document", "start", "end", "text", "type", "gold", "predicted")
_RATES = ("precision", "recall", "f1")


def summarise(results: Sequence[Result]) -> Record:
    datasets = dict.fromkeys(result.document.dataset for result in results)
    by_dataset = {name: average([r for r in results if r.document.dataset == name]) for name in datasets}
    return {
        "model": results[0].model.name,
        "model_version": results[0].model.version,
        **(average(results) if len(datasets) > 1 else next(iter(by_dataset.values()))),
        "caveats": caveat_records(results),
        "untagged": [{"document": _title(r), **span._asdict()} for r in results for span in r.predicted.untagged],
        "datasets": by_dataset,
        "errors": error_counts(results),
        "kinds": list(_kind_records(results)),
        "coreference": _coreference([result.coreference for result in results if result.coreference]),
        "entities": [row for result in results for row in _entity_records(result)],
        "confusion": [_confusion_record(result) for result in results],
    }


def average(results: Sequence[Result]) -> Record:
    macro, micro, resampled = averages([(r.document.gold, r.predicted) for r in results], by_head=results[0].by_head)
    return {
        "macro_f1": percent(macro.value),
        "micro_f1": percent(micro.value),
        "macro_f1_interval": [percent(macro.low), percent(macro.high)],
        "micro_f1_interval": [percent(micro.low), percent(micro.high)],
        "resampled": resampled,
        "documents": len(results),
    }


def with_interval(record: Record, key: str) -> str:
    low, high = record[f"{key}_interval"]
    return f"{record[key]:.1f} ({low:.0f}–{high:.0f})"


def error_counts(results: Sequence[Result]) -> dict[str, int]:
    counts = Counter(type_ for result in results for _, type_ in result.errors)
    return {str(type_): counts[type_] for type_ in ErrorType}


def error_rows(result: Result) -> Iterator[tuple[object, ...]]:
    """Under ERROR_COLUMNS, with the entities by name."""
    names: dict[str | None, str] = {entity.id: entity.name for entity in result.document.gold.entities}
    for pair, type_ in result.errors:
        place = *pair.mention.span, pair.mention.text
        yield result.model.name, _title(result), *place, str(type_), *map(names.get, pair.entities)


def caveat_records(results: Sequence[Result]) -> list[Record]:
    titles = defaultdict(list)
    for result in results:
        for caveat in result.caveats:
            titles[caveat].append(_title(result))
    return [{"caveat": caveat, "documents": list(dict.fromkeys(own))} for caveat, own in titles.items()]


def percent(fraction: float) -> float:
    return round(100 * fraction, 2)


def _entity_records(result: Result) -> Iterator[Record]:
    counts = result.counts
    for entity, _ in by_frequency(result.document.gold):
        yield {
            "dataset": result.document.dataset,
            "document": _title(result),
            "entity": entity.id,
            "name": entity.name,
            **{rate: percent(getattr(counts[entity.id], rate)) for rate in _RATES},
            **{count: getattr(counts[entity.id], count) for count in ("support", "tp", "fp", "fn")},
        }


def _kind_records(results: Sequence[Result]) -> Iterator[Record]:
    tallies = (tally_kinds(r.document.gold, r.predicted, by_head=r.by_head) for r in results)
    for kind, setting, mentions, correct in kind_rows(tallies):
        accuracy = percent(correct / mentions) if mentions else None
        yield {"kind": kind, "setting": setting, "mentions": mentions, "correct": correct, "accuracy": accuracy}


def _confusion_record(result: Result) -> Record:
    gold = result.document.gold
    counts = confusion(gold, result.predicted, by_head=result.by_head).to_numpy().tolist()
    return {"document": _title(result), "names": [*(entity.name for entity in gold.entities), None], "counts": counts}


def _coreference(documents: Sequence[ConllScores]) -> Record | None:
    if not documents:
        return None
    total = sum(documents, ConllScores())
    metrics = {"muc": total.muc, "b_cubed": total.b_cubed, "ceaf": total.ceaf}
    rates = {name: {rate: percent(getattr(metric, rate)) for rate in _RATES} for name, metric in metrics.items()}
    return {**rates, "conll_f1": percent(total.conll_f1), "documents": len(documents)}


def _title(result: Result) -> str:
    return result.document.gold.story.title
