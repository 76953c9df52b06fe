"""The built-in prompt templates, one a file."""
