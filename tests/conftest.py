import hypothesis
import pytest
import support

from tfadv.core.config import DeviceConfig
from tfadv.core.devices import import_tensorflow, use_device

# Before any test compiles, so that XLA has the flags that it has in a run.
with use_device(DeviceConfig()):
    pass
hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
hypothesis.settings.load_profile("quick")


@pytest.fixture(scope="session")
def demos(tmp_path_factory):
    """A file of demonstrations for each environment that has an expert."""
    folder = tmp_path_factory.mktemp("demos")
    return {env_id: support.record(folder / f"{env_id}.npz", env_id) for env_id in support.EXPERTS}


@pytest.fixture(params=["eager", "compiled"])
def run(request):
    """Calls a function eagerly, or under XLA."""
    tf = import_tensorflow()
    if request.param == "eager":
        return lambda function, *arguments: function(*arguments)
    return lambda function, *arguments: tf.function(function, jit_compile=True, autograph=False)(*arguments)
