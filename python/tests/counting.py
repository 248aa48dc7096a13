from contextlib import contextmanager

import treadle as td


@contextmanager
def spending():
    """Gives a dict that, after the block, holds what each counter rose by."""
    spent = {}
    before = td.counters()
    yield spent
    spent.update({name: total - before[name] for name, total in td.counters().items()})
