"""What the search page shows when a search finds nothing."""

from collections.abc import Callable

from app.core.errors import Problem
from app.core.i18n import _
from app.core.results import SearchResult
from app.views.widgets.buttons import Button
from app.views.widgets.panels import EmptyState

MAX_PROBLEMS_SHOWN = 2


class NoResults(EmptyState):
    """Says why nothing was found, and offers what may help."""

    def __init__(self, on_search_everywhere: Callable[[], None], on_unmute: Callable[[], None]) -> None:
        everywhere_button = Button(_("Search all workspaces"), on_click=on_search_everywhere)
        unmute_button = Button(_("Turn memory on"), on_click=on_unmute)
        super().__init__("magnifying-glass", "", "", everywhere_button, unmute_button)
        self._everywhere_button = everywhere_button
        self._unmute_button = unmute_button

    def explain(self, result: SearchResult, problems: list[Problem], in_one_workspace: bool) -> None:
        """Show the reason why `result` has no hits, with the `problems` that may have caused it."""
        self._everywhere_button.setVisible(in_one_workspace)
        self._unmute_button.setVisible(result.reason == "muted")
        if result.reason == "muted":
            self.show_message("bell-slash", _("This workspace is muted"), _("It takes part in no search."))
        elif result.reason == "inactive":
            text = _("Link one on the Brains page to record and search here.")
            self.show_message("link-break", _("No brain is linked"), text)
        else:
            paragraphs = problem_texts(problems)
            paragraphs.insert(0, _advice_text(result))
            self.show_message("magnifying-glass", _("Not found"), "\n\n".join(paragraphs))


def problem_texts(problems: list[Problem]) -> list[str]:
    """Return the first few problems, each with its remedy."""
    return [f"{problem.reason} {problem.remedy}" for problem in problems[:MAX_PROBLEMS_SHOWN]]


def _advice_text(result: SearchResult) -> str:
    if result.range and not result.words:
        return _("Nothing was said on these days.")
    return _("A deeper search found nothing either. Try other words, or a name, file or error from back then.")
