"""Running a network on frames."""
