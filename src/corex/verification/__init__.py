"""Testing rules against the model: what causes a decision, and what only goes with it."""
