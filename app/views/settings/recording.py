"""The Recording section of the settings: which folders are left out, and how logs are read."""

from app.core.i18n import _
from app.core.settings import DEFAULT_CONTEXT_WINDOW
from app.views.common.forms import Group, Setting
from app.views.settings.entry_list import Entry, EntryList
from app.views.settings.section import Section
from app.views.widgets.layouts import Part


class RecordingSection(Section):
    """Four editable lists, under a banner that shows until the user has agreed to recording."""

    def build_parts(self) -> list[Part]:
        # Each list's editor, by the name of its field in the settings.
        self.lists: dict[str, EntryList] = {}
        return [self.not_recording_banner(), self._build_left_out_group(), self._build_logs_group()]

    def _build_left_out_group(self) -> Group:
        excluded = self._list_setting(
            "exclude",
            title=_("Excluded folders"),
            description=_("Never recorded, nor anything below them. What is stored already stays."),
            placeholder=_("A pattern, such as ~/clients/* or secret-*"),
        )
        skipped = self._list_setting(
            "skipped",
            title=_("Unticked workspaces"),
            description=_("Remove one from this list to record it after all."),
            placeholder=_("A workspace's folder"),
            can_browse=True,
        )
        return Group(_("Left out"), excluded, skipped)

    def _build_logs_group(self) -> Group:
        log_folders = self._list_setting(
            "log_folders",
            title=_("More log folders"),
            description=_("Read as well as the hosts' own folders, and laid out like one of them, such as ~/.claude."),
            placeholder=_("A folder"),
            can_browse=True,
        )
        template = _("For checkpoints, where a log does not say. Unknown models count as {tokens:,} tokens.")
        context_windows = self._list_setting(
            "context_windows",
            title=_("Context windows by model"),
            description=template.format(tokens=DEFAULT_CONTEXT_WINDOW),
            placeholder=_("A model, such as claude-opus-*"),
            value_name=_("Tokens"),
        )
        return Group(_("Logs"), self.disabled_in_demo(log_folders), context_windows)

    def _list_setting(
        self,
        field: str,
        *,
        title: str,
        description: str,
        placeholder: str,
        can_browse: bool = False,
        value_name: str = "",
    ) -> Setting:
        """Return a row that edits a field holding a list, or with `value_name` a dictionary of numbers."""
        editor = EntryList(
            self.page,
            option_key=field.replace("_", "-"),
            title=title,
            placeholder=placeholder,
            can_browse=can_browse,
            value_name=value_name,
        )
        self.lists[field] = editor
        self.bind(field, lambda value: editor.show_entries(_as_entries(value)))
        return Setting(title, description, below=editor)


def _as_entries(value: list[str] | dict[str, int]) -> list[Entry]:
    if isinstance(value, dict):
        return [Entry(text, f"{number:,}") for text, number in value.items()]
    return [Entry(text) for text in value]
