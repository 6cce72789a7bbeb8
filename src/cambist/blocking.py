"""The questions as plain functions, for scripts and notebooks."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from inspect import signature
from typing import Concatenate, ParamSpec, TypeVar

from cambist.api import Cambist
from cambist.fairness.priority import is_alone
from cambist.model.arguments import parameters_of

P = ParamSpec("P")
T = TypeVar("T")


def ask(question: Callable[[Cambist], Awaitable[T]]) -> T:
    """Run one question on a new `Cambist`, and wait for its answer."""

    # The task does not return the answer: as it ends, asyncio takes the `repr` of its result, which may be huge.
    answers: list[T] = []

    async def run() -> None:
        is_alone.set(True)
        async with Cambist() as cambist:
            answers.append(await question(cambist))

    if _loop_is_running():
        # A notebook's loop is already running in this thread, and cannot be entered twice.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, run()).result()
    else:
        asyncio.run(run())
    return answers[0]


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _blocking(method: Callable[Concatenate[Cambist, P], Awaitable[T]]) -> Callable[P, T]:
    @wraps(method, assigned=("__name__", "__doc__"))
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        return ask(lambda cambist: method(cambist, *args, **kwargs))

    # help() and a notebook's completion should show each keyword, and not `self`.
    call.__dict__["__signature__"] = signature(method).replace(parameters=parameters_of(method)[1:])
    call.__qualname__ = call.__name__
    return call


price = _blocking(Cambist.price)
rate = _blocking(Cambist.rate)
convert = _blocking(Cambist.convert)
history = _blocking(Cambist.history)
rate_sheet = _blocking(Cambist.rate_sheet)
value_holdings = _blocking(Cambist.value_holdings)
value_file = _blocking(Cambist.value_file)
value_frame = _blocking(Cambist.value_frame)
exchange_gains = _blocking(Cambist.exchange_gains)
