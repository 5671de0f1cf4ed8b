"""Brings the Chinese catalogue in step with the source and compiles it. Lists what still needs translating."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import polib

ROOT = Path(__file__).resolve().parent.parent
CATALOGUE = ROOT / "resources/locale/zh_CN/LC_MESSAGES/memory-calendar.po"

# For each function that marks text for translation, the fields of a catalogue entry that its first arguments give.
FIELDS_BY_FUNCTION = {
    "_": ["msgid"],
    "N_": ["msgid"],
    "ngettext": ["msgid", "msgid_plural"],
    "pgettext": ["msgctxt", "msgid"],
}
# The start of a decorator that makes a function a command, such as `click.command(` or `tree.group(`.
COMMAND_DECORATOR = re.compile(r"\w+\.(?:command|group)\(")

# What identifies an entry: its context, if it has one, and its English text.
EntryKey = tuple[str | None, str]


def key_of(entry: polib.POEntry) -> EntryKey:
    return entry.msgctxt, entry.msgid


def source_entries() -> dict[EntryKey, polib.POEntry]:
    """Returns an untranslated entry for each text that the program shows."""
    entries = {}
    for path in sorted(ROOT.glob("app/**/*.py")):
        for entry in entries_in_file(path):
            key = key_of(entry)
            # Where a text is used both with and without a plural, the entry with the plural serves for both.
            if key not in entries or entry.msgid_plural:
                entries[key] = entry
    return entries


def entries_in_file(path: Path) -> Iterator[polib.POEntry]:
    is_cli_module = path.parent.name == "cli"
    module = ast.parse(path.read_text("utf-8"))
    for node in ast.walk(module):
        if fields := marked_fields(node):
            yield polib.POEntry(**fields)
        if is_cli_module:
            for text in help_texts(node):
                yield polib.POEntry(msgid=text)


def marked_fields(node: ast.AST) -> dict[str, str]:
    """Returns an entry's fields if the node marks a literal text, as `_("Copy")` does. Otherwise returns none."""
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        return {}
    field_names = FIELDS_BY_FUNCTION.get(node.func.id, [])
    arguments = node.args[: len(field_names)]
    literals = [argument.value for argument in arguments if isinstance(argument, ast.Constant)]
    if len(literals) < len(field_names):
        return {}
    return dict(zip(field_names, literals, strict=True))


def help_texts(node: ast.AST) -> list[str]:
    """Returns the paragraphs of a command's docstring, or an option's help.

    These are not marked in the source, because the command line translates them when it shows them.
    """
    if isinstance(node, ast.FunctionDef) and is_command(node):
        docstring = ast.get_docstring(node)
        return docstring.split("\n\n") if docstring else []
    if isinstance(node, ast.keyword) and node.arg == "help" and isinstance(node.value, ast.Constant):
        return [node.value.value]
    return []


def is_command(function: ast.FunctionDef) -> bool:
    return any(COMMAND_DECORATOR.match(ast.unparse(decorator)) for decorator in function.decorator_list)


def updated_catalogue() -> polib.POFile:
    """Returns a catalogue of exactly the source's texts, with the translations that exist so far. Saves nothing."""
    catalogue = polib.pofile(str(CATALOGUE), wrapwidth=0)
    translations = {key_of(entry): translation_of(entry) for entry in catalogue}
    entries = source_entries()
    for key, entry in entries.items():
        set_translation(entry, translations.get(key, ""))
    catalogue[:] = sorted(entries.values(), key=alphabetical_order)
    return catalogue


def translation_of(entry: polib.POEntry) -> str:
    return entry.msgstr or entry.msgstr_plural.get(0, "")


def set_translation(entry: polib.POEntry, translation: str) -> None:
    if entry.msgid_plural:
        # Chinese has one form for every count.
        entry.msgstr_plural = {0: translation}
    else:
        entry.msgstr = translation


def alphabetical_order(entry: polib.POEntry) -> tuple[str, str, str]:
    """Returns a sort key that ignores case, except to break a tie."""
    return entry.msgid.lower(), entry.msgid, entry.msgctxt or ""


def main() -> int:
    """Saves and compiles the catalogue. Returns the exit code, which is 1 while any text is untranslated."""
    catalogue = updated_catalogue()
    catalogue.save(newline="\n")
    catalogue.save_as_mofile(str(CATALOGUE.with_suffix(".mo")))
    untranslated = catalogue.untranslated_entries()
    for entry in untranslated:
        print(entry.msgid)
    return 1 if untranslated else 0


if __name__ == "__main__":
    sys.exit(main())
