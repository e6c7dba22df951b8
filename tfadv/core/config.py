"""Config dataclasses: how a setting is declared and checked, and those that every system has."""

import dataclasses
import enum
import json
import math
import numbers
import operator
import os
import types
import typing
from collections.abc import Sequence
from typing import Any, ClassVar, Self, TypeVar

from tfadv.core.errors import InputError, warn
from tfadv.core.plugins import is_plugin

_BOUNDS = {
    "at_least": operator.ge,
    "above": operator.gt,
    "at_most": operator.le,
    "below": operator.lt,
}
_KIND_NAMES = {
    bool: "True or False",
    int: "a whole number",
    float: "a finite number",
    str: "text",
    dict: 'a JSON object, such as {"g": 9.81}',
}

ValueT = TypeVar("ValueT")
SettingsT = TypeVar("SettingsT", bound="Settings")


class OnResume(enum.Enum):
    """What may happen to a setting when its run is resumed."""

    FIXED = enum.auto()
    GROWS = enum.auto()
    FREE = enum.auto()


def setting(
    default: Any,
    description: str,
    *,
    choices: Sequence[str] = (),
    on_resume: OnResume = OnResume.FIXED,
    path: bool = False,
    pluggable: bool = False,
    **bounds: float,
) -> Any:
    """Declares a field that is also a flag. `bounds` are at_least, above, at_most and below.

    A `pluggable` one takes `module:name` as well as its choices.
    """
    metadata = {
        "description": description,
        "choices": choices,
        "on_resume": on_resume,
        "path": path,
        "pluggable": pluggable,
        "bounds": bounds,
    }
    return dataclasses.field(default=default, metadata=metadata)


def input_file(description: str) -> Any:
    """A file of data. A resumed run may find it elsewhere, and checks it by its fingerprint."""
    return setting(None, description, path=True, on_resume=OnResume.FREE)


def check_one_source(config: "Settings", *names: str) -> None:
    if len(given := [f"--{name}" for name in names if getattr(config, name) is not None]) > 1:
        raise InputError(f"{' and '.join(given[:2])} each give the data. Leave one out.")


def value_type(field: dataclasses.Field) -> tuple[type, bool]:
    """The type of a setting's values, and whether the setting is a list of them."""
    hint: Any = field.type
    if isinstance(hint, types.UnionType):
        hint = typing.get_args(hint)[0]
    if typing.get_origin(hint) is tuple:
        return typing.get_args(hint)[0], True
    return hint, False


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """Checks its fields when it is made, and remembers which of them the caller gave."""

    _given: ClassVar[frozenset[str]]

    def __new__(cls, **given: Any) -> Self:
        # A resumed run must tell a default from the same value asked for.
        config = super().__new__(cls)
        object.__setattr__(config, "_given", frozenset(given))
        return config

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value is not None or field.default is not None:
                object.__setattr__(self, field.name, _checked(field, value))


def shown(value: Any) -> str:
    """A value as it is written in a flag."""
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def filled(config: SettingsT, **defaults: Any) -> SettingsT:
    """Puts `defaults` in place of the settings that are unset."""
    unset = {name: value for name, value in defaults.items() if getattr(config, name) is None}
    return dataclasses.replace(config, **unset)


def settled(value: ValueT | None) -> ValueT:
    """A setting whose default depends on the task, once that has been filled in."""
    assert value is not None
    return value


def given_settings(config: Settings) -> dict[str, Any]:
    """The settings that the caller chose."""
    defaults = {field.name: field.default for field in dataclasses.fields(config)}
    given = {name: getattr(config, name) for name in config._given if getattr(config, name) is not None}
    if config._given == defaults.keys():
        # `dataclasses.replace` passes every field, chosen or not.
        return {name: value for name, value in given.items() if value != defaults[name]}
    return given


def warn_of_unused(config: Settings, alg: str, names: Sequence[str]) -> None:
    """`names` are what `alg` leaves out. No error, so that a sweep over --alg can give them to all."""
    given = given_settings(config)
    if unused := [f"--{name}" for name in names if name in given]:
        warn(f"--alg={alg} does not use {', '.join(unused)}.")


def _checked(field: dataclasses.Field, value: Any) -> Any:
    kind, is_list = value_type(field)
    if not is_list:
        return _checked_item(field, kind, value)
    if not isinstance(value, list | tuple):
        raise InputError(f"--{field.name} must be a list, not {value!r}.")
    return tuple(_checked_item(field, kind, item) for item in value)


def _checked_item(field: dataclasses.Field, kind: type, value: Any) -> Any:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    accepted = {int: numbers.Integral, float: numbers.Real}.get(kind, kind)
    fits = isinstance(value, accepted) and isinstance(value, bool) == (kind is bool)
    if not fits or (kind is float and not math.isfinite(value)):
        raise InputError(f"--{field.name} must be {_KIND_NAMES[kind]}, not {value!r}.")
    value = _as_stored(field, value) if kind is dict else kind(value)
    choices = field.metadata["choices"]
    if choices and value not in choices and not (field.metadata["pluggable"] and is_plugin(value)):
        raise InputError(f"--{field.name}={value} is unknown. Choose from {', '.join(choices)}.")
    for name, bound in field.metadata["bounds"].items():
        if not _BOUNDS[name](value, bound):
            raise InputError(f"--{field.name} must be {name.replace('_', ' ')} {bound}, not {value}.")
    if field.metadata["path"]:
        if not value:
            raise InputError(f"--{field.name} is empty. Give a path.")
        return os.path.abspath(os.path.expanduser(value))
    return value


def _as_stored(field: dataclasses.Field, value: dict) -> dict:
    """As config.json will give it back, so that a resumed run sees the same."""
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise InputError(f"--{field.name} must hold only JSON values: {error}.") from None


@dataclasses.dataclass(frozen=True, kw_only=True)
class DeviceConfig(Settings):
    gpu: int | None = setting(
        None,
        "The GPU's number, or -1 for the CPU. Default: the first GPU, else the CPU.",
        at_least=-1,
        on_resume=OnResume.FREE,
    )
    threads: int | None = setting(
        None, "CPU threads. Default: one for each core.", at_least=1, at_most=1024, on_resume=OnResume.FREE
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunConfig(DeviceConfig):
    """The settings of every training command."""

    command: ClassVar[str]

    seed: int = setting(0, "Seed of every random stream.", at_least=0)
    run_dir: str | None = setting(
        None,
        "Folder for the results. Default: a new one under --expr_dir.",
        path=True,
        on_resume=OnResume.FREE,
    )
    expr_dir: str = setting("expr", "Folder that holds new run folders.", on_resume=OnResume.FREE)
    tag: str = setting("", "A label for the run, added to its folder's name.")
    resume: bool = setting(
        False,
        "Continue the run in --run_dir with its stored settings. A larger budget extends it.",
        on_resume=OnResume.FREE,
    )
    checkpoint_intvl: float = setting(
        60.0, "Seconds between checkpoints.", at_least=0, on_resume=OnResume.FREE
    )
    jit: bool = setting(True, "Compile with XLA. --nojit is for debugging.", on_resume=OnResume.FREE)
    log_formats: tuple[str, ...] = setting(
        ("stdout", "csv"),
        "Where logs go; tb is TensorBoard.",
        choices=("stdout", "csv", "tb"),
        on_resume=OnResume.FREE,
    )

    @classmethod
    def upgraded(cls, description: dict[str, Any]) -> dict[str, Any]:
        """A stored config.json, with the values that its run had for any settings added since."""
        return description


@dataclasses.dataclass(frozen=True, kw_only=True)
class LoadConfig(Settings):
    load: str | None = setting(None, "Use the trained model in this run folder, with no training.", path=True)
    output: str | None = setting(None, "With --load, the file to write. Default: standard output.", path=True)
