import base64
import csv
import dataclasses
import importlib
import json
import shutil
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats
from support import TESTS, run_python

import tfadv
from tfadv.cli import commands
from tfadv.core.systems import SYSTEMS, Metric, System
from tfadv.core.version import FORMAT_VERSION
from tfadv.data.runs import find_runs
from tfadv.experiments.report import figures

FIXTURES = TESTS / "fixtures"
TAGS = ["<b>=1+1", "=1+1", "a|b *c* $x$"]


def write_run(folder, summary, command="mdirl", curve="pi/div", steps=20, **settings):
    """`summary` is a dict, the final pi/div, or None for a run that has not finished."""
    folder.mkdir(parents=True)
    description = {"format_version": FORMAT_VERSION, "command": command, "env_id": "bandit", **settings}
    (folder / "config.json").write_text(json.dumps(description))
    (folder / "progress.csv").write_text(f"step,{curve}\n0,9\n10,\n{steps},8\n")
    if summary is not None:
        summary = summary if isinstance(summary, dict) else {"pi/div": summary}
        (folder / "summary.json").write_text(json.dumps(summary))


def write_seeds(folder, summaries, **settings):
    for seed, summary in enumerate(summaries):
        write_run(folder / f"seed{seed}", summary, seed=seed, **settings)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.addresses = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tfadv", "report", *map(str, arguments)])
        return commands.main(), *capsys.readouterr()

    return run


@pytest.fixture
def drawn(monkeypatch):
    """Keeps the figures, and skips their layout, which is most of a report's time."""
    kept = []
    monkeypatch.setattr(figures.Figure, "savefig", lambda figure, *_, **__: kept.append(figure))
    return kept


@pytest.fixture
def report(command, tmp_path, drawn):
    """Reports on tmp_path, and gives the rows of report.csv and what was printed."""

    def run(*arguments):
        status, output, errors = command(tmp_path, *arguments)
        assert (status, errors) == (0, "")
        return read_rows(tmp_path), output

    return run


def read_rows(folder):
    with (folder / "report.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def cells(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_the_figures_are_scipys(report, tmp_path):
    first, second = np.random.default_rng(0).lognormal([[0], [1]], size=(2, 12))
    write_seeds(tmp_path / "a", first, alg="mdirl")
    write_seeds(tmp_path / "b", second, alg="rairl")
    rows, output = report()
    assert cells(rows, "alg", "runs", "better") == [("mdirl", "12", "lower"), ("rairl", "12", "lower")]
    for row, sample in zip(rows, (first, second), strict=True):
        for name, statistic in ("mean", np.mean), ("iqm", lambda x, axis: stats.trim_mean(x, 0.25, axis)):
            interval = stats.bootstrap((sample,), statistic, method="percentile", random_state=7)
            assert float(row[name]) == pytest.approx(statistic(sample, 0))
            assert (float(row[f"{name}_low"]), float(row[f"{name}_high"])) == pytest.approx(
                interval.confidence_interval, rel=0.05
            )
        assert f"{sample.mean():.4g}" in output
    chance = stats.mannwhitneyu(second, first).statistic / 144
    assert [float(rows[0]["beats_2"]), float(rows[1]["beats_1"])] == pytest.approx([chance, 1 - chance])
    assert f"{chance:.2f}*" in Page(tmp_path / "report.html").texts


def test_tags_stay_text_and_the_page_needs_no_other_file(command, tmp_path):
    for number, tag in enumerate(TAGS):
        write_run(tmp_path / str(number), 1.0, tag=tag)
    assert command(tmp_path)[0] == 0
    page = Page(tmp_path / "report.html")
    assert set(TAGS) <= set(page.texts)
    assert not page.tags & {"b", "script", "link"}
    (picture,) = page.addresses
    svg = base64.b64decode(picture.removeprefix("data:image/svg+xml;base64,"))
    assert {f"tag={tag}" for tag in TAGS} <= set(ElementTree.fromstring(svg).itertext())
    assert [row["tag"] for row in read_rows(tmp_path)] == ["<b>=1+1", "'=1+1", TAGS[2]]
    markdown = (tmp_path / "report.md").read_text()
    assert "| &lt;b&gt;=1+1 " in markdown
    assert r"| a\|b \*c\* &#36;x&#36; |" in markdown
    assert "<b>" not in markdown
    assert "](report_1.svg)" in markdown
    assert (tmp_path / "report_1.svg").read_bytes() == svg


def test_unfinished_damaged_copied_and_longer_runs_are_marked(report, tmp_path, drawn):
    write_seeds(tmp_path, [1.0, 2.0, None, 50.0])
    write_run(tmp_path / "longer", 6.0, seed=9, steps=40)
    (tmp_path / "seed3/summary.json").write_text('{"pi/div": 5')
    (tmp_path / "seed1/progress.csv").write_text("step,pi/div\n1\n")
    shutil.copytree(tmp_path / "seed0", tmp_path / "twin")
    (row,), output = report()
    assert cells([row], "mean", "runs", "left_out", "min_length", "max_length") == [
        ("3.0", "3", "3", "20", "40")
    ]
    for note in "1 unfinished", "1 damaged", "1 duplicate", "lengths differ", "1 with a damaged log":
        assert note in row["notes"]
    assert "summary.json is damaged" in output
    lines = [(line.get_xdata()[-1], line.get_linestyle()) for line in drawn[0].axes[0].lines]
    assert lines == [(20, "-"), (40, "-"), (20, "--")]


def test_a_sweep_that_has_just_begun_has_a_report(report, tmp_path):
    write_seeds(tmp_path, [None, None])
    (tmp_path / "seed1/progress.csv").unlink()
    assert cells(report()[0], "metric", "runs", "mean") == [("pi/div", "0", "")]


def test_several_metrics_share_one_table_and_the_groups_numbers(report, tmp_path):
    write_run(tmp_path / "a", {"pi/div": 1.5, "odd": 30}, alg="mdirl")
    write_run(tmp_path / "b", {"pi/div": 2.5, "odd": 40}, alg="rairl")
    write_run(tmp_path / "c", {"pi/div": 3.5}, alg="rairl", seed=1)
    rows, output = report("--metric=pi/div,odd", "--better=lower,higher")
    assert cells(rows, "group", "metric", "mean", "beats_2") == [
        ("1", "pi/div", "1.5", "1.0"),
        ("2", "pi/div", "3.0", ""),
        ("1", "odd", "30.0", "0.0"),
        ("2", "odd", "40.0", ""),
    ]
    assert "2 rairl 2 3 40 1 without odd left out" in " ".join(output.split())
    assert "3 runs counted in 2 groups." in output


def test_a_metric_may_be_a_column_of_the_log(report, tmp_path):
    write_run(tmp_path / "a", 1.0, curve="disc/loss")
    assert cells(report("--metric=disc/loss")[0], "mean", "better") == [("8.0", "lower")]


def test_a_guessed_direction_is_announced(command, tmp_path, drawn):
    write_run(tmp_path / "a", {"odd": 1})
    assert "A higher odd is taken to be better" in command(tmp_path, "--metric=odd")[2]


def test_a_grid_gets_a_panel_for_each_pair_of_rivals(report, tmp_path, drawn):
    for alg in "rairl", "mdirl":
        for reg_type in "shannon", "tsallis":
            for arms in 1000, 4, 100:
                settings = {"alg": alg, "reg_type": reg_type, "num_action": arms, "lr_pi": 1 / arms}
                write_run(tmp_path / f"{alg}{reg_type}{arms}", 1.0 + (alg == "rairl"), **settings)
    rows, _ = report()
    assert rows[2]["label"] == "alg=mdirl, reg_type=shannon, num_action=100"
    assert [(axes.get_title(), len(axes.lines)) for axes in drawn[0].axes] == [
        (f"reg_type={reg_type}, num_action={arms}", 2)
        for reg_type in ("shannon", "tsallis")
        for arms in (4, 100, 1000)
    ]
    markdown = " ".join((tmp_path / "report.md").read_text().split())
    assert "| 1 | mdirl | shannon | 4 | | 1.00 | | 0.50 | | 0.50 | 0.50 |" in markdown


def test_return_is_drawn_against_epsilon(report, tmp_path, drawn):
    returns = [{"eval_return": 10 + shift, "eval_return_eps_0.1": 4 + shift} for shift in (0, 2)]
    write_seeds(tmp_path, returns, command="rl")
    assert cells(report()[0], "return_eps_0", "return_eps_0.1") == [("11.0", "5.0")]
    assert drawn[-1].axes[0].lines[0].get_xydata().tolist() == [[0, 11], [0.1, 5]]


def test_threads_set_runs_apart_only_when_a_seed_was_run_both_ways(report, tmp_path):
    write_run(tmp_path / "a", 1.0, seed=0, threads=1)
    write_run(tmp_path / "b", 2.0, seed=1, threads=2)
    assert cells(report()[0], "label", "runs") == [("", "2")]
    write_run(tmp_path / "c", 1.0, seed=0, threads=2)
    assert cells(report()[0], "label", "runs") == [("threads=1", "1"), ("threads=2", "2")]


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_system_has_a_main_metric_and_its_files_set_runs_apart(report, tmp_path, name):
    metric, config_class = SYSTEMS[name].metrics[0], importlib.import_module(SYSTEMS[name].package).Config
    files = [f.name for f in dataclasses.fields(config_class) if f.metadata["path"] and f.name != "run_dir"]
    for file in ["unused", *files]:
        settings = {file: f"/data/{file}"} if file in files else {}
        write_run(tmp_path / file, {metric.key: 2.0}, name, metric.curve or "other", **settings)
    assert cells(report()[0], "metric", "mean") == [(metric.key, "2.0")] * (1 + len(files))
    if files:
        assert len(report(f"--ignore={','.join(files)}")[0]) == 1


def test_a_validation_curve_is_drawn_but_never_stands_for_the_test_score(
    report, tmp_path, monkeypatch, drawn
):
    monkeypatch.setitem(SYSTEMS, "tagger", System("tfadv.rl", (Metric("test/f1", True, "valid/f1"),)))
    write_seeds(tmp_path, [{"test/f1": 0.5}, {"updates": 3}], command="tagger", curve="valid/f1")
    assert cells(report()[0], "mean", "runs") == [("0.5", "1")]
    assert drawn[0].axes[0].get_ylabel() == "valid/f1"
    assert drawn[0].axes[0].lines[0].get_xydata().tolist() == [[0, 9], [20, 8]]


def test_runs_of_every_released_format_are_reported(command, tmp_path, drawn):
    assert command(FIXTURES, f"--output={tmp_path}")[::2] == (0, "")
    stored, rows = list(FIXTURES.glob("format_*/*/config.json")), read_rows(tmp_path)
    assert sum(int(row["runs"]) + int(row["left_out"]) for row in rows) == len(stored) > 10
    assert all(row["mean"] for row in rows)
    runs = tfadv.read_runs(FIXTURES)
    for folder, metric, value in zip(runs["run_dir"], runs["metric"], runs["value"], strict=True):
        assert json.loads(Path(folder, "summary.json").read_text())[metric] == value


def test_read_runs_gives_a_row_for_each_run(tmp_path):
    write_seeds(tmp_path, [{"pi/div": 1.5, "episodes": 6}, None, 2.0], hidden_sizes=[4, 8])
    (tmp_path / "seed2/config.json").write_text("{")
    runs = tfadv.read_runs(tmp_path)
    assert {column.shape for column in runs.values()} == {(3,)}
    assert runs["status"].tolist() == ["finished", "unfinished", "damaged"]
    assert runs["hidden_sizes"].tolist() == ["4,8", "4,8", None]
    assert "config.json is damaged" in runs["problem"][2]
    np.testing.assert_equal(runs["value"], [1.5, np.nan, np.nan])
    np.testing.assert_equal(runs["summary/episodes"], [6, np.nan, np.nan])
    np.testing.assert_equal(runs["length"], [20, 20, np.nan])


def test_the_step_column_need_not_come_first(tmp_path):
    write_run(tmp_path / "a", None)
    (tmp_path / "a/progress.csv").write_text("pi/div;ep/steps\n0,5;70\n")
    assert tfadv.read_runs(tmp_path)["length"].tolist() == [70]


def test_a_run_is_found_once_however_it_is_reached(tmp_path):
    write_run(tmp_path / "a", 1.0)
    (tmp_path / "loop").symlink_to(tmp_path)
    assert len(find_runs([tmp_path, tmp_path / "a", tmp_path / "loop"])) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Name a folder"),
        (["absent"], "does not exist"),
        (["empty"], "holds no run"),
        (["run/config.json"], "is a file"),
        (["run", "--metric=pi/dvi"], "Choose from pi/div, pi/rev"),
        (["run", "--better=lower"], "one word for each --metric"),
        (["run", "--ignore=colour"], "--ignore=colour is not a setting"),
        (["run", "--output=run/config.json"], "is a file"),
        (["run", "--output=run/config.json/x"], "cannot be written"),
        (["newer"], "Upgrade tfadv"),
        (["foreign"], "Give --metric"),
    ],
)
def test_bad_input_is_refused(command, tmp_path, monkeypatch, drawn, arguments, cause):
    write_run(tmp_path / "run", 1.0, curve="pi/rev")
    write_run(tmp_path / "newer", 1.0, format_version=FORMAT_VERSION + 1)
    write_run(tmp_path / "foreign", 1.0, command="other")
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path)
    status, output, errors = command(*arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors
    assert not list(tmp_path.rglob("report*"))


def test_the_launcher_needs_no_tensorflow(tmp_path):
    write_run(tmp_path / "run", {"eval_return": 1.0}, "rl")
    status, _, imports = run_python("-X", "importtime", "-m", "launch.report", tmp_path)
    assert (status, len(read_rows(tmp_path))) == (0, 1)
    assert "tensorflow" not in imports
