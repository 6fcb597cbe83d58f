"""The thread that runs a world for whoever watches."""

import time

import pytest

import calab
from calab import World
from calab.lab.runner import UNLIMITED, Runner
from calab.lab.timeline import Timeline


class Watched(Runner):
    def __init__(self, world):
        self.failures, self.bad_looks, self.seen = [], [], {}
        super().__init__(world, self.failures.append, self.bad_looks.append)

    def until(self, condition):
        deadline = time.monotonic() + 60
        while self.seen.update(self.collect()) or not condition():
            assert time.monotonic() < deadline
            time.sleep(0.001)

    def generation(self):
        return self.submit(lambda timeline: timeline.world.generation).result(60)


@pytest.fixture
def start():
    runners = []
    yield lambda world: runners.append(Watched(world)) or runners[-1]
    for runner in runners:
        runner.close()


def test_jobs_are_done_in_order_and_one_that_fails_spoils_nothing(start):
    runner = start(World("life", (8, 8)))
    futures = [runner.submit(job) for job in (Timeline.step, lambda timeline: 1 / 0, Timeline.step)]
    assert runner.generation() == 2 and isinstance(futures[1].exception(), ZeroDivisionError) and not runner.failures


def test_probes_see_whole_generations_and_a_pause_holds(start):
    runner, twin = start(World("sublime", (16, 16))), World("sublime", (16, 16))
    runner.watch("state", lambda world: (world.generation, world.digest))
    runner.speed = UNLIMITED
    runner.until(lambda: runner.seen.get("state", [0])[0] > 100)
    runner.speed = 0
    paused = runner.generation()
    runner.until(lambda: runner.seen["state"][0] == paused)
    twin.step(paused)
    assert runner.seen["state"][1] == twin.digest and runner.generation() == paused


def test_a_failed_step_pauses_it_once(start):
    runner = start(World(calab.per_grid(lambda cells, generation: cells + 0 * (1 // (generation - 5))), (4, 4)))
    runner.speed = UNLIMITED
    runner.until(lambda: runner.failures)
    assert (runner.generation(), runner.speed, len(runner.failures)) == (5, 0, 1)


def test_a_probe_that_fails_is_reported_once_and_the_others_go_on(start):
    runner, tries = start(World("life", (8, 8))), []
    runner.watch("bad", lambda world: tries.append(0) or 1 / 0)
    runner.watch("good", lambda world: world.generation)
    runner.speed = 1000
    runner.until(lambda: len(tries) > 2)
    assert len(runner.bad_looks) == 1 and not runner.failures and runner.speed == 1000 and runner.seen["good"] > 2


def test_probes_may_come_and_go_while_it_runs(start):
    runner = start(World("life", (8, 8)))
    runner.speed = UNLIMITED
    for number in range(3000):
        runner.watch(str(number % 50), lambda world: time.sleep(0))
    runner.until(lambda: len(runner.seen) == 50)
    assert not runner.failures


def test_closing_lets_a_save_finish():
    runner = Watched(World("life"))
    runner.submit(lambda timeline: time.sleep(0.05) or timeline.world.save("w.calab"))
    runner.close()
    assert calab.load("w.calab").digest == World("life").digest
