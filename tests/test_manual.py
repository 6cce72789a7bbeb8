"""The READMEs and the manual do what they say. In what a page shows, … stands for anything."""

import base64
import doctest
import json
import os
import re
import shlex
import shutil
import subprocess
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from app.local_host import client_with_apps
from file_kit import at_ecb, fixing
from standin import ecb_rate
from sums import product, rounded, twelve_digits

from cambist import settings
from cambist.model import errors
from cambist.server import create_server

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))}
READMES = [name for name in PAGES if name.startswith("README")]
WORKFLOW = ROOT / ".github/workflows/tests.yml"
needs_shell = pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")


def text(name):
    return PAGES[name].read_text(encoding="utf-8")


def pattern(shown):
    return ".*".join(map(re.escape, shown.split("…")))


def examples(name):
    """A page's scripts, each with what it is shown to print."""
    return re.findall(r"```sh\n(.*?)```(?:\s+```text\n(.*?)```)?", text(name), re.DOTALL)


def check_example(script, shown, folder, **variables):
    environment = os.environ | {"LC_ALL": "C.UTF-8"} | variables
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    for line in shown.splitlines():
        assert re.search(pattern(line), done.stdout + done.stderr), (line, done.stdout, done.stderr)


@pytest.mark.heavy
@needs_shell
@pytest.mark.parametrize(
    "name", ["chat.md", "figures.md", "official-rates.md", "own-rates.md", "balances.md", "stdio.md"]
)
def test_a_pages_shell_examples_print_what_is_shown(web, tmp_path, name):
    assert examples(name)
    for script, shown in examples(name):
        check_example(script, shown, tmp_path)
        for chart in re.findall(r"--chart (\S+)", script):
            assert (tmp_path / chart).read_bytes().startswith(b"\x89PNG")


@pytest.mark.heavy
@needs_shell
def test_an_exchanges_year_runs_offline_but_for_the_treasurys_rate(tmp_path):
    for script, shown in examples("balances.md"):
        if "us-fbar" not in script:
            check_example(script, shown, tmp_path)


def euros(amount, code="USD", day="2024-03-05"):
    return at_ecb(amount, code, "EUR", day)


def dollar_fixings(first, count):
    return [Decimal(rate) for n in range(count) if (rate := ecb_rate("USD", first + timedelta(days=n)))]


def worked_figures():
    """What the guides show, by page, from the ECB's rates and the examples' own numbers."""
    march_4, march_5, march_6, easter = "2024-03-04", "2024-03-05", "2024-03-06", "2024-03-31"
    statement = euros(2500, day=march_4) - euros(315, day=march_6)
    expenses = euros(1250) + euros(12000, "JPY", "2024-03-16") - euros(89, "GBP", "2024-04-02")
    holdings = [at_ecb(*each, "USD", march_5) for each in ((1000, "EUR"), (30000, "CNY"), (250, "GBP"))]
    weight = rounded(product(holdings[0], 100, over=[sum(holdings)]), 4)
    pounds = euros(800, "GBP") - euros(300, "GBP", march_6)
    dollars = euros("382.50", day=march_6) - euros(1, day=march_6) - euros(1016) - euros(2)
    bitcoin, ether = Decimal(60000), Decimal(3000)
    held_ether = Decimal("10.10") * ether
    moved = rounded(product(10000, "0.95", over=[fixing("USD", march_5)]), 2)
    year, month = dollar_fixings(date(2024, 1, 1), 366), dollar_fixings(date(2023, 3, 1), 31)
    vat_rate = rounded(sum(month) / len(month), 4)
    yen_rate = rounded(product(over=[fixing("JPY", march_5)]), 5)
    return {
        "README.md": [f"{statement} EUR for 2 rows", f"Decimal('{at_ecb(1250, 'USD', 'CNY', march_5)}')"],
        "python.md": [
            f"Decimal('{euros(2185, day=easter)}')",
            f"1200 {euros(1000, day=easter) - euros(1000)} 0.00",
            f"Decimal('{rounded(product(100, over=['1.95583']), 2)}')",
        ],
        "hosts.md": [f"100 USD = {at_ecb(100, 'USD', 'JPY', march_5, 0)} JPY"],
        "chat.md": [
            f"30000 CNY = {holdings[1]} USD",
            f"{sum(holdings)} USD for 3",
            f"{holdings[0]} USD ({weight}%)",
            f"a loss of {1120 - holdings[0]}",
            f"average {twelve_digits(sum(year) / len(year))} over {len(year)} days",
            f"average {twelve_digits(sum(1 / rate for rate in year) / len(year))} over",
        ],
        "files.md": [
            f"{expenses} EUR for 3 rows",
            f"Partial: {euros(1000)} EUR",
            f"{statement} EUR for 2 rows",
            f"{statement + euros(1, day='2024-03-01')} EUR for 3 rows",
            f"{1000 - euros(1090) - euros('1.09')} EUR for 1 row",
        ],
        "statement-page.md": [f"{statement} EUR for 2 rows", f"{statement:,} EUR"],
        "readings.md": [f"500 GBP = {pounds} EUR; -636.50 USD = {dollars} EUR", f"{euros(1250)} EUR for 1 row"],
        "balances.md": [
            f"{held_ether - Decimal('0.2') * bitcoin} EUR for 4 rows",
            f"Peak: {held_ether + Decimal('0.5') * bitcoin} EUR",
            f"Last balance: {held_ether + Decimal('0.3') * bitcoin} EUR",
            f"Staking Rewards {Decimal('0.10') * ether} EUR",
        ],
        "figures.md": [f"1250 USD = {at_ecb(1250, 'USD', 'CNY', easter)} CNY", f"100 GBX = {euros(1, 'GBP')} EUR"],
        "official-rates.md": [
            f"100000 USD = {rounded(100000 / vat_rate, 2)} EUR",
            f"8800000 JPY = {rounded(8800000 * yen_rate, 2)} EUR",
            f"100 USD = {euros(100, day='2024-04-02')} EUR",
            f"5000 USD = {euros(5000, day='2024-02-29')} EUR",
            f"8800000 JPY = {euros(8800000, 'JPY')} EUR",
        ],
        "own-rates.md": [
            f"5000 DEAD = {euros(100)} EUR",
            f"{moved + euros(5000, 'GBP')} EUR for 2 holdings",
            f"{900 + euros(200, 'GBP')} EUR for 2 rows",
        ],
    }


def test_the_figures_that_the_pages_show_follow_from_arithmetic_of_our_own():
    assert [(name, each) for name, shown in worked_figures().items() for each in shown if each not in text(name)] == []


@pytest.fixture
def bank_csv(tmp_path):
    """The file of the statement page's guide."""
    (path := tmp_path / "bank.csv").write_text(re.search(r"```csv\n(.*?)```", text("statement-page.md"), re.DOTALL)[1])
    return path


@pytest.mark.anyio
async def test_the_statement_page_is_told_what_its_guide_shows(bank_csv):
    upload = {"quote": "EUR", "file_name": bank_csv.name, "content": base64.b64encode(bank_csv.read_bytes()).decode()}
    async with client_with_apps(create_server()) as client:
        (question,) = (await client.call_tool("value_from_page", upload)).meta["cambist/questions"]
        choice = question["choices"][0]
        answer = await client.call_tool("value_from_page", upload | choice["arguments"])
        with_workbook = await client.call_tool("value_from_page", upload | choice["arguments"] | {"workbook": "embed"})
    for shown in (question["question"], choice["meaning"], f"{Decimal(answer.structured_content['total']):,} EUR"):
        assert shown in text("statement-page.md")
    assert "bank-EUR.xlsx" in with_workbook.model_dump_json()


@pytest.mark.heavy
@needs_shell
def test_the_statement_pages_guide_has_a_command_that_does_the_same(bank_csv):
    ((script, shown),) = examples("statement-page.md")
    check_example(script, shown, bank_csv.parent)
    assert bank_csv.with_name("bank-EUR.xlsx").exists()


@pytest.mark.heavy
@needs_shell
def test_the_first_steps_with_a_host_print_what_is_shown(tmp_path):
    script, shown = examples("hosts.md")[0]
    folders = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "APPDATA"), str(tmp_path))
    check_example(script, shown, tmp_path, **folders)
    assert list(tmp_path.rglob("claude_desktop_config.json"))


@pytest.mark.heavy
@needs_shell
@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_the_first_steps_of_serving_a_team_print_what_is_shown():
    (start, _), *calls = examples("deployment.md")[:3]
    script = f"{start.replace('cambist serve', 'exec cambist serve').rstrip()} --port 0"
    with subprocess.Popen(["sh", "-ec", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            token = server.stdout.readline().strip()
            address = json.loads(server.stderr.readline())["url"].removesuffix("/mcp")
            for call in calls:
                check_example(*(each.replace("http://127.0.0.1:8000", address) for each in call), ROOT, TOKEN=token)
        finally:
            server.kill()


def test_the_list_in_the_closing_guide_is_the_sample_file():
    assert f"```csv\n{(ROOT / 'examples/books/march.csv').read_text('utf-8')}```" in text("closing.md")


@pytest.mark.parametrize("name", ["README.md", "python.md"])
def test_a_python_example_prints_what_is_shown(name):
    results = doctest.testfile(str(PAGES[name]), module_relative=False, encoding="utf-8")
    assert (results.failed, results.attempted > 0) == (0, True)


def test_the_run_command_prints_what_the_readmes_show(command):
    (line,) = {re.search(r"```sh\nuv run cambist (.*)", text(name))[1] for name in READMES}
    (shown,) = {re.search(r"`(1 USD = .*?)`", text(name))[1] for name in READMES}
    assert command(*line.split()).stdout.startswith(f"{shown}\nSources: ")


@pytest.mark.parametrize("name", READMES)
def test_a_readmes_first_screen_has_the_test_command_that_ci_runs_and_the_exchange(name):
    screen = "\n".join(text(name).splitlines()[:32])
    assert f"run: {re.search(r'uv run .*pytest.*', screen)[0]}\n" in WORKFLOW.read_text("utf-8")
    assert re.search(r"```console\n.*```", screen, re.DOTALL)


@pytest.mark.heavy
@needs_shell
def test_the_readmes_exchange_of_question_and_answer_is_real():
    (exchange,) = {re.search(r"```console\n(.*?)```", text(name), re.DOTALL)[1] for name in READMES}
    _, *steps = re.split(r"(?m)^\$ (?:uv run )?", exchange)
    assert len(steps) == 3
    for script, shown in (step.split("\n", 1) for step in steps):
        done = subprocess.run(["sh", "-c", f"{script} 2>&1"], cwd=ROOT, capture_output=True, encoding="utf-8")
        assert re.fullmatch(pattern(shown), done.stdout, re.DOTALL), done.stdout


@pytest.mark.heavy
@pytest.mark.parametrize("name", READMES)
def test_each_question_in_a_readme_is_answered(command, web, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for file in ("statement.csv", "invoices.csv"):
        Path(file).write_text("Date,Customer,Amount,Currency\n2024-03-05,Acme,10,USD\n")
    lines = re.findall(r"\| `cambist (?!call)([^`]*)` \|$", text(name), re.MULTILINE)
    assert len(lines) > 5
    for line in lines:
        done = command(*shlex.split(line))
        assert done.returncode == 0, (line, done.stderr)


def test_the_example_settings_load(home):
    home.mkdir()
    (home / "config.toml").write_text(re.search(r"```toml\n(.*?)```", text("settings.md"), re.DOTALL)[1])
    assert settings.load_settings().timezone == "Asia/Taipei"


def in_source(expression):
    return {name for path in (ROOT / "src").rglob("*.py") for name in re.findall(expression, path.read_text("utf-8"))}


def test_every_setting_is_in_the_manual():
    names = in_source(r'"(CAMBIST_[A-Z_]*[A-Z])"')
    manual = "".join(text(name) for name in PAGES if name != "CHANGELOG.md")
    assert len(names) > 15
    assert [name for name in sorted(names) if f"`{name}" not in manual] == []


def test_every_warning_and_error_has_a_row_with_what_happened_and_what_to_do():
    codes = in_source(r'Notice\(\s*"(\w+)"') | {error.code for error in errors.CambistError.__subclasses__()}
    rows = set(re.findall(r"(?m)^\| `(\w+)` \| [^|]+ \| [^|]+ \|$", text("warnings.md")))
    assert len(codes) > 60
    assert codes - rows == set()
    assert rows - in_source(r'"(\w+)"') == set()


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(name)):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
