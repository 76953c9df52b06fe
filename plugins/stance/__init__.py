"""From a Reddit dump to a population: topics, stance scorers and stratified samples."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
