"""The edits that a browser can send, and what each does to a desk."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, NonNegativeInt

from meicore.store import Decision, Stamp
from meicore.story import Role, Span, Status, Voice
from meicore.workspace.desk import Desk
from meicore.workspace.finding import worded_alike


class Place(BaseModel):
    start: NonNegativeInt
    end: NonNegativeInt

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class Verdict(Place):
    entity: str | None = None
    status: Literal["checked", "rejected"] = "checked"

    @property
    def decision(self) -> Decision:
        return Decision(self.entity, Status(self.status))


class Part(Place):
    role: Role
    entity: str | None = None


class _Edit(BaseModel):
    client: str
    number: NonNegativeInt

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.client, self.number)


class Decide(_Edit):
    kind: Literal["decide"]
    verdicts: list[Verdict] = []
    voice: Part | None = None
    everywhere: Verdict | None = None
    """Holds for all with the same wording on other pages too."""

    def apply(self, desk: Desk) -> None:
        decisions = {verdict.span: verdict.decision for verdict in self.verdicts}
        if self.everywhere:
            decisions |= dict.fromkeys(_elsewhere(desk, self.everywhere), self.everywhere.decision)
        voice = Voice(self.voice.span, self.voice.role, self.voice.entity) if self.voice else None
        desk.decide(decisions, self.stamp, voice)


class ClearVoice(_Edit):
    kind: Literal["clearVoice"]
    voice: Part

    def apply(self, desk: Desk) -> None:
        desk.clear_voice(self.voice.span, self.voice.role, self.stamp)


class Review(_Edit):
    kind: Literal["review"]
    passage: Place
    verdicts: list[Verdict]
    cast: list[str]

    def apply(self, desk: Desk) -> None:
        seen = {verdict.span: verdict.entity for verdict in self.verdicts if verdict.entity}
        desk.review_passage(self.passage.span, seen, self.cast, self.stamp)


class Found(_Edit):
    kind: Literal["found"]
    name: str
    spans: list[Place]
    everywhere: Place | None = None

    def apply(self, desk: Desk) -> None:
        others = _elsewhere(desk, self.everywhere) if self.everywhere else []
        desk.found_entity(self.name, [*(place.span for place in self.spans), *others], self.stamp)


class EditEntity(_Edit):
    kind: Literal["editEntity"]
    entity: str
    name: str
    aliases: list[str]
    colour: NonNegativeInt | None

    def apply(self, desk: Desk) -> None:
        desk.edit_entity(self.entity, self.name, self.aliases, self.colour, self.stamp)


class Merge(_Edit):
    kind: Literal["merge"]
    entity: str
    into: str

    def apply(self, desk: Desk) -> None:
        desk.merge_entities(self.entity, self.into, self.stamp)


class Split(_Edit):
    kind: Literal["split"]
    entity: str
    wordings: list[str]
    name: str

    def apply(self, desk: Desk) -> None:
        desk.split_entity(self.entity, self.wordings, self.name, self.stamp)


class Remove(_Edit):
    kind: Literal["remove"]
    entity: str

    def apply(self, desk: Desk) -> None:
        desk.remove_entity(self.entity, self.stamp)


class Travel(_Edit):
    kind: Literal["undo", "redo"]

    def apply(self, desk: Desk) -> None:
        (desk.undo if self.kind == "undo" else desk.redo)(self.stamp)


Edit = Annotated[
    Decide | ClearVoice | Review | Found | EditEntity | Merge | Split | Remove | Travel, Field(discriminator="kind")
]


def _elsewhere(desk: Desk, place: Place) -> list[Span]:
    sheet = desk.sheet()
    here = sheet.page_at(place.start)
    return [span for span in worded_alike(sheet, place.span) if sheet.page_at(span.start) is not here]
