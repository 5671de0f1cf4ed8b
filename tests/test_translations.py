import gettext
import io
import runpy
from pathlib import Path
from string import Formatter

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "scripts/translations.py"))


def placeholders(text):
    return {name for _text, name, _format, _conversion in Formatter().parse(text) if name is not None}


def test_everything_is_translated_and_compiled():
    catalogue = SCRIPT["updated_catalogue"]()
    assert [entry.msgid for entry in catalogue.untranslated_entries()] == []
    compiled = (catalogue.to_binary(), SCRIPT["CATALOGUE"].with_suffix(".mo").read_bytes())
    wanted, shipped = (gettext.GNUTranslations(io.BytesIO(data))._catalog for data in compiled)
    assert shipped == wanted, "run scripts/translations.py"


def test_translations_use_only_the_placeholders_of_their_source():
    for entry in SCRIPT["updated_catalogue"]():
        assert placeholders(entry.msgstr or entry.msgstr_plural.get(0, "")) <= placeholders(
            entry.msgid_plural or entry.msgid
        )
