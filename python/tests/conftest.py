"""A test that takes `device` runs on each device of --devices. One that is missing fails."""

import os

import pytest

import treadle as td

# SciPy reads this once, when the first test module imports it.
os.environ["SCIPY_ARRAY_API"] = "1"


def pytest_addoption(parser):
    parser.addoption("--devices", default="interpreter,cpu,webgpu", help="the devices to test, with commas between")
    parser.addoption("--graphs", type=int, default=12, help="random graphs a device; the interpreter takes ten times")
    parser.addoption("--programs", type=int, default=10, help="programs of views; the interpreter takes ten times")
    parser.addoption("--sweep", choices=["quick", "wide", "long"], default="quick", help="how much of the sweep to run")
    parser.addoption("--sweep-seed", type=int, default=0, help="the seed of the sweep and of the programs of views")


def pytest_generate_tests(metafunc):
    if "device" in metafunc.fixturenames:
        metafunc.parametrize("device", metafunc.config.getoption("devices").split(","), indirect=True, scope="session")


@pytest.fixture(scope="session")
def device(request):
    """The name of an open device."""
    td.Device(request.param)
    return request.param


@pytest.fixture(autouse=True)
def strict_and_fused():
    """No test passes by running on another device, or leaves its settings to the next."""
    td.set_strict(True)
    td.set_fusion(True)
