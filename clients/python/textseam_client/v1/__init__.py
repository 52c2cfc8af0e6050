"""Generated from protos/textseam/v1 by `make stubs`. Do not edit."""
