"""Flat postfix programs: their operators, text, evaluation and variation."""
