"""The `recall` table of `run.py`: each set through MCP, by words alone and with the model."""

from harness import CODING_SETS, RECALL_SETS, print_table, recall_score

# The figures of a recall set, by the names that the scorer gives them.
COLUMNS = ("R@1", "R@5", "vague", "cross", "sure", "refused")


def print_recall_table() -> None:
    paths_by_name = {"coding": CODING_SETS} | {name: [path] for name, path in RECALL_SETS.items()}
    rows = []
    for name, paths in paths_by_name.items():
        for with_model in (False, True):
            scores = recall_score.score(*paths, meaning=with_model)
            # As text, the scores keep their decimals in the table.
            cells = [str(scores.get(column, "–")) for column in COLUMNS]
            rows.append([name, "with the model" if with_model else "words alone", *cells])
    print_table(["Set", "Search", *COLUMNS], rows)
