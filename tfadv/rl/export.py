"""Writes a greedy policy, from raw observations to actions, as a SavedModel that needs only TensorFlow."""

import shutil
from pathlib import Path

import numpy as np
import tensorflow as tf

from tfadv.core.errors import InputError
from tfadv.core.files import PARTIAL_SUFFIX
from tfadv.envs.fields import Fields
from tfadv.envs.spaces import ActionCodec, Choices, ObservationCodec
from tfadv.rl.networks import PolicyNetworks


def export_policy(networks: PolicyNetworks, folder: Path) -> None:
    """The loaded object takes one observation or a batch; its serving signature takes a batch."""
    shape, policy = list(networks.observations.shape), networks.average_policy

    def act(observations: tf.Tensor) -> tf.Tensor:
        batch = tf.reshape(observations, [-1, *shape])
        states = networks.normaliser.scaled(_encode(batch, networks.observations), tf)
        actions = _decode(policy.greedy(states), networks.actions)
        return tf.cond(tf.rank(observations) > len(shape), lambda: actions, lambda: actions[0])

    def serve(observations: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"actions": tf.ensure_shape(act(observations), [None, *networks.actions.shape])}

    def traced(function: object, input_shape: list[int | None] | None) -> object:
        signature = [tf.TensorSpec(input_shape, tf.float32, "observations")]
        return tf.function(function, input_signature=signature, autograph=False)

    module = tf.Module()
    module.weights, module.__call__ = policy.network.weights, traced(act, None)
    partial = folder.with_name(f".{folder.name}{PARTIAL_SUFFIX}")
    try:
        tf.saved_model.save(module, str(partial), signatures=traced(serve, [None, *shape]))
        partial.replace(folder)
    except (OSError, tf.errors.OpError) as error:
        raise InputError(f"--export={folder} cannot be written: {error}") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _encode(observations: tf.Tensor, codec: ObservationCodec) -> tf.Tensor:
    """`codec.encode`, in the graph."""
    if isinstance(codec, Choices):
        return tf.one_hot(tf.cast(observations, tf.int64) - codec.start, codec.size)
    if isinstance(codec, Fields):
        spread = tf.gather(observations, codec.columns, axis=1)
        return tf.where(
            codec.continuous, spread, tf.cast(spread == codec.marked.astype(np.float32), tf.float32)
        )
    return tf.reshape(observations, [-1, codec.size])


def _decode(outputs: tf.Tensor, codec: ActionCodec) -> tf.Tensor:
    """`codec.decode`, in the graph."""
    if isinstance(codec, Choices):
        return tf.argmax(outputs, -1) + codec.start
    share = tf.cast(tf.reshape(outputs, [-1, *codec.shape]), codec.low.dtype) / 2 + 0.5
    return tf.clip_by_value((1 - share) * codec.low + share * codec.high, codec.low, codec.high)
