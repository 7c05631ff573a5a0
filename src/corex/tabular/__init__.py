"""Rules for any model on a table: the extractors, their metrics and their comparison."""
