"""The kernel language, for the bodies of @treadle.kernel. docs/guides/python-kernels.md is its manual."""

from treadle.lang import tiles as tiles
from treadle.lang._collectives import *
from treadle.lang._complex import *
from treadle.lang._control import *
from treadle.lang._formula import *
from treadle.lang._functions import *
from treadle.lang._functions import fast as fast
from treadle.lang._kernel import *
from treadle.lang._lanes import *
from treadle.lang._memory import *
from treadle.lang._syntax.callees import function as function
from treadle.lang._values import Value as Value
from treadle.lang._values import index as index
from treadle.lang._variables import Var as Var
from treadle.lang._vectors import *
