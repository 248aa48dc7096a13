import base64
import json
import random
import urllib.parse

import numpy as np
import pytest
from byte_batches import as_bytes, batch, messages_of, random_messages

import treadle as td

ENCODERS = {
    "base64": base64.b64encode,
    "base64url": base64.urlsafe_b64encode,
    "base32": base64.b32encode,
    "hex": lambda message: message.hex().encode(),
    "percent": lambda message: urllib.parse.quote_from_bytes(message, safe="").encode(),
}
MESSAGES = random_messages([1000, *range(100), 0, 5000])


def encoded(messages, codec, device, **options):
    data, offsets = batch(messages, device)
    return messages_of(*td.bytes.encode(data, codec, offsets, **options))


def decoded(messages, codec, device):
    data, offsets = batch(messages, device)
    return messages_of(*td.bytes.decode(data, codec, offsets))


@pytest.mark.parametrize("codec", ENCODERS)
def test_codecs_match_the_standard_library(device, codec):
    texts = [ENCODERS[codec](message) for message in MESSAGES]
    assert encoded(MESSAGES, codec, device) == texts
    assert decoded(texts, codec, device) == MESSAGES


def test_lines_and_missing_padding(device):
    texts = [base64.encodebytes(message) for message in MESSAGES]
    assert encoded(MESSAGES, "base64", device, wrap=76) == texts
    saved = [b"\xef\xbb\xbf" + text.replace(b"\n", b" \r\n\t").replace(b"=", b"") for text in texts]
    assert decoded(texts + saved, "base64", device) == MESSAGES * 2


@pytest.mark.parametrize("codec", ["base64", "base32", "hex"])
def test_a_line_may_end_anywhere(device, codec):
    text = ENCODERS[codec](MESSAGES[0])
    widths = [(61, b"\n"), (64, b"\r\n"), (75, b"\r\n"), (76, b"\n\t\t\t"), (99, b"\r\n   ")]
    texts = [end.join(text[at : at + width] for at in range(0, len(text), width)) for width, end in widths]
    assert decoded(texts, codec, device) == MESSAGES[:1] * len(widths)


def test_options_and_either_case():
    assert encoded([b"a", b"abc"], "base64url", "interpreter", pad=False, wrap=1) == [b"Y\nQ\n", b"Y\nW\nJ\nj\n"]
    assert decoded([b"mfRGG"], "base32", "interpreter") == [b"abc"]
    assert decoded([b"DE ad\n"], "hex", "interpreter") == [b"\xde\xad"]
    assert decoded([b"a+%2f%25"], "percent", "interpreter") == [b"a+/%"]


def test_an_escape_without_digits_stays(device):
    for codec, text, plain in [
        ("percent", b"q=100%&x=%3Cb%%41 50% %4", b"q=100%&x=<b%A 50% %4"),
        ("backslash-u", rb"C:\users\u0041\u12\u0042", rb"C:\usersA\u12B"),
    ]:
        assert bytes(td.bytes.try_decode(td.asarray(text, device=device), codec).data) == plain


def test_backslash_u_matches_json(device):
    rng = random.Random(1)
    texts = ["".join(rng.choices("au0\x80\u07ff\u0800\uffff\U00010000\U0010ffff", k=k)) for k in range(60)]
    plain, escaped = [text.encode() for text in texts], [json.dumps(text)[1:-1].encode() for text in texts]
    assert encoded([*plain, b"\\u"], "backslash-u", device) == [*escaped, b"\\u005cu"]
    assert decoded([*escaped, rb"\\u0041\\\u004A\n"], "backslash-u", device) == [*plain, rb"\\u0041\\J\n"]


@pytest.mark.parametrize(
    ("codec", "cases"),
    [
        ("base64", {b"QUJD" * 50 + b"!!": 200, b"QUJDR": 4, b"QUJDR!==": 5, b"QQ==QQ==": 2, b"QUJD=": 4, b"Q-": 1}),
        ("base32", {b"MFRGG1": 5, b"MFR": 2}),
        ("hex", {b"abc": 2, b"0x12": 1, b"a" * 191: 190}),
        ("percent", {b"ab%": 2, b"%4g": 0, b"%41%%41": 3}),
        ("backslash-u", {rb"a\u12": 1, rb"\ud800x": 0, rb"\u0041\udc00": 6, rb"\\ud800\udc00": 7}),
    ],
)
def test_a_bad_message_names_its_first_bad_byte_and_fails_alone(device, codec, cases):
    good = ENCODERS.get(codec, bytes)(b"fine")
    data, offsets = batch([text for bad in cases for text in (bad, good)], device)
    result = td.bytes.try_decode(data, codec, offsets)
    assert np.asarray(result.first_bad).tolist() == [at for bad in cases.values() for at in (bad, -1)]
    assert set(messages_of(result.data, result.offsets)[1::2]) == {b"fine"}
    with pytest.raises(ValueError, match=f"message 0 is not valid {codec} at offset {next(iter(cases.values()))}$"):
        td.bytes.decode(data, codec, offsets)


def first_bad_utf8(message):
    try:
        message.decode()
    except UnicodeDecodeError as error:
        return error.start
    return -1


def test_utf8_validation_matches_python(device):
    rng = random.Random(2)
    edges = bytes.fromhex("417f808f909fa0bfc0c1c2dfe0edeff0f4f5f8ff")
    start = ["", "a" * 61, "a" * 62, "é€😀" * 7]
    # Each of these bytes before each, and before what would complete any sequence.
    middles = [bytes([a, b]) + b"\x80" * more for a in edges for b in edges for more in range(3)]
    middles += [bytes(rng.choices(edges, k=rng.randrange(5))) for _ in range(3000)]
    messages = [rng.choice(start).encode() + middle + rng.choice(start).encode() for middle in middles]
    assert np.asarray(td.bytes.validate_utf8(*batch(messages, device))).tolist() == list(map(first_bad_utf8, messages))


def test_lengths_stay_on_the_device(device):
    x = td.asarray(bytes(range(256)) * 3, device=device)
    before = td.counters()["readbacks"]
    entropy = td.bytes.entropy(td.bytes.try_decode(td.bytes.encode(x[x < 16], "base64"), "base64").data)
    td.eval(entropy)
    assert td.counters()["readbacks"] == before
    assert float(entropy) == pytest.approx(4)


def test_no_bytes_and_no_messages(device):
    nothing = td.asarray(b"", device=device)
    assert as_bytes(td.bytes.decode(td.bytes.encode(nothing, "hex"), "hex")) == b""
    assert decoded([], "hex", device) == []
    assert int(td.bytes.validate_utf8(nothing)) == -1


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="not 'rot13'"):
        td.bytes.encode(b"a", "rot13")
    with pytest.raises(ValueError, match="not valid UTF-8 at offset 1"):
        td.bytes.encode(b"a\xff", "backslash-u")
