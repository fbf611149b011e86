"""Beside each result, a record of what it was made from, by which a later run knows that it is finished."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from pydantic import BaseModel

from meicore.atomic import replace_file
from meicore.corpus.worker import Facts, Order, Setup

_FOLDER = ".receipts"


class _Receipt(BaseModel):
    made_from: str
    result: str
    facts: Facts


def fingerprint(setup: Setup, order: Order) -> str:
    cast = order.cast and [asdict(entity) for entity in order.cast]
    ingredients = [order.story, _digest(order.data), cast, order.narrator, setup.maker, setup.format]
    return _digest(json.dumps(ingredients).encode())


def finished(out: Path, result: Path, made_from: str) -> Facts | None:
    """None unless the file is there, was made from the same things, and is as it was written."""
    try:
        receipt = _Receipt.model_validate_json(_path(out, result).read_bytes())
        is_same = receipt.made_from == made_from and receipt.result == _digest((out / result).read_bytes())
    except (OSError, ValueError):
        return None
    return receipt.facts if is_same else None


def record(out: Path, result: Path, made_from: str, content: bytes, facts: Facts) -> None:
    receipt = _Receipt(made_from=made_from, result=_digest(content), facts=facts)
    replace_file(_path(out, result), receipt.model_dump_json())


def _path(out: Path, result: Path) -> Path:
    return out / _FOLDER / _digest(bytes(result))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
