"""Find every mention of chosen characters in a story."""
