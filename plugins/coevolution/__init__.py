"""The hybrid coevolutionary opinion game: mixed populations, rewiring and the Price of Anarchy."""
