"""A Python program that was written against release 3ba9ace keeps working. Additions pass; nothing else does."""

import inspect
import json
import subprocess
import sys
from dataclasses import fields, is_dataclass
from datetime import date, timedelta
from importlib import import_module
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
from released.interface import describe
from standin.banks import days

import cambist

RELEASED = json.loads(Path(__file__).with_name("interface.json").read_text())
ERROR_CODES = {
    "AmbiguousAsset": "ambiguous_asset",
    "AmbiguousDate": "ambiguous_date",
    "BadFile": "bad_file",
    "FutureDate": "future_date",
    "InvalidArgument": "invalid_argument",
    "NoRate": "no_rate",
    "NotAllowed": "not_allowed",
    "SourceUnavailable": "source_unavailable",
    "TooLarge": "too_large",
    "UnknownAsset": "unknown_asset",
}


def positional(parameters):
    """Up to the star, and with it if it takes further arguments."""
    star = next((index for index, each in enumerate(parameters) if each.startswith("*")), len(parameters))
    return parameters[:star] + [each for each in parameters[star:] if each.startswith("*") and each[1:].isidentifier()]


def accepts_every_call(old, new):
    """Whether `new` has each parameter of `old`, in its place and with its default, and requires no other."""
    in_place = positional(new)[: len(positional(old))] == positional(old)
    added = set(new) - set(old)
    return in_place and set(old) - {"*"} <= set(new) and all("=" in each or "*" in each for each in added)


def test_no_released_name_is_gone():
    assert RELEASED.keys() - describe().keys() == set()


def test_every_released_call_is_still_accepted():
    now = describe()
    broken = [name for name, old in RELEASED.items() if old and not accepts_every_call(old, now.get(name) or [])]
    assert {name: now.get(name) for name in broken} == {}


@pytest.mark.parametrize(
    ("new", "accepted"),
    [
        ("a b=1 * c=2 d=3", True),
        ("a b=1 e=0 * c=2 d=3", True),
        ("a b=1 * d=3 e=0 c=2", True),
        ("a b=1 c=2 d=3", True),
        ("a e=0 b=1 * c=2 d=3", False),
        ("a * b=1 c=2 d=3", False),
        ("z b=1 * c=2 d=3", False),
        ("a b=9 * c=2 d=3", False),
        ("a b=1 * c=2", False),
        ("a b=1 * c=2 d=3 e", False),
    ],
)
def test_the_check_passes_additions_and_fails_every_other_change(new, accepted):
    assert accepts_every_call(["a", "b=1", "*", "c=2", "d=3"], new.split()) is accepted


def result_types(annotation):
    """The dataclasses that an annotation names, and those of their fields."""
    if is_dataclass(annotation):
        return {annotation}.union(*(result_types(field.type) for field in fields(annotation)))
    return set().union(*map(result_types, get_args(annotation)))


def test_every_type_that_a_question_returns_is_exported():
    exported = {name: getattr(cambist, name) for name in cambist.__all__}
    received = set()
    for name, method in inspect.getmembers(cambist.Cambist, inspect.iscoroutinefunction):
        if not name.startswith("_"):
            # Only the result's annotation: a parameter's may name what is imported for type checkers alone.
            result = type("Result", (), {"__annotations__": {"type": method.__annotations__["return"]}})
            received |= result_types(get_type_hints(result, {}, exported)["type"])
    assert {cambist.Comparison, cambist.Leg} <= received
    assert received - set(exported.values()) == set()


def test_importing_the_package_loads_only_its_errors():
    script = "import cambist, sys; print(*sorted(name for name in sys.modules if name.startswith('cambist')))"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert loaded.split() == ["cambist", "cambist.model", "cambist.model.errors"]


@pytest.mark.parametrize(("name", "code"), ERROR_CODES.items())
def test_an_error_keeps_its_code_and_the_module_that_the_manual_gave(name, code):
    errors = import_module("cambist.model.errors")
    assert getattr(errors, name) is getattr(cambist, name)
    error = getattr(errors, name)("Try again.")
    assert isinstance(error, errors.CambistError)
    assert (error.code, error.message, str(error)) == (code, "Try again.", f"{code}: Try again.")


PLUG_IN = """
from datetime import date, timedelta
from cambist.sources import CurrencySource, Fixing

class Quarterly(CurrencySource):
    name, title, url, pivot = "quarterly", "Quarterly", "https://quarterly.example", "EUR"

    def window(self, day, today):
        return day - timedelta(days=40), day + timedelta(days=41)

    def span(self, first, last, today):
        return first - timedelta(days=20), last + timedelta(days=21)

    async def fixings(self, http, base, quote, start, end):
        rows = await http.json("/rates", {"from": str(start), "to": str(end)})
        return [Fixing(date.fromisoformat(day), base, quote, rate) for day, rate in rows]
"""


@pytest.fixture
def ranges_asked(web, tmp_path, monkeypatch):
    """Installs a source with its own `window` and `span`, and collects the ranges that it is asked for."""
    (tmp_path / "quarterly.py").write_text(PLUG_IN)
    (metadata := tmp_path / "quarterly-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: quarterly\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[cambist.sources]\nquarterly = quarterly:Quarterly\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("CAMBIST_URLS__QUARTERLY", f"{web.url}/quarterly")
    asked = []

    def rates(request):
        asked.append((date.fromisoformat(request.query["from"]), date.fromisoformat(request.query["to"])))
        return [[str(day), f"1.{day:%m%d}"] for day in days(*asked[-1]) if day.weekday() < 5]

    web.handlers["quarterly"] = rates
    return asked


@pytest.mark.anyio
async def test_a_plug_ins_window_says_what_is_fetched_for_one_day(ranges_asked, start):
    day = date(2024, 3, 5)
    assert str((await start().rate("EUR", "USD", on=day, source="quarterly")).rate) == "1.0305"
    assert ranges_asked == [(day - timedelta(days=40), day + timedelta(days=41))]


@pytest.mark.anyio
async def test_a_plug_ins_span_says_what_is_fetched_for_a_period(ranges_asked, start):
    first, last = date(2024, 3, 4), date(2024, 3, 8)
    history = await start().history("EUR", "USD", start=first, end=last, source="quarterly")
    assert [str(point.rate) for point in history.points] == ["1.0304", "1.0305", "1.0306", "1.0307", "1.0308"]
    assert ranges_asked == [(first - timedelta(days=20), last + timedelta(days=21))]
