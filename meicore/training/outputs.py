"""What the network makes of a whole passage's nodes, for a loss or for a teacher."""

from typing import NamedTuple

from torch import Tensor

from meicore.meira.document import Document
from meicore.meira.network import Network
from meicore.meira.nodes import Nodes


class Outputs(NamedTuple):
    """A network's logits for the nodes of a passage, and their identity vectors."""

    nodes: Nodes
    traits: Tensor
    band: Tensor
    identities: Tensor


def describe_nodes(network: Network, document: Document, words: Tensor, nodes: Nodes) -> Outputs:
    nodes = nodes.to(words.device)
    vectors = network.node_vectors(document.whole, words, nodes)
    return Outputs(nodes, network.traits(vectors), network.pairs(vectors, nodes), network.identity(vectors))
