"""Secrets known by their own shape: providers' keys, JWTs and private key blocks."""

from collections.abc import Iterator

from app.core.text.secrets.values import Finder, Secret, compiled, is_placeholder, is_random

# Every shape has a run of 16 key characters. With all of those mapped to one byte, a substring search finds the runs.
_KEY_CHARACTERS = bytes(ord("k" if chr(code).isalnum() or chr(code) in "_-" else " ") for code in range(256))
_RUN = b"k" * 16
_LEAD = 16  # how far before its run a shape can begin

_SHAPES = r"""(?ax)
(?: (?<![A-Za-z0-9]) | (?<=\\[nrt]) | (?<=%3D) | (?<=%20) | (?<=/bot) )
(?: (?P<jwt> eyJ[\w-]{8,2000}+ \.[\w-]{2,}+ (?:\.[\w-]++){0,3} )
  | (?P<api_key>
        sk-(?:ant|proj|svcacct|admin|or-v1)-[\w-]{16,} | [sr]k_(?:live|test)_\w{12,} | whsec_[\w+/=]{20,}
      | (?:AKIA|ASIA)[A-Z0-9]{16,} | AIza[\w-]{30,} | GOCSPX-[\w-]{20,} | SG\.[\w-]{16,64}\.[\w-]{16,}
      | (?:gsk|r8|sbp|lin_api|sb_secret|lsv2_pt|lsv2_sk|pcsk|jina)_(?=[A-Za-z0-9]{6})[\w-]{30,}
      | (?:xai|pplx|nvapi|tvly|tvly-dev|csk|fc|key|app|PMAK|NRAK)-(?=[a-zA-Z]{0,31}\d)[A-Za-z0-9]{24}[\w-]*
      # Alibaba Cloud, Tencent Cloud, Volcengine, JD Cloud, Baidu Qianfan and Zhipu
      | LTAI[A-Za-z0-9]{12,} | AKID[A-Za-z0-9]{28,} | AKLT[\w-]{20,} | JDC_[A-Z0-9]{24,}
      | bce-v3/ALTAK-[\w-]{10,64}/\w+ | [0-9a-f]{32}\.[A-Za-z0-9]{16}(?![A-Za-z0-9])
    )
  | (?P<maybe_key> (?:sk|ak)[-_][\w-]{13,} )
  | (?P<token>
        gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{22,} | gl(?:pat|rt|dt|ptt)-[\w-]{20,} | glsa_\w{30,}
      | xox[abeprs]-[\w-]{12,} | xapp-\d-[\w-]{12,} | (?:hf|npm|ntn|secret)_[A-Za-z0-9]{30,} | pypi-AgE[\w-]{30,}
      | do[opr]_v1_[0-9a-f]{40,} | shp(?:at|ss|ca|pa)_[0-9a-f]{32,} | dckr_pat_[\w-]{20,} | dapi[0-9a-f]{32,}
      | hv[sb]\.[\w-]{24,} | ya29\.[\w.-]{20,} | ATATT3[\w=-]{30,} | sntry[su]_[\w+/=]{30,} | tskey-[\w-]{20,}
      | (?:pat|sat)_[A-Za-z0-9]{60,} | SEC[0-9a-f]{64} | SCT\d{3,8}T[A-Za-z0-9]{20,} | \d{8,10}:AA[\w-]{30,}
      | ms-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12} | [MNO][A-Za-z0-9]{23,27}\.[\w-]{6}\.[\w-]{27,}
    )
  | (?P<private_key> AGE-SECRET-KEY-1[A-Z0-9]{50,} )
)"""

# What stands between the lines of a key in JSON, in source code, in a quotation or in a numbered listing.
# Groups are atomic, never possessive: those match wrongly before Python 3.11.5, and Debian 12 has 3.11.2.
_GAP = r"""(?>(?:\d{1,5}[\t→]|[\s"'+,>#…]|\.\.\.|\\{1,8}[nr"]?){0,80})"""
_LINE = r"(?>(?:[A-Za-z0-9+/=]|\\/){16,})"
_ARMOUR = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{3,5}"
_PRIVATE_KEY = (
    rf"-{{3,5}} ?BEGIN {_ARMOUR}(?>(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}){{0,4}})"
    rf"(?:(?>(?:{_GAP}{_LINE})+)(?:{_GAP}[A-Za-z0-9+/=]{{1,15}}+(?={_GAP}(?:-{{3,5}} ?END|=\w|\Z))){{0,2}}"
    rf"|{_GAP}(?:MI|b3B)[A-Za-z0-9+/=]++)(?:{_GAP}-{{3,5}} ?END {_ARMOUR})?"
)
_KEY_WITHOUT_START = (
    rf"(?<![A-Za-z0-9+/])(?>(?:[A-Za-z0-9+/=]{{40,}}+{_GAP})+)(?:[\w+/=]{{1,39}}+{_GAP})?(-----END {_ARMOUR})?"
)


def provider_keys(text: str) -> list[Secret]:
    runs = text.encode("ascii", "replace").translate(_KEY_CHARACTERS)
    keys = []
    done = 0
    while (start := runs.find(_RUN, done)) >= 0:
        word = compiled(r"(?a)[\w.+/=:-]*").match(text, start)
        assert word
        # Most runs are identifiers, made of short words.
        if compiled(r"[0-9]|[A-Za-z]{13}").search(word[0]):
            for match in compiled(_SHAPES).finditer(text, max(done, start - _LEAD), word.end()):
                if kind := _kind(match[0], match.lastgroup or ""):
                    keys.append((match.start(), match.end(), kind))
        done = word.end()
    return keys


def _kind(value: str, shape: str) -> str | None:
    if compiled(r"(?i)x{8}|[-_]your[-_]|[-_]here$").search(value):
        return None
    if shape != "maybe_key":
        return shape.replace("_", "-")
    # `sk-` also begins class names and branches, which are made of short words.
    unbroken = compiled(r"[A-Za-z0-9]{20}|(?=[A-Za-z]{0,12}\d)[A-Za-z0-9]{13}").search(value)
    return "api-key" if (unbroken or is_random(value)) and not is_placeholder(value) else None


def _private_keys(text: str, _lowered: str) -> Iterator[Secret]:
    for match in compiled(_PRIVATE_KEY).finditer(text):
        yield match.start(), match.end(), "private-key"
    if "-----END" in text:
        for match in compiled(_KEY_WITHOUT_START).finditer(text):
            if match[1]:
                yield match.start(), match.end(), "private-key"


FINDERS: dict[str, Finder] = {"private key": _private_keys}
