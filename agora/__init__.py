"""Agora: experiments on how opinions move among LLM agents in social networks.

`__init__.pyi` lists the public names: all that a plugin or a notebook imports. Each is loaded
on first use, which keeps the command line quick to start.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
