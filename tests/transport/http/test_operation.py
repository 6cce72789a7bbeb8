"""Metrics, logs, workers, and stopping."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal

import httpx2
import pytest
from loopback import eventually
from standin import ecb_rate
from transport.http.running import ALICE, ANSWER, CAMBIST, QUESTION, SAMPLE, Running, events, messages_of, stateless
from transport.peer import PATIENCE, request, text_of, tool_call

pytestmark = pytest.mark.heavy

ALONE = {"Connection": "close"}


def test_metrics_count_calls_the_store_and_each_source(web):
    web.fail("coinbase", "451")
    with Running() as service:
        assert service.call("convert", **QUESTION) == ANSWER
        service.call("convert", **QUESTION | {"on": "2999-01-01"})
        service.call("get_price", symbol="BTC", on="2024-03-05")
        service.call("made_up_by_a_caller")

        assert service.metric("cambist_calls_total", tool="convert", outcome="ok") == 1
        assert service.metric("cambist_calls_total", tool="convert", outcome="future_date") == 1
        assert service.metric("cambist_calls_total", tool="unknown") == 1
        assert service.metric("cambist_call_seconds_count", method="tools/call") == 4
        assert service.metric("cambist_store_lookups_total", result="hit") == 2  # one for each leg of the cross
        assert service.metric("cambist_store_lookups_total", result="miss") == 2
        for source, failures in (("coinbase", 1), ("defillama", 0)):
            assert service.metric("cambist_source_requests_total", source=source) == len(web.asked(source)) > 0
            assert service.metric("cambist_source_failures_total", source=source) == failures
        assert service.metric("cambist_store_up") == 1


def test_the_log_is_json_without_keys_tokens_or_amounts(web):
    key, amount = "key-that-must-not-show", "73512.29"
    web.handlers["exchangerate-host"] = lambda _: (401, {"error": {"code": 101, "info": f"{key} is wrong"}})
    with Running(token=ALICE, CAMBIST_TOKENS=ALICE, EXCHANGERATE_HOST_ACCESS_KEY=key) as service:
        for changes in ({}, {"amount": f"{amount}x"}, {"source": "exchangerate-host"}, {amount: amount}):
            service.call("convert", **QUESTION | {"amount": amount} | changes)
        service.call(amount)
        service.convert({"Authorization": f"Bearer {ALICE}x"})
        broken = request("tools/call", {"name": [amount], "arguments": {"amount": amount}})
        for message in (broken, {"amount": amount}, request(amount)):
            service.in_session(service.open_session(), message)
        assert service.stop() == 0

        assert web.asked("exchangerate-host")
        first = service.logged("call")[0]
        assert (first["tool"], first["outcome"], first["caller"][:6]) == ("convert", "ok", "token:")
        assert service.logged("refused")[0]["reason"] == "token_unknown"
        assert [secret for secret in (key, amount, ALICE) if secret in service.stderr] == []


def test_a_crash_is_logged_with_its_place_and_without_its_arguments(sample):
    assert sample.result("crash", amount="86420.13")["isError"]
    assert '"type": "RuntimeError"' in sample.stderr
    assert "sample_service.py" in sample.stderr
    assert "86420.13" not in sample.stderr


def test_questions_of_one_second_share_their_legs_but_not_their_amounts(guarded):
    for number in range(1, 41):
        day, quote = datetime(2024, 3, 4 + number % 2, tzinfo=UTC).date(), ("USD", "CHF", "GBP")[number % 3]
        worth = (number * ecb_rate(quote, day)).quantize(Decimal("0.01"), ROUND_HALF_UP)
        text = guarded.call("convert", amount=str(number), base="EUR", quote=quote, on=str(day))
        assert text == f"{number} EUR = {worth} {quote} @ {day}"


def test_a_live_price_moves_on_however_often_it_is_asked_for(web):
    with Running() as service:
        web.world.live["coinbase", "BTC"] = Decimal(70000)
        assert service.call("get_price", symbol="BTC", source="coinbase") == "70000"
        web.world.live["coinbase", "BTC"] = Decimal(70001)
        eventually(lambda: service.call("get_price", symbol="BTC", source="coinbase") == "70001")


@pytest.mark.parametrize(("workers", "number"), [(1, signal.SIGTERM), (1, signal.SIGINT), (2, signal.SIGTERM)])
def test_a_stop_answers_the_open_calls_and_ends_the_streams(tmp_path, workers, number):
    call = tool_call("wait_for", file=str(tmp_path / "go"))
    listen = request("subscriptions/listen", {"notifications": {"resourceSubscriptions": ["tank://level"]}})
    with Running(*SAMPLE, WORKERS=str(workers)) as service, ThreadPoolExecutor() as pool:
        service.await_log("listening", workers)
        session = service.open_session()
        with (
            service.http.stream("POST", "/mcp", **stateless(listen)) as listening,
            service.http.stream("GET", "/mcp", headers=session) as older,
        ):
            calls = [pool.submit(service.post, call), pool.submit(service.in_session, session, call)]
            service.await_log("waiting for", 2)
            service.process.send_signal(number)
            eventually(lambda: _is_refused(service))
            time.sleep(0.5)  # in which a careless stop would cut them
            (tmp_path / "go").touch()

            assert [text_of(messages_of(each.result())[-1]) for each in calls] == ["it came"] * 2
            assert "result" in list(events(listening.iter_lines()))[-1]
            older.read()  # which raises if the stream was cut rather than ended
        assert service.process.wait(PATIENCE) == 0
        assert len(service.logged("cleaned up")) == workers
        assert '"level": "error"' not in service.stderr


def test_a_stop_answers_an_open_call_over_sse_too(tmp_path):
    with Running(*SAMPLE, "sse") as service, service.http.stream("GET", "/sse") as stream:
        lines = stream.iter_lines()
        inbox = next(line for line in lines if line.startswith("data: ")).removeprefix("data: ")
        service.http.post(inbox, json=stateless(tool_call("wait_for", file=str(tmp_path / "go")))["json"])
        service.await_log("waiting for")
        service.process.terminate()
        eventually(lambda: _is_refused(service))
        time.sleep(0.5)
        (tmp_path / "go").touch()
        assert [text_of(message) for message in events(lines)] == ["it came"]
        assert service.process.wait(PATIENCE) == 0


def _is_refused(service):
    try:
        service.http.get("/healthz", headers=ALONE)
    except httpx2.TransportError as error:
        return isinstance(error, httpx2.ConnectError)
    return False


def test_while_it_drains_it_is_not_ready_but_still_answers():
    with Running(*SAMPLE, CAMBIST_DRAIN="300") as service:
        assert service.http.get("/readyz").status_code == 200
        service.process.terminate()
        service.await_log("stopping")
        assert [service.http.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200]
        response = service.post(tool_call("add", a=7, b=13))
        assert (text_of(response.json()), response.headers["Connection"]) == ("20", "close")
        service.process.send_signal(signal.SIGINT)  # a second Ctrl-C does not wait
        assert service.process.wait(PATIENCE) == 0


def test_workers_share_a_port_and_their_metrics_and_a_killed_one_is_replaced(tmp_path):
    with Running(*CAMBIST, "--workers", "2", TMPDIR=str(tmp_path)) as service:
        service.await_log("listening", 2)
        first, second = (line["pid"] for line in service.logged("listening"))
        for resting in (first, second):  # which makes the other one answer
            os.kill(resting, signal.SIGSTOP)
            assert text_of(service.convert(ALONE).json()) == ANSWER
            os.kill(resting, signal.SIGCONT)
        assert [line["pid"] for line in service.logged("call")] == [second, first]
        service.http.headers.update(ALONE)
        eventually(lambda: service.metric("cambist_calls_total", tool="convert") == 2)

        os.kill(first, signal.SIGKILL)
        service.await_log("listening", 3)
        assert service.metric("cambist_calls_total", tool="convert") == 2

        service.process.kill()
        eventually(lambda: len(service.logged("stopped")) == 2)  # and no orphan keeps the port


def test_a_port_that_is_taken_is_named(guarded):
    command = [sys.executable, *CAMBIST[:-1], str(guarded.http.base_url.port)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 1
    assert done.stderr.startswith("invalid_argument: Cannot listen on 127.0.0.1")
