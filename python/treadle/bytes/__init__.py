"""Algorithms on arrays of uint8 with one axis.

`offsets` cut the data into messages. They ascend from 0 to its length, so there is one more than there are messages,
and results gain a first axis with an entry for each message.
"""

from treadle.bytes._codecs import *
from treadle.bytes._decompression import *
from treadle.bytes._hashes import *
from treadle.bytes._search import *
from treadle.bytes._similarity import *
from treadle.bytes._statistics import *
from treadle.bytes._stretches import *
