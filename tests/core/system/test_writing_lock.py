"""The queue for the writing lock. Threads stand in for processes, each with a lock object of its own."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.core.system import writing_lock
from app.core.system.locks import Busy
from app.core.system.writing_lock import PATIENTLY, Wait, WritingLock

LONG_SECONDS = 120


@pytest.fixture(autouse=True)
def slow_machine(monkeypatch):
    """No waiter loses its place because the machine did not run it for a while."""
    monkeypatch.setattr(writing_lock, "ABANDONED_SECONDS", LONG_SECONDS)


class Waiters:
    """Queues waiters one after another, and notes the order in which they get the lock."""

    def __init__(self, folder, pool):
        self._folder = folder
        self._pool = pool
        self._jobs = []
        self._order = []

    def add(self, name, wait=PATIENTLY, lock=None):
        observer = WritingLock(self._folder)
        count = observer.waiter_count()
        job = self._pool.submit(self._take_turn, lock or WritingLock(self._folder), name, wait)
        self._jobs.append(job)
        while observer.waiter_count() == count and not job.done():
            time.sleep(0.005)

    def order(self):
        for job in self._jobs:
            job.result(LONG_SECONDS)
        return self._order

    def _take_turn(self, lock, name, wait):
        with lock.held(wait):
            self._order.append(name)


@pytest.fixture
def waiters(tmp_path):
    with ThreadPoolExecutor(10) as pool:
        yield Waiters(tmp_path, pool)


def test_waiters_get_the_lock_in_the_order_in_which_they_came(tmp_path, waiters):
    with WritingLock(tmp_path).held():
        for number in range(8):
            waiters.add(number)
    assert waiters.order() == list(range(8))


def test_a_holder_that_gives_way_goes_to_the_end_of_the_queue(tmp_path, waiters, monkeypatch):
    monkeypatch.setattr(writing_lock, "TURN_SECONDS", 0)
    holder = WritingLock(tmp_path)
    with holder.held():
        assert not holder.should_give_way()
        waiters.add("first")
        waiters.add("second")
        assert holder.should_give_way()
    with holder.held():
        assert waiters.order() == ["first", "second"]


def test_an_urgent_waiter_goes_first(tmp_path, waiters):
    with WritingLock(tmp_path).held():
        waiters.add("import")
        waiters.add("agent", Wait(is_urgent=True))
    assert waiters.order() == ["agent", "import"]


def test_a_waiter_that_ran_out_of_time_gets_its_place_back(tmp_path, waiters):
    server = WritingLock(tmp_path)
    with WritingLock(tmp_path).held():
        with pytest.raises(Busy), server.held(Wait(limit=0.05)):
            pass
        waiters.add("import")
        waiters.add("server", lock=server)
    assert waiters.order() == ["server", "import"]


def test_a_waiter_gives_up_on_a_holder_that_makes_no_progress(tmp_path):
    with WritingLock(tmp_path).held(), pytest.raises(Busy), WritingLock(tmp_path).held(Wait(patience=0.05)):
        pass
    assert WritingLock(tmp_path).waiter_count() == 0


class ClockWithProgress:
    """A clock that moves a second at each of a waiter's pauses, in which the holder makes progress."""

    def __init__(self, holder):
        self._holder = holder
        self.seconds = 0

    def sleep(self, _seconds):
        self.seconds += 1
        self._holder.note_progress()

    def monotonic(self):
        return self.seconds

    def monotonic_ns(self):
        return self.seconds * 10**9

    def time(self):
        return 1_700_000_000 + self.seconds


def test_a_waiter_outlasts_its_patience_while_the_holder_makes_progress(tmp_path, monkeypatch):
    holder = WritingLock(tmp_path)
    clock = ClockWithProgress(holder)
    monkeypatch.setattr(writing_lock, "time", clock)
    with holder.held(), pytest.raises(Busy), WritingLock(tmp_path).held(Wait(limit=100, patience=5)):
        pass
    assert clock.seconds == 100


def test_the_ticket_of_a_killed_waiter_is_passed_over(tmp_path):
    ticket = tmp_path / "writing.queue" / "0-0"
    ticket.parent.mkdir()
    ticket.touch()
    os.utime(ticket, (0, 0))
    with WritingLock(tmp_path).held(Wait(limit=0)):
        assert not ticket.exists()


def test_writers_stay_apart_when_no_ticket_can_be_written(tmp_path):
    (tmp_path / "writing.queue").touch()
    inside = threading.Lock()

    def write(_number):
        with WritingLock(tmp_path).held():
            assert inside.acquire(blocking=False)
            time.sleep(0.01)
            inside.release()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(8)))
