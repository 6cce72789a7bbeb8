"""How a spawned server reads a call's arguments, and reports its failure."""

import pytest
from transport.peer import line, request, text_of, tool_call

ECHO_TAKES = "echo takes: text (string, required), quote (string), on (string), times (integer)."


def with_literal(peer, literal, call):
    """The answer to `call`, with a JSON number written in place of "@"."""
    return text_of(peer.ask(call, lambda message: line(message).replace(b'"@"', literal.encode())))


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"text": "a", "currency": "EUR"}, "There is no argument 'currency'"),
        ({}, "Missing text"),
        ({"text": None}, "text: Input should be a valid string"),
        ({"text": ["a"]}, "text: Input should be a valid string"),
        ({"text": "a", "times": True}, "times cannot be true or false"),
        ({"text": "a", "times": 1.5}, "times must be a whole number"),
        ({"text": "a", "times": "often"}, "times: Input should be a valid integer"),
    ],
)
def test_a_wrong_argument_is_refused_with_the_real_ones(shared, arguments, problem):
    answer = shared.ask(tool_call("echo", **arguments))
    assert answer["result"]["isError"]
    assert text_of(answer).startswith(f"invalid_argument: {problem}")
    assert text_of(answer).endswith(ECHO_TAKES)


def test_an_unknown_tool_is_refused_with_the_real_ones(shared):
    assert shared.call("sum").startswith("invalid_argument: Unknown tool 'sum'. The tools are: add, echo")


@pytest.mark.parametrize("blank", [None, "", "null"])
def test_a_blank_optional_argument_takes_its_default(shared, blank):
    assert shared.call("echo", text="null", quote=blank, on=blank, times=blank) == "null"


def test_zero_is_not_a_blank(shared):
    assert shared.call("echo", text="a", times=0) == ""


def test_a_whole_number_may_come_as_text_or_with_a_point(shared):
    assert shared.call("add", a="7", b=13.0) == "20"


@pytest.mark.parametrize(
    ("literal", "text"),
    [
        ("1250", "1250"),
        ("0.10", "0.10"),
        ("-1e-7", "-0.0000001"),
        ("1E21", "1000000000000000000000"),
        ("123456789.012345", "123456789.012345"),
    ],
)
def test_a_number_for_a_string_becomes_its_plain_digits(shared, literal, text):
    assert with_literal(shared, literal, tool_call("echo", text="@")) == text


@pytest.mark.parametrize("literal", ["1.00000000000000000001", "1234567890123456", "0.30000000000000004"])
def test_past_15_digits_a_number_must_come_as_a_string(shared, literal):
    answer = with_literal(shared, literal, tool_call("echo", text="@"))
    assert answer.startswith("invalid_argument: text has more than 15 significant digits")
    assert answer.endswith("Send it as a string.")


@pytest.mark.parametrize("literal", ["1e999999", "1e-999999", "1e" + "9" * 30, "9" * 5000], ids=len)
def test_an_enormous_number_is_too_large(shared, literal):
    assert with_literal(shared, literal, tool_call("echo", text="@")).startswith("too_large: text")


def test_a_float_never_rounds_a_number_into_an_integer_or_infinity(shared):
    assert "whole number" in with_literal(shared, "1.00000000000000000001", tool_call("add", a="@", b=0))
    assert with_literal(shared, "1e999", tool_call("nap", seconds="@")).startswith("too_large: ")


def test_arguments_may_come_as_a_json_string(shared):
    def answer(arguments):
        return shared.ask(request("tools/call", {"name": "echo", "arguments": arguments}))

    assert text_of(answer('{"text": 0.10}')) == "0.10"
    assert answer("{text}")["error"]["message"].startswith("invalid_argument: arguments is a string")


def test_annotated_text_is_the_description(shared):
    assert shared.ask(request("tools/list"))["result"]["tools"][0]["inputSchema"]["properties"] == {
        "a": {"type": "integer", "description": "第一个数"},
        "b": {"type": "integer", "description": "第二个数"},
    }


@pytest.mark.heavy
def test_our_errors_keep_their_words_and_only_a_crash_logs_a_traceback(fresh):
    fresh.shake_hands()
    assert fresh.ask(tool_call("fail", expected=True))["result"] == {
        "_meta": {"cambist/error": "no_rate"},
        "content": [{"type": "text", "text": "no_rate: Nobody published one. Try another day."}],
        "isError": True,
    }
    assert fresh.call("fail", expected=False) == "Error executing tool fail"
    fresh.finish()
    assert "RuntimeError: a secret" in fresh.stderr
    assert "no_rate" not in fresh.stderr


def test_a_result_that_is_not_text_still_gets_an_answer(shared):
    assert shared.ask(tool_call("half_a_surrogate"))["error"]["code"] == -32603
