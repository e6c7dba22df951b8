"""absl flags made from config dataclasses."""

import dataclasses
import inspect
import json
import textwrap
from collections.abc import Sequence
from typing import Any

from absl import flags

from tfadv.core.config import Settings, shown, value_type
from tfadv.core.errors import InputError

_DEFINE = {
    bool: flags.DEFINE_boolean,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    str: flags.DEFINE_string,
    dict: flags.DEFINE_string,
}
_PLACEHOLDERS = {int: "N", float: "X", str: "TEXT", dict: "JSON"}


def parse_flags(arguments: Sequence[str], *classes: type[Settings]) -> list[Any]:
    """One config of each class, made from the flags that are present.

    A class may name a list setting in `positional`. That setting has no flag, and takes the other arguments.
    """
    values, positional = flags.FlagValues(), _positional(classes)
    for field in _fields(classes):
        kind, is_list = value_type(field)
        define = flags.DEFINE_list if is_list else _DEFINE[kind]
        if field.name != positional:
            define(field.name, None, field.metadata["description"], flag_values=values)
    try:
        _, *extra = values(["", *arguments])
    except flags.Error as error:
        raise InputError(f"{str(error).rstrip('.')}. See --help.") from None
    if extra and positional is None:
        raise InputError(f"{extra[0]!r} is not a flag. Write --name=value, or see --help.")
    given = {
        field.name: tuple(extra) if field.name == positional else _value(field, values)
        for field in _fields(classes)
        if field.name == positional or values[field.name].present
    }
    return [
        cls(**{field.name: given[field.name] for field in _fields([cls]) if field.name in given})
        for cls in classes
    ]


def flags_help(*classes: type[Settings]) -> str:
    entries = []
    for field in _fields(classes):
        kind, is_list = value_type(field)
        choices, text = field.metadata["choices"], field.metadata["description"]
        if field.name == _positional(classes):
            usage = f"{field.name.upper().removesuffix('S')}..."
        elif kind is bool:
            usage = f"--[no]{field.name}"
        else:
            placeholder = "PATH" if field.metadata["path"] else _PLACEHOLDERS[kind]
            usage = f"--{field.name}={'|'.join(choices) or placeholder}{',...' if is_list else ''}"
        if field.default not in (None, "", ()):
            text += f" Default: {shown(field.default)}."
        entries.append(
            f"  {usage}\n{textwrap.fill(text, 100, initial_indent=' ' * 6, subsequent_indent=' ' * 6)}"
        )
    return "\n".join(entries)


def _positional(classes: Sequence[type[Settings]]) -> str | None:
    return next((cls.positional for cls in classes if hasattr(cls, "positional")), None)


def _fields(classes: Sequence[type[Settings]]) -> list[dataclasses.Field]:
    """A command's own settings come before those that it inherits."""
    ordered: dict[str, dataclasses.Field] = {}
    for cls in classes:
        fields = {field.name: field for field in dataclasses.fields(cls)}
        for base in cls.__mro__:
            ordered |= {name: fields[name] for name in inspect.get_annotations(base) if name in fields}
    return list(ordered.values())


def _value(field: dataclasses.Field, values: flags.FlagValues) -> Any:
    kind, is_list = value_type(field)
    value = values[field.name].value
    try:
        if kind is dict:
            return json.loads(value)
        return tuple(map(kind, value)) if is_list else value
    except json.JSONDecodeError as error:
        raise InputError(
            f"--{field.name}={value} is not JSON: {error.msg}. Quote it as in '{{\"g\": 9.81}}'."
        ) from None
    except ValueError:
        wanted = "whole numbers" if kind is int else "numbers"
        raise InputError(f"--{field.name}={','.join(value)} must be {wanted} separated by commas.") from None
