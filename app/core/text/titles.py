"""Tells a title that says what a conversation is about from one that does not, and makes titles from messages.

A wrapper is an XML-like tag that a host puts around part of a prompt, such as `<user_query>`. A passage here is a
stretch of prose between wrappers, headings and code.
"""

import re
from collections.abc import Iterator

from app.core.text.tags import TITLE_CHARS, one_line
from app.core.text.vocabulary import FUNCTION_CHARACTERS, FUNCTION_WORDS

# A title is looked for in this many of a message's first blocks: wrappers, headings, code and paragraphs.
_MAX_BLOCKS = 40
# How much of a passage is examined.
_MAX_PASSAGE_CHARS = 500

# Words that agree, refuse, greet, thank, ask to go on or say that work is done.
_REPLY_WORDS = frozenset(
    [
        "yes",
        "yeah",
        "yep",
        "yup",
        "y",
        "no",
        "nope",
        "n",
        "ok",
        "okay",
        "sure",
        "alright",
        "lgtm",
        "agreed",
        "continue",
        "proceed",
        "retry",
        "ahead",
        "hi",
        "hello",
        "hey",
        "thanks",
        "thank",
        "thx",
        "done",
        "committed",
        "commited",
        "pushed",
        "finished",
        "好",
        "好的",
        "是",
        "是的",
        "对",
        "對",
        "对的",
        "嗯",
        "行",
        "可以",
        "不用",
        "不要",
        "继续",
        "繼續",
        "接着",
        "收到",
        "同意",
        "没问题",
        "你好",
        "您好",
        "在吗",
        "哈喽",
        "嗨",
        "谢谢",
        "謝謝",
        "已提交",
        "已推送",
        "已完成",
        "搞定",
    ]
)
# Words that pad such replies, or that take a reply's place. Alone, each could be a name that a person chose.
_PADDING_WORDS = frozenset(
    [
        "please",
        "pls",
        "go",
        "going",
        "keep",
        "carry",
        "let",
        "lets",
        "try",
        "next",
        "resume",
        "start",
        "commit",
        "push",
        "merged",
        "fixed",
        "completed",
        "changes",
        "everything",
        "successfully",
        "good",
        "great",
        "fine",
        "nice",
        "cool",
        "perfect",
        "right",
        "correct",
        "sounds",
        "looks",
        "got",
        "approve",
        "approved",
        "confirm",
        "confirmed",
        "left",
        "work",
        "working",
        "morning",
        "afternoon",
        "evening",
        "lot",
        "much",
        "one",
        "option",
        "ll",
        "ve",
        "task",
        "tasks",
        "previous",
        "last",
        "earlier",
        "remaining",
        "rest",
        "step",
        "retrying",
        "trying",
        "continuing",
        "proceeding",
        "resuming",
        "picking",
        "pick",
        "committing",
        "pushing",
        "moment",
        "still",
        "broken",
        "failing",
        "fails",
        "failed",
        "wrong",
        "same",
        "works",
        "worked",
        "doesn",
        "didn",
        "isn",
        "understood",
        "certainly",
        "请",
        "請",
        "做",
        "干",
        "来",
        "去",
        "不",
        "哦",
        "噢",
        "啦",
        "哈",
        "样",
        "这样",
        "一下",
        "一次",
        "再",
        "试",
        "重试",
        "开始",
        "执行",
        "确认",
        "确定",
        "下一步",
        "工作",
        "任务",
        "刚才",
        "完成",
        "选",
        "已",
        "已经",
        "并",
        "提交",
        "推送",
        "代码",
        "改动",
        "上次",
        "上回",
        "之前",
        "前面",
        "剩下",
        "往下",
        "接下来",
        "马上",
        "稍等",
        "明白",
        "帮我",
        "还是",
        "仍然",
        "依然",
        "报错",
        "失败",
        "一样",
        "不行",
        "不对",
    ]
)
_QUESTION_WORDS = ("what", "where", "when", "which", "who", "why", "how")
# Words that say nothing about a topic.
_EMPTY_WORDS = _REPLY_WORDS | _PADDING_WORDS | FUNCTION_WORDS | FUNCTION_CHARACTERS
_CHINESE_WORDS = sorted((word for word in _EMPTY_WORDS if not word.isascii()), key=len, reverse=True)
# One of the Chinese words above, an ASCII word, or any other letter.
_WORD = re.compile("|".join(_CHINESE_WORDS) + r"|[a-z0-9]+|[^\W_]")
# A commit's short id, as in "Committed as 7c41e9a."
_COMMIT_ID = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,10}")

# A title that a host gives to any new session, such as "New chat 3".
_DEFAULT_TITLE = re.compile(
    r"""
    [(\[]?
    (?: (?: new | untitled | unnamed | empty | default | child | nouveau | nouvelle | neuer | nuev[oa] | nov[oa] )
        [ ] (?: chat | session | conversation | thread | task | topic | agent | composer )
      | untitled | unnamed | no [ ] (?: title | prompt | content )
      | (?: chat | session | conversation ) (?= \W+ \d{4}-\d\d-\d\d )  # only if a date follows
      | (?: 新 [的建]? | 未命名的? | 默认 | 空白? ) (?: [对對会會][话話] | 聊天 | 交[谈談] | 任[务務] | [话話][题題] )
      | 未命名 | [无無][标標][题題] | 新しいチャット | новый [ ] чат
      | [0-9a-f]{8} (?: -[0-9a-f]{4} ){3} -[0-9a-f]{12}                # the session's id
    )
    (?: [\W\d_年月日] | (?<=\d) [TZ] | [AP]M | fork )*                 # a number or a date
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A text that is only a slash command, an @mention, a path or a URL.
_COMMAND_OR_PATH = re.compile(
    r"""
    (?! .* (?: [A-Za-z0-9][^ -~]{2} [^/\\.]* $ | [，。？！：] ) )  # Chinese follows a path without a space
    (?: ["'`]? (?: [/\\@] | [~.]{1,2}[/\\] | [A-Za-z]:[/\\] | [a-z]+:// ) \S+
      | ["'] (?: ~?/ | [A-Za-z]:\\ ) [^"']+ ["']                     # quoted, it may have spaces
      | [A-Za-z0-9_.-]+ (?: [/\\] [A-Za-z0-9_.-]+ )+ (?: \.[a-z]{1,4} | / )
    )
    """,
    re.VERBOSE,
)
# A title that a host cut from the markup at the start of a prompt.
_MARKUP_TITLE = re.compile(
    r"""
      \#{1,6} [ ] | ```
    | < [a-z]+ [-_] [\w-]* (?: [ >…] | $ )  # unlike HTML's tags, those of wrappers are named with several words
    | < (\w+) > (?: $ | .* </\1> )
    """,
    re.VERBOSE | re.IGNORECASE,
)

# What may stand before the words of a message.
_PREAMBLE = re.compile(
    r"""
      < (?P<tag> [A-Za-z][\w:-]* ) (?: [ \t] [^<>\n]* )? >
    | \#{1,6} [ \t]+ (?P<heading> [^\n]* )
    | (?P<fence> ```+ | ~~~+ ) (?P<language> [\w+#-]* ) [ \t\r]* \n
    | <!-- (?s: .{0,2000}? ) -->
    | --- \r?\n (?: [\w-]+: [^\n]* \n )+ ---                          # front matter
    | [-=*_]{3,} [ \t\r]* (?= \n | $ )                               # a rule
    | \[ (?i: image | pasted | attach | request [ ] interrupted | 图片 ) [^\]\n]{0,200} \] (?! \( )  # a placeholder
    """,
    re.VERBOSE,
)
# The names of the wrappers and headings that introduce the person's own words. Other wrappers hold a host's context.
_REQUEST_LABEL = re.compile(
    r"""
    (?: (?: user | my | your ) [-_ ]? )? (?: task | query | request | input | message | prompt | question )
    (?: [ ] for [ ] \w+ )? :?
    | user | command-args | (?: 用户 )? (?: 输入 | 请求 | 问题 | 任务 ) [:：]?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PROSE_LANGUAGES = ("text", "txt", "markdown", "md")
_NOT_SPACE = re.compile(r"\S")
_NEXT_BLOCK = re.compile(r"\n(?:#{1,6} |```)|\n<[a-z]+[-_][\w-]+>")


def is_useless_title(title: str, first_prompt: str = "") -> bool:
    """Return whether a host's title says nothing about the topic. A short title can be useful."""
    if _DEFAULT_TITLE.fullmatch(title) or _MARKUP_TITLE.match(title) or _COMMAND_OR_PATH.fullmatch(title):
        return True
    words = [word for word in _WORD.findall(title.lower()) if not _COMMIT_ID.fullmatch(word)]
    if not title or (_EMPTY_WORDS.issuperset(words) and not _REPLY_WORDS.isdisjoint(words)):
        return True
    return _repeats_empty_start(title, first_prompt)


def _repeats_empty_start(title: str, prompt: str) -> bool:
    """Return whether the host cut the title from a prompt that says nothing, or from the markup before its words."""
    start = title.rstrip(".… ")
    if not prompt or not one_line(prompt, _MAX_PASSAGE_CHARS).startswith(start):
        return False
    title_of_prompt = title_from(prompt)
    return not title_of_prompt or not prompt.lstrip().startswith(title_of_prompt.split()[0].rstrip("…"))


def title_from(message: str) -> str:
    """Return the start of what a message says, without headings and wrappers, or "" if it says nothing."""
    fallbacks: list[str] = []
    for passage in _passages(message, fallbacks):
        if _says_something(passage):
            return one_line(passage, TITLE_CHARS)
    return next((one_line(passage, TITLE_CHARS) for passage in fallbacks if _says_something(passage)), "")


def _says_something(text: str) -> bool:
    """Return whether a text has a word about a topic, or is a whole question."""
    line = one_line(text, _MAX_PASSAGE_CHARS)
    if _COMMAND_OR_PATH.fullmatch(line) or _DEFAULT_TITLE.fullmatch(line):
        return False
    words = set()
    for match in _WORD.finditer(line.lower()):
        if match[0] not in _EMPTY_WORDS and not _is_choice(match[0]) and not _COMMIT_ID.fullmatch(match[0]):
            return True
        words.add(match[0])
    # "Who are you?" asks something, unlike "Why?" and "Continue where you left off".
    return len(words) > 2 and not words.isdisjoint(_QUESTION_WORDS) and words.isdisjoint(_REPLY_WORDS)


def _is_choice(word: str) -> bool:
    """Return whether the word may be the letter or number of an option."""
    return word.isascii() and (len(word) == 1 or (len(word) == 2 and word.isdigit()))


def _passages(message: str, fallbacks: list[str]) -> Iterator[str]:
    """Yield the starts of the message's passages of prose. Its headings and code are added to `fallbacks`."""
    position = 0
    for _block in range(_MAX_BLOCKS):
        first_character = _NOT_SPACE.search(message, position)
        if not first_character:
            return
        start = first_character.start()
        preamble = _PREAMBLE.match(message, start)
        if not preamble or _is_mentioned_tag(preamble):
            prose = _prose_at(message, start)
            position = start + len(prose)
            yield prose
            continue
        position = preamble.end()
        if tag := preamble["tag"]:
            if preamble[0].endswith("/>"):
                continue
            body_start = position
            position = _end_of(f"</{tag}>", message, position)
            if _REQUEST_LABEL.fullmatch(tag):
                yield message[body_start:position].removesuffix(f"</{tag}>")
        elif fence := preamble["fence"]:
            body_start = position
            position = _end_of(fence, message, position)
            body = message[body_start:position].removesuffix(fence)
            if preamble["language"] in _PROSE_LANGUAGES:
                yield body
            else:
                fallbacks.append(body)
        elif (heading := preamble["heading"]) and not _REQUEST_LABEL.fullmatch(heading.strip()):
            fallbacks.append(heading)


def _is_mentioned_tag(preamble: re.Match[str]) -> bool:
    """Return whether a tag is the subject of a sentence, as in "<div> is not centred", and wraps nothing."""
    tag = preamble["tag"]
    if not tag or preamble[0].endswith("/>"):
        return False
    message = preamble.string
    return not message.startswith("\n", preamble.end()) and f"</{tag}>" not in message


def _prose_at(message: str, start: int) -> str:
    """Return the text up to the next heading, code or wrapper, as far as a title can need it."""
    prose = message[start : start + _MAX_PASSAGE_CHARS]
    next_block = _NEXT_BLOCK.search(prose, 1)
    # A line that ends with a colon only announces the block.
    if not next_block or prose[: next_block.start()].rstrip().endswith((":", "：")):
        return prose
    return prose[: next_block.start()]


def _end_of(closing: str, message: str, start: int) -> int:
    """Return the position after the closing tag or fence, or the end of the message if there is none."""
    position = message.find(closing, start)
    return len(message) if position < 0 else position + len(closing)
