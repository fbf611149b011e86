"""One module for each kind of prompt: what it asks, and how its reply is read."""
