import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import tfadv
from tfadv.core.logs import Averages, CsvView, Log
from tfadv.core.state import get_state, set_state
from tfadv.core.tensorboard import TensorBoardView


def test_a_late_column_is_kept_and_rows_are_flushed(tmp_path):
    log = Log("progress", "step")
    log.views.append(CsvView(log, tmp_path))
    for row in ({"step": 1, "a": 0.5}, {"step": 2, "late": 0.1, "a": 1.5}, {"step": 3, "late": 0.2}):
        log.add(row)
    assert (tmp_path / "progress.csv").read_text() == "step,a,late\n1,0.5,\n2,1.5,0.1\n3,,0.2\n"
    np.testing.assert_equal(tfadv.read_log(tmp_path)["late"], [np.nan, 0.1, 0.2])
    log.views[0].close()


def test_views_of_a_restored_log_drop_the_rows_after_its_checkpoint(tmp_path):
    def attached(log):
        log.views += [CsvView(log, tmp_path), TensorBoardView(log, tmp_path)]
        return log

    first, second = attached(Log("progress", "step")), Log("progress", "step")
    first.add({"step": 1, "pi/div": 0.5})
    state = get_state(first)
    first.add({"step": 2, "pi/div": 9.0})
    set_state(second, state)
    attached(second).add({"step": 2, "pi/div": 0.25})
    for view in first.views + second.views:
        view.close()
    assert tfadv.read_log(tmp_path)["pi/div"].tolist() == [0.5, 0.25]
    events = EventAccumulator(str(tmp_path / "progress")).Reload().Scalars("pi/div")
    assert [(event.step, event.value) for event in events] == [(1, 0.5), (2, 0.25)]


def test_a_record_has_the_means_since_the_last():
    log, averages = Log("progress", "step"), Averages()
    for step, loss in enumerate([1, 3, 8]):
        averages.add({"loss": loss}, step, latest={"alpha": step})
        if step:
            averages.record(log)
    averages.record(log)
    assert log.columns == ["step", "alpha", "loss"]
    assert log.rows == [[1, 1, 2], [2, 2, 8]]


@pytest.mark.parametrize("value", [np.nan, -np.inf, 1e20])
def test_divergence_is_named(value):
    with pytest.raises(tfadv.TrainingError, match="step 7: disc/loss is"):
        Averages().add({"disc/loss": value}, 7, latest={})
