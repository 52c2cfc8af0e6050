"""The parts of the `coref_bilstm` recipe."""
