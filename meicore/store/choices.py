"""How disagreements between two versions of a story's tags were settled. The newest answer to a question holds."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import insert, select

from meicore.store.database import Database
from meicore.store.tables import choices
from meicore.story import Span


class Claim(NamedTuple):
    """A span and an entity, by the id that it has in that version's cast."""

    version: str
    span: Span
    entity: str


Claims = tuple[Claim, ...]


class Choice(NamedTuple):
    versions: str
    question: Claims
    """What the two sides differ in. When either changes its mind, it is another question."""
    answer: Claims | None
    """None takes an earlier answer back."""
    annotator_id: int


class Choices:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, revision_id: int, made: Iterable[Choice]) -> None:
        if rows := [choice._asdict() for choice in made]:
            with self._database.writing() as connection:
                connection.execute(insert(choices).values(revision_id=revision_id), rows)

    def standing(self, revision_id: int) -> Mapping[tuple[str, Claims], Choice]:
        query = select(*choices.c[Choice._fields]).filter_by(revision_id=revision_id).order_by(choices.c.id)
        with self._database.reading() as connection:
            made = [
                Choice(versions, _claims(question), None if answer is None else _claims(answer), annotator_id)
                for versions, question, answer, annotator_id in connection.execute(query)
            ]
        newest = {(choice.versions, choice.question): choice for choice in made}
        return {key: choice for key, choice in newest.items() if choice.answer is not None}


def _claims(values: Iterable[Any]) -> Claims:
    return tuple(Claim(version, Span(*span), entity) for version, span, entity in values)
