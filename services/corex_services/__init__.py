"""The transports around the library: gRPC services, the gateway and the worker."""
