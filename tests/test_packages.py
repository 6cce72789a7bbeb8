"""What is built and installed: our wheel, and a company's own source."""

import json
import subprocess
import sys
import zipfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from standin.banks import days
from sums import product, rounded

pytestmark = pytest.mark.heavy

ROOT = Path(__file__).parents[1]


def install(project, folder, monkeypatch):
    """Build the wheel, and unpack it where the next Python finds it first."""
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=project, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    monkeypatch.setenv("PYTHONPATH", str(folder / "site"))
    monkeypatch.chdir(folder)
    return folder / "site"


def test_the_wheel_has_every_file_and_runs_outside_the_checkout(command, tmp_path, monkeypatch):
    site = install(ROOT, tmp_path, monkeypatch)
    ours = {file.relative_to(ROOT / "src") for file in (ROOT / "src").rglob("*.*") if file.suffix != ".pyc"}
    assert ours == {file.relative_to(site) for file in (site / "cambist").rglob("*.*")}
    assert subprocess.check_output(
        [sys.executable, "-c", "import cambist; print(cambist.__file__)"], text=True
    ).startswith(str(site))
    assert command("call", "fx_rate", "base=USD", "quote=CNY", "on=2024-03-05").stdout.startswith(
        "1 USD = 7.19918886533"
    )


@pytest.fixture
def treasury(web, tmp_path, monkeypatch):
    def rates(request):
        if request.headers["Authorization"] != "Bearer ours":
            return 401, {}
        span = days(date.fromisoformat(request.query["from"]), date.fromisoformat(request.query["to"]))
        level = {"USD": "1.1", "JPY": "160."}[request.query["currency"]]
        return [{"day": str(day), "rate": Decimal(f"{level}{day.day:02}")} for day in span if day.weekday() < 5]

    web.handlers["treasury"] = rates
    monkeypatch.setenv("CAMBIST_URLS__TREASURY", f"{web.url}/treasury")
    monkeypatch.setenv("TREASURY_TOKEN", "ours")
    return install(ROOT / "examples" / "treasury_source", tmp_path, monkeypatch)


def test_an_installed_source_is_used_when_named_with_every_rule_of_ours(command, web, treasury, monkeypatch):
    sunday = ("convert", "1000", "USD", "JPY", "--on", "2024-03-10", "--json")
    assert json.loads(command(*sunday).stdout)["legs"][0]["source"] == "ecb"
    for _ in range(2):
        answer = json.loads(command(*sunday, "--source", "treasury").stdout)
        assert answer["result"] == str(rounded(product(1000, "160.08", over=["1.108"]), 0))
        assert (answer["as_of"], answer["warnings"][0]["code"], len(web.requests)) == ("2024-03-08", "closed_day", 2)
    assert "treasury (when named, ok): The group's booking rates" in command("sources").stdout
    monkeypatch.setenv("TREASURY_TOKEN", "theirs")
    assert (
        "treasury answered HTTP 401"
        in command("rate", "EUR", "USD", "--on", "2023-03-10", "--source", "treasury").stderr
    )


def test_a_broken_source_is_reported_and_breaks_nothing_else(command, treasury):
    (treasury / "treasury_source.py").write_text("import missing_module")
    assert "plug-in treasury cannot be loaded" in command("rate", "EUR", "USD", "--source", "treasury").stderr
    assert "treasury (when named, broken)" in command("sources").stdout
    assert command("rate", "EUR", "USD", "--on", "2024-03-05").returncode == 0


def test_the_example_tool_uses_the_python_api(command):
    server = f'"{sys.executable}" "{ROOT / "examples" / "invoice_tool.py"}"'
    invoice = ("amount=1250", "currency=USD", "books=EUR", "invoiced=2024-03-05", "paid=2024-04-16")
    gain = rounded(product(1250, over=["1.0637"]), 2) - rounded(product(1250, over=["1.0849"]), 2)
    assert command("call", "--server", server, "exchange_gain", *invoice).stdout.startswith(f"+{gain} EUR ")
