"""Everything that rewritten code calls."""

from treadle.lang._flow.branches import Branch, choose, compare, conjunction, disjunction, negation, truth
from treadle.lang._flow.calls import Call, asserted, by_value, raised, read
from treadle.lang._flow.loops import For, While, innermost_iteration
from treadle.lang._flow.regions import Finally, Signal, Unreachable
from treadle.lang._syntax.callees import callee

__all__ = [
    "Branch", "Call", "Finally", "For", "Signal", "Unreachable", "While", "asserted", "by_value", "callee", "choose", "compare",
    "conjunction", "disjunction", "innermost_iteration", "negation", "raised", "read", "truth",
]  # fmt: skip
