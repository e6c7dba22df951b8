"""Saves episodes as each tool does. A writer takes a path and episodes; keywords replace or remove arrays."""

import json

import h5py
import numpy as np
import pyarrow as pa

from tfadv.data.episode import Episode


def make_episodes(lengths=(3, 1, 4, 2, 5, 2, 3, 2, 4, 2, 6, 3)):
    """Enough episodes that the order of their numbers is not that of their names. No value repeats."""
    episodes = []
    for number, length in enumerate(lengths):
        seen = (100 * number + np.arange(2 * length + 2, dtype=np.float32) / 2).reshape(-1, 2)
        steps = np.arange(length)
        episodes.append(
            Episode(seen[:-1], steps + 10 * number, steps / 4 - number, seen[-1], number % 2 == 0)
        )
    return episodes


def all_observations(episode):
    if episode.final_observation is None:
        return episode.observations
    return np.append(episode.observations, [episode.final_observation], 0)


def joined(episodes, attribute):
    return np.concatenate([getattr(each, attribute) for each in episodes])


def next_observations(episodes):
    return np.concatenate([all_observations(each)[1:] for each in episodes])


def end_flags(episodes, terminated):
    return np.concatenate(
        [[False] * (len(each.actions) - 1) + [each.terminated == terminated] for each in episodes]
    )


def without_none(arrays):
    return {name: array for name, array in arrays.items() if array is not None}


def save_npz(path, arrays):
    with path.open("wb") as file:
        np.savez(file, **without_none(arrays))
    return path


def save_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        file.update(without_none(arrays))
    return path


def imitation(path, episodes):
    arrays = {
        "obs": np.concatenate([all_observations(each) for each in episodes]),
        "acts": joined(episodes, "actions"),
        "rews": joined(episodes, "rewards"),
        "terminal": [each.terminated for each in episodes],
        "indices": np.cumsum([len(each.actions) for each in episodes])[:-1],
    }
    return save_npz(path, arrays)


def arrow(path, episodes, shard_size=5, **changes):
    columns = {
        "obs": [all_observations(each).tolist() for each in episodes],
        "acts": [each.actions.tolist() for each in episodes],
        "infos": [["{}"] * len(each.actions) for each in episodes],
        "terminal": [each.terminated for each in episodes],
        "rews": [each.rewards.tolist() for each in episodes],
    }
    table = pa.table(without_none(columns | changes))
    path.mkdir()
    shards = {
        f"data-{start}.arrow": table.slice(start, shard_size) for start in range(0, len(table), shard_size)
    }
    for name, shard in shards.items():
        with pa.ipc.new_stream(str(path / name), table.schema) as stream:
            stream.write_table(shard, max_chunksize=shard_size // 2 + 1)
    (path / "state.json").write_text(json.dumps({"_data_files": [{"filename": name} for name in shards]}))
    return path


def stable_baselines(path, episodes, **changes):
    arrays = {
        "obs": joined(episodes, "observations"),
        "actions": joined(episodes, "actions")[:, None],
        "rewards": joined(episodes, "rewards"),
        "episode_starts": np.concatenate([np.arange(len(each.actions)) == 0 for each in episodes]),
        "episode_returns": [each.rewards.sum() for each in episodes],
    }
    return save_npz(path, arrays | changes)


def d4rl_npz(path, episodes, save=save_npz, **changes):
    arrays = {name: joined(episodes, name) for name in ("observations", "actions", "rewards")}
    arrays |= {"terminals": end_flags(episodes, True), "timeouts": end_flags(episodes, False)}
    arrays["infos/qpos"] = arrays["rewards"]
    if episodes[0].final_observation is not None:
        arrays["next_observations"] = next_observations(episodes)
    return save(path, arrays | changes)


def d4rl_hdf5(path, episodes, **changes):
    return d4rl_npz(path, episodes, save_hdf5, **changes)


def minari(path, episodes, metadata=(), **changes):
    arrays = {}
    for number, each in enumerate(episodes):
        group = {"observations": all_observations(each), "actions": each.actions, "rewards": each.rewards}
        group |= {"terminations": end_flags([each], True), "truncations": end_flags([each], False)}
        arrays |= {f"episode_{number}/{name}": values for name, values in (group | changes).items()}
    (path / "data").mkdir(parents=True)
    save_hdf5(path / "data/main_data.hdf5", arrays)
    (path / "data/metadata.json").write_text(json.dumps({"total_episodes": len(episodes), **dict(metadata)}))
    return path


def authors(path, episodes, next_name="ś"):
    arrays = {"s": joined(episodes, "observations"), "a": joined(episodes, "actions")}
    return save_npz(path, arrays | {next_name: next_observations(episodes)})


def csv(path, episodes):
    with path.open("w") as file:
        print("episode,obs_0,obs_1,action,reward,terminated,truncated", file=file)
        for number, each in enumerate(episodes):
            flags = end_flags([each], True), end_flags([each], False)
            for row in zip(*each.observations.T, each.actions, each.rewards, *flags, strict=False):
                print(f"episode_{number}", *row, sep=",", file=file)
    return path


WRITERS = [imitation, arrow, stable_baselines, d4rl_npz, d4rl_hdf5, minari, authors, csv]
