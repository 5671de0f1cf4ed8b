"""Prints the tables of docs/benchmarks.md: `python bench/run.py [recall] [speed] [meaning] [wide] [report]`."""

import argparse
from functools import partial

from harness import scratch_homes
from meaning_table import print_meaning_table
from recall_table import print_recall_table
from report_table import print_report_table
from speed_table import print_speed_table
from wide_table import print_wide_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="by default, all")
    arguments = parser.parse_args()
    with scratch_homes() as new_home:
        printers = {
            "recall": print_recall_table,
            "speed": partial(print_speed_table, new_home),
            "meaning": partial(print_meaning_table, new_home),
            "wide": partial(print_wide_table, new_home),
            "report": partial(print_report_table, new_home),
        }
        for name in arguments.tables or printers:
            printers[name]()


if __name__ == "__main__":
    main()
