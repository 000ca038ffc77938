"""The default model: a short evolved formula, and its search."""
