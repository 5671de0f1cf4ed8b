"""Prints the tables of docs/benchmarks.md: `python bench/run.py [recall] [speed] [wide] [report]`."""

import argparse
from functools import partial

from harness import RECALL_SETS, print_table, recall_score, scratch_homes
from report_table import print_report_table
from speed_table import print_speed_table
from wide_table import print_wide_table

# The figures of a recall set, by the names that the scorer gives them.
RECALL_COLUMNS = ("R@1", "R@5", "refused")


def print_recall_table() -> None:
    rows = []
    for name, path in RECALL_SETS.items():
        scores = recall_score.score(path)
        # As text, the scores keep their decimals in the table.
        cells = [str(scores.get(column, "–")) for column in RECALL_COLUMNS]
        rows.append([name, *cells])
    print_table(["Set", *RECALL_COLUMNS], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="by default, all")
    arguments = parser.parse_args()
    with scratch_homes() as new_home:
        printers = {
            "recall": print_recall_table,
            "speed": partial(print_speed_table, new_home),
            "wide": partial(print_wide_table, new_home),
            "report": partial(print_report_table, new_home),
        }
        for name in arguments.tables or printers:
            printers[name]()


if __name__ == "__main__":
    main()
