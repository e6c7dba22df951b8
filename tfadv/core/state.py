"""Takes an object's state out as plain data, and puts it back.

An object lists the attributes that make up its state in `stored`. Each is another such object, a
variable, a NumPy generator, an array or a JSON value. Those names are the checkpoint's format. An
object that derives something from its state rebuilds it in `restored()`. Names that an earlier format
lacks are also listed in `added_later`, and then keep the values that the object was built with.
"""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from tfadv.core.errors import InputError

State = dict[str, Any]


def get_state(owner: Any) -> State:
    """Arrays are shared with `owner`, not copied: a replay may fill most of the memory."""
    state: State = {}
    for name in owner.stored:
        part = getattr(owner, name)
        if hasattr(part, "stored"):
            state[name] = get_state(part)
        elif hasattr(part, "assign"):
            state[name] = np.asarray(part.numpy())
        elif isinstance(part, np.random.Generator):
            state[name] = part.bit_generator.state
        else:
            state[name] = copy.copy(part) if isinstance(part, list | dict) else part
    return state


def set_state(owner: Any, state: State) -> None:
    for name in owner.stored:
        if name not in state and name in getattr(owner, "added_later", ()):
            continue
        part = getattr(owner, name)
        if hasattr(part, "stored"):
            set_state(part, state[name])
        elif hasattr(part, "assign"):
            part.assign(state[name])
        elif isinstance(part, np.random.Generator):
            part.bit_generator.state = state[name]
        else:
            setattr(owner, name, state[name])
    if hasattr(owner, "restored"):
        owner.restored()


def variables_of(owner: Any) -> list[Any]:
    """The variables in a network's state, in the order that `stored` gives them."""
    if not hasattr(owner, "stored"):
        return [owner]
    return [variable for name in owner.stored for variable in variables_of(getattr(owner, name))]


@contextlib.contextmanager
def fitting_checkpoint(run_dir: object) -> Iterator[None]:
    """Explains a missing name or a wrong shape met while a state is put back."""
    try:
        yield
    except (KeyError, ValueError) as error:
        raise InputError(
            f"The checkpoint in {run_dir} does not fit its config.json ({error!r}). Undo any edit to it."
        ) from error
