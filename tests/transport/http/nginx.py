"""A real nginx, on the configuration that we ship."""

import getpass
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from loopback import eventually, free_port

SHIPPED = Path(__file__).parents[3] / "deploy" / "nginx.conf"


@contextmanager
def nginx(folder, ports):
    """Gives its address."""
    if not (program := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        pytest.skip("needs nginx")
    port, site = free_port(), SHIPPED.read_text()
    (replica,) = (line for line in site.splitlines(keepends=True) if "server cambist:8000" in line)
    site = site.replace(replica, "".join(replica.replace("cambist:8000", f"127.0.0.1:{each}") for each in ports))
    assert "listen 8080;" in site
    site = site.replace("listen 8080;", f"listen 127.0.0.1:{port};")
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    user = f"user {getpass.getuser()};" if os.geteuid() == 0 else ""  # or its workers could not use the folder
    config = f"{user} daemon off; pid pid; error_log log; events {{}} http {{ access_log off; {spools}\n{site} }}"
    (folder / "nginx.conf").write_text(config)

    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "log"]) as process:

        def listens():
            assert process.poll() is None, (folder / "log").read_text()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            eventually(listens)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            process.terminate()
