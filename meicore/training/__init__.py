"""Train MEIRa: corpora to examples, losses and the loops."""
