"""NumPy's functions that only arrange arguments, or call a user's function, around the rows of the table."""

from treadle._extras.applying import *
from treadle._extras.assembly import *
from treadle._extras.einsum import *
from treadle._extras.grids import *
from treadle._extras.histograms import *
from treadle._extras.numpy_names import *
from treadle._extras.padding import *
from treadle._extras.shorthands import *
