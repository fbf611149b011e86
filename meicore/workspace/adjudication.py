"""Settle the disagreements between two versions, one stored choice at a time, and save the outcome as gold."""

from collections.abc import Mapping, Sequence

from meicore.errors import MeiError
from meicore.evaluation.agreement import Comparison, Disagreement, Tag
from meicore.store import Store, StoryRecord
from meicore.store.choices import Choice, Choices, Claim, Claims
from meicore.work import Work
from meicore.workspace.versions import Version, Versions


class Adjudication:
    """The two versions as they were when this was made. Choices are the same whichever version comes first."""

    def __init__(self, store: Store, versions: Versions, record: StoryRecord, pair: tuple[Version, Version]) -> None:
        self._store, self._versions, self._record = store, versions, record
        self._choices = Choices(store.database)
        self.pair = pair
        self._keys = [version.key for version in pair]
        self._name = " ".join(sorted(self._keys))
        self._stamp = self._now()
        first, second = (versions.on_current_text(record, version) for version in pair)
        self.began_as = set(_models(first)), set(_models(second))
        """For each side, the models whose suggestions its annotator was shown."""
        self.comparison = Comparison(first.annotation, second.annotation)
        self._own_ids = [{joint: own for own, joint in ids.items()} for ids in self.comparison.joint_ids]

    def is_current(self) -> bool:
        """Whether neither annotator has edited since."""
        return self._stamp == self._now()

    def choices(self) -> dict[Disagreement, tuple[Tag, ...]]:
        standing = self._choices.standing(self._record.revision_id)
        made = {d: standing.get((self._name, self._question(d))) for d in self.comparison.disagreements}
        answers = {d: self._tags(choice.answer or ()) for d, choice in made.items() if choice}
        return {disagreement: tags for disagreement, tags in answers.items() if tags is not None}

    def choose(self, choices: Mapping[Disagreement, Sequence[Tag] | None]) -> None:
        """No tags mean that there is no mention of the cast. None takes a choice back."""
        annotator = self._store.annotators()[0]
        made = [
            Choice(self._name, self._question(d), None if tags is None else self._answer(tags), annotator.id)
            for d, tags in choices.items()
        ]
        self._choices.add(self._record.revision_id, made)

    def save(self, name: str) -> int:
        if not self.comparison.passages:
            raise MeiError("Gold holds only passages that both have reviewed, and there are none yet.")
        if not self.is_current():
            raise MeiError("One of the two has changed just now, so nothing was saved. Look again first.")
        gold = self.comparison.adjudicated(self.choices())
        desk = self._store.desk(self._record.revision_id, self._store.annotators()[0].id)
        return self._store.add_gold(desk, name, gold, sorted(set.union(*self.began_as)))

    def _now(self) -> list[object]:
        return [self._versions.last_edit(self._record, version) for version in self.pair]

    def _question(self, disagreement: Disagreement) -> Claims:
        sides = zip(self._keys, self._own_ids, disagreement, strict=True)
        return tuple(sorted(Claim(key, tag.span, ids[tag.entity]) for key, ids, tags in sides for tag in tags))

    def _answer(self, tags: Sequence[Tag]) -> Claims:
        sides = [0 if tag.entity in self._own_ids[0] else 1 for tag in tags]
        return tuple(Claim(self._keys[s], t.span, self._own_ids[s][t.entity]) for s, t in zip(sides, tags, strict=True))

    def _tags(self, answer: Claims) -> tuple[Tag, ...] | None:
        """None if a chosen entity has left the cast since."""
        joint_ids = dict(zip(self._keys, self.comparison.joint_ids, strict=True))
        if any(claim.entity not in joint_ids[claim.version] for claim in answer):
            return None
        return tuple(sorted(Tag(claim.span, joint_ids[claim.version][claim.entity]) for claim in answer))


def _models(work: Work) -> tuple[str, ...]:
    return (work.annotation.model,) if work.annotation.model else work.origin.began_as
