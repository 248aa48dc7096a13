"""A test that takes `device` runs on each device of --devices. One that is missing fails."""

import os

import pytest
from counting import start_loop

import treadle as td

# SciPy reads this once, when the first test module imports it.
os.environ["SCIPY_ARRAY_API"] = "1"
DEFAULT_EAGER_LIMIT = td.set_eager_limit(0)
# In a loop, small work on these runs from a table of statements.
WITH_STATEMENTS = {"interpreter", "cuda", "hip"}
# The modules that check results and not launches, and so can run on `auto` too.
ALSO_EAGER = {
    "test_compile", "test_elementwise", "test_graphs", "test_reductions", "test_scalars", "test_shaping", "test_sweep",
    "test_view_programs",
}  # fmt: skip


def has_statements(device, config):
    """Vulkan has them too, but not on lavapipe, which cuts loops short."""
    return device in WITH_STATEMENTS or (device == "vulkan" and config.getoption("gpu"))


def pytest_addoption(parser):
    parser.addoption("--devices", default="interpreter,cpu,webgpu", help="the devices to test, with commas between")
    parser.addoption("--gpu", action="store_true", help="says that Vulkan has a GPU, and not a software driver")
    parser.addoption("--graphs", type=int, default=12, help="random graphs a device; the interpreter takes ten times")
    parser.addoption("--programs", type=int, default=10, help="programs of views; the interpreter takes ten times")
    parser.addoption("--sweep", choices=["quick", "wide", "long"], default="quick", help="how much of the sweep to run")
    parser.addoption("--sweep-seed", type=int, default=0, help="the seed of the sweep and of the programs of views")


def pytest_generate_tests(metafunc):
    if "device" in metafunc.fixturenames:
        devices = metafunc.config.getoption("devices").split(",")
        if "cpu" in devices and "auto" not in devices and metafunc.definition.path.stem in ALSO_EAGER:
            devices.append("auto")
        metafunc.parametrize("device", devices, indirect=True, scope="session")
    if "in_loop" in metafunc.fixturenames:
        devices = metafunc.config.getoption("devices").split(",")
        able = [name for name in devices if has_statements(name, metafunc.config)]
        metafunc.parametrize("in_loop", able or ["interpreter"], indirect=True)


def pytest_configure(config):
    config.addinivalue_line("markers", "slow_on_lavapipe: runs on WebGPU and Vulkan only with --gpu or a wider --sweep")


def pytest_collection_modifyitems(config, items):
    def is_slow(item):
        return item.get_closest_marker("slow_on_lavapipe") and item.callspec.params["device"] in ("vulkan", "webgpu")

    if config.getoption("sweep") == "quick" and not config.getoption("gpu"):
        items[:] = [item for item in items if not is_slow(item)]


@pytest.fixture(scope="session")
def device(request):
    """The name of an open device."""
    td.Device(request.param)
    return request.param


@pytest.fixture
def in_loop(request, strict_and_fused):
    """The name of a device on which this thread's small work is eager."""
    start_loop(request.param)
    return request.param


@pytest.fixture(autouse=True)
def strict_and_fused(request):
    """No test passes by running on another device, or leaves its settings to the next.

    The arrays of most tests are small. They go through the graph as large ones would, except on `auto` and in a loop.
    """
    device = request.getfixturevalue("device") if "device" in request.fixturenames else None
    td.set_eager_limit(0 if device == "cpu" or has_statements(device, request.config) else DEFAULT_EAGER_LIMIT)
    td.set_strict(True)
    td.set_fusion(True)
