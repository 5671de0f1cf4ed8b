"""Takes out the words that only frame a question, such as "do you remember", and notes what they ask for."""

import re
from typing import NamedTuple

from app.core.recall.question.chinese import is_persons_name, offsets_inside_words
from app.core.text.ordinary_english import is_ordinary
from app.core.text.terms import CJK, CJK_RUN, simplified, terms_of

# A request to search harder, such as "carefully" or 别漏 ("miss nothing").
_THOROUGH = re.compile(
    r"""
    仔细地?[找想查搜看]* | 完整地 | 完整(?![性的]) | (?:别|不要)遗?漏掉? | 好好[想找]+ | 好好(?=回忆)
    | \b(?:carefully|thoroughly)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Words that only frame a question, such as 还记得 ("do you remember").
_CHINESE_FRAMING = re.compile(
    r"""
    那一?[次回天] | 之前 | 以前 | 先前 | 当时 | 曾经 | 来着                       # "back then"
    | 还?记不记得 | 还?记得 | 想一?想 | 想得?起来? | 回[忆想]                     # "remember"
    | [找查搜看]一下 | 找找 | 查查 | 帮我 | 请问 | 告诉我                         # "please look up"
    | [说问聊提讲谈]到?过 | [说问聊提讲]的 | 讨论[过的了] | 提到                  # "talked about"
    | [聊说问做干忙谈]了 | 做过                                                   # "did"
    | 那个 | 这个 | 那些 | 这些 | 那件事 | 的事情?(?![件务]) | 我们 | 咱们 | 你们  # "that thing", "we"
    | 哪[些个次](?:对话|会话|聊天)                                                # "which conversations"
    | 有没有 | 是不是 | 是否 | 为什么 | 什么时候 | 什么样? | 怎么[样办]? | 怎样    # question words
    | 如何 | 为何 | 多少 | 哪一?[个些里儿种年位] | 一下 | 关于 | 啥 | 咋 | 谁
    """,
    re.VERBOSE,
)
# The same in English, such as "do you remember", or the "talked about" of "we talked about".
_ENGLISH_FRAMING = re.compile(
    r"""
    \b(?:
        (?:do|can|could)\ you\ (?:still\ )?(?:remember|recall|find|tell\ me)
        | remind\ me | that\ time | earlier | previously
        | (?: (?<=\bwe\ ) | (?<=\bi\ ) | (?<=\byou\ ) )
          (?: ever\  | once\  )?
          (?:
              (?:talk|chat|work)(?:t?ed|ing)?\ (?:about|on)
              | discuss(?:ed)? | mention(?:ed)? | ask(?:ed)? | said | say | told | tell
          )
        | ^(?:remember|recall)
        | happened | which\ (?:conversation|session|chat)s?
    )\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
# For example "command", "we ran" or 执行过 ("executed").
_ABOUT_COMMANDS = re.compile(
    r"\bcomm(?:and|it)s?\b|提交|\b(?:i|we|you) r[au]n\b|命令|[跑执运]行?[过了的]", re.IGNORECASE
)
# For example "changed" or 改过 ("edited").
_ABOUT_EDITS = re.compile(r"\b(?:chang|edit|modifi|touch)(?:e|ed|y)?\b|[改动][过了的]|修改|编辑", re.IGNORECASE)
# For example "the test that failed" or 报错.
_ABOUT_ERRORS = re.compile(
    r"\b(?:errors?|exceptions?|fail(?:s|ed|ing|ure)?|crash(?:ed)?)\b|报错|出错|错误|异常|失败", re.IGNORECASE
)
# For example "last time" or 上次, but not 上回滚, where 回滚 means "roll back".
_ABOUT_LATEST = re.compile(
    r"""
    上一?[次回](?![滚退]) | 刚才 | 到哪[里儿]?了
    | \b(?: last\ time | (?:leave|left)\ off | where\ were\ we )\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Who said what is asked about, as in "Dana mentioned" or 小王上次说的.
_SPEAKER = re.compile(
    rf"""
    \b (?P<english> [A-Z][a-z]+ ) \ (?: mentioned | said | asked | reported | suggested | raised | told | wanted ) \b
    | (?<![{CJK}]) (?: 上次 | 之前 | 那个 )? (?P<chinese> [{CJK}]{{2,3}}? ) (?: 上次 | 之前 | 当时 )?
      (?: [说提问讲] 到? | 反馈 ) [的过]
    """,
    re.VERBOSE,
)


class Intent(NamedTuple):
    """What a question asks for besides its topic."""

    # A careful search.
    thorough: bool = False
    # It says "last time", which with nothing else asks for the latest conversations.
    about_latest: bool = False
    # The kinds of work that it asks about.
    about_commands: bool = False
    about_edits: bool = False
    about_errors: bool = False


def split_framing(text: str) -> tuple[str, Intent]:
    """Return the text without its framing words and in simplified script, and the intent that those words show."""
    text = CJK_RUN.sub(lambda run: simplified(run[0]), text)
    thorough = _whole_words(_THOROUGH, text)
    latest = _whole_words(_ABOUT_LATEST, text)
    framing = list(_ENGLISH_FRAMING.finditer(text))
    if not text.isascii():
        framing += _whole_words(_CHINESE_FRAMING, text)
    intent = Intent(
        thorough=bool(thorough),
        about_latest=bool(latest),
        about_commands=bool(_ABOUT_COMMANDS.search(text)),
        about_edits=bool(_ABOUT_EDITS.search(text)),
        about_errors=bool(_ABOUT_ERRORS.search(text)),
    )

    characters = list(text)
    for match in thorough + latest + framing:
        # Commas take the place of a phrase, so that the next word does not seem to open a sentence.
        characters[match.start() : match.end()] = "," * len(match[0])
    return "".join(characters), intent


def split_speaker(text: str) -> tuple[str, str]:
    """Return the text without the name of whoever it says has spoken, and that name, or ""."""
    for match in _SPEAKER.finditer(text):
        group = "english" if match["english"] else "chinese"
        name = match[group]
        is_name = not all(map(is_ordinary, terms_of(name))) if match["english"] else is_persons_name(name)
        if is_name:
            return f"{text[: match.start(group)]},{text[match.end(group) :]}", name
    return text, ""


def names_an_action(word: str) -> bool:
    """Whether a word asks for a command or an edit, which does not itself hold that word."""
    return bool(_ABOUT_COMMANDS.fullmatch(word) or _ABOUT_EDITS.fullmatch(word))


def _whole_words(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """The matches that leave the words around them whole. 说的 frames 你说的结局, but not 小说的结局."""
    matches = list(pattern.finditer(text))
    if not matches or text.isascii():
        return matches
    bad_starts, bad_ends = offsets_inside_words(text)
    return [match for match in matches if match.start() not in bad_starts and match.end() not in bad_ends]
