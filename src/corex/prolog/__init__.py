"""Prolog text, and SWI-Prolog in a sandboxed process."""
