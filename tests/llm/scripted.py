"""An OpenAI-compatible server on loopback, and a model for it that answers every prompt from gold.

The model sees only what a real one would be sent. It finds its place in the gold by counting letters and digits.
"""

import json
import random
import re
import threading
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate
from typing import NamedTuple

from meicore.text.names import core_of, words_of
from meicore.text.pronouns import pronoun_of

DESCRIPTION = "someone whom the story follows closely, and often names here"
MARK = re.compile(r"\[|\]\((?:#\d*|[a-z]+)\)|\]|#")


class Raw(NamedTuple):
    """A response other than a plain completion."""

    status: int = 200
    body: object = None
    headers: tuple = ()


def completion(text, finish="stop", usage=None, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    return Raw(200, {"id": "1", "object": "chat.completion", "created": 0, "choices": [choice], "usage": usage})


def error(status, message, headers=(("retry-after-ms", "1"),)):
    return Raw(status, {"error": {"message": message}}, headers)


class ScriptedServer:
    """`script` is given each request's body, and returns the reply's text or a `Raw`."""

    def __init__(self, script, models=("scripted",)):
        self.script, self.requests, self.headers = script, [], []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                outer.headers.append(self.headers)
                self.send(Raw(200, {"object": "list", "data": [{"id": name} for name in models]}))

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                outer.requests.append(body)
                outer.headers.append(self.headers)
                reply = outer.script(body)
                self.send(reply if isinstance(reply, Raw) else completion(reply))

            def send(self, raw):
                data = json.dumps(raw.body).encode()
                self.send_response(raw.status)
                for header in (("Content-Type", "application/json"), ("Content-Length", len(data)), *raw.headers):
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # a client that timed out has hung up
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


def part(body, name):
    found = re.search(rf"<{name}>\n(.*?)\n</{name}>", body["messages"][-1]["content"], re.DOTALL)
    return found[1] if found else ""


def letters(text):
    return "".join(filter(str.isalnum, text))


def damaged(script, share=0.02):
    """Drops, adds or alters that share of each reply's words, marks included. The prompt is the seed."""

    def damaging(body):
        chance = random.Random(body["messages"][-1]["content"])

        def damage(word):
            if chance.random() >= share:
                return word[0]
            at = chance.randrange(len(word[0]))
            return chance.choice(["", f"{word[0]} indeed", f"{word[0][:at]}x{word[0][at + 1 :]}"])

        return re.sub(r"\S+", damage, script(body))

    return damaging


class GoldModel:
    """`gold` holds every cluster. Places are pairs of counts of the letters before a mention's edges."""

    def __init__(self, gold, cast=None):
        self.letters = letters(gold.text)
        before = [0, *accumulate(map(str.isalnum, gold.text))]
        self.mentions = {(before[m.start], before[m.end]): m for m in gold.mentions}
        self.ids = {" ".join(entity.name.split()): entity.id for entity in cast or gold.entities}
        sizes = Counter(mention.entity for mention in gold.mentions)
        self.names = {entity.id: entity.name for entity in gold.entities if sizes[entity.id] > 1}
        self.heads = {}
        for place, mention in sorted(self.mentions.items(), key=lambda item: len(item[1].text)):
            core = len(letters("".join(core_of(words_of(mention.text)))))
            ends = [place[0] + len(letters(mention.text[: w.end()])) for w in re.finditer(r"[^\W_]+", mention.text)]
            free = [end for end in ends if end not in self.heads]
            if free:
                self.heads[min(free, key=lambda end: abs(end - place[0] - core))] = mention

    def __call__(self, body):
        instructions = body["messages"][0]["content"]
        for sign, answer in {
            "Tag one word": self.head_words,
            "in braces": self.phrases,
            "Leave everyone else": self.single,
            "with 0 for anything": self.link,
            "JSON": self.choice,
            "`Names:`": self.detect,
            "<known>": self.cluster,
            "one bracketed": self.referent,
        }.items():
            if sign in instructions:
                return answer(body)
        raise AssertionError(instructions)

    def head_words(self, body):
        numbers = self._numbers(body)
        after = {end: f"#{numbers[m.entity]}" for end, m in self.heads.items() if m.entity in numbers}
        return self._described(body, self._insert(body, {}, after))

    def phrases(self, body):
        passage, start = part(body, "passage"), self._start(body)

        def phrase(mark):
            mention = self.heads.get(start + len(letters(passage[: mark.start()])))
            return f"{{{mention.text if mention else re.findall(r'[^ ]*$', passage[: mark.start()])[0]}}}"

        return f"<tagged>\n{re.sub('#', phrase, passage)}\n</tagged>"

    def single(self, body):
        numbers, before, after = self._numbers(body), defaultdict(str), defaultdict(str)
        for (start, end), mention in sorted(self._inside(body).items(), key=lambda item: len(item[1].text)):
            if mention.entity in numbers:
                before[start] += "["
                after[end] += f"](#{numbers[mention.entity]})"
        return self._described(body, self._insert(body, before, after))

    def link(self, body):
        numbers = self._numbers(body)
        return self._described(body, self._fill(body, lambda entity: numbers.get(entity, 0)))

    def choice(self, body):
        numbers, marks = self._numbers(body), self._marks(part(body, "passage"), self._start(body))
        answers = {mark[0][2:-1]: numbers.get(entity, 0) for mark, entity in marks}
        asked = re.search(r"Describe (.*)", part(body, "notes"))
        notes = dict.fromkeys(re.findall(r"\d+", asked[1]) if asked else [], DESCRIPTION)
        keys = sorted(answers, key=lambda key: (len(key), key))
        chosen = " ".join(f"{key}{answers[key]}" for key in keys if answers[key] or key == keys[-1])
        return json.dumps({**notes, "answers": chosen}, separators=(",", ":"))

    def detect(self, body):
        lists = {"Names": {}, "Pronouns": {}, "Phrases": {}}
        for text in (" ".join(mention.text.split()) for mention in self._inside(body).values()):
            lists["Pronouns" if pronoun_of(text) else "Names" if text.istitle() else "Phrases"][text] = None
        return "\n".join(f"{heading}: {' | '.join(items)}" for heading, items in lists.items())

    def cluster(self, body):
        """It reuses a number only for an entity that the prompt itself lets it recognise."""
        start, earlier = self._start(body), part(body, "earlier")
        known = re.findall(r"^#(\d+) (.*)", part(body, "known"), re.MULTILINE)
        worded = {" ".join(m.text.split())[:40]: m.entity for (at, _), m in self.mentions.items() if at < start}
        numbers = {}
        for number, wordings in reversed(known):
            if not pronoun_of(first := wordings.split(" | ")[0]):
                numbers[worded.get(first)] = int(number)
        marks = self._marks(earlier, start - len(letters(MARK.sub("", earlier))))
        numbers |= {entity: int(mark[0][3:-1]) for mark, entity in marks}
        fresh = iter(range(len(known) + 1, 1000))

        def number(entity):
            if entity is None or entity not in numbers:
                numbers[entity] = next(fresh)
            return numbers[entity]

        return f"<tagged>\n{self._fill(body, number)}\n</tagged>"

    def referent(self, body):
        [(_, entity)] = self._marks(part(body, "passage"), self._start(body))
        return self.names.get(entity, "none")

    def _numbers(self, body):
        lines = re.findall(r"^#(\d+) (.*?)(?: \((?:also|the narrator|as in).*)?$", part(body, "cast"), re.MULTILINE)
        return {self.ids.get(name, name): int(number) for number, name in lines}

    def _start(self, body):
        earlier, passage = (letters(MARK.sub("", part(body, name))) for name in ("earlier", "passage"))
        return self.letters.index(earlier + passage) + len(earlier)

    def _inside(self, body):
        start = self._start(body)
        end = start + len(letters(part(body, "passage")))
        return {place: mention for place, mention in self.mentions.items() if start <= place[0] and place[1] <= end}

    def _marks(self, marked, count):
        """Each closing mark, with the gold entity of the mention that it closes."""
        opened, position, marks = [], 0, []
        for mark in MARK.finditer(marked):
            count, position = count + len(letters(marked[position : mark.start()])), mark.end()
            if mark[0] == "[":
                opened.append(count)
            else:
                mention = self.mentions.get((opened.pop(), count))
                marks.append((mark, mention and mention.entity))
        return marks

    def _fill(self, body, number):
        passage = part(body, "passage")
        labels = iter([number(entity) for _, entity in self._marks(passage, self._start(body))])
        return re.sub(r"\(#\)", lambda _: f"(#{next(labels)})", passage)

    def _insert(self, body, before, after):
        count, copy = self._start(body), []
        for letter in part(body, "passage"):
            copy.append(before.get(count, "") + letter + after.get(count + 1, "") if letter.isalnum() else letter)
            count += letter.isalnum()
        return "".join(copy)

    def _described(self, body, copy):
        present = sorted({int(number) for number in re.findall(r"#(\d+)", copy)} - {0})
        return "".join(f"#{number}: {DESCRIPTION}\n" for number in present) + f"<tagged>\n{copy}\n</tagged>"
