"""What we know about each provider's API, as data: one module a provider.

A cassette does not say whose API it speaks, and gateways copy each other's. So the comparison
uses `KNOWN`, the facts of all providers together.
"""

from importlib import import_module
from pkgutil import iter_modules

from promptreview.providers.provider import Provider, combine

_MODULES = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
PROVIDERS: list[Provider] = [module.PROVIDER for module in _MODULES if hasattr(module, "PROVIDER")]
KNOWN = combine(PROVIDERS)
