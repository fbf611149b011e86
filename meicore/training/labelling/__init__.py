"""Make coreference labels for training: choose passages, check a labeller's notation, store the offsets."""
