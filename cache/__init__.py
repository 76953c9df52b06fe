"""Packed recordings of real models, which `agora replay` knows by name."""
