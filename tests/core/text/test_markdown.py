"""Users' text stays text in a Markdown file, and ordinary formatting stays as it is."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from app.core.text.markdown import escaped_block
from app.core.text.markdown_inline import code_or_text, escaped_line, readable_line

RENDERERS = [MarkdownIt("commonmark"), MarkdownIt("commonmark").enable(["table", "strikethrough"])]
for renderer in RENDERERS:
    # Like many others, this renderer is to follow any link.
    renderer.validateLink = lambda url: True

IMAGE = "<img src=x>"
MARGINS = [" ", "  ", "   ", "    ", "\t", ">", "> ", "- ", "-", "-\t", "* ", "1. ", "2) ", "10.  ", "- [ ] ", "- " * 9]
BLOCKS = ["```", "````", "~~~", "```py", "```mermaid", "---", "===", "-", "## You", "#", "-|-", "|:-|", "$$", "%%", ""]
CHARACTERS = list('`\\| a*![]()":<>$%\xa0')
DELIMITERS = ["``", "```", "]("]
MARKUP = [IMAGE, f"`{IMAGE}`", f"`|{IMAGE}`", "`![a](b)`", "![a](b)", "![[a]]", "<!--", "<script>", "<?", "<1", "@a.b>"]
LINKS = ["[a]: b", "[a]", "[a](javascript:b)", "[a](javascript&colon;b)", "<javascript:b>", "http://a.b/", "www.a.b"]
INLINES = CHARACTERS + DELIMITERS + MARKUP + LINKS
LINE_ENDINGS = ["\n", "\n", "\n", "\n\n", "\r\n", "\r", "\u2028", "\x0c"]


def joined(pieces, max_size):
    return st.lists(pieces, max_size=max_size).map("".join)


margins = joined(st.sampled_from(MARGINS), max_size=3)
contents = st.sampled_from(BLOCKS) | joined(st.sampled_from(INLINES + BLOCKS), max_size=6)
lines = st.tuples(margins, contents, st.sampled_from(LINE_ENDINGS)).map("".join)
texts = joined(lines, max_size=10) | st.text()


def all_tokens(tokens):
    for token in tokens:
        yield token
        yield from all_tokens(token.children or [])


def assert_inert(renderer, document, headings):
    """Check that the document has exactly these headings, and nothing that loads, runs or hides anything."""
    definitions = {}
    tokens = list(all_tokens(renderer.parse(document, definitions)))
    assert not definitions
    found_headings = []
    for position, token in enumerate(tokens):
        assert token.type not in ("html_block", "html_inline", "image")
        if token.type == "heading_open":
            assert token.level == 0
            found_headings.append(tokens[position + 1].content)
        elif token.type == "link_open":
            assert not token.attrs["href"].lower().startswith("javascript:")
        elif token.type == "fence":
            assert not token.info.startswith("mermaid ")
            assert token.info != "mermaid"
    assert found_headings == headings


@settings(max_examples=1500, deadline=None, derandomize=True, database=None)
@given(texts, texts)
def test_no_text_becomes_live_or_changes_the_headings(first, second):
    document = f"## One\n\n{escaped_block(first)}\n\n## Two\n\n{escaped_block(second)}\n\n## Three\n"
    for renderer in RENDERERS:
        assert_inert(renderer, document, ["One", "Two", "Three"])


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(texts)
def test_an_escaped_line_renders_as_its_text(text):
    text = text.replace("\0", "")
    for renderer in RENDERERS:
        heading = renderer.parse(f"# {escaped_line(text)}")[1]
        assert {token.type for token in heading.children} <= {"text"}
        assert "".join(token.content for token in heading.children) == " ".join(text.split())


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(texts | joined(st.sampled_from(list("a>_%=\\ `[](")), max_size=12))
def test_a_readable_line_and_a_name_render_as_their_text(text):
    text = text.replace("\0", "")
    for written in (readable_line(text), code_or_text(text)):
        assert "%%" not in written
        assert "==" not in written
        for renderer in RENDERERS:
            heading = renderer.parse(f"# {written}")[1]
            assert {token.type for token in heading.children} <= {"text", "code_inline"}
            assert "".join(token.content for token in heading.children) == " ".join(text.split())


def test_a_readable_line_has_no_needless_backslash():
    assert readable_line("max_retries=3 cut errors by 40% -> done") == "max_retries=3 cut errors by 40% -> done"


@pytest.mark.parametrize(
    "text",
    [
        "Use **bold**, _italics_, `List<T>`, ``a ` b`` and `a | b` if a < b or a <= b. 100% of #tags stay.",
        "```html\n<img src=x>\n\n## Not a heading\n$$ %%\n\ttabbed\n```",
        "````md\n```py\nprint('<b>')\n```\n````",
        "~~~\n<b>\n~~~",
        "Indented:\n\n    if a<b:\n        # comment\n\n    $x",
        "- one\n  - two\n    1. `<three>`\n- [x] done\n\n---\n\n> quoted\n> > twice",
        "1. Run:\n   ```sh\n   echo $HOME <in\n\n   # comment\n   ```\n2. Done.",
        "- a\n  - b\n\n    ```\n    <b>\n    ```",
        "> ```c\n> #include <a.h>\n>\n> ```",
        "| a | b |\n|---|:-:|\n| `<T>` | `x \\| y` |",
        '[docs](https://example.invalid/a_(b)?c=d&e "Title"), [file](src/a.py:12), [here](#top) and a[0]: b',
        "运行`make`，见 https://example.invalid/ 和 `C:\\Saves\\`。",
    ],
)
def test_ordinary_formatting_is_left_as_it_is(text):
    assert escaped_block(text) == text


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("> - ## You", "> - \\## You"),
        ("- [ ] ## You", "- [ ] \\## You"),
        ("You\n---", "You\n\\---"),
        ("```\nopen", "```\nopen\n```"),
        ("- a\n  ```\n<b>\n  ```", "- a\n  ```\n  <b>\n  ```"),
        ("- ```\n  <b>\n  ```", "-\n  ```\n  <b>\n  ```"),
        ("*a `*<img src=x>`", "*a &#96;*&lt;img src=x>&#96;"),
        ("10. a\n    ```\n    <img src=x>\n    ```", "10. a\n```\n<img src=x>\n```"),
        ("$$\nx", "\\$\\$\nx"),
        ("%% hidden", "%\\% hidden"),
        ("![[note]] ^[a]", "!\\[\\[note]] ^\\[a]"),
        ("[^1]: hidden", "\\[^1]: hidden"),
        ("```dataviewjs\nrun()\n```", "```text dataviewjs\nrun()\n```"),
        ("[a](obsidian://open)", "[a]\\(obsidian://open)"),
        ("http://a.b/\\<b>", "http://a.b/&lt;b>"),
        ("http://a.b/`a <b>`", "http://a.b/ `a <b>`"),
    ],
)
def test_what_github_or_obsidian_would_act_on_is_escaped(text, written):
    assert escaped_block(text) == written


def seconds_for(text):
    start = time.process_time()
    escaped_block(text)
    return time.process_time() - start


@pytest.mark.parametrize(
    "piece",
    [
        "<a ",
        "`",
        "` ",
        "`a` ``",
        "\\",
        "> ",
        "- ",
        " ",
        "[",
        "](",
        "](a",
        "](a(",
        '](a "',
        "](a()",
        "```\n",
        "a\n",
        "|-\n",
    ],
)
def test_time_grows_in_step_with_the_length(piece):
    # Linear work takes a fraction of a second on this much text, and quadratic work takes minutes.
    text = piece * (200_000 // len(piece))
    assert seconds_for(f"{text}x") < 5
    assert seconds_for(f"a\n-|-\n`{text}x`") < 5
    assert seconds_for(f"`*` `{text}x`") < 5
