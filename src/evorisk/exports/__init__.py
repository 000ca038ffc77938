"""A readable model in other languages. One recipe holds the logic, and each writer spells it."""
