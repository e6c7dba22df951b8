"""The three losses. Each is a weighted sum over a batch's steps, divided by their number."""

import tensorflow as tf

from tfadv.irecgan.catalogue import Pool
from tfadv.irecgan.networks import ClickModel, Discriminator, Dropout, Taste, UserModel
from tfadv.irecgan.visits import NONE, Batch
from tfadv.ops.losses import reinforce_loss


def user_loss(user: UserModel, batch: Batch, pool: Pool, dropout: Dropout) -> tf.Tensor:
    """−Σ q · (ln p(click, or leaving) + ln p(purchase)). With no slate, the click is one among all items."""
    hidden, taste, steps = _read(user.clicks, batch, dropout)
    clicked = tf.cast(steps.clicks != NONE, tf.float32)
    slate_scores = user.clicks.scores(taste, steps.slates)
    chosen = steps.slates == steps.clicks[:, None]
    choice = tf.reduce_sum(tf.where(chosen, tf.nn.log_softmax(slate_scores), 0.0), 1)
    if not user.traits.slates:
        among_all = user.clicks.log_probabilities(taste, steps.clicks, pool)
        choice = tf.where(steps.slates[:, 0] == NONE, among_all, choice)
    leaving = _log_likelihoods(1 - clicked, user.leave_logits(hidden, slate_scores))
    buying = _log_likelihoods(steps.purchases, user.purchase_logits(hidden, steps.clicks))
    return -tf.reduce_mean(steps.weights * (leaving + clicked * (choice + buying)))


def agent_loss(agent: ClickModel, batch: Batch, pool: Pool, dropout: Dropout) -> tf.Tensor:
    """−Σ ln π(click) · G."""
    _, taste, steps = _read(agent, batch, dropout)
    log_probabilities = agent.log_probabilities(taste, steps.clicks, pool)
    return reinforce_loss(log_probabilities, steps.weights, 1 / steps.weights.shape[0])


def discriminator_loss(discriminator: Discriminator, batch: Batch, _: Pool, dropout: Dropout) -> tf.Tensor:
    """Cross-entropy. The weight is 1 at the last step of a logged visit, and −1 at that of a fake."""
    purchases = tf.where(batch.restarts, 0.0, tf.roll(batch.purchases, 1, 1))
    inputs = discriminator.inputs(batch.recent[..., 0], purchases)
    logits = discriminator.verdict(discriminator.lstm(dropout(inputs), batch.restarts).hidden)[..., 0]
    return tf.reduce_mean(tf.abs(batch.weights) * tf.nn.softplus(-batch.weights * logits))


def _read(model: ClickModel, batch: Batch, dropout: Dropout) -> tuple[tf.Tensor, Taste, Batch]:
    """The LSTM's output, the taste and the batch, each with one row a step."""
    hidden = model.lstm(model.inputs(batch.recent, dropout), batch.restarts).hidden
    hidden, *parts = (
        tf.reshape(part, [part.shape[0] * part.shape[1], *part.shape[2:]]) for part in (hidden, *batch)
    )
    steps = Batch(*parts)
    return hidden, model.taste(hidden, steps.recent, dropout), steps


def _log_likelihoods(outcomes: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    return -tf.nn.sigmoid_cross_entropy_with_logits(outcomes, logits)
