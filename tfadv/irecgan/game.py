"""The models that an algorithm trains, and what each learns from a block of logged visits."""

import functools
import math
from collections.abc import Iterator

import numpy as np

from tfadv.core.config import settled
from tfadv.core.logs import Row
from tfadv.core.seeds import generator
from tfadv.irecgan.catalogue import Pool, PoolSampler
from tfadv.irecgan.config import Config
from tfadv.irecgan.dataset import Dataset
from tfadv.irecgan.generation import Generator
from tfadv.irecgan.learner import Learner
from tfadv.irecgan.losses import agent_loss, discriminator_loss, user_loss
from tfadv.irecgan.networks import ClickModel, Discriminator, UserModel
from tfadv.irecgan.visits import Batch, Shape, Visits, batches


class Game:
    """A part that the algorithm lacks is None. `block` is the usual number of visits in a call."""

    def __init__(self, dataset: Dataset, config: Config, block: int) -> None:
        self._config, self.random = config, generator(config.seed, "batches")
        popularity, width = dataset.popularity, config.max_length + 1
        slate = max(config.slate_size, int(dataset.train.slates.lengths.max()))
        self._shape = Shape(
            max(1, settled(config.batch_size) // width), width, settled(config.recent_clicks), slate
        )
        self._pools = PoolSampler(popularity, config.pool_size)

        self.user = self.agent = self.discriminator = self.generator = None
        if config.alg != "pg":
            make_user = functools.partial(UserModel, popularity, dataset.traits, config)
            self.user = Learner("user", make_user, user_loss, config.user_lr, config)
            self.recommender: ClickModel = self.user.average.clicks
        if config.alg != "lstm":
            make_agent = functools.partial(ClickModel, popularity, config)
            self.agent = Learner("agent", make_agent, agent_loss, config.agent_lr, config)
            self.recommender = self.agent.average
        if config.alg == "irecgan":
            make, rate = functools.partial(Discriminator, len(popularity)), config.discriminator_lr
            self.discriminator = Learner("discriminator", make, discriminator_loss, rate, config)
        if self.user and self.agent:
            judge, count = (
                self.discriminator.average if self.discriminator else None,
                self._generated_for(block),
            )
            self.generator = Generator(self.user.average, self.agent.average, judge, config, count)

        self.learners = [learner for learner in (self.user, self.agent, self.discriminator) if learner]
        self.stored = (
            "random",
            *(learner.name for learner in self.learners),
            *["generator"] * bool(self.generator),
        )

    def compile(self, example: Visits) -> None:
        """Changes no state."""
        random = np.random.default_rng(0)
        batch, pool = (
            next(batches(example, np.ones(len(example.clicks)), self._shape, random)),
            self._pools.draw(random),
        )
        for learner in self.learners:
            learner.compile(batch, pool)
        if self.generator:
            self.generator.compile(pool)

    def learn(self, visits: Visits, epoch: int, weights: np.ndarray | None = None) -> Row:
        """Trains the user model and the agent. `weights` is each step's q, which is 1 if it was logged."""
        weights = np.ones(len(visits.clicks)) if weights is None else weights
        share = self._config.lr_decay**epoch
        figures: Row = {}
        if self.user:
            figures |= self.user.learn(self._work(visits, weights * visits.observed), share)
        if self.agent:
            figures |= self.agent.learn(
                self._work(visits, visits.returns(weights, self._config.gamma)), share
            )
        return figures

    def play(self, logged: Visits, epoch: int) -> tuple[Row, int]:
        """Trains every model, with generated visits too. Returns the figures and the number of visits."""
        if self.generator is None:
            return self.learn(logged, epoch), len(logged)
        generated, q = self.generator.generate(
            self._generated_for(len(logged)), self._pools.draw(self.random)
        )
        figures = self.learn(logged + generated, epoch, np.append(np.ones(len(logged.clicks)), q))
        figures |= {"generated/clicks": generated.lengths.mean() - 1, "generated/q": q.mean()}
        if self.discriminator:
            figures |= self.discriminate(logged)
        return figures, len(logged) + len(generated)

    def discriminate(self, logged: Visits) -> Row:
        """Trains the discriminator on some of the visits, each beside a fake that shares its beginning."""
        count = min(len(logged), self._generated_for(len(logged)))
        logged = logged.take(np.arange(count), self._config.max_length)
        # A cut that depended on a visit's own length would give even a perfect fake away.
        cuts = self.random.choice(logged.positions[logged.observed], count)
        cuts[0] = 0  # So that some visit reaches its cut.
        reached = np.flatnonzero(cuts < logged.lengths)
        beginnings = logged.take(reached, cuts[reached])
        visits = logged.take(reached) + settled(self.generator).continue_from(
            beginnings, self._pools.draw(self.random)
        )
        labels = np.zeros(len(visits.clicks))
        labels[visits.lasts] = np.repeat([1, -1], len(reached))
        return settled(self.discriminator).learn(self._work(visits, labels), 1.0)

    def _work(self, visits: Visits, weights: np.ndarray) -> Iterator[tuple[Batch, Pool]]:
        for batch in batches(visits, weights, self._shape, self.random):
            yield batch, self._pools.draw(self.random)

    def _generated_for(self, logged: int) -> int:
        return math.ceil(self._config.gen_ratio * logged)
