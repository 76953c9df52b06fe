"""The hybrid coevolutionary opinion game and its Price of Anarchy."""
