"""What every server process has: tokens, TLS, logs, metrics, health, limits and draining."""
