"""Plays random histories on the product and on `model.py`: nothing private appears, and nothing else is lost.

For a long run, set MEMORY_CALENDAR_HISTORIES to the number of histories. MEMORY_CALENDAR_SEED gives other ones.
A failure prints the steps that led to it.
"""

import os
import tempfile
from pathlib import Path

import hypothesis
from hypothesis import HealthCheck, Phase
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.promises import folders
from tests.promises.checks import check_everything
from tests.promises.commands import Commands
from tests.promises.folders import reuses_names
from tests.promises.projects import ProjectChanges
from tests.promises.world import World

HISTORIES = int(os.environ.get("MEMORY_CALENDAR_HISTORIES", "8"))
SEED = int(os.environ.get("MEMORY_CALENDAR_SEED", "0"))
STEPS = 40


class Histories(RuleBasedStateMachine):
    def __init__(self, folder, monkeypatch):
        super().__init__()
        self.world = World(folder, monkeypatch)
        self.projects = ProjectChanges(self.world)
        self.actions = self.projects.actions() + Commands(self.world).actions()

    @initialize(random=st.randoms(use_true_random=True))
    def begin(self, random):
        """Each history favours some actions, so that these meet each other often."""
        self.world.random = random
        self.weights = [random.choice([1, 1, 6]) for _action in self.actions]
        self.clock_change_rate = random.choice([0, 0.3])
        self.projects.create()
        self.projects.create()

    @rule()
    def step(self):
        """Perhaps change the clock, talk a little, do one other thing, and perhaps sync."""
        world = self.world
        if world.random.random() < self.clock_change_rate:
            self.projects.change_clock()
        for _remark in range(world.random.randrange(3)):
            world.talk()
        (action,) = world.random.choices(self.actions, self.weights)
        action()
        if world.random.random() < 0.2:
            world.sync()

    @invariant()
    def memory_agrees_with_the_model(self):
        """A check runs the program, so it follows only a step that ended with doing that."""
        if self.world.has_just_run:
            check_everything(self.world.machine, self.world.model)

    def teardown(self):
        folders.delete(self.world.folder)


@reuses_names
def test_nothing_private_appears_and_nothing_else_is_lost(tmp_path, monkeypatch):
    @hypothesis.seed(SEED)
    def new_history():
        return Histories(Path(tempfile.mkdtemp(dir=tmp_path)).resolve(), monkeypatch)

    settings = hypothesis.settings(
        max_examples=HISTORIES,
        stateful_step_count=STEPS,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(new_history, settings=settings)
