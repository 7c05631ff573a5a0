"""The five stage services, and how other processes call them."""
