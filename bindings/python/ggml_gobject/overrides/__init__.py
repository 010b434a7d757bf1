"""One module per topic, each of which extends introspected classes when it is imported."""

import importlib
import pkgutil

from ggml_gobject import nul


def install() -> None:
    nul.guard_functions()
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    nul.guard_properties()
