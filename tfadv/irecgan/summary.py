"""A run's final figures, beside those of the counting baselines."""

from tfadv.core.logs import Row
from tfadv.core.seeds import generator
from tfadv.irecgan.baselines import CountRanker
from tfadv.irecgan.config import Config
from tfadv.irecgan.dataset import Dataset
from tfadv.irecgan.evaluation import Ranker, accuracy, coverage
from tfadv.irecgan.simulator import Simulator

_FINAL_VISITS = 2048


def simulated_reward(ranker: Ranker, simulator: Simulator, visits: int) -> float:
    return simulator.average_reward(simulator.blind(ranker.top), visits)


def final_figures(model: Ranker, dataset: Dataset, config: Config) -> Row:
    items, simulator = len(dataset.items), dataset.simulator
    rankers = {
        "": model,
        "popularity/": CountRanker(dataset.known, items, markov=False),
        "markov/": CountRanker(dataset.known, items, markov=True),
    }
    summary: Row = {}
    for prefix, ranker in rankers.items():
        figures = {**accuracy(ranker, dataset.test), "coverage": coverage(ranker, dataset.test, items)}
        if simulator:
            figures["average_reward"] = simulated_reward(ranker, simulator, _FINAL_VISITS)
        summary |= {prefix + key: value for key, value in figures.items()}
    if simulator:
        for name, share in {"random": 0.0, "logged": config.optimal_share, "oracle": 1.0}.items():
            policy = simulator.informed(share, generator(config.seed, "reference slates"))
            summary[f"{name}_reward"] = simulator.average_reward(policy, _FINAL_VISITS)
    missed = len(dataset.test.missed_slates)
    return {
        **summary,
        "items": items,
        "test_clicks": len(dataset.test.steps) + missed,
        "unknown_clicks": missed,
    }
