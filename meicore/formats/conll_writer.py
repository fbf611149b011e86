"""Write CoNLL-2012, with all twelve columns that other tools' readers expect."""

from collections.abc import Sequence

from meicore.formats.tokens import Tokens, document_name, one_word
from meicore.story import Annotation, Role, Span, Status


def dumps(annotation: Annotation, passages: Sequence[Span] | None = None) -> str:
    """A part for each passage, by default the whole text. A cluster's number is its entity's place in the cast."""
    name, tokens = document_name(annotation.story.title), Tokens(annotation, passages)
    speakers = _speakers(annotation, tokens)
    lines: list[str] = []
    for number, part in enumerate(tokens.parts()):
        lines.append(f"#begin document ({name}); part {number:03}")
        for sentence in part.sentences:
            for place, index in enumerate(sentence):
                marks = "|".join(f"{'(' * b.opens}{b.cluster}{')' * b.closes}" for b in part.brackets.get(index, ()))
                word = tokens.form(index)
                lines.append(f"{name}\t{number}\t{place}\t{word}\t-\t-\t-\t-\t-\t{speakers[index]}\t*\t{marks or '-'}")
            lines.append("")
        lines.append("#end document")
    return "".join(f"{line}\n" for line in lines)


def _speakers(annotation: Annotation, tokens: Tokens) -> list[str]:
    names: dict[str | None, str] = {entity.id: one_word(entity.name) for entity in annotation.entities}
    speakers = ["-"] * len(tokens.words)
    for voice in sorted(annotation.voices, key=lambda voice: voice.span.start - voice.span.end):
        if voice.role != Role.ADDRESSEE and voice.status != Status.REJECTED:
            covered = tokens.among(voice.span)
            speakers[covered.start : covered.stop] = [names.get(voice.entity, "-")] * len(covered)
    return speakers
