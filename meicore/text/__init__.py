"""What can be known of a text without a model: words, sentences, quotations and names."""
