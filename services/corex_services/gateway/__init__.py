"""The public API: one core, under REST and gRPC."""
