"""Show an LLM's tokens and failures on standard error, as it reports them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from meicore.cli.output import notice


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


@contextmanager
def showing_tokens() -> Iterator[None]:
    logger, handler = logging.getLogger("meicore.llm"), _Notices()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
