"""A multilayer perceptron on ranks, as a learner of the stack."""
