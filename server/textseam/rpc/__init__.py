"""The gRPC service: converters, handlers, admission, and the server that runs them."""
