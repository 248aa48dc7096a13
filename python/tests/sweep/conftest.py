"""Leaves out of the quick sweep the cases that are not in a device's sample."""

from sweep.trials import is_sampled


def pytest_collection_modifyitems(config, items):
    def is_kept(item):
        if getattr(item, "originalname", None) != "test_a_function_agrees_with_numpy_or_is_more_accurate":
            return True
        case, device = item.callspec.params["case"], item.callspec.params["device"]
        return config.getoption("sweep") != "quick" or is_sampled(case, device, config.getoption("sweep_seed"))

    items[:] = filter(is_kept, items)
