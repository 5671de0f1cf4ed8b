"""Brings the Chinese catalogue in step with the source and compiles it. Lists what still needs translating."""

import ast
import re
import sys
from pathlib import Path

import polib

ROOT = Path(__file__).resolve().parent.parent
CATALOGUE = ROOT / "resources/locale/zh_CN/LC_MESSAGES/memory-calendar.po"
COMMAND = re.compile(r"\w+\.(?:command|group)\(")
FIELDS = {"_": ["msgid"], "N_": ["msgid"], "ngettext": ["msgid", "msgid_plural"], "pgettext": ["msgctxt", "msgid"]}


def source_entries() -> dict[tuple[str | None, str], polib.POEntry]:
    entries = {}
    for path in sorted(ROOT.glob("app/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and (names := FIELDS.get(getattr(node.func, "id", ""))):
                texts = [argument.value for argument in node.args[: len(names)] if isinstance(argument, ast.Constant)]
                if len(texts) == len(names):
                    entry = polib.POEntry(**dict(zip(names, texts, strict=True)))
                    if entry.msgid_plural or (entry.msgctxt, entry.msgid) not in entries:
                        entries[entry.msgctxt, entry.msgid] = entry
            for text in help_texts(node) if path.parent.name == "cli" else ():
                entries.setdefault((None, text), polib.POEntry(msgid=text))
    return entries


def help_texts(node: ast.AST) -> list[str]:
    """A command's docstring, or an option's help. They are translated when they are shown."""
    if isinstance(node, ast.FunctionDef) and any(COMMAND.match(ast.unparse(d)) for d in node.decorator_list):
        return docstring.split("\n\n") if (docstring := ast.get_docstring(node)) else []
    if isinstance(node, ast.keyword) and node.arg == "help" and isinstance(node.value, ast.Constant):
        return [node.value.value]
    return []


def updated_catalogue() -> polib.POFile:
    catalogue = polib.pofile(str(CATALOGUE), wrapwidth=0)
    known = {(entry.msgctxt, entry.msgid): entry.msgstr or entry.msgstr_plural.get(0, "") for entry in catalogue}
    entries = source_entries()
    for key, entry in entries.items():
        if entry.msgid_plural:
            entry.msgstr_plural = {0: known.get(key, "")}
        else:
            entry.msgstr = known.get(key, "")
    catalogue[:] = sorted(entries.values(), key=lambda entry: (entry.msgid.lower(), entry.msgid, entry.msgctxt or ""))
    return catalogue


if __name__ == "__main__":
    catalogue = updated_catalogue()
    catalogue.save(newline="\n")
    catalogue.save_as_mofile(str(CATALOGUE.with_suffix(".mo")))
    for entry in catalogue.untranslated_entries():
        print(entry.msgid)
    sys.exit(bool(catalogue.untranslated_entries()))
