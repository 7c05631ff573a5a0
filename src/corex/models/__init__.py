"""From a model as the user names it to a traced network that is plain data."""
