"""Batches: a matrix of runs, from its file to its table."""
