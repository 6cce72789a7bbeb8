"""The MCP bundle's content and entry point. `packaging/check.py` installs it with uv, which needs the network."""

import json
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from cambist import settings

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    subprocess.run([sys.executable, ROOT / "packaging" / "build.py", folder], check=True)
    with zipfile.ZipFile(folder / f"cambist-{PROJECT['version']}.mcpb") as bundle:
        bundle.extractall(folder / "unpacked")
    return folder / "unpacked"


def test_it_holds_the_package_with_its_dependencies_and_nothing_else(unpacked):
    source = {
        file.relative_to(ROOT).as_posix() for file in (ROOT / "src/cambist").rglob("*.*") if file.suffix != ".pyc"
    }
    held = {file.relative_to(unpacked).as_posix() for file in unpacked.rglob("*") if file.is_file()}
    assert held == source | {"manifest.json", "pyproject.toml", "server.py", "LICENSE"}
    pyproject = (unpacked / "pyproject.toml").read_text()
    needed = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["chart"]
    assert (tomllib.loads(pyproject)["project"]["dependencies"], "://" in pyproject) == (needed, False)


def test_each_field_reaches_the_server_and_a_list_does_so_as_arguments(unpacked):
    manifest = json.loads((unpacked / "manifest.json").read_text())
    config, fields = manifest["server"]["mcp_config"], manifest["user_config"]

    def used_in(part):
        return set(re.findall(r"\$\{user_config\.(\w+)\}", json.dumps(part)))

    lists = {name for name, field in fields.items() if field.get("multiple")}
    assert (used_in(config["args"]), used_in(config["env"])) == (lists, fields.keys() - lists)
    assert config["env"].keys() == {"CAMBIST_TIMEZONE", *settings.KEY_VARIABLES}
    assert manifest["version"] == PROJECT["version"]


@pytest.mark.heavy
@pytest.mark.parametrize(("chosen", "said"), [(["A, B"], "108.49"), (["A", "C"], "not_allowed"), ([], "108.49")])
def test_the_entry_point_allows_the_chosen_folders_or_else_the_usual(command, tmp_path, monkeypatch, chosen, said):
    (tmp_path / "A, B").mkdir()
    (statement := tmp_path / "A, B" / "bank.csv").write_text("Date,Amount,Currency\n2024-03-05,100,EUR\n")
    monkeypatch.chdir(tmp_path)
    folders = [tmp_path / name for name in chosen] or ["${user_config.folders}"]
    server = " ".join(f'"{word}"' for word in (sys.executable, ROOT / "packaging/mcpb/server.py", *folders))
    done = command("call", "--server", server, "value_file", f"path={statement}", "quote=USD")
    assert said in done.stdout + done.stderr


def test_a_field_that_was_left_unfilled_is_unset_in_every_setting(home, monkeypatch):
    home.mkdir()
    (home / "config.toml").write_text('timezone = "Asia/Taipei"')
    documented = (ROOT / "docs/settings.md").read_text("utf-8") + (ROOT / "docs/deployment.md").read_text("utf-8")
    names = {*re.findall(r"CAMBIST_[A-Z_]*[A-Z]\b", documented), *settings.KEY_VARIABLES, "CAMBIST_URLS__ECB"}
    for name in names - {"CAMBIST_HOME"}:
        monkeypatch.delenv(name, raising=False)
    unset = settings.load_settings()
    for name in names - {"CAMBIST_HOME"}:
        monkeypatch.setenv(name, "${user_config.some_field}")
    assert (settings.load_settings(), unset.timezone) == (unset, "Asia/Taipei")
    monkeypatch.setenv("CAMBIST_HOME", "${user_config.home}")
    assert "user_config" not in str(settings.load_settings().data_dir)
