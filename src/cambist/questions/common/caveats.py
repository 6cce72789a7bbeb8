"""What a reader might wrongly assume about a rate that is itself right."""

from collections.abc import Iterator, Sequence

from cambist.catalog.changeovers import RECUT
from cambist.model.legs import Leg, Notice
from cambist.questions.common.question import Question


def caveats(question: Question, legs: Sequence[Leg]) -> Iterator[Notice]:
    if any(leg.kind == "blend" for leg in legs):
        yield Notice("blend", "This uses Frankfurter's blend of central banks' rates, which is no official rate.")
    if question.moment.is_now and any(leg.kind in ("fixing", "blend") for leg in legs):
        yield Notice("daily_fixing", "The currency rate is a daily reference rate, not a live or a dealing one.")
    if not question.has_coin:
        yield from _yuan(legs)
    for code in (question.base.id, question.quote.id):
        if code in RECUT and legs:
            day, units = RECUT[code]
            unit = "old" if question.moment.day < day else "new"
            message = f"{code} kept its code when {units:,} old units became one on {day}. This day is in the {unit}"
            yield Notice("redenominated", f"{message} unit, but sources changed over late: check the magnitude.")


def _yuan(legs: Sequence[Leg]) -> Iterator[Notice]:
    sources = [leg.source for leg in legs if "CNY" in (leg.base, leg.quote)]
    if sources == ["ecb"]:
        what = "a cross of ECB rates" if len(legs) > 1 else "the ECB's reference rate"
    elif sources == ["frankfurter"]:
        what = "a blend of several banks' rates"
    else:
        return
    yield Notice("not_central_parity", f"This is {what}. For 人民币中间价, pass source=cfets.")
