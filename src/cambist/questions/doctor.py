"""`cambist doctor`: the store, the proxy and each source, tried for real."""

import asyncio

from cambist.model.directory import Check, Checkup
from cambist.model.errors import InvalidArgument
from cambist.pricing.probe import probe
from cambist.questions.common.services import Services
from cambist.questions.sources import all_names, use_of
from cambist.settings import url_variable
from cambist.sources.ecb_files import installed_history
from cambist.sources.failures import Blocked, NotAsked, NotPublished, SourceFailure
from cambist.sources.proxies import configured_proxies, proxy_problem, without_password


async def answer_checkup(services: Services) -> Checkup:
    """Run every check."""
    local = (await _store(services), _history(), await _proxy(services))
    sources = await asyncio.gather(*(_source(services, name) for name in all_names(services)))
    return Checkup(checks=(*local, *sources))


async def _store(services: Services) -> Check:
    database = services.store.database
    if (problem := await database.verify() or await services.store.tables_database.verify()) is None:
        detail = f"{database.place}, format {database.layout.version}"
        return Check(name="store", kind="local", status="ok", detail=detail)
    if services.settings.database_url:
        own = "database"
        fix = "Start PostgreSQL, or correct CAMBIST_DATABASE_URL. Its user must be able to create and change tables."
    else:
        own = "CAMBIST_HOME"
        fix = "Make the folder writable, free some space, move a damaged file away, or set CAMBIST_HOME elsewhere."
    if "newer Cambist" in problem:
        fix = f"Upgrade Cambist, or give this version its own {own}."
    return Check(name="store", kind="local", status="failed", detail=problem, fix=fix)


def _history() -> Check:
    history = installed_history()
    return Check(
        name="history", kind="local", status="ok", detail=f"ECB rates from {history.first_day} to {history.last_day}"
    )


async def _proxy(services: Services) -> Check:
    if not (proxies := configured_proxies()):
        return Check(name="proxy", kind="local", status="ok", detail="none is set in the environment")
    shown = ", ".join(f"{name}={without_password(url)}" for name, url in proxies.items())
    if services.settings.offline:
        return Check(name="proxy", kind="local", status="skipped", detail=shown)
    if problem := await proxy_problem(proxies.values(), services.settings.timeout):
        fix = "Start the proxy, or correct the variable, as in http://127.0.0.1:7890 or socks5://127.0.0.1:1080."
        return Check(name="proxy", kind="local", status="failed", detail=f"{shown}: {problem}", fix=fix)
    return Check(name="proxy", kind="local", status="ok", detail=f"{shown} accepts connections")


async def _source(services: Services, name: str) -> Check:
    if use_of(services, name) == "off":
        return Check(name=name, status="skipped", detail="is left out of CAMBIST_SOURCES")
    try:
        source = services.registry.tiers(name)[0]
    except InvalidArgument as error:
        return Check(name=name, status="failed", detail=error.message)
    try:
        services.gateway.check_usable(source)
    except NotAsked as reason:
        return Check(name=name, status="skipped", detail=str(reason))
    try:
        return Check(name=name, status="ok", detail=await probe(services.gateway, services.clock(), source))
    except (SourceFailure, NotPublished) as failure:
        return Check(name=name, status="failed", detail=str(failure), fix=_fix(services, name, failure))


def _fix(services: Services, name: str, failure: Exception) -> str:
    if isinstance(failure, Blocked):
        return failure.fix
    if services.settings.url_for(name):
        return f"Check the mirror in {url_variable(name)}."
    return "Check the network and the clock, set HTTPS_PROXY, or leave it out of CAMBIST_SOURCES."
