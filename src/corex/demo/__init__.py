"""A job with a known answer, made from nothing."""
