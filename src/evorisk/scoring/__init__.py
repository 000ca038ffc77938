"""Splits, metrics with their intervals, curves, costs and the threshold."""
