"""From facts and decisions to rules."""
