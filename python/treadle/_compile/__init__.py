"""compile(), which traces a function once and then replays its launches."""

from treadle._compile.function import compile

__all__ = ["compile"]
