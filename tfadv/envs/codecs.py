"""Chooses the codec for a Gymnasium space, and checks a caller's values against one."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from tfadv.core.errors import InputError
from tfadv.envs.fields import Fields, fields_layout
from tfadv.envs.spaces import ActionCodec, BoundedVectors, Choices, ObservationCodec, Vectors

MAX_SIZE = 10_000

_KINDS = {"choices": Choices, "vectors": Vectors, "bounded_vectors": BoundedVectors, "fields": Fields}


def observation_codec(space: spaces.Space) -> ObservationCodec:
    layout = fields_layout(space)
    widths = np.where(layout["discrete"], layout["high"] - layout["low"] + 1, 1)
    _refuse_large(int(widths.sum()), "observations")
    if isinstance(space, spaces.Discrete):
        return Choices(int(space.n), int(space.start))
    return Vectors(space.low, space.high) if isinstance(space, spaces.Box) else Fields(**layout)


def action_codec(space: spaces.Space) -> ActionCodec:
    _refuse_large(
        int(space.n) if isinstance(space, spaces.Discrete) else math.prod(space.shape or ()), "actions"
    )
    if isinstance(space, spaces.Discrete):
        return Choices(int(space.n), int(space.start))
    if isinstance(space, spaces.Box) and space.is_bounded() and space.low.dtype.kind == "f":
        return BoundedVectors(space.low, space.high)
    raise InputError(f"its actions are {space}. Wrap it to take Discrete ones, or a bounded Box of floats.")


def codec_from(description: dict[str, Any]) -> Any:
    """The inverse of a codec's `describe`."""
    return _KINDS[description["kind"]](**{key: value for key, value in description.items() if key != "kind"})


def spaces_difference(
    stored: dict[str, Any], observations: ObservationCodec, actions: ActionCodec, inferred: bool = False
) -> str | None:
    """Why networks that learned on the `stored` spaces cannot serve an environment that has these.

    No network sees the bounds of a continuous observation, so those may differ. Spaces that were
    `inferred` from a file hold only the actions seen there, so the environment may have others.
    """
    for role, codec in (("observations", observations), ("actions", actions)):
        own = codec_from(stored[role])
        if inferred and isinstance(codec, Choices) and isinstance(own, Choices):
            if not codec.outside(own.start + np.arange(own.size)).any():
                continue
        elif inferred and isinstance(codec, Fields) and codec.shape == own.shape:
            continue
        offered, learned = (outline(each, bounds=role == "actions" and not inferred) for each in (codec, own))
        if offered != learned:
            return f"its {role} are {offered}, and the run's are {learned}"
    return None


def as_batch(values: Any, codec: ObservationCodec, name: str) -> tuple[np.ndarray, bool]:
    """A caller's one value or batch of them, checked, as a batch; and whether it was one."""
    try:
        array = np.asarray(codec.rows(values) if isinstance(codec, Fields) else values, np.float64)
    except (TypeError, ValueError, LookupError) as error:
        wanted = "have the parts of the environment's" if isinstance(codec, Fields) else "be numbers"
        raise InputError(f"`{name}` must {wanted}: {type(error).__name__}: {error}") from None
    single = array.shape == codec.shape or (array.ndim == 0 and codec.shape == (1,))
    # One number a step may come as a column or as a flat array.
    is_column = math.prod(codec.shape) == 1 and array.shape[1:] in ((), (1,))
    if not (single or is_column or (array.ndim > 0 and array.shape[1:] == codec.shape)):
        raise InputError(
            f"`{name}` has shape {array.shape}. Give one of shape {codec.shape}, or a batch of them."
        )
    batch = array.reshape(-1, *codec.shape)
    if not np.isfinite(batch).all():
        raise InputError(f"`{name}` holds NaN or infinity.")
    if isinstance(codec, Choices) and codec.outside(batch).any():
        raise InputError(f"`{name}` must be {codec}.")
    if isinstance(codec, Fields) and codec.outside(batch).any():
        raise InputError(f"`{name}` has a discrete value that is not in the observation space.")
    return batch, single


def outline(codec: ObservationCodec, bounds: bool = False) -> str:
    if isinstance(codec, Choices):
        return str(codec)
    if isinstance(codec, Fields):
        parts = codec.describe()
        ranges = np.stack([codec.low, codec.high], 1)[codec.discrete].astype(int).tolist()
        return f"parts {parts['paths']} of shapes {parts['shapes']}, with discrete ranges {ranges}"
    low, high = (bound.astype(np.float32).tolist() for bound in (codec.low, codec.high))
    return f"arrays of shape {codec.shape}{f' from {low} to {high}' if bounds else ''}"


def _refuse_large(size: int, role: str) -> None:
    if size > MAX_SIZE:
        raise InputError(
            f"its {role} have {size} values, and the limit is {MAX_SIZE}. Wrap it to give fewer."
        )
