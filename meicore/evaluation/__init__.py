"""Scoring models against gold, as the paper on major entity identification defines it."""
