"""Find how small your embeddings can be: measured advice in bytes, and a proven bound on dimensions."""

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi. Each is imported when it is first used, so that
# `dimbound --help` loads neither NumPy nor Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
