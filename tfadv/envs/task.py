"""Makes Gymnasium environments, from an id or from the user's own function."""

import dataclasses
import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium

from tfadv.core.errors import InputError, require_extra

EnvFactory = Callable[..., gymnasium.Env]

# The env_id of a run whose environment came from a function, which a run directory cannot hold.
FACTORY = "factory"
# The env_id of a policy that was cloned from a file alone.
NO_ENVIRONMENT = "none"
NOWHERE_TO_PLAY = "This run had no environment. To score it in one, use launch.play with --env_id."

_RENDER_FLAGS = {"human": "--render", "rgb_array": "--video"}


@dataclasses.dataclass(frozen=True)
class Task:
    env_id: str
    kwargs: Mapping[str, Any] | None = None
    factory: EnvFactory | None = None

    def __str__(self) -> str:
        return "env_factory" if self.factory else f"--env_id={self.env_id}"

    def make(self, time_limit: int | None = None, render_mode: str | None = None) -> gymnasium.Env:
        if self.env_id == FACTORY and self.factory is None:
            raise InputError(
                "This run's environment came from a Python function. Pass it again, as env_factory; "
                "to play, a registered --env_id will do."
            )
        if self.env_id == NO_ENVIRONMENT:
            raise InputError(NOWHERE_TO_PLAY)
        kwargs = {**(self.kwargs or {}), **({"render_mode": render_mode} if render_mode else {})}
        try:
            with warnings.catch_warnings():
                # Demonstrations belong to the version that they were recorded on, however old.
                warnings.filterwarnings("ignore", ".*out of date")
                if render_mode:
                    warnings.filterwarnings("error", ".*render_mode")
                return self._make(time_limit, kwargs)
        except gymnasium.error.DependencyNotInstalled as error:
            if "mujoco" in str(error).lower():
                require_extra("mujoco", "mujoco", str(self))
            raise InputError(f"{self} needs another package: {error}") from error
        except gymnasium.error.UnregisteredEnv as error:
            raise InputError(
                f"{self} is unknown: {error} Give a Gymnasium id such as CartPole-v1, "
                "or my_module:MyEnv-v0 for one that a module of yours registers."
            ) from error
        except Exception as error:
            cause = re.sub(r"\x1b\[\d+m|WARN: ", "", str(error))  # Gymnasium colours its warnings.
            if render_mode and "render_mode" in cause:
                raise InputError(
                    f"{self} cannot be made with {_RENDER_FLAGS[render_mode]}: it needs to take "
                    f"render_mode={render_mode!r}, and to list that in its metadata's render_modes."
                ) from error
            arguments = " with --env_kwargs" if self.kwargs else ""
            raise InputError(f"{self}{arguments} cannot be made: {type(error).__name__}: {cause}") from error

    def _make(self, time_limit: int | None, kwargs: dict[str, Any]) -> gymnasium.Env:
        if self.factory is None:
            limit = {"max_episode_steps": time_limit} if time_limit else {}
            return gymnasium.make(self.env_id, **{**kwargs, **limit})
        env = self.factory(**kwargs)
        if not isinstance(env, gymnasium.Env):
            raise TypeError(f"it returned {type(env).__name__}, not one gymnasium.Env")
        return gymnasium.wrappers.TimeLimit(env, time_limit) if time_limit else env


def own_time_limit(env: gymnasium.Env) -> int | None:
    # Not from its spec: an environment that was never registered has none.
    name = "_max_episode_steps"
    return env.get_wrapper_attr(name) if env.has_wrapper_attr(name) else None
