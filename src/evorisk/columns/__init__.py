"""Decides at fitting how each column is read, and reads it so from then on."""
