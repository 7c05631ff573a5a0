"""`corex.diff`: how the reasons of two runs differ."""
