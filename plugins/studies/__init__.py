"""The built-in studies, one a YAML file."""
