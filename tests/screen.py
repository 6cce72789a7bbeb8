"""The command in a pseudo-terminal."""

import os
import re
import subprocess
from contextlib import suppress

import pytest


def in_terminal(*words, columns=80):
    """All that it writes, without the escape sequences."""
    leader, follower = pytest.importorskip("pty", reason="needs a POSIX terminal").openpty()
    environment = os.environ | {"COLUMNS": str(columns), "PYTHONUTF8": "1"}
    written = b""
    with subprocess.Popen(["cambist", *words], stdout=follower, stderr=follower, env=environment):
        os.close(follower)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(leader, 65536):
                written += chunk
    os.close(leader)
    return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", written.decode())
