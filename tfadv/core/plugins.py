"""Finds a user's own class or object, named in a flag as `module:name`."""

import importlib
import re
from typing import Any

from tfadv.core.errors import InputError

_NAME = re.compile(r"\w+(\.\w+)*:\w+")


def is_plugin(value: str) -> bool:
    return bool(_NAME.fullmatch(value))


def import_plugin(flag: str, value: str, kind: type, subclass: bool) -> Any:
    """The object, if it is an instance of `kind`, or a `subclass` of it. Nothing else is ever called."""
    module, name = value.split(":")
    try:
        found = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"--{flag}={value} cannot be imported: {error}. Run from the folder that holds {module}, "
            "or put that on PYTHONPATH."
        ) from error
    if not (isinstance(found, type) and issubclass(found, kind) if subclass else isinstance(found, kind)):
        wanted = "a subclass" if subclass else "an instance"
        raise InputError(f"--{flag}={value} must be {wanted} of the matching class in tfadv.extend.")
    return found
