"""The de-rephraser: a model tuned to turn a rephrased text back into its author's words."""
