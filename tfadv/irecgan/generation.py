"""The agent and the user model play visits together, and the discriminator weighs each step."""

import functools
import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tfadv.core.compiling import compile_ahead, compiled
from tfadv.core.config import settled
from tfadv.core.noise import NoiseStream
from tfadv.core.seeds import generator
from tfadv.data.ragged import Ragged
from tfadv.irecgan.catalogue import Pool
from tfadv.irecgan.config import Config
from tfadv.irecgan.networks import ClickModel, Discriminator, Taste, UserModel
from tfadv.irecgan.visits import NONE, Visits
from tfadv.nets.lstm import Memory
from tfadv.ops.sampling import IMPOSSIBLE
from tfadv.ops.sequences import rollout_means, rows_of, sample_sequences

_LANES = 128
_MOST_VISITS = 1024
_NOISE_WINDOWS = 2**17


class _State(NamedTuple):
    """A visit before one of its steps. The memories have yet to read the latest click."""

    visit: tf.Tensor
    recent: tf.Tensor
    purchase: tf.Tensor
    user: Memory
    agent: Memory
    discriminator: Memory | tuple[()]


class _Outcome(NamedTuple):
    slate: tf.Tensor
    click: tf.Tensor
    purchase: tf.Tensor
    verdict: tf.Tensor  # The discriminator's score, were this step the last.


class _Chance(NamedTuple):
    """What is drawn once for a whole call."""

    pool: Pool
    gumbels: tf.Tensor


def sample_slates(agent: ClickModel, taste: Taste, pool: Pool, size: int, gumbels: Sequence) -> tf.Tensor:
    """Distinct items, drawn from π without replacement: those with the highest logits plus Gumbel noise.

    `gumbels` has the noise for the pool, and that for the pointers.
    """
    keys, places = tf.math.top_k(agent.pool_logits(taste, pool, taste.recent) + gumbels[0], size)
    keys = tf.concat([keys, taste.pointers + gumbels[1]], 1)
    items = tf.concat([tf.gather(pool.items, places), taste.recent], 1)
    # Pointers to the same item race apart. The best of them stands for all.
    earlier = np.tri(items.shape[1], k=-1, dtype=bool)
    ahead = (keys[:, None] > keys[..., None]) | ((keys[:, None] == keys[..., None]) & earlier)
    beaten = tf.reduce_any(ahead & (items[:, None] == items[..., None]), 2)
    return tf.gather(items, tf.math.top_k(tf.where(beaten, IMPOSSIBLE, keys), size).indices, batch_dims=1)


class Generator:
    """With no discriminator, every step's weight is 1."""

    stored = ("noise", "random")

    def __init__(
        self,
        user: UserModel,
        agent: ClickModel,
        discriminator: Discriminator | None,
        config: Config,
        usual_count: int,
    ) -> None:
        self.noise = NoiseStream(config.seed, "generation")
        self.random = generator(config.seed, "gumbels")
        self._user, self._agent, self._discriminator, self._config = user, agent, discriminator, config
        self._count, self._limit = min(usual_count, _MOST_VISITS), config.max_length + 1
        self._other_draws = settled(config.recent_clicks), config.slate_size, 2, 2
        self.play = compiled(self._play, config.jit)

    def compile(self, pool: Pool) -> None:
        shape, chance = (self._count, self._limit), self._chance(pool, np.random.default_rng(0))
        compile_ahead(
            self.play, tf.fill(shape, NONE), tf.zeros(shape), tf.constant(1), chance, tf.constant(False)
        )

    def generate(self, count: int, pool: Pool) -> tuple[Visits, np.ndarray]:
        """New visits, and the weight q of each step."""
        return self._complete(
            Visits.of_clicks(Ragged(np.zeros(0, np.int32), np.zeros(count, int))), pool, True
        )

    def continue_from(self, beginnings: Visits, pool: Pool) -> Visits:
        return self._complete(beginnings, pool, False)[0]

    def _complete(self, beginnings: Visits, pool: Pool, weigh: bool) -> tuple[Visits, np.ndarray]:
        parts, weights = [], []
        for first in range(0, len(beginnings), self._count):
            chosen = beginnings.take(np.arange(first, min(first + self._count, len(beginnings))))
            lengths = np.pad(chosen.lengths, (0, self._count - len(chosen)))
            clicks = Ragged(chosen.clicks, lengths).padded(self._limit, NONE)
            purchases = Ragged(chosen.purchases.astype(np.float32), lengths).padded(self._limit, 0)
            chance = self._chance(pool, self.random)
            played = self.play(clicks, purchases, tf.constant(len(chosen)), chance, tf.constant(weigh))
            slates, clicks, purchases, scores = (part.numpy()[: len(chosen)] for part in played)
            parts.append(Visits.of_rows(clicks, purchases > 0, slates))
            weights.append(scores[np.arange(self._limit) < parts[-1].lengths[:, None]])
        return functools.reduce(operator.add, parts), np.concatenate(weights)

    def _chance(self, pool: Pool, random: np.random.Generator) -> _Chance:
        size = _NOISE_WINDOWS + len(pool.items) + sum(self._other_draws)
        return _Chance(pool, random.gumbel(size=size).astype(np.float32))

    def _play(
        self, clicks: tf.Tensor, purchases: tf.Tensor, wanted: tf.Tensor, chance: _Chance, weigh: tf.Tensor
    ) -> _Outcome:
        """Plays the first `wanted` visits, keeping the clicks that are given. The verdicts become q."""
        shape, starts = (self._count, self._limit), self._blank_state()

        def step(state: _State, positions: tf.Tensor) -> tuple:
            places = tf.stack([state.visit, positions], 1)
            given = tf.gather_nd(clicks, places), tf.gather_nd(purchases, places)
            state, outcome = self._step(state, positions, chance, given)
            return state, (outcome, state if self._discriminator else ()), outcome.click == NONE

        slates = tf.fill([*shape, self._config.slate_size], NONE)
        outcomes = _Outcome(slates, tf.fill(shape, NONE), tf.zeros(shape), tf.ones(shape))
        states = tf.nest.map_structure(lambda part: tf.zeros([*shape, *part.shape[1:]], part.dtype), starts)
        firsts = tf.where(tf.range(self._count) < wanted, 0, self._limit)
        written = outcomes, states if self._discriminator else ()
        (outcomes, states), _ = sample_sequences(step, starts, written, firsts, _LANES)
        if self._discriminator is None:
            return outcomes
        unfinished = (outcomes.click != NONE) & weigh
        score = functools.partial(self._roll_out, states, chance)
        means = rollout_means(score, unfinished, self._config.rollouts, 2 * self._count)
        return outcomes._replace(verdict=tf.where(unfinished, means, outcomes.verdict))

    def _roll_out(self, states: _State, chance: _Chance, visits: tf.Tensor, firsts: tf.Tensor) -> tf.Tensor:
        """The discriminator's score for a new ending to each of `visits`, from the step `firsts` on."""

        def step(state: _State, positions: tf.Tensor) -> tuple:
            state, outcome = self._step(state, positions, chance)
            return state, outcome.verdict, outcome.click == NONE

        flat = tf.nest.map_structure(lambda part: tf.reshape(part, [-1, *part.shape[2:]]), states)
        starts = rows_of(flat, visits * self._limit + firsts - 1)
        written = tf.zeros([visits.shape[0], self._limit])
        verdicts, lengths = sample_sequences(step, starts, written, firsts, _LANES)
        return tf.gather(verdicts, lengths - 1, batch_dims=1)

    def _step(
        self, state: _State, positions: tf.Tensor, chance: _Chance, given: tuple | None = None
    ) -> tuple[_State, _Outcome]:
        user, agent, latest = self._user, self._agent, state.recent[:, 0]
        *for_slate, for_click, for_leaving, for_buying = self._draw(chance, latest.shape[0])
        agent_memory = agent.lstm.step(agent.inputs(state.recent), state.agent)
        taste = agent.taste(agent_memory.hidden, state.recent)
        slate = sample_slates(agent, taste, chance.pool, self._config.slate_size, for_slate)

        user_memory = user.clicks.lstm.step(user.clicks.inputs(state.recent), state.user)
        scores = user.clicks.scores(user.clicks.taste(user_memory.hidden, state.recent), slate)
        click = tf.gather(slate, tf.argmax(scores + for_click, 1), batch_dims=1)
        leaves = _happens(user.leave_logits(user_memory.hidden, scores), for_leaving)
        click = tf.where(leaves | (positions + 1 == self._limit), NONE, click)
        buys = (click != NONE) & _happens(user.purchase_logits(user_memory.hidden, click), for_buying)
        purchase = tf.cast(buys, tf.float32)
        if given is not None:
            click, purchase = (
                tf.where(given[0] == NONE, drawn, kept)
                for drawn, kept in zip((click, purchase), given, strict=True)
            )

        memory, verdict = state.discriminator, tf.ones(latest.shape)
        if judge := self._discriminator:
            memory = judge.lstm.step(judge.inputs(latest, state.purchase), Memory(*memory))
            verdict = tf.sigmoid(judge.verdict(memory.hidden))[:, 0]
        recent = tf.concat([click[:, None], state.recent[:, :-1]], 1)
        state = _State(state.visit, recent, purchase, user_memory, agent_memory, memory)
        return state, _Outcome(slate, click, purchase, verdict)

    def _draw(self, chance: _Chance, rows: int) -> list[tf.Tensor]:
        """A step's Gumbel noise is a window at a random place. Drawn afresh, it took 90% of the time."""
        sizes = [chance.pool.items.shape[0], *self._other_draws]
        firsts = tf.cast(self.noise.uniform([rows, 1]) * _NOISE_WINDOWS, tf.int32)
        return tf.split(tf.gather(chance.gumbels, firsts + tf.range(sum(sizes))), sizes, 1)

    def _blank_state(self) -> _State:
        count = self._count
        return _State(
            tf.range(count),
            tf.fill([count, self._config.recent_clicks], NONE),
            tf.zeros(count),
            self._user.clicks.lstm.blank(count),
            self._agent.lstm.blank(count),
            self._discriminator.lstm.blank(count) if self._discriminator else (),
        )


def _happens(logits: tf.Tensor, gumbels: tf.Tensor) -> tf.Tensor:
    return logits + gumbels[:, 0] > gumbels[:, 1]
