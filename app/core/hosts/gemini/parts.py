"""The parts that make up a message in Google's API. Qwen Code, which descends from Gemini CLI, logs them too."""

from typing import Any

from msgspec import Struct

from app.core.hosts.asking import text_in

# The content of the files that a prompt names with "@" follows this line.
REFERENCED_FILES = "--- Content from referenced files ---"


class FunctionCall(Struct, gc=False):
    id: str | None = None
    name: str = ""
    args: Any = None


class FunctionResponse(Struct, gc=False):
    id: str | None = None
    name: str = ""
    response: Any = None

    def output(self) -> str:
        """Return the output and the error. A call that has failed may have both."""
        output = text_in(self.response, "output")
        error = text_in(self.response, "error")
        return output if error in output else "\n".join(filter(None, [output, error]))


class Part(Struct, rename="camel", gc=False):
    text: str | None = None
    thought: bool | None = None
    function_call: FunctionCall | None = None
    function_response: FunctionResponse | None = None


Content = str | Part | list[Part | str] | None


def parts_of(content: Content) -> list[Part]:
    if content is None:
        return []
    entries = content if isinstance(content, list) else [content]
    return [Part(entry) if isinstance(entry, str) else entry for entry in entries]


def texts_of(content: Content) -> list[str]:
    """Return the texts that are not reasoning."""
    return [part.text for part in parts_of(content) if part.text and not part.thought]


def thoughts_of(content: Content) -> list[str]:
    return [part.text for part in parts_of(content) if part.text and part.thought]


def typed_text(texts: list[str], injected_openings: tuple[str, ...]) -> str:
    """Join a prompt's texts, without those that the host has added."""
    typed = []
    for text in texts:
        before_files, heading, _files = text.partition(REFERENCED_FILES)
        if not before_files.lstrip().startswith(injected_openings):
            typed.append(before_files)
        if heading:
            break
    return "\n".join(typed).strip()
