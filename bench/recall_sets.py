"""The question sets that the judge is fitted on. Each is a list of workspaces, in the format of the recall sets."""

import json
import random
import tomllib
from pathlib import Path
from typing import Any

from harness import CODING_SETS, RECALL_SETS, homes

# `{workspace, sessions, questions}`. A question's `sessions` answer it, and are empty if nothing does.
Group = dict[str, Any]

QUESTIONS = Path(__file__).with_name("questions")
SESSIONS_IN_SMALL_WORKSPACE = 5
ABSENT_IN_SMALL_WORKSPACE = 4
# Any day will do for the invented sessions, because their questions name none.
INVENTED_START = "2025-03-03T10:00:00"


def coding() -> list[Group]:
    """The real coding sessions, with their own questions and those of `questions/coding.jsonl`."""
    lines = (QUESTIONS / "coding.jsonl").read_text(encoding="utf-8").splitlines()
    further_questions = [json.loads(line) for line in lines]
    groups = [group for path in CODING_SETS for group in homes.load_set(path)]
    for group in groups:
        group["questions"] += [asked for asked in further_questions if asked["workspace"] == group["workspace"]]
    return groups


def small(group: Group) -> list[Group]:
    """A workspace dealt out into workspaces of a few sessions each."""
    chance = random.Random(0)
    sessions = chance.sample(group["sessions"], len(group["sessions"]))
    absent = [question for question in group["questions"] if not question["sessions"]]
    parts = []
    for start in range(0, len(sessions), SESSIONS_IN_SMALL_WORKSPACE):
        own_sessions = sessions[start : start + SESSIONS_IN_SMALL_WORKSPACE]
        ids = {session["id"] for session in own_sessions}
        questions = [question for question in group["questions"] if ids.intersection(question["sessions"])]
        questions += chance.sample(absent, ABSENT_IN_SMALL_WORKSPACE)
        parts.append({"workspace": f"{group['workspace']}-{start}", "sessions": own_sessions, "questions": questions})
    return parts


def large(groups: list[Group]) -> Group:
    """The sessions and questions of all these workspaces in one, among the sessions of the other recall sets."""
    sessions = [session for group in groups for session in group["sessions"]]
    for path in RECALL_SETS.values():
        sessions += [session for group in homes.load_set(path) for session in group["sessions"]]
    questions = [question for group in groups for question in group["questions"]]
    return {"workspace": "large", "sessions": sessions, "questions": questions}


def first_days() -> list[Group]:
    """Invented workspaces of a few one-turn conversations."""
    groups = []
    for workspace in tomllib.loads((QUESTIONS / "first_days.toml").read_text(encoding="utf-8"))["workspaces"]:
        sessions = []
        questions = [{"text": text, "sessions": []} for text in workspace["absent"]]
        for number, session in enumerate(workspace["sessions"]):
            id = f"{workspace['name']}-{number}"
            prompt, reply = session["talk"]
            messages = [{"role": "user", "text": prompt}, {"role": "assistant", "text": reply}]
            sessions.append({"id": id, "start": INVENTED_START, "messages": messages})
            questions += [{"text": text, "sessions": [id]} for text in session["questions"]]
        groups.append({"workspace": workspace["name"], "sessions": sessions, "questions": questions})
    return groups
