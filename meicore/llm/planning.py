"""Fit a task's passages to the model's context, and forecast their tokens."""

from collections.abc import Sequence

from meicore.errors import MeiError
from meicore.llm.chat import Request, estimate_tokens, prompt_tokens
from meicore.llm.passages import Passage, cut_text, group_spans
from meicore.llm.tasks.task import Task, lesson
from meicore.story import Span

_USABLE_SHARE = 0.9
"""Of the context, since tokens are only estimated."""
_SMALLEST_ROOM = 300
_LONGEST_PASSAGE = 3000
"""In tokens. Many models cannot write much more in one reply."""
_LONGEST_OVERLAP = 400
_SAMPLE = 40


def plan(task: Task, target: Span | Sequence[Span], context: int) -> list[Passage]:
    """`target` is a range of the story to tag, or the mentions to ask about."""
    fixed = prompt_tokens(lesson(type(task))) + task.carried_tokens + task.note_tokens
    room = _USABLE_SHARE * context - fixed
    if room < _SMALLEST_ROOM:
        raise MeiError(
            f"The instructions and the cast take about {fixed:,} tokens, which leaves no room for the story in a "
            f"context of {context:,}. Tag fewer entities, or raise the context (in Settings, or MEI_LLM_CONTEXT)."
        )
    overlap = min(_LONGEST_OVERLAP, room / 5) * task.needs_overlap
    tokens = min(_LONGEST_PASSAGE, (room - 1.5 * overlap) / (1 + task.copies))
    text, characters = task.script.text, 1 / task.script.tokens_a_character
    size, shown = round(tokens * characters), round(overlap * characters)
    if isinstance(target, Span):
        return list(cut_text(text, target, size, shown))
    span_size = round(sum(task.span_tokens) / (1 + task.copies) * characters)
    return list(group_spans(text, target, size, shown, span_size=span_size, most=task.most_asked))


def request_for(task: Task, passage: Passage, context: int, reminder: str = "") -> Request:
    question, expected = task.ask(passage), _reply_tokens(task, passage)
    messages = (*lesson(type(task)), {"role": "user", "content": question.text + reminder})
    spare = round(_USABLE_SHARE * context) - prompt_tokens(messages)
    return Request(messages, max(expected, min(3 * expected + 300, spare)), question.pattern, question.schema)


def forecast(task: Task, target: Span | Sequence[Span], context: int) -> tuple[int, int]:
    """Tokens in and out, if no reply is cached and none is bad."""
    passages = plan(task, target, context)
    sample = passages[:: len(passages) // _SAMPLE + 1]
    sent = sum(prompt_tokens(request_for(task, passage, context).messages) for passage in sample)
    carried = task.carried_tokens // 2 * max(0, len(passages) - 1)
    return sent * len(passages) // max(1, len(sample)) + carried, sum(_reply_tokens(task, p) for p in passages)


def _reply_tokens(task: Task, passage: Passage) -> int:
    copied = task.copies * estimate_tokens(task.script.wording(passage.span))
    return round(copied + task.span_tokens[1] * len(passage.asked)) + task.note_tokens
