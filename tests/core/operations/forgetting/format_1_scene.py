"""The talk behind the files in fixtures/format-1-forgetting, which release c17470c wrote.

It also had the pin "Ship the quokka on Monday" with the tags quokka and release, and a raw archive. The files named
"after" were written after it forgot "quokka" and then "wombat burrow".
"""

from tests.core.operations.forgetting.scenes import START, reply_in_blocks
from tests.support import ClaudeLog

# That release missed the first value, and took the second for a secret.
MISSED_SECRET = "Zq3vLp0Xw7Rt"
HARMLESS = "27017:27017"
TEXT = f"JWT_KEY={MISSED_SECRET} and mongo -p {HARMLESS} for the quokka lives here"


def write_logs(machine):
    log = machine.session(id="told", start=START)
    log.user(TEXT, id="prompt")
    log.event("tool/call", callId="call", name="bash", arguments='{"command": "grep quokka notes"}')
    log.result("call", TEXT)
    log.assistant("Noted.", id="reply")

    log = machine.session(id="untouched", start=START + 1_000_000)
    log.user(f"JWT_KEY={MISSED_SECRET}\nmongo -p {HARMLESS}", id="prompt")

    log = ClaudeLog(machine, machine.workspace(), start=START + 2_000_000)
    log.add("user", "Where?")
    reply_in_blocks(log, "In the wombat", "burrow, with the Quokka.")
