"""Everything that rewritten code calls."""

from treadle.lang._flow.branches import Branch, choose, compare, conjunction, disjunction, negation, truth
from treadle.lang._flow.calls import Call, asserted, by_value, raised, read, refuse_finally
from treadle.lang._flow.loops import For, While, innermost_iteration
from treadle.lang._flow.regions import Signal, Unreachable
from treadle.lang._syntax.callees import callee

__all__ = [
    "Branch", "Call", "For", "Signal", "Unreachable", "While", "asserted", "by_value", "callee", "choose", "compare",
    "conjunction", "disjunction", "innermost_iteration", "negation", "raised", "read", "refuse_finally", "truth",
]  # fmt: skip
