from contextlib import contextmanager

import treadle as td


@contextmanager
def spending():
    """Gives a dict that, after the block, holds what each counter rose by."""
    spent = {}
    before = td.counters()
    yield spent
    spent.update({name: total - before[name] for name, total in td.counters().items()})


def start_loop(device):
    """Makes this thread's small work on the device eager, as a loop over items does."""
    x = td.asarray([0] * 2100, device=device)

    def launches_of_loop(items):
        with spending() as spent:
            for k in range(items):
                x[k] = x[: k % 5 + 1].sum()
            td.eval(x)
        return spent["launches"]

    if launches_of_loop(16) > 1:
        assert any(launches_of_loop(2100) < 100 for _ in range(8))
