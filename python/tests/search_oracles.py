"""What a search must find, by other means than Treadle's."""

import re

import hyperscan
import numpy as np


def listed(hits):
    return list(zip(*(np.asarray(column).tolist() for column in hits), strict=True))


def by_hyperscan(text, patterns):
    database = hyperscan.Database()
    flags = [hyperscan.HS_FLAG_SOM_LEFTMOST] * len(patterns)
    database.compile(expressions=patterns, ids=list(range(len(patterns))), flags=flags)
    found = []
    database.scan(text, match_event_handler=lambda *hit: found.append(hit[:3]))
    return sorted(found)


def by_re(text, patterns):
    """Python's \\Z is our \\z. It takes time in the square of the length."""
    found = []
    for number, pattern in enumerate(patterns):
        own = pattern.replace(rb"\Z", rb"(?=\n?\z)").replace(rb"\z", rb"\Z")
        for end in range(1, len(text) + 1):
            if match := re.search(rb"(?:%s)(?<=\A(?s:.){%d})" % (own, end), text):
                found.append((number, match.start(), end))
    return sorted(found)


def by_find(text, literals):
    return [
        (number, match.start(), match.start() + len(literal))
        for number, literal in enumerate(literals)
        for match in re.finditer(b"(?=%s)" % re.escape(literal), text)
    ]


def random_regex(rng, depth=3, looks=True):
    def part(depth):
        roll = rng.random()
        if depth == 0 or roll < 0.25:
            return rng.choice([b"a", b"b", b"c", b"ab", b".", b"[ab]", b"[^a]", rb"\w", rb"\s", rb"\n", b"(?i:A)"])
        if roll < 0.35:
            tests = [b"^", b"$", rb"\b", rb"\B", rb"\z", b"(?m:^)", b"(?m:$)"]
            return rng.choice(tests + [b"(?=a)", b"(?![ab])", b"(?<=b)", b"(?<!a)"] * looks)
        if roll < 0.65:
            return b"".join(part(depth - 1) for _ in range(rng.randint(2, 3)))
        if roll < 0.8:
            return b"(?:%s|%s)" % (part(depth - 1), part(depth - 1))
        return b"(?:%s)%s" % (part(depth - 1), rng.choice([b"*", b"+", b"?", b"{2}", b"{1,3}", b"{2,}", b"+?"]))

    parts = [part(depth), part(depth - 1), part(0)]
    rng.shuffle(parts)
    return b"".join(parts)
