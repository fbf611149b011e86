"""Everything that training fits on top of the base encoder in order to read a story."""

import torch
from torch import Tensor, nn

from meicore.meira.config import Config
from meicore.meira.document import Document, Window
from meicore.meira.encoder import make_adapters
from meicore.meira.memory import Identifier
from meicore.meira.nodes import N_KINDS, Nodes
from meicore.meira.pairs import PairScorer
from meicore.meira.products import Linear
from meicore.meira.proposal import Proposer
from meicore.text.pronouns import Pronoun

AGREEMENTS = (Pronoun.HE, Pronoun.SHE, Pronoun.IT, Pronoun.THEY)
"""A node's traits are a logit for each pronoun that its entity may take, then one for being a proper name."""


class Network(nn.Module):
    word_mean: Tensor
    word_deviation: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        width, mention_width = config.encoder_width, config.mention_width
        self.adapters = make_adapters(config)
        # A few of RoBERTa's dimensions are far larger than the rest.
        self.register_buffer("word_mean", torch.zeros(width))
        self.register_buffer("word_deviation", torch.ones(width))
        self.quoted = nn.Parameter(torch.randn(2, width) * 0.2)
        self.dropout = nn.Dropout(0.2)
        self.proposer = Proposer(width)
        self.attention = Linear(width, 1)
        self.span = Linear(3 * width, mention_width)
        self.kind = nn.Parameter(torch.randn(N_KINDS, mention_width) * 0.2)
        self.mention = nn.Sequential(nn.GELU(), nn.LayerNorm(mention_width), nn.Dropout(0.2))
        self.traits = Linear(mention_width, len(AGREEMENTS) + 1)
        self.pairs = PairScorer(mention_width)
        self.identity = Linear(mention_width, config.identity_width)
        self.static = Identifier(config.identity_width)
        self.hybrid = Identifier(config.identity_width)

    def propose(self, document: Document, window: Window, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """returns: the window's standardised word vectors, and the logits of its spans"""
        quoted = (document.quotation[window.words, None] >= 0).to(encoded.device)
        words = self.dropout((encoded - self.word_mean) / self.word_deviation)
        words = words + torch.where(quoted, self.quoted[1], self.quoted[0])
        return words, self.proposer(words, document.sentence[window.words])

    def node_vectors(self, window: Window, words: Tensor, nodes: Nodes) -> Tensor:
        """Join each node's first word, last word and attention-weighted mean.

        returns: (n_nodes, mention_width)
        """
        nodes = nodes.to(words.device)
        first, last = nodes.first - window.words.start, (nodes.last - window.words.start).clamp(max=len(words) - 1)
        positions = torch.arange(len(words), device=words.device)
        outside = (positions < first[:, None]) | (positions > last[:, None])
        weights = self.attention(words).T.masked_fill(outside, -torch.inf).softmax(1)
        joined = torch.cat([words[first], words[last], weights @ words], 1)
        vectors: Tensor = self.mention(self.span(joined) + self.kind[nodes.kind])
        return vectors
