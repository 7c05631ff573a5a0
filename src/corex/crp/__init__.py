"""Concept Relevance Propagation: which channels matter for a decision, and where."""
