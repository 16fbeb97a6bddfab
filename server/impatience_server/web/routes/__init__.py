"""The routes of the HTTP API. Every module here has a `routes`, and is found without being listed."""

from importlib import import_module
from pkgutil import iter_modules

from ..routing import Operation


def api_operations() -> list[Operation]:
    modules = [import_module(f".{module.name}", __name__) for module in iter_modules(__path__)]
    return [operation for module in modules for operation in module.routes.operations]
