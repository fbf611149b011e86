"""Count each LLM strategy's tokens, and the F1 that its plumbing loses, with a scripted model that answers from gold.

    python -m benchmarks.llm_tokens GOLD... [--damage 0.02] [--tokenizer NAME] [--strategy NAME]...

GOLD is CoNLL. MEIRa proposes the mentions for `choice` and `link`, unless --gold-mentions gives them.
"""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from tokenizers import Tokenizer

import meicore
from meicore.evaluation.corpus import read_gold
from meicore.evaluation.gold import MAJOR_ENTITIES, cast_for, gold_mentions
from meicore.evaluation.scores import macro_f1, score
from tests.llm.scripted import GoldModel, ScriptedServer, completion, damaged


def main(
    paths: list[Path],
    strategies: Annotated[list[str] | None, typer.Option("--strategy")] = None,
    damage: float = 0,
    given: Annotated[bool, typer.Option("--gold-mentions")] = False,
    tokenizer: str = "HuggingFaceTB/SmolLM2-135M-Instruct",
) -> None:
    counter, documents, readings = Tokenizer.from_pretrained(tokenizer), read_gold(paths, {}, MAJOR_ENTITIES), {}
    typer.echo(f"{len(documents)} documents, {sum(len(d.gold.text.split()) for d in documents):,} words")
    for strategy in strategies or ["words", "words-spacy", "single", "link", "coref", "choice"]:
        sent = written = 0
        counts = []
        for document in documents:
            cast, full = cast_for(document.gold, pinned=False), document.full
            with ScriptedServer(counted(damaged(GoldModel(full, cast), damage), counter)) as server:
                model = meicore.load("llm:scripted", base_url=server.url, strategy=strategy, fast=True).model
                if (key := (model.reader, full.story)) not in readings:
                    spans = [mention.span for mention in gold_mentions(full)] if given else None
                    readings[key] = model.read(full.story, spans=spans)
                counts.append(score(document.gold, model.link(readings[key], cast)).values())
            sent, written = sent + model.usage.input_tokens, written + model.usage.output_tokens
        typer.echo(f"{strategy:12} {sent:8,} in {written:8,} out   Macro-F1 {100 * macro_f1(counts):.1f}")


def counted(script, tokenizer):
    def reply(body):
        text = script(body)
        sent = sum(len(tokenizer.encode(message["content"])) for message in body["messages"])
        return completion(text, usage={"prompt_tokens": sent, "completion_tokens": len(tokenizer.encode(text))})

    return reply


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["MEI_HOME"] = home  # so that no reply is cached
        typer.run(main)
