"""The estimators, each thin over its own search."""
