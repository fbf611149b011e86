"""Our versions of the paper's tables and figures, which `mei reproduce` prints."""
