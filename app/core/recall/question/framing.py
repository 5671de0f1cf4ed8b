"""Takes out the words that only frame a question, such as "do you remember", and notes what they ask for."""

import re
from typing import NamedTuple

from app.core.recall.question.chinese import cuts_a_word
from app.core.text.terms import CJK_RUN, simplified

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
        | happened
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
    r"\b(?:errors?|exceptions?|fail(?:s|ed|ing|ure)?|crash(?:ed)?)\b|报错|出错|异常|失败", re.IGNORECASE
)
# For example "last time" or 上次, but not 上回滚, where 回滚 means "roll back".
_ABOUT_LATEST = re.compile(
    r"""
    上一?[次回](?![滚退]) | 刚才 | 到哪[里儿]?了
    | \b(?: last\ time | (?:leave|left)\ off | where\ were\ we )\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Intent(NamedTuple):
    """What a question asks for besides its topic."""

    # A careful search.
    thorough: bool = False
    # It says "last time", which with nothing else asks for the latest conversations.
    about_latest: bool = False
    # A command that was run, or a change to a file.
    about_actions: bool = False
    about_errors: bool = False


def split_framing(text: str) -> tuple[str, Intent]:
    """Return the text without its framing words and in simplified script, and the intent that those words show."""
    text = CJK_RUN.sub(lambda run: simplified(run[0]), text)
    thorough = _whole_words(_THOROUGH, text)
    latest = _whole_words(_ABOUT_LATEST, text)
    framing = list(_ENGLISH_FRAMING.finditer(text))
    if not text.isascii():
        framing += _whole_words(_CHINESE_FRAMING, text)
    about_actions = bool(_ABOUT_COMMANDS.search(text) or _ABOUT_EDITS.search(text))
    intent = Intent(
        thorough=bool(thorough),
        about_latest=bool(latest),
        about_actions=about_actions,
        about_errors=bool(_ABOUT_ERRORS.search(text)),
    )

    characters = list(text)
    for match in thorough + latest + framing:
        # Commas take the place of a phrase, so that the next word does not seem to open a sentence.
        characters[match.start() : match.end()] = "," * len(match[0])
    return "".join(characters), intent


def names_an_action(word: str) -> bool:
    """Whether a word asks for a command or an edit, which does not itself hold that word."""
    return bool(_ABOUT_COMMANDS.fullmatch(word) or _ABOUT_EDITS.fullmatch(word))


def _whole_words(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """The matches that leave the words around them whole. 说的 frames 你说的结局, but not 小说的结局."""
    return [match for match in pattern.finditer(text) if not cuts_a_word(text, match.start(), match.end())]
