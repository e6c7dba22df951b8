"""The WGAN-GP of `launch.wgan`'s ring in PyTorch, as a peer for `launch.benchmark` (see `peers.py`).

The networks, losses and batches are the same, and it takes the same savings where eager PyTorch can: an
iteration's batches are drawn at once, real and fake share a pass, and Adam is fused.
"""

import importlib
import itertools
import json
import math
import sys
from typing import Any

torch: Any = importlib.import_module("torch")


def perceptron(*sizes: int) -> Any:
    layers = ((torch.nn.Linear(*shape), torch.nn.ReLU(inplace=True)) for shape in itertools.pairwise(sizes))
    return torch.nn.Sequential(*itertools.chain.from_iterable(layers))[:-1]


class Game:
    def __init__(self, case: dict[str, Any]) -> None:
        self.case, size, waves = case, case["noise_size"], case["num_waves"]
        angles = torch.arange(100_000) % 8 * math.pi / 4
        self.examples = torch.normal(2 * torch.stack([angles.cos(), angles.sin()], 1), 0.02) / math.sqrt(2)

        self.generator = perceptron(2 * size, *case["generator_sizes"], 2)
        self.codes = torch.randn(case["num_components"], size, requires_grad=True)
        self.logits = torch.zeros(case["num_components"], requires_grad=True)
        self.jitter_change = torch.zeros(2, requires_grad=True)
        self.generator_weights = [*self.generator.parameters(), self.codes, self.logits, self.jitter_change]

        self.critic = perceptron(2 + 2 * waves, *case["critic_sizes"], 1)
        self.frequencies, self.phases, self.heights = map(torch.tensor, case["waves"])
        options = {"betas": (case["beta1"], case["beta2"]), "fused": True}
        self.generator_adam = torch.optim.Adam(self.generator_weights, case["generator_lr"], **options)
        self.critic_adam = torch.optim.Adam(self.critic.parameters(), case["critic_lr"], **options)

    def scores(self, points: Any) -> Any:
        turns = torch.addmm(self.phases, points, self.frequencies)
        triangles = (turns - (turns.detach().floor() + 0.5)).abs() - 0.25
        return self.critic(torch.cat([points, self.heights * triangles], 1))[:, 0]

    def samples(self, batches: int) -> tuple[Any, Any]:
        """With the log weight of each one's component."""
        case, batch = self.case, self.case["batch_size"]
        log_weights = (case["logit_pace"] * self.logits).log_softmax(0)
        levels = (torch.arange(batch) + torch.rand(batches, batch)).flatten() / batch
        components = torch.searchsorted(log_weights.detach().exp().cumsum(0)[:-1], levels)
        noise = case["noise_scale"] * torch.randn(len(levels), case["noise_size"])
        outputs = self.generator(torch.cat([self.codes[components], noise], 1))
        jitter = case["jitter"] * (1 + case["jitter_pace"] * self.jitter_change)
        return outputs + jitter * torch.randn_like(outputs), log_weights[components]

    def iterate(self) -> None:
        steps, batch = self.case["num_critic"], self.case["batch_size"]
        with torch.no_grad():
            real = self.examples[torch.randint(len(self.examples), (steps, batch))]
            fake = self.samples(steps)[0].view_as(real)
            between = torch.lerp(real, fake, torch.rand(steps, batch, 1))
        for both, points in zip(torch.cat([real, fake], 1), between, strict=True):
            real_scores, fake_scores = self.scores(both).chunk(2)
            (slopes,) = torch.autograd.grad(
                self.scores(points.requires_grad_()).sum(), points, create_graph=True
            )
            penalty = (slopes.norm(dim=1) - 1).relu().square().mean()
            self._descend(
                self.critic_adam, (fake_scores - real_scores).mean() + self.case["gp_scale"] * penalty
            )
        fake, chosen = self.samples(1)
        scores = self.scores(fake)
        self._descend(self.generator_adam, -(scores + chosen * (scores - scores.mean()).detach()).mean())

    @staticmethod
    def _descend(adam: Any, loss: Any) -> None:
        adam.zero_grad()
        loss.backward(inputs=adam.param_groups[0]["params"])
        adam.step()


def main() -> None:
    case = json.loads(sys.argv[2])
    torch.set_num_threads(case["threads"])
    torch.manual_seed(case["seed"])
    game = Game(case)
    print(torch.__version__, flush=True)
    for _ in sys.stdin:
        for _ in range(case["iterations"]):
            game.iterate()
        print(case["iterations"], flush=True)


if __name__ == "__main__":
    main()
