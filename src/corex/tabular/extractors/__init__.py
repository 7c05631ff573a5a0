"""The extractors. Each is a function from a `Task` and its options to a list of `Clause`s."""
