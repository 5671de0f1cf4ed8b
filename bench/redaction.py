"""Measures redaction: secrets caught, harmless texts left whole, throughput, and time on hostile input.

    python -m bench.redaction [--megabytes 1] [MESSAGES.jsonl.gz ...]

The texts are those of the tests, in `tests/core/text/secrets`. Each file that is given has
a `{"sessions": [{"messages": [{"text"}]}]}` per line, and is measured for speed and for how much is changed.
"""

import argparse
import gzip
import json
import time

from app.core.text.secrets.redact import redact
from tests.core.text.secrets.hostile import HOSTILE, hostile_text
from tests.core.text.secrets.invented import SETS, examples, leaks

DRAWS_PER_TEMPLATE = 20
# A file is timed this many times, and the quickest counts.
TIMED_RUNS = 5


def report_set(name: str) -> None:
    secret_examples = examples(f"{name}_secrets.txt", DRAWS_PER_TEMPLATE)
    missed = [example.text for example in secret_examples if leaks(example, redact(example.text))]
    report_rate(f"{name}: secrets caught", failures=missed, total=len(secret_examples))

    harmless_examples = examples(f"{name}_harmless.txt", DRAWS_PER_TEMPLATE)
    changed = [example.text for example in harmless_examples if redact(example.text) != example.text]
    report_rate(f"{name}: harmless texts left whole", failures=changed, total=len(harmless_examples))


def report_rate(title: str, failures: list[str], total: int) -> None:
    passed = total - len(failures)
    print(f"{title}: {passed:,} of {total:,} ({passed / total:.2%}), from {total // DRAWS_PER_TEMPLATE} texts")
    for text in sorted(set(failures)):
        print(f"  {text!r}")


def cpu_seconds_to_redact(texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        redact(text)
    return time.process_time() - start


def megabytes_of(texts: list[str]) -> float:
    return sum(len(text.encode()) for text in texts) / 1e6


def report_file(path: str) -> None:
    texts = []
    with gzip.open(path) as lines:
        for line in lines:
            for session in json.loads(line)["sessions"]:
                texts += [message["text"] for message in session["messages"]]
    seconds = min(cpu_seconds_to_redact(texts) for _ in range(TIMED_RUNS))
    changed = sum(redact(text) != text for text in texts)
    print(f"{path}: {1000 * seconds / megabytes_of(texts):.0f} ms a megabyte, {changed} of {len(texts):,} changed")


def report_hostile_input(megabytes: float) -> None:
    """Times each hostile text at two sizes. If time is linear, a megabyte takes as long in both."""
    print(f"Hostile input, seconds a megabyte in texts of about {megabytes / 10:g} MB and {megabytes:g} MB:")
    length = int(megabytes * 1e6)
    for start, repeated in HOSTILE:
        short_rate = seconds_per_megabyte(hostile_text(start, repeated, length // 10))
        long_rate = seconds_per_megabyte(hostile_text(start, repeated, length))
        print(f"  {short_rate:6.2f} {long_rate:6.2f}  {start + repeated[:40]!r}")


def seconds_per_megabyte(text: str) -> float:
    return cpu_seconds_to_redact([text]) / megabytes_of([text])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("messages", nargs="*")
    parser.add_argument("--megabytes", type=float, default=1, help="size of each hostile text; 0 skips them")
    arguments = parser.parse_args()
    for name in SETS:
        report_set(name)
    for path in arguments.messages:
        report_file(path)
    if arguments.megabytes:
        report_hostile_input(arguments.megabytes)


if __name__ == "__main__":
    main()
