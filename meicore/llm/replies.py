"""Replies kept in the data folder, so that none is paid for twice, and a count of the tokens that were."""

import hashlib
import json
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from meicore.atomic import replace_file
from meicore.errors import MeiError
from meicore.llm.chat import Fault, Reply


@dataclass
class Usage:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    reused: int = 0
    """Replies that came from the cache, whose tokens are not counted."""
    reused_output_tokens: int = 0

    def add(self, reply: Reply, *, reused: bool) -> None:
        if reused:
            self.reused += 1
            self.reused_output_tokens += reply.output_tokens
        else:
            self.requests += 1
            self.input_tokens += reply.input_tokens
            self.output_tokens += reply.output_tokens

    def __str__(self) -> str:
        tokens = f"Tokens used: {self.input_tokens:,} in and {self.output_tokens:,} out."
        return f"{tokens} Requests: {self.requests:,} sent, and {self.reused:,} answered from the cache."


class Replies:
    def __init__(self, home: Path) -> None:
        self._folder = home / "llm-replies"
        self._usage = home / "llm-usage.json"

    def get(self, key: str) -> Reply | None:
        try:
            text, input_tokens, output_tokens, fault = json.loads(self._path(key).read_bytes())
            return Reply(text, input_tokens, output_tokens, Fault[fault] if fault else None)
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, reply: Reply) -> None:
        replace_file(self._path(key), json.dumps([*reply[:3], reply.fault and reply.fault.name]))

    def forget(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def __len__(self) -> int:
        return sum(1 for _ in self._folder.glob("*.json"))

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def record(self, usage: Usage) -> None:
        with suppress(MeiError):  # Windows refuses while a page is reading it, and the next count will do
            replace_file(self._usage, json.dumps(asdict(usage)))

    def latest_usage(self) -> Usage | None:
        """Of the run in progress, or else the last one."""
        try:
            return Usage(**json.loads(self._usage.read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def _path(self, key: str) -> Path:
        return self._folder / f"{hashlib.sha256(key.encode('utf-8', 'replace')).hexdigest()}.json"
