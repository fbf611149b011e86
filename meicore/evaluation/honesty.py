"""What a reader of a score should know before trusting it."""

from meicore.model import Model
from meicore.story import Annotation, Span
from meicore.text import ranges
from meicore.work import Work

UNTAGGED = "The model failed on some passages, and the mentions there count as missed."
_NEARLY_ALL = 0.995


def caveats(model: Model, gold: Work) -> list[str]:
    """Plain sentences, and none if the test is a fair one. They hold users' words, so escape them for a page."""
    notes = origin_caveats(model.name, gold)
    if model.was_trained_on(gold.annotation.story):
        notes.append(f"{model.name} was trained on part of this story, so it will score lower on new text.")
    return notes


def origin_caveats(model_name: str, gold: Work) -> list[str]:
    """People tend to accept what they are shown, so gold leans towards the model that suggested it."""
    shown = [name for name in dict.fromkeys((*gold.origin.began_as, gold.annotation.model)) if name]
    if model_name in shown:
        return [f"This gold began as the suggestions of {model_name} itself, so its score is likely to be too high."]
    if shown:
        return [f"This gold began as the suggestions of {' and '.join(shown)}, so it favours models that tag alike."]
    return []


def review_caveats(gold: Annotation) -> list[str]:
    if (share := reviewed_share(gold)) < _NEARLY_ALL:
        return [f"Only reviewed passages count, and they are {100 * share:.2g}% of the story."]
    return []


def reviewed_share(gold: Annotation) -> float:
    """The fraction of the story's characters that are scored."""
    whole = Span(0, len(gold.text))
    told = ranges.told(gold.story)
    scored = ranges.common(whole, [told, gold.reviewed])
    return sum(end - start for start, end in scored) / max(1, sum(end - start for start, end in told))
