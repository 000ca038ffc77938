"""Splits, metrics, costs and the threshold."""
