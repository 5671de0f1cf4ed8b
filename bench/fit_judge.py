"""Fits the judge's weights, and writes them to resources/judge.json: `python bench/fit_judge.py [--homes DIR]`.

It installs the model, and takes about ten minutes. The table that it prints is cross-validated: the questions of each
coding workspace are judged with weights that were fitted without them.
"""

import argparse
import json
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import recall_sets
from harness import RECALL_SETS, homes, print_table, product, product_folders, recall_score
from recall_sets import Group

from app.core.recall import judging
from app.core.recall.corpus import Corpus
from app.core.recall.pipeline import RETRIEVAL_DEPTH
from app.core.recall.question.parsing import understand
from app.core.recall.signals import Signals, measure
from app.core.recall.wordings import WordingRanker
from app.core.resources import resource
from app.core.search_options import SearchOptions
from app.core.store.store import Store
from app.core.store.workspaces import Workspace

# The threshold is set so that this share of the coding sets' answerable questions is found.
WANTED_SURE = {"words": 0.88, "meaning": 0.90}
# How strongly the weights are pulled toward zero.
RIDGE = 0.001
NEWTON_STEPS = 25


class QuestionSet(NamedTuple):
    name: str
    load: Callable[[], list[Group]]
    # How much each of its questions counts in the fit.
    weight: float


SETS = [
    QuestionSet("coding", recall_sets.coding, 1),
    # The same questions, so that the weights hold for memories of any size.
    QuestionSet(
        "coding, dealt out", lambda: [part for group in recall_sets.coding() for part in recall_sets.small(group)], 0.3
    ),
    QuestionSet("coding, among all sets", lambda: [recall_sets.large(recall_sets.coding())], 0.3),
    QuestionSet("first days", recall_sets.first_days, 2),
    QuestionSet("cmrc", lambda: homes.load_set(RECALL_SETS["cmrc"]), 0.05),
]


class Example(NamedTuple):
    """One question, as the judge sees it."""

    question_set: QuestionSet
    # The coding workspace that the question was written for, or "".
    origin: str
    is_answerable: bool
    # The verdict if it does not depend on the weights. Otherwise there are signals.
    verdict: bool | None
    signals: Signals | None


def prepare_home(home: Path, groups: list[Group]) -> None:
    if not home.exists():
        home.mkdir(parents=True)
        homes.write_set(groups, home)
        product.run(home, "sync")
    # With the model in place, this only embeds what is left.
    product.run(home, "meaning", "install", "--yes", HF_HOME=recall_score.MODEL_CACHE)


def examples_of(question_set: QuestionSet, home: Path, *, with_model: bool) -> list[Example]:
    origins = {asked["text"]: group["workspace"] for group in recall_sets.coding() for asked in group["questions"]}
    examples = []
    with Store(product_folders(home)) as store:
        workspaces = {workspace.path: workspace for workspace in store.registry.all()}
        for group in question_set.load():
            workspace = workspaces[str(homes.workspace(home, group["workspace"]))]
            for asked in group["questions"]:
                verdict, signals = observe(store, workspace, asked["text"], with_model=with_model)
                origin = origins.get(asked["text"], "")
                examples.append(Example(question_set, origin, bool(asked["sessions"]), verdict, signals))
    return examples


def observe(store: Store, workspace: Workspace, query: str, *, with_model: bool) -> tuple[bool | None, Signals | None]:
    corpus = Corpus(store, [workspace], SearchOptions())
    ranker = WordingRanker(corpus, preferred=None, by_meaning=with_model)
    ranking = ranker.rank(understand(query, store.clock.today()), max(RETRIEVAL_DEPTH.values()), guess_at_typos=True)
    if not judging.can_be_judged(ranking, ranker.rarity):
        return False, None
    verdict = True if judging.is_plain_match(ranking) else None
    return verdict, measure(ranking, ranker.rarity)


def fit(examples: list[Example], names: list[str], wanted_sure: float) -> judging.Weights:
    """Logistic regression by Newton's method, and then the threshold."""
    measured = [example for example in examples if example.signals]
    inputs = np.array([[1, *(getattr(example.signals, name) for name in names)] for example in measured])
    answerable = np.array([example.is_answerable for example in measured])
    counts = np.array([example.question_set.weight for example in measured])
    # The first input is constant, so its weight is not pulled.
    penalty = RIDGE * counts.sum() * np.diag(inputs.var(axis=0))
    coefficients = np.zeros(inputs.shape[1])
    for _step in range(NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-inputs @ coefficients))
        gradient = inputs.T @ (counts * (answerable - chances)) - penalty @ coefficients
        curvature = (inputs.T * counts * chances * (1 - chances)) @ inputs + penalty
        coefficients += np.linalg.solve(curvature, gradient)

    by_name = {name: round(float(value), 2) for name, value in zip(names, coefficients[1:], strict=True)}
    weights = judging.Weights(by_name, threshold=0)
    coding = [example for example in examples if example.question_set is SETS[0] and example.is_answerable]
    sums = [margin(example, weights) for example in coding]
    weights.threshold = round(float(np.quantile(sums, 1 - wanted_sure, method="lower")), 2)
    return weights


def margin(example: Example, weights: judging.Weights) -> float:
    """Above zero if the question is found."""
    if example.signals and example.verdict is None:
        return weights.margin(example.signals)
    return np.inf if example.verdict else -np.inf


def cross_validated_rows(examples: list[Example], names: list[str], wanted_sure: float) -> list[list[str]]:
    """The shares of "sure" and "refused" for each set."""
    weights_by_origin = {"": fit(examples, names, wanted_sure)}
    for origin in {example.origin for example in examples} - {""}:
        others = [example for example in examples if example.origin != origin]
        weights_by_origin[origin] = fit(others, names, wanted_sure)
    rows = []
    for question_set in SETS:
        found: dict[bool, list[bool]] = {True: [], False: []}
        for example in examples:
            if example.question_set is question_set:
                found[example.is_answerable].append(margin(example, weights_by_origin[example.origin]) > 0)
        rows.append([question_set.name, f"{np.mean(found[True]):.1%}", f"{1 - np.mean(found[False]):.1%}"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--homes", type=Path, help="keep the scratch homes here, and use them again")
    arguments = parser.parse_args()
    with ExitStack() as cleanup:
        root = arguments.homes or Path(cleanup.enter_context(TemporaryDirectory()))
        homes_by_set = {question_set: root.resolve() / str(number) for number, question_set in enumerate(SETS)}
        for question_set, home in homes_by_set.items():
            prepare_home(home, question_set.load())
        fitted = {}
        for mode, wanted_sure in WANTED_SURE.items():
            with_model = mode == "meaning"
            names = [name for name in Signals._fields if with_model or name != "similarity"]
            examples = []
            for question_set, home in homes_by_set.items():
                examples += examples_of(question_set, home, with_model=with_model)
            print_table([f"By {mode}", "sure", "refused"], cross_validated_rows(examples, names, wanted_sure))
            weights = fit(examples, names, wanted_sure)
            fitted[mode] = {"signals": weights.signals, "threshold": weights.threshold}
    resource("judge.json").write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
