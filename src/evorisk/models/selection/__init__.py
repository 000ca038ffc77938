"""Selection of columns by a genetic algorithm."""
