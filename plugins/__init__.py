"""Agora's built-in plugins. They use only the public names of `agora`."""
