"""A bare-handed client for a spawned server. It reads frames its own way, not with the code under test."""

import itertools
import json
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

SAMPLE = Path(__file__).with_name("sample_server.py")
PATIENCE = 60
STATELESS = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
_ids = itertools.count(1000)


def request(method, params=None, **more):
    message = {"jsonrpc": "2.0", "id": next(_ids), "method": method, **more}
    return message if params is None else message | {"params": params}


def notification(method, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params}


def tool_call(tool, /, **arguments):
    return request("tools/call", {"name": tool, "arguments": arguments})


def body(message):
    return json.dumps(message, ensure_ascii=False).encode()


def line(message):
    return body(message) + b"\n"


def framed(message, miscount=0):
    return b"Content-Length: %d\r\n\r\n%b" % (len(body(message)) + miscount, body(message))


def text_of(answer):
    return answer["result"]["content"][0]["text"]


def read_frames(stream):
    """Each (framing, message). Anything but a perfect frame comes out as ("junk", bytes)."""
    while first := stream.readline():
        try:
            if first.startswith(b"Content-Length: ") and first.endswith(b"\r\n"):
                assert stream.readline() == b"\r\n"
                yield "content-length", json.loads(stream.read(int(first[16:])))
            else:
                yield "lines", json.loads(first)
        except (ValueError, AssertionError):
            yield "junk", first


class Peer:
    def __init__(self, script=SAMPLE, *words, listening=True):
        pipe = subprocess.PIPE
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
        command = [sys.executable, script, *words]
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
        self.framing = None
        self.stderr = ""
        self._frames = queue.Queue()
        self._logged = threading.Condition()
        self._threads = []
        self._start(self._read_stderr)
        if listening:
            self.listen()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.exit_code()
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            with suppress(OSError):
                pipe.close()

    def listen(self):
        self._start(self._read_stdout)

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, *messages):
        self.write(b"".join(map(line, messages)))

    def receive(self):
        self.framing, message = self._frames.get(timeout=PATIENCE)
        assert self.framing != "junk", message
        assert message is not None, self.stderr
        return message

    def ask(self, message, wrap=line):
        self.write(wrap(message))
        answer = self.receive()
        assert answer.get("id") == message["id"], answer
        return answer

    def call(self, tool, /, **arguments):
        return text_of(self.ask(tool_call(tool, **arguments)))

    def shake_hands(self, revision="2025-11-25", **capabilities):
        client = {"name": "test", "version": "1"}
        offer = {"protocolVersion": revision, "capabilities": capabilities, "clientInfo": client}
        answer = self.ask(request("initialize", offer))
        self.send(notification("notifications/initialized"))
        return answer["result"]

    def finish(self):
        """Close stdin, expect a clean exit, and return the messages not yet received."""
        self.process.stdin.close()
        assert self.exit_code() == 0, self.stderr
        return [self.receive() for _ in range(self._frames.qsize() - 1)]

    def exit_code(self):
        code = self.process.wait(PATIENCE)
        for thread in self._threads:
            thread.join(PATIENCE)
        return code

    def await_log(self, text):
        with self._logged:
            assert self._logged.wait_for(lambda: text in self.stderr, PATIENCE), self.stderr

    def _start(self, target):
        self._threads.append(threading.Thread(target=target, daemon=True))
        self._threads[-1].start()

    def _read_stdout(self):
        for frame in read_frames(self.process.stdout):
            self._frames.put(frame)
        self._frames.put((None, None))

    def _read_stderr(self):
        for logged in self.process.stderr:
            with self._logged:
                self.stderr += logged.decode()
                self._logged.notify_all()
