"""The model repository: its stored format, and building one that can be served."""
