"""From regions to facts."""
