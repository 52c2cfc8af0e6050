"""Metrics and the tables that report them. The server never imports them."""
