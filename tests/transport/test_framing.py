"""What a spawned server makes of the bytes on its stdin."""

import json
import time

import pytest
from transport.peer import body, framed, line, notification, request, text_of, tool_call

MIB = 2**20


def test_each_request_is_answered_in_its_own_framing(shared):
    for wrap, framing in [(framed, "content-length"), (line, "lines"), (framed, "content-length")]:
        assert text_of(shared.ask(tool_call("echo", text="人民币 €😀"), wrap)) == "人民币 €😀"
        assert shared.framing == framing


def test_a_late_answer_keeps_the_framing_of_its_request(shared):
    shared.write(framed(tool_call("block", gate="late")))
    shared.send(tool_call("release", gate="late"))
    framings = {text_of(shared.receive()): shared.framing for _ in range(2)}
    assert framings == {"late": "content-length", "released": "lines"}


@pytest.mark.parametrize("wrap", [line, framed])
def test_a_message_may_arrive_a_byte_at_a_time(shared, wrap):
    for byte in wrap(tool_call("echo", text="台幣😀")):
        shared.write(bytes([byte]))
        time.sleep(0.001)
    assert text_of(shared.receive()) == "台幣😀"


@pytest.mark.heavy
def test_a_length_too_long_is_answered_at_end_of_input(fresh):
    fresh.write(b'Content-Length: 61\r\n\r\n{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}')
    (answer,) = fresh.finish()
    assert answer["result"]["serverInfo"]["name"] == "sample"
    assert fresh.framing == "content-length"
    assert "Content-Length says 61, but the body has 58 bytes" in fresh.stderr


@pytest.mark.heavy
def test_a_length_too_long_is_answered_once_the_wait_drags_on(shared):
    assert shared.ask(request("ping"), lambda message: framed(message, miscount=700))["result"] == {}
    shared.await_log("but the body has")


@pytest.mark.heavy
def test_half_a_body_earns_a_hint_and_may_still_be_finished(shared):
    data = framed(tool_call("echo", text="slow"))
    shared.write(data[:-9])
    shared.await_log("Still waiting for the rest of a body")
    shared.write(data[-9:])
    assert text_of(shared.receive()) == "slow"


def test_a_length_counted_in_characters_is_forgiven(shared):
    assert text_of(shared.ask(tool_call("echo", text="美金"), lambda m: framed(m, miscount=-4))) == "美金"


@pytest.mark.parametrize(
    "bad",
    [
        b"{not json\n",
        b"hello\n",
        b'{"jsonrpc":"2.0","id":1,"method":\n',
        b"Content-Length: 5\r\n\r\n{oops",
        line(tool_call("echo", text="@")).replace(b"@", b"\xff\xfe"),
        line(tool_call("echo", text="@")).replace(b"@", rb"\ud800"),
        line(tool_call("nap", seconds=float("nan"))),
        line(tool_call("nap", seconds=float("-inf"))),
    ],
    ids=["broken", "prose", "cut short", "framed", "not UTF-8", "surrogate", "NaN", "Infinity"],
)
def test_malformed_input_is_a_parse_error_and_the_next_message_is_served(shared, bad):
    shared.write(bad + line(tool_call("add", a=7, b=13)))
    refusal = shared.receive()
    assert (refusal["id"], refusal["error"]["code"]) == (None, -32700)
    assert text_of(shared.receive()) == "20"


@pytest.mark.heavy
def test_a_line_cut_short_is_refused_without_waiting_for_another(shared):
    shared.write(b'{"jsonrpc":"2.0","id":1,\n')
    assert shared.receive()["error"]["code"] == -32700


@pytest.mark.parametrize(
    ("message", "answered_as", "advice"),
    [
        ({"id": 1, "method": "ping"}, 1, '"jsonrpc" must be "2.0"'),
        ({"jsonrpc": "2.0", "id": 1.5, "method": "ping"}, None, '"id" must be'),
        ({"jsonrpc": "2.0", "id": None, "method": "ping"}, None, '"id" must be'),
        ({"jsonrpc": "2.0", "id": "a"}, "a", '"method" must be'),
        ({"jsonrpc": "2.0", "id": 2, "method": "ping", "params": [1]}, 2, '"params" must be'),
        ([], None, "non-empty array"),
        (7, None, "JSON object"),
    ],
)
def test_json_that_is_no_request_is_told_what_it_lacks(shared, message, answered_as, advice):
    shared.send(message)
    answer = shared.receive()
    assert (answer["id"], answer["error"]["code"]) == (answered_as, -32600)
    assert advice in answer["error"]["message"]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda message: b"\xef\xbb\xbf" + line(message),
        lambda message: b"\xef\xbb\xbf" + framed(message),
        lambda message: json.dumps(message, indent=2).encode() + b"\n",
        lambda message: b"\r\n" + body(message) + b"\r\n",
        body,
        lambda message: json.dumps(message, indent=2).encode(),
    ],
    ids=["BOM", "framed BOM", "pretty-printed", "CRLF", "no newline", "pretty without newline"],
)
def test_what_editors_and_shells_add_is_served(shared, wrap):
    assert text_of(shared.ask(tool_call("echo", text='}"{'), wrap)) == '}"{'


def test_a_batch_gets_one_array_with_an_answer_for_each_request(shared):
    add, nap = tool_call("add", a=1, b=2), tool_call("nap", seconds=0.05)
    shared.send([nap, notification("notifications/initialized"), add, "junk"])
    answers = {answer["id"]: answer for answer in shared.receive()}
    assert answers.keys() == {add["id"], nap["id"], None}
    assert text_of(answers[add["id"]]) == "3"


def test_a_batch_of_notifications_gets_nothing(shared):
    shared.send([notification("notifications/initialized")])
    assert shared.ask(request("ping"))["result"] == {}


@pytest.mark.heavy
@pytest.mark.parametrize("wrap", [line, framed])
def test_100_megabytes_are_refused_in_bounded_memory(fresh, wrap):
    fresh.shake_hands()
    fresh.call("peak_memory")
    fresh.write(wrap(tool_call("echo", text="x" * 100 * MIB)))
    assert fresh.receive()["error"]["message"].startswith("too_large: ")
    assert int(fresh.call("peak_memory")) < 48 * MIB


def test_a_message_just_under_the_limit_is_served(shared):
    assert shared.call("echo", text="x" * (16 * MIB - 200), times=0) == ""


@pytest.mark.parametrize(("depth", "refused"), [(64, False), (65, True), (100_000, True)])
def test_nesting_stops_at_64_and_the_refusal_names_its_request(shared, depth, refused):
    nest = b"[" * (depth - 2) + b"]" * (depth - 2)
    answer = shared.ask(request("ping", {"x": "@"}), lambda message: line(message).replace(b'"@"', nest))
    assert answer.get("error", {}).get("message", "").startswith("too_large: ") == refused
