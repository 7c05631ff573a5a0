"""Suggesting names for concepts, with an image-text model."""
