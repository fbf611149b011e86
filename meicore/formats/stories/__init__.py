"""Readers of books, one module a format. Each has `read(data, filename) -> Story`, with the title that it finds."""
