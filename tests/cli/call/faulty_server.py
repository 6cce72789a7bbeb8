"""A hand-written server that makes the one mistake named on its command line."""

import json
import sys
import time

mistake = sys.argv[1]
SCHEMA = {
    "properties": {
        "amount": {"anyOf": [{"type": "number"}, {"type": "string"}]},
        "count": {"type": "integer"},
        "ratio": {"type": "number"},
        "flag": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
        "other": True,
        "tags": {"$ref": "#/$defs/Tags"},
    },
    "$defs": {"Tags": {"type": "array"}},
}


def outcome(method, params):
    if method == "initialize" and mistake == "no-handshake":
        return {"error": {"code": -32601, "message": "Method not found"}}
    if method == "tools/list" and "cursor" not in params:
        return {"result": {"tools": [], "nextCursor": "2"}}
    if method == "tools/list":
        return {"result": {"tools": [{"name": "mirror", "description": "镜子", "inputSchema": SCHEMA}]}}
    if method == "tools/call":
        return {"result": {"content": [{"type": "text", "text": json.dumps(params["arguments"])}]}}
    return {"result": {"instructions": "你好"}}


def write(message):
    text = json.dumps(message, ensure_ascii=False, indent=2 if mistake == "pretty" else None)
    length = {"characters": len(text), "too-long": len(text.encode()) + 3, "framed": len(text.encode())}
    data = f"Content-Length: {length[mistake]}\r\n\r\n{text}" if mistake in length else text + "\n"
    sys.stdout.buffer.write(data.encode())
    sys.stdout.flush()


print("warming up", file=sys.stderr, flush=True)
if mistake == "junk":
    print("Server started!", flush=True)
if mistake == "dies":
    sys.exit("no API key")
if mistake == "silent":
    time.sleep(999)
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        answered = 0 if mistake == "wrong-id" else request["id"]
        write({"jsonrpc": "2.0", "id": answered} | outcome(request["method"], request["params"]))
if mistake == "late-junk":
    print("Goodbye")
