"""Mixed questions, pipelined to a spawned server while its sources fail at random."""

import queue
import threading
import traceback
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from random import Random
from subprocess import PIPE

import pytest
from faults.bad_moments import CLOCK_ERRORS, DOUBTED, SPIKES, spiked_live_prices, spoil_replies
from faults.oracle import DAY, OUTDATED_BY, Oracle
from faults.published import COIN_SOURCES
from faults.questions import draw, draw_again
from faults.size import SEED, sized
from faults.spawn import spawn
from sources.test_contract import KEYS
from standin import FAULTS, NOW, SOURCES
from transport.peer import STATELESS, line, read_frames, text_of, tool_call

pytestmark = pytest.mark.heavy

HOMES, ROUNDS, AT_ONCE = sized(quick=(1, 7, 30), full=(10, 25, 40))
_STEPS = [2, 45, 45, 200, 660, 660, 660, 3 * 3600, 7 * 3600]
_PATIENCE = 300


@contextmanager
def served(clock, env):
    """Gives a function that sends questions all at once, and returns their replies in the same order."""
    replies = queue.Queue()
    with (
        clock.with_name("stderr").open("w+") as log,
        spawn("clocked", clock, env=env, stdin=PIPE, stdout=PIPE, stderr=log) as server,
    ):
        reader = threading.Thread(target=lambda: [replies.put(reply) for _, reply in read_frames(server.stdout)])
        reader.start()

        def ask(questions):
            calls = [tool_call(question.tool, **question.arguments()) for question in questions]
            for call in calls:
                call["params"]["_meta"] = STATELESS
            server.stdin.write(b"".join(map(line, calls)))
            server.stdin.flush()
            by_id = {reply["id"]: reply for reply in (replies.get(timeout=_PATIENCE) for _ in calls)}
            assert sorted(by_id) == [call["id"] for call in calls]
            return [by_id[call["id"]] for call in calls]

        try:
            yield ask
            server.stdin.close()
            assert server.wait(_PATIENCE) == 0
        finally:
            server.kill()
            reader.join()
        assert replies.empty(), "a request got a second reply"
        log.seek(0)
        assert "Traceback" not in (logged := log.read()), logged[-3000:]


def set_clock(clock, instant):
    clock.with_name("next").write_text(str(instant))
    clock.with_name("next").replace(clock)


@contextmanager
def noting(faults, now, question, reply):
    """Gives the reply's answer, and files a failed judgement of it under its kind."""
    answer = reply["result"].get("structuredContent")
    try:
        yield answer
    except AssertionError as error:
        kind = f"{traceback.extract_tb(error.__traceback__)[-1].lineno} {str(error).partition(':')[0]}"
        case = f"{error}\nat {now}, {question.tool} {question.arguments()}\n{answer or text_of(reply)}"
        faults.setdefault(kind, []).append(case[:3000])


def leave_holes(random, world):
    """Things that were never published, to be told apart from failures."""
    for back in random.sample(range(2, 45), 4):
        world.fixings["cbc", "TWD", NOW.date() - timedelta(days=back)] = None
    for source in ("coinbase", "defillama", "binance"):
        first = int(NOW.timestamp()) - random.randrange(6 * DAY)
        world.holes[source] = (first, first + random.choice([1500, 6 * 3600, 2 * DAY]))


def break_sources(random, web):
    for source in SOURCES:
        chance, faults = random.choice([0, 0, 0, 0, 0.2, 0.5, 1]), random.sample([*FAULTS, "403", "404", "503"], 2)
        dice = Random(random.random())
        web.fail(source, lambda _, c=chance, f=faults, dice=dice: dice.choice(f) if dice.random() < c else None)
        web.world.age[source] = OUTDATED_BY * (source != "exchangerate-host" and random.random() < 0.1)


def live_pairs(answers):
    """By source, the pairs of coins whose live price is in these answers."""
    pairs = {}
    for _, answer in answers:
        for rate in (answer, *answer.get("holdings", ()), *answer.get("rates", ())):
            for leg in rate.get("legs", ()):
                if leg["kind"] == "live" and leg["source"] in COIN_SOURCES:
                    pairs.setdefault(leg["source"], set()).add((leg["base"], leg["quote"]))
    return pairs


class Books:
    """The figures of each settled question, as first given by any tool."""

    def __init__(self):
        self.first = {}
        self.repeats = 0

    def check(self, question, answer):
        if not question.parts:
            self._check(question, answer)
        elif not answer:
            for part in question.parts:
                self._check(part, None)
        else:
            for part, row in question.rows_of(answer):
                self._check(part, row | {"provisional": answer["provisional"]} if "value" in row else None)

    def _check(self, question, answer):
        # A looked-up name is kept for a day, and may then need a source that is down.
        if question.tool == "compare_rates" or (not answer and "ZORP" in question.coins):
            return
        key = replace(question, tool=None, amount=None)
        figures = {name: answer[name] for name in ("rate", "legs", "points") if answer and name in answer}
        if key in self.first:
            self.repeats += 1
            assert answer, "a past question that was answered now fails"
            # A file's row has a rate but no legs, so only what both answers have can differ.
            assert figures | self.first[key] == self.first[key] | figures, "a past question got other figures"
        elif figures and question.when.day and self._is_kept(answer):
            self.first[key] = figures

    def _is_kept(self, answer):
        # CoinGecko's figures go within a day of their fetch, which may have been for an earlier question.
        publishers = {each["source"] for each in answer.get("legs") or answer.get("sources") or [answer]}
        return not answer["provisional"] and answer.get("complete", True) and "coingecko" not in "".join(publishers)


@pytest.mark.parametrize("number", range(HOMES))
def test_every_question_gets_one_reply_which_is_right_or_a_coded_error(web, tmp_path, number):
    random, clock = Random(f"{SEED} {number}"), tmp_path / "clock"
    web.now = NOW + timedelta(hours=7 * number)
    leave_holes(random, web.world)
    counts, faults, books, asked, times = Counter(), {}, Books(), [], []
    clock.write_text(str(web.now))
    with served(clock, (KEYS if number % 2 == 0 else {}) | {"CAMBIST_TIMEOUT": "2"}) as ask:

        def ask_and_judge(questions):
            """Gives each question whose answer raised no doubt, with that answer."""
            undoubted = []
            for question, reply in zip(questions, ask(questions), strict=True):
                oracle = Oracle(web.world, question, web.now, times)
                with noting(faults, web.now, question, reply) as answer:
                    counts[f"{question.tool} answered" if answer else text_of(reply).partition(":")[0]] += 1
                    warnings = {each["code"] for each in answer["warnings"]} if answer else set()
                    counts.update(f"({code})" for code in warnings)
                    if not answer:
                        oracle.judge_error(text_of(reply))
                    elif warnings & DOUBTED:
                        continue
                    else:
                        oracle.judge(answer)
                        undoubted.append((question, answer))
                    books.check(question, answer)
            return undoubted

        for round_number in range(ROUNDS):
            web.now += timedelta(seconds=random.choice(_STEPS))
            times.append(int(web.now.timestamp()))
            break_sources(random, web)
            # A hole that comes twice is believed, so each home has one. It comes early, before all is stored.
            spoil_replies(random, web, "hole" if round_number == number % 2 else random.choice(["spikes", None]))
            if random.random() < 0.25:
                ahead = web.now + timedelta(seconds=random.choice(CLOCK_ERRORS))
                set_clock(clock, ahead)
                early = [draw(random, ahead) for _ in range(AT_ONCE // 2)]
                for question, reply in zip(early, ask(early), strict=True):
                    counts["asked under a wrong clock"] += 1
                    with noting(faults, web.now, question, reply) as answer:
                        Oracle(web.world, question, web.now, times).judge_final_legs(answer)
                asked += [question for question in early if question.has_begun(web.now)]
            set_clock(clock, web.now)
            for _ in range(AT_ONCE):
                if asked and random.random() < 0.3:
                    earlier = random.choice(asked[-random.choice([9, 999]) :])
                    asked.append(draw_again(random, web.now, earlier))
                else:
                    asked.append(draw(random, web.now))
            if quoted := live_pairs(answers := ask_and_judge(asked[-AT_ONCE:])):
                # Six seconds later, one source's live prices spike.
                web.now += timedelta(seconds=6)
                times.append(int(web.now.timestamp()))
                set_clock(clock, web.now)
                web.heal(source := random.choice(sorted(quoted)))
                again = [question for question, answer in answers if source in live_pairs([(question, answer)])]
                counts["asked during a live spike"] += len(again)
                with spiked_live_prices(web, source, quoted[source], random.choice(SPIKES)):
                    ask_and_judge(again)
    total = ROUNDS * AT_ONCE
    print(f"\n{total} questions, {books.repeats} repeats, {len(web.requests)} requests: {sorted(counts.items())}")
    if faults:
        pytest.fail("\n\n".join(f"{len(cases)} times: {cases[0]}" for cases in faults.values()), pytrace=False)
    assert sum(count for name, count in counts.items() if name.endswith("answered")) > total / 4
    assert counts["asked during a live spike"]
