"""The Explore page: one module a tab."""
