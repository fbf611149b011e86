"""`nlp.add_pipe("mei")`. spaCy imports this for every pipeline that it makes, so it must stay light."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

from meicore.story import Annotation, Entity
from meicore.tagger import DEFAULT_MODEL, NoCharactersError, Tagger, load, make_cast

Doc.set_extension("mei_entities", default=None, force=True)
Doc.set_extension("mei_narrator", default=None, force=True)


@dataclass(frozen=True)
class MeiComponent:
    """It holds settings and no model, so that spaCy can send it to other processes."""

    entities: Sequence[str | Entity] | None
    narrator: str | None
    model: str
    fast: bool
    spans_key: str

    def __call__(self, doc: Doc) -> Doc:
        result = self._tag(doc)
        mentions = result.mentions if result else ()
        names = {entity.id: entity.name for entity in result.entities} if result else {}
        group = SpanGroup(doc, name=self.spans_key, attrs={"scores": [mention.confidence for mention in mentions]})
        for mention in mentions:
            entity = mention.entity or ""
            span = doc.char_span(*mention.span, label=names[entity], span_id=entity, alignment_mode="expand")
            assert span is not None
            group.append(span)
        doc.spans[self.spans_key] = group
        return doc

    def _tag(self, doc: Doc) -> Annotation | None:
        """A document with nobody in it must not stop a stream of them."""
        entities = self.entities if doc._.mei_entities is None else doc._.mei_entities
        if not doc.text.strip() or entities == []:
            return None
        try:
            return _tagger(self.model, self.fast).tag(doc.text, entities, doc._.mei_narrator or self.narrator)
        except NoCharactersError:
            return None


@Language.factory(
    "mei",
    assigns=["doc.spans"],
    default_config={"entities": None, "narrator": None, "model": DEFAULT_MODEL, "fast": False, "spans_key": "mei"},
)
def make_mei(
    nlp: Language, name: str, entities: list[str] | None, narrator: str | None, model: str, fast: bool, spans_key: str
) -> MeiComponent:
    cast = None if entities is None else make_cast(entities)
    _tagger(model, fast)
    return MeiComponent(cast, narrator, model, fast, spans_key)


@lru_cache(maxsize=2)
def _tagger(model: str, fast: bool) -> Tagger:
    return replace(load(model, fast=fast), keep_readings=False)
