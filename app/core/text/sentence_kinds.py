"""Tells what a sentence of the assistant's does: announce a step, state something, or only keep up the conversation."""

import re

from app.core.text.vocabulary import FUNCTION_CHARACTERS, FUNCTION_WORDS

# A lead-in that is shorter than this, such as "Key changes:", is only a label.
_MIN_LEAD_IN_LENGTH = 24
_MAX_LABEL_CHARS = 40

# The following patterns are for text in lower case, which is quicker to search than ignoring case.

# The words with which the assistant says what it is about to do.
_INTENTION = re.compile(
    r"""
      \b (?: let (?: [ ] me (?! [ ] know ) | ['’]s | [ ] us )
           | i (?: ['’]ll | [ ] will | [ ] should | [ ] (?: (?:also|still|now) [ ] )? (?:need|want) [ ] to )
           | we (?: ['’]ll | [ ] will | [ ] should | [ ] need [ ] to ) [ ] (?: also [ ] )?
             (?: need | check | look | see | examine | run | fix | update | modify | add | create | make )
           | i (?: ['’]m | [ ] am ) [ ] (?: now [ ] )? (?: about [ ] to | \w+ing ) ) \b
    | (?: ^ | [.!] [ ] )
      (?: (?: now | next | first ) ,? [ ] (?: add | update | remove | fix | run | check | verify | for | to ) \b
        | (?: now | next | first ) ,? [ ] (?! everything | nothing ) \w+ing \b
        | (?: now | need ) [ ] (?: \w+ \. | .* : ) $
        | (?: checking | running | looking | reading | searching | working ) [ ] .* (?: \.\.\. | … | now\. ) $ )
    """,
    re.VERBOSE,
)
_CHINESE_INTENTION = re.compile(
    r"""
      让我 | 接下来 | 下一步
    | 我们? (?: 现在 | 这就 | 马上 | 接着 | 随后 | 还 | 也 )?
      (?: [将会来先再去要] | 需要 | 准备 | 打算 | 继续 | 正在 | 开始 ) (?! [^。，]* (?<![为除]) 了 (?!解) )
    | 我 (?: 看 | 查 | 检查 | 确认 ) (?: 一下 | 看 )
    | (?: ^ | [。！] [ ]? ) (?: (?: 好的? | 明白了? | 收到 ) ， )?
      (?: 随后 | 首?先(?!前) | 下面我 | 开始 (?: 执行 | 实施 | 修改 )
        | 现在 (?: 开始 | 来 | 去 | 修改 | 更新 | 运行 | 检查 | 添加 | 创建 ) (?! [^。]* [了的] ) )
    """,
    re.VERBOSE,
)
# An offer, a request, a question, an apology or a wish, as they stand around an answer.
_COURTESY = re.compile(
    r"""
      \b (?: let [ ] me [ ] know | feel [ ] free | (?: happy | glad ) [ ] to | hope [ ] (?: this | that | it )
           | if [ ] you (?: ['’]d | [ ] would )? [ ] (?: want | like | need | prefer | have | wish )
           | say [ ] the [ ] word | anything [ ] else | good [ ] luck | happy [ ] coding | don['’]t [ ] hesitate ) \b
    | ^ (?: (?: if | would | do | thank ) [ ] you | (?: want | tell ) [ ] me | (?: shall | should ) [ ] i
          | please | thanks | sorry | just [ ] (?: say | tell | ask ) | i [ ] can [ ] also | i [ ] apologi[sz]e
          | you['’]re [ ] welcome | glad | (?: ready | waiting ) [ ] (?: for | when ) ) \b
    | 告诉我 | 随时 [找问说叫联提告] | 如果?[你您]? (?: 还有 | 需要 | 愿意 | 希望 | 想 ) | [如若][有需] | 需要的话
    | 要不要 | 需要我 | ，请(?!求) | 希望 .{0,12} 帮
    | ^ (?: 请(?!求) | 我还?可以 | 抱歉 | 对不起 | 感谢 | 谢谢 | 不客气 | 祝 )
    | [?？] \W* $
    """,
    re.VERBOSE,
)
# A sentence that only points to other text, or tells what the assistant has understood, or is a host's notice.
_POINTER = re.compile(
    r"""
      here (?: ['’]s | [ ] is | [ ] are ) | below [ ] (?: is | are ) | 以下是 | 下面是 | 下面回答 | .{0,12} 如下 \W* $
    | (?: now [ ] i | i [ ] now ) [ ] (?: can [ ] )? (?: see | understand | know | have ) \b
    | i [ ] understand \b
    | i [ ] have [ ] (?: enough | all | everything | what | (?: a | the ) [ ] (?: clear | full | complete ) ) \b
    | i [ ] (?: can [ ] )? (?: see | found ) [ ] the [ ] \w+ (?: [ ] now )? \W* $
    | (?:现在)? 我 (?:现在)? 已经? (?: 完整 | 完全 | 充分 | 全面 )? (?: 了解 | 理解 | 掌握 | 清楚 )
    | .{0,8} 清楚了 \W* $
    | api [ ] error: | no [ ] response [ ] requested | \[ [^\]]* \] $ | \( no [ ] content \)
    """,
    re.VERBOSE,
)
# A heading or a lead-in under which a long reply sums itself up.
_SUMMARY_LABEL = re.compile(
    r"""
    [\W\d]* (?: (?: in [ ] )? summary (?: [ ] of [ ] \w+ )? | conclusion | verdict | tl;dr | bottom [ ] line
              | 总结 | 小结 | 结论 | 一句话总结 ) \W*
    """,
    re.VERBOSE,
)
# The words that tell what was done, or that it could not be done.
_RESULT = re.compile(
    r"""
      \b i (?: ['’]ve | [ ] have )? [ ] (?: (?: also | now | successfully ) [ ] )?
      (?! need | looked | checked | noticed | searched | reviewed | examined )
      (?: \w+ed | made | wrote | written | rewrote | rewritten | built | split | set ) \b
    | ^ (?: added | fixed | updated | implemented | removed | created | refactored | renamed | replaced | moved ) \b
    | \b (?: is | are ) [ ] (?: now | fixed | complete | done ) \b
    | \b (?: has | have ) [ ] been [ ] \w+ed \b
    | \b now [ ] \w+s \b
    | \b still [ ] fail | \b i [ ] (?: could (?: n['’]t | [ ] not ) | was [ ] unable ) \b
    | 未能 | 没能 | (?: 仍然? | 还是 ) (?: 失败 | 报错 )
    | 已 (?! 经? (?: 有 | 知 | 存在 ) ) | 完成 [。！：，]
    | (?: 修复 | 修改 | 添加 | 新增 | 更新 | 实现 | 完成 | 创建 | 删除 | 移除 | 解决 | 改好 | 修好 ) 了
    """,
    re.VERBOSE,
)

# Agreement or praise before the point of a sentence, as in "Perfect, the build is green".
_OPENER = re.compile(
    r"""
    ^ (?: (?: ok(?:ay)? | sure | perfect | excellent | got [ ] it | done | alright | understood | makes [ ] sense
            | (?: good | great | nice ) (?: [ ] (?: catch | call | point | question | idea | news ) )?
            | you (?: ['’]re | [ ] are ) [ ] (?: absolutely [ ] )? (?: right | correct )
            | 好的? | 明白了? | 收到 | 没问题 | 完美 | 很好 | 太好了 | 你说得对 | (?:这是一?个)? 很?好的?问题 )
          (?: \s* [,，!！.。—–]+ \s* | [ ]-[ ] ) )+
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Matches a text up to the end of its last clause but one.
_EARLIER_CLAUSES = re.compile(r"(.*\S)\s*(?:[,;，；—]| - )")

# Words that say that work is over, but not what it was.
_STATUS_WORDS = """
    ok okay yes yep no sure right exactly correct indeed great good perfect fine nice all everything nothing else
    done finished complete completed ready set fixed updated applied made committed pushed merged saved staged
    commit push change changes edit edits work works working task tasks summary successfully success now already
    continue continuing proceeding noted will ve re ll s m look looks clean go here problem issue
    hi hello hey branch main master origin remote tree
"""
_CHINESE_STATUS_WORDS = """
    你好 好的 好 嗯 行 对 是的 可以 没问题 明白 收到 继续 已经 已 全部 所有 以上 都 完成 完毕 搞定 成功
    就绪 提交 推送 合并 保存 修改 改动 更改 改 更新 修复 修 处理 任务
    工作 代码 总结 问题 计划 执行 远程 仓库 分支 并 到 啦 现在
"""
_EMPTY_WORDS = FUNCTION_WORDS | FUNCTION_CHARACTERS | {*_STATUS_WORDS.split(), *_CHINESE_STATUS_WORDS.split()}
# One of the Chinese words above, an ASCII word, or any other letter.
_WORD = re.compile("|".join(sorted(_CHINESE_STATUS_WORDS.split(), key=len, reverse=True)) + r"|[a-z0-9]+|[^\W_]")
_COMMIT_ID = re.compile(r"[0-9a-f]{7,40}")
# A single word, such as a file's name.
_LONE_NAME = re.compile(r"[!-~]+")


def length_of(text: str) -> int:
    """The text's length, in which a Chinese character counts as two, since it says about as much as two letters."""
    return (len(text) + len(text.encode(errors="replace"))) // 2


def may_announce(line: str) -> bool:
    """Whether any sentence of the line may be an announcement."""
    if not line.isascii() and _CHINESE_INTENTION.search(line):
        return True
    return _INTENTION.search(line.lower()) is not None


def is_announcement(sentence: str) -> bool:
    """Whether the sentence says what the assistant is about to do. An offer does not count."""
    return may_announce(sentence) and not _COURTESY.search(sentence.lower())


def is_summary_label(line: str) -> bool:
    """Whether the line only says that a summary follows."""
    return len(line) <= _MAX_LABEL_CHARS and _SUMMARY_LABEL.fullmatch(line.lower()) is not None


def reports_work(statement: str) -> bool:
    """Whether a statement tells of something that has been done, or could not be."""
    return _RESULT.search(statement.lower()) is not None


def statement_in(sentence: str) -> str:
    """Return the sentence without pleasantries, or "" if it states nothing about the subject."""
    statement = _without_courtesy(_OPENER.sub("", sentence))
    if _POINTER.match(statement.lower()) or _LONE_NAME.fullmatch(statement):
        return ""
    is_label = statement.endswith((":", "：")) and length_of(statement) < _MIN_LEAD_IN_LENGTH
    if is_label or not _has_subject(statement):
        return ""
    first_word = statement.partition(" ")[0]
    if not sentence.startswith(statement) and first_word.isalpha() and first_word.islower():
        return statement[0].upper() + statement[1:]
    return statement


def _without_courtesy(sentence: str) -> str:
    """Of a sentence with an offer or a question, keep only the clauses before it, and only if they report work."""
    courtesy = _COURTESY.search(sentence.lower())
    if not courtesy:
        return sentence
    earlier = _EARLIER_CLAUSES.match(sentence, 0, courtesy.start())
    return earlier[1] if earlier and reports_work(earlier[1]) else ""


def _has_subject(sentence: str) -> bool:
    words = (match[0] for match in _WORD.finditer(sentence.lower()))
    return any(word not in _EMPTY_WORDS and not _COMMIT_ID.fullmatch(word) for word in words)
