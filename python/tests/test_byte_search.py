import base64
import fnmatch
import gzip
import io
import itertools
import lzma
import random
import re
import runpy
import string
import sys
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from byte_batches import batch
from search_oracles import by_find, by_hyperscan, by_re, listed, random_regex

import treadle as td
from treadle.bytes import Pattern


def found(text, patterns, device="interpreter", **options):
    return listed(td.bytes.search(td.asarray(text, device=device), patterns, **options))


def random_text(seed, length, letters=b"aaabbc \n"):
    return bytes(random.Random(seed).choices(letters, k=length))


def test_overlapping_hits_are_all_found(device):
    assert found(b"aaaa", "aa", device) == [(0, 0, 2), (0, 1, 3), (0, 2, 4)]
    assert found(b"", "aa", device) == found(b"a", "aa", device) == found(b"aa", [], device) == []


@pytest.mark.parametrize("ignore_case", [False, True])
def test_thousands_of_literals(device, ignore_case):
    rng = random.Random(1)
    text = random_text(1, 20000, b"abcABC_\0\xe1\xc1")
    literals = [text[at : at + rng.choice([3, 5, 6, 9, 20])] for at in rng.choices(range(len(text)), k=2000)]
    literals += [b"c", text[-7:], text[:2], text[100:4196], literals[0]]
    fold = bytes.lower if ignore_case else bytes
    expected = by_find(fold(text), [fold(one) for one in literals])
    assert found(text, literals, device, ignore_case=ignore_case) == expected


def test_wildcards_stand_for_bytes_and_halves_of_them():
    patterns = [Pattern(text, "hex") for text in ["4d5A ?? 0?", "?a ??", "?? 4d", "00"]]
    assert found(b"MZ\x90\x00MZ\n\x10", patterns) == [
        *[(0, 0, 4), (1, 1, 3), (1, 5, 7), (1, 6, 8)],
        *[(2, 3, 5), (3, 3, 4)],
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_glob_matches_whole_lines(line_end):
    lines = ["a.txt", "", "b.TXT", "dir/c.txt.bak", "[x]", "a-b", "é.txt"]
    globs = ["*.txt", "?.[tT]*", "*", "*[!a-z.]*", "[[]x]", "[x", "a[]-]b", "é*"]
    text = line_end.join(lines).encode()
    hits = [(number, text[start:end].decode()) for number, start, end in found(text, globs, glob=True)]
    matches = [(k, line) for k, glob in enumerate(globs) for line in lines]
    assert hits == [(k, line) for k, line in matches if line and fnmatch.fnmatchcase(line.encode(), globs[k].encode())]


def test_regexes_agree_with_hyperscan(device):
    patterns = [
        *[rb"tok_[A-Za-z0-9]{20,40}", rb"key[a-z]{40}", rb"\b\d{1,3}(\.\d{1,3}){3}\b", rb"[\w.]+@\w+\.[a-z]{2,}"],
        *[rb"(?i)Error|warn(ing)?s?\b", rb"(?s)BEGIN.*END", rb"(?m)^#\s*\w+$", rb"\A\w+", rb"\w+$", rb"abcd|bc"],
        *[rb"[[:upper:][:digit:]]{3}", rb"\x00\x{ff}\011\cA\e", rb"\Q1+1\E=", b"(?x) a \\  b  # note\n", rb"[]\-^]x"],
        *[rb"(?P<name>x{)", rb"\h\v", rb"(?i)[^a-z]ER", rb'"[^"]*"'],
    ]
    words = b'tok_ key BEGIN END abcd ERROR warnings 10.2.3.44 me@x.org \0\xff\t\x01\x1b 1+1= ]x ^x x{ " #if'.split(
        b" "
    )
    rng = random.Random(2)
    pieces = [*words, b"a b", b" ", b" ", b"\n", b"\n", b"q" * 25, b"key" * 9, b"z" * 700]
    text = b"first" + b"".join(rng.choices(pieces, k=600)) + b"\n# endif\nlast\n"
    expected = by_hyperscan(text, patterns)
    assert {hit[0] for hit in expected} == set(range(len(patterns)))
    assert found(text, patterns, device, regex=True) == expected


@pytest.mark.parametrize("seed", range(3))
def test_random_regexes_agree_with_re_in_each_message(device, seed):
    rng = random.Random(seed)
    patterns = [random_regex(rng) for _ in range(24)]
    messages = [random_text(seed + length, length) for length in [0, 1, 17, 0, 2, 14]]
    data, offsets = batch(messages * 20, device)
    each = [by_re(message, patterns) for message in messages] * 20
    expected = sorted(
        (k, offsets[m] + start, offsets[m] + end, m) for m, hits in enumerate(each) for k, start, end in hits
    )
    hits = td.bytes.search(data, patterns, regex=True, offsets=offsets)
    assert listed([*hits, hits.message]) == expected


def test_links_join_positions_in_every_byte_of_a_set(device):
    patterns = [b"^(a|ba*b)*c", b"(?:aabaa|abab|baab|bbba|aaac|abc|bac|ca)+c"]
    text = b"abab" * 300 + b"c" + random_text(1, 4000, b"aaabbc")
    assert found(text, patterns, device, regex=True) == by_hyperscan(text, patterns)


def test_the_largest_automata_work(device):
    words = [random_text(k, 7, b"abcdef") for k in range(140)]
    text = b" ".join([b"x" * 1100 + b"y", *words, b"y" + b"".join(words[:90]) + b"y"])
    patterns = [b"[x]{1,1000}y", b"y(?:%s)+y" % b"|".join(words)]
    start = text.rindex(b" y") + 1
    assert found(text, patterns, device, regex=True) == [(0, 100, 1101), (1, start, len(text))]


def test_a_full_list_says_that_it_was_cut(device):
    data = td.full(100_000 if device == "interpreter" else 100_000_000, 0xFF, td.uint8, device=device)
    hits = td.bytes.search(data, b"\xff\xff", max_hits=1000)
    assert (int(hits.total), hits.is_cut) == (data.size - 1, True)
    assert listed(hits) == [(0, k, k + 2) for k in range(1000)]
    assert not td.bytes.search(data[:1001], b"\xff\xff", max_hits=1000).is_cut
    assert len(td.bytes.search(data[:5000], b"\xff\xff").start) == 4999


def test_decoded_data_is_searched_with_nothing_read_back(device):
    data, offsets = batch([base64.b64encode(text) for text in [b"no key", b"word", b"a keyword, a key"]], device)
    offsets = td.asarray(offsets, device=device)
    before = td.counters()["readbacks"]
    plain = td.bytes.try_decode(data, "base64", offsets)
    hits = td.bytes.search(plain.data, [rb"key\w*$", b"keyword"], regex=True, offsets=plain.offsets, max_hits=10)
    td.eval(*hits)
    assert td.counters()["readbacks"] == before
    assert listed(hits) == [(0, 3, 6), (0, 23, 26), (1, 12, 19)]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        *[(r"(a)\1", "back references"), ("(?=ab)a", "one byte or class"), ("a++", "possessive"), ("(?>a)", "atomic")],
        *[(r"\p{L}", "Unicode"), ("a*", "empty string"), ("", "empty string"), (r"a|\b", "empty string")],
        *[("(a", r"\) is missing"), ("a)", "closes no group"), ("[a", "] is missing"), ("[z-a]", "backwards")],
        *[("*a", "follows nothing"), ("a{3,2}", "out of order"), ("a{,2}", "write {0,n}"), ("a\\", "ends too soon")],
        *[("[é]", "single bytes"), ("é+", "in a group"), ("[:alpha:]", "another pair"), (r"\x{100}", "above 255")],
        *[(r"((\w{1000}){1000}){1000}", "more than 1024"), ("(a?b?){300}c", "branches"), ("a" * 4097, "4096 bytes")],
        *[(r"\<word\>", r"write \\b"), ("[[.ab.]]", "collating"), (r"\12" + "()" * 12 + r"\12", "back references")],
        *[("(?#random=8)a{16}", "from 16 to 64"), ("(?#random=16)a{15,}", "shorter")],
        ("(" * 101 + "a" + ")" * 101, "nested"),
    ],
)
def test_a_bad_pattern_is_refused_by_name(pattern, cause):
    with pytest.raises(ValueError, match=rf"pattern 1 \(rule: .*\) is refused: .*{cause}"):
        td.bytes.search(b"text", ["fine", Pattern(pattern, "regex", name="rule")])


def test_a_path_or_a_compiled_expression_gets_advice():
    with pytest.raises(TypeError, match="a file's bytes"):
        td.bytes.search(Path(__file__), "x")
    with pytest.raises(TypeError, match="regex=True"):
        td.bytes.search(b"x", re.compile("x"))


def test_mutated_regexes_are_searched_or_refused():
    rng = random.Random(4)
    outcomes = set()
    for _ in range(500):
        pattern = bytearray(random_regex(rng))
        for _ in range(rng.randint(1, 3)):
            pattern[rng.randrange(len(pattern))] = rng.choice(b"()[]{}\\|?*+^-:,19xQ\xc3\xa9")
        try:
            td.bytes.search(b"", bytes(pattern), regex=True, max_hits=0)
            outcomes.add("taken")
        except ValueError as error:
            outcomes.add(re.search("is refused", str(error))[0])
    assert outcomes == {"taken", "is refused"}


@pytest.mark.parametrize(
    ("pattern", "same"),
    [
        *[("[[.a.]]b", "ab"), ("[[=a=]-]", "[a-]"), ("[[.-.]-A]", "[--A]"), (r"\101", "A"), (r"[\101\12]", "[A\n]")],
        *[(r"[\Qa-c]\E]", r"[ac\]-]"), (r"[\Q^\E\Q\E\d]", r"[0-9^]"), (r"[\Qa\E-\Qc\E]", "[a-c]"), (r"\1011", "A1")],
    ],
)
def test_rarer_spellings_have_their_usual_meaning(pattern, same):
    text = rb"ab [.a.]b c-A1 =^\QE" + b"\n"
    expected = [(0, *match.span()) for match in re.finditer(same.encode(), text)]
    assert expected
    assert found(text, pattern, "cpu", regex=True) == expected


def test_long_counted_repeats_on_one_long_line():
    # Running back from each of these hits would take hours.
    size = 1 << 19
    text = b"a" * size + b"b\naaa"
    pattern, start, end = map(
        np.asarray,
        td.bytes.search(td.asarray(text, device="cpu"), [r"[^\n]{1000,}", ".{1000}b", "(?:aa){200,500}"], regex=True),
    )
    assert np.array_equal(pattern, np.repeat([0, 1, 2], [size - 998, 1, size - 399]))
    ends = np.arange(400, size + 1)
    starts = np.maximum(ends - 1000, ends % 2)
    order = np.lexsort([ends, starts])
    assert np.array_equal(end, np.r_[1000 : size + 2, size + 1, ends[order]])
    assert np.array_equal(start, np.r_[np.zeros(size - 998), size - 1000, starts[order]])


def test_large_automata_have_the_leftmost_starts(device):
    rng = random.Random(9)
    text = bytes(rng.choices(b"abc\n", [300, 300, 4, 1], k=2500))
    patterns = [rb"c[ab]{140,}c?", rb"(?:ab|b|aa){1,40}c[^c]{0,30}", rb"c[^\n]*c.{130}a"]
    offsets = [0, 900, 900, 2500]
    expected = []
    for number, pattern in enumerate(map(re.compile, patterns)):
        for first, last in itertools.pairwise(offsets):
            starts = {}
            for start in range(first, last):
                if match := pattern.match(text, start, last):
                    ends = range(start + 1, min(match.end() + 40, last) + 1)
                    starts |= {end: start for end in ends if end not in starts and pattern.fullmatch(text, start, end)}
            expected += [(number, start, end) for end, start in starts.items()]
    assert found(text, patterns, device, regex=True, offsets=offsets) == sorted(expected)


@pytest.mark.parametrize("place", ["interpreter", "cpu"])
def test_grep_gives_the_lines_that_re_matches(place):
    rng = random.Random(5)
    for ending in ["", "\n", "\n\n"]:
        text = "".join(rng.choices("aAéÉж €\n", k=3000)) + "é" + ending
        for pattern in [r"^$|é$", r"\bж+\W", "a.{3}é"]:
            data = td.asarray(text.encode(), device=place)
            start, end = td.bytes.grep(data, pattern, "extended", ignore_case=True)
            lines = [text.encode()[a:b].decode() for a, b in zip(start.tolist(), end.tolist(), strict=True)]
            assert lines == [line for line in text.splitlines() if re.search(pattern, line, re.IGNORECASE)]
    assert td.bytes.grep(b"", "")[0].tolist() == td.bytes.grep(b"a", [])[1].tolist() == []
    with pytest.raises(ValueError, match="back references"):
        td.bytes.grep(b"", r"\(a\)\1")


def named_matches(text, pack):
    patterns = td.bytes.pack(pack)
    return [(patterns[k].name, text[start:end]) for k, start, end in found(text, patterns, "cpu")]


def test_each_token_is_one_hit():
    tokens = {
        "pem": b"-----BEGIN EC KEY-----\r\nMHcCAQ\r\n-----END EC KEY-----",
        "jwt": b"eyJhbGciOiJub25lIn0.eyJzdWIiOjF9.c2ln",
        "uuid": b"123e4567-e89b-12d3-a456-426614174000",
        "email": b"first.last+tag@example.org",
        "url": b"https://example.org/a?b=1&c=%20",
        "ipv4": b"192.0.2.255",
        "ipv6": b"2001:db8::8a2e:7334",
        "base64": base64.b64encode(bytes(range(200, 240))),
        "hex": b"d41d8cd98f00b204e9800998ecf8427e",
    }
    text = b"256.1.1.1 std::vector " + b" and ".join(b'"%s"' % token for token in tokens.values())
    assert sorted(named_matches(text, "tokens")) == sorted(tokens.items())


@pytest.mark.parametrize(
    ("before", "name", "token", "after"),
    [
        (b"Bearer%20", "jwt", b"eyJhbGciOiJub25lIn0.eyJzdWIiOjF9.c2ln", b"&"),
        (rb'"x\n', "url", b"https://a.b/c", b'"'),
        (b"db=", "url", b"postgres://u:pw@localhost/db", b"\r\n"),
        (b"", "private-key", b"-----BEGIN RSA PRIVATE KEY-----", b"\nMIIE"),
        (b"", "pem", b"-----BEGIN X-----\nComment: a--b\n-----END X-----", b""),
        (b"to ", "email", b"a@mail.cs.ox.ac.uk.", b" Then"),
        (b"inet6 addr:", "ipv6", b"2001:db8::1:", b" refused"),
        (b"route ", "ipv6", b"2001:db8::", b"/32"),
        (b"", "hex", b"d41d8cd98f00b204e9800998ecf8427e", b"_x.png"),
    ],
)
def test_tokens_are_found_as_logs_have_them(before, name, token, after):
    assert named_matches(before + token + after, "tokens") == [(name, token)]


def test_a_version_number_is_no_address():
    assert named_matches(b"1.2.3.4.5 v10.0.0.1.x from 10.0.0.2.", "tokens") == [("ipv4", b"10.0.0.2.")]


ALPHANUMERIC = string.ascii_letters + string.digits
# Each key is made of pieces, so that no secret scanner finds one in this file.
KEYS = {
    "aws-access-key": (["AK", "IA"], string.ascii_uppercase + "234567", 16, ""),
    "aws-secret-key": (["secret_", "access_key = "], ALPHANUMERIC + "/+", 40, ""),
    "google-api-key": (["AI", "za"], ALPHANUMERIC + "_-", 35, ""),
    "google-oauth-secret": (["GOC", "SPX-"], ALPHANUMERIC, 28, ""),
    "azure-storage-key": (["Account", "Key="], ALPHANUMERIC, 86, "=="),
    "digitalocean-token": (["dop", "_v1_"], "0123456789abcdef", 64, ""),
    "github-token": (["gh", "p_"], ALPHANUMERIC, 36, ""),
    "github-fine-grained-token": (["github", "_pat_"], ALPHANUMERIC + "_", 82, ""),
    "gitlab-token": (["gl", "pat-"], ALPHANUMERIC, 20, ""),
    "npm-token": (["np", "m_"], ALPHANUMERIC, 36, ""),
    "pypi-token": (["pypi", "-AgE"], ALPHANUMERIC, 150, ""),
    "slack-token": (["xo", "xb-", "1" * 12, "-", "2" * 13, "-"], ALPHANUMERIC, 24, ""),
    "slack-webhook": (["hooks.slack", ".com/services/", "T" * 9, "/", "B" * 11, "/"], ALPHANUMERIC, 24, ""),
    "discord-webhook": (["discord.com", "/api/webhooks/", "1" * 18, "/"], ALPHANUMERIC, 68, ""),
    "telegram-bot-token": (["1" * 10, ":", "AA"], ALPHANUMERIC, 33, ""),
    "stripe-key": (["sk", "_live_"], ALPHANUMERIC, 24, ""),
    "square-token": (["sq0", "atp-"], ALPHANUMERIC, 22, ""),
    "shopify-token": (["shp", "at_"], "0123456789abcdef", 32, ""),
    "sendgrid-key": (["SG", ".", "a" * 22, "."], ALPHANUMERIC, 43, ""),
    "openai-key": (["sk", "-", "a" * 20, "T3Bl", "bkFJ"], ALPHANUMERIC, 20, ""),
    "anthropic-key": (["sk", "-ant", "-api03-"], ALPHANUMERIC, 93, "AA"),
    "hugging-face-token": (["hf", "_"], string.ascii_letters, 34, ""),
}


def test_keys_are_found_and_placeholders_are_not():
    rng = random.Random(2)
    expected, text = [], b""
    for name, (prefix, alphabet, length, suffix) in KEYS.items():
        bodies = ["".join(rng.choices(alphabet, k=length)) for _ in range(20)]
        placeholders = [alphabet[0] * length, (alphabet[:10] * 20)[:length], (alphabet[5:1:-2] * 99)[:length]]
        keys = [("".join(prefix) + body + suffix).encode() for body in bodies + placeholders]
        expected += [(name, key) for key in keys[:20]]
        text += b"".join(b'k="%s"\n' % key for key in keys)
    assert [match for match in named_matches(text, "tokens") if match[0] in KEYS] == expected


def test_a_magic_number_without_its_header_is_no_signature():
    magics = [
        b"\x7fELF\2\1\1",
        b"!<arch>\n",
        b"\x89PNG\r\n\x1a\n",
        b"GIF89a",
        b"SQLite format 3",
        b"%PDF-1.4",
        b"PK\3\4\x14",
    ]
    magics += [b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"]\0\0\0\0\0\0\1\0\0\0\0\0", b"Rar!\x1a\7", b"-----BEGIN X-----\n"]
    assert named_matches(bytes(64).join(magics) + bytes(64), "signatures") == []


def test_wildcard_strings_that_share_their_zeros_are_found_among_zeros(device):
    rng = random.Random(4)
    marks = [bytes(rng.choices(range(1, 256), k=2)) for _ in range(2000)]
    text = bytes(100_000) + b"%c.%c.\0\0" % tuple(marks[7])
    patterns = [Pattern(f"{mark[0]:02x} ?? {mark[1]:02x} ?? 00 00", "hex") for mark in marks]
    expected = [(k, 100_000, 100_006) for k, mark in enumerate(marks) if mark == marks[7]]
    assert found(text, patterns, device) == expected


def test_hits_become_a_batch(device):
    data = td.asarray(b"a=aGk= b=dGhlcmU= ", device=device)
    hits = td.bytes.search(data, [Pattern(r"(?<==)\w+=", name="value")], regex=True)
    assert hits
    assert not td.bytes.search(data, "c=")
    text, offsets = td.bytes.extract(data, hits.start, hits.end)
    plain, offsets = td.bytes.decode(text, "base64", offsets)
    assert (bytes(plain), offsets.tolist()) == (b"hithere", [0, 2, 7])
    for start, end in [([3, 0, 4, 1], [5, 4, 4, 2]), ([1], [1]), ([], [])]:
        text, offsets = td.bytes.extract(data, np.array(start, int), np.array(end, int))
        parts = [bytes(data)[a:b] for a, b in zip(start, end, strict=True)]
        assert (bytes(text), np.diff(offsets).tolist()) == (b"".join(parts), list(map(len, parts)))
    for start, end in [([-1], [2]), ([3], [2]), ([0], [19])]:
        with pytest.raises(IndexError, match="extract"):
            td.bytes.extract(data, start, end)


def test_a_set_of_too_many_positions_is_refused():
    with pytest.raises(ValueError, match="in all"):
        td.bytes.search(b"", [rf"k{k:04}\w{{20,1000}}" for k in range(2200)], regex=True)


def test_signatures_are_found_in_real_files_and_not_in_noise():
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("a", "text")
    with tarfile.open(fileobj=tarred, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a"))
    files = {
        "elf": Path(sys.executable).read_bytes()[:64],
        "gzip": gzip.compress(b"text"),
        "xz": lzma.compress(b"text"),
        "lzma": lzma.compress(b"text", lzma.FORMAT_ALONE),
        "zip": zipped.getvalue(),
        "tar": tarred.getvalue(),
    }
    image = np.random.default_rng(1).bytes(4 << 20).join(files.values())
    assert [name for name, _ in named_matches(image, "signatures")] == list(files)
    with pytest.raises(ValueError, match="signatures, tokens"):
        td.bytes.pack("keys")


def test_the_triage_example_applies_its_rules():
    triage = runpy.run_path(Path(__file__).parents[2] / "examples/triage.py")["triage"]
    program = Path(sys.executable).read_bytes()[:64]
    files = [
        b"token: eyJhbGciOiJub25lIn0.eyJzdWIiOjF9.c2ln",
        b"",
        b"a@example.org, b@example.org, c@example.org",
        program + np.random.default_rng(1).bytes(8000),
        program + bytes(8000),
    ]
    met = {rule: np.flatnonzero(np.asarray(mask)).tolist() for rule, mask in triage(files, "interpreter").items()}
    assert met == {"credentials": [0], "address list": [2], "packed program": [3]}
