"""Gradient boosting of symmetric trees, as a learner of the stack."""
