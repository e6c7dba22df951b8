import numpy as np
import pytest

from tfadv.data.ragged import Ragged
from tfadv.irecgan.visits import Visits


@pytest.fixture
def visits_of():
    def make(*histories):
        clicks = np.array([item for history in histories for item in history], np.int32)
        return Visits.of_clicks(Ragged(clicks, np.array([len(history) for history in histories])))

    return make
