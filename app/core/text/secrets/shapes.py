"""Finds secrets by their own shape: providers' keys, JWTs and private key blocks."""

from collections.abc import Iterator

from app.core.text.secrets.finder import Finder, Secret, compiled
from app.core.text.secrets.values import is_placeholder, is_random

# Every shape contains a run of 16 letters, digits, dashes or underscores. This table maps those characters to "k" and
# all others to a space, so that a substring search, which is quicker than a pattern, can find the runs.
_KEY_CHARACTER_MASK = bytes(ord("k" if chr(code).isalnum() or chr(code) in "_-" else " ") for code in range(256))
_MASKED_RUN = b"k" * 16
# How far before its run a shape can begin.
_MAX_PREFIX_CHARS = 16
_REST_OF_KEY = r"(?a)[\w.+/=:-]*"
# Most runs are identifiers, which are made of short words and don't match this.
_DIGIT_OR_LONG_WORD = r"[0-9]|[A-Za-z]{13}"

# The name of the group that matches is the kind of the secret, except for `maybe_key`, which needs more checks.
_SHAPES = r"""(?ax)
# A key begins a word, or follows an escape such as \n or %20, or the /bot of a Telegram URL.
(?: (?<![A-Za-z0-9]) | (?<=\\[nrt]) | (?<=%3D) | (?<=%20) | (?<=/bot) )
(?: (?P<jwt> eyJ[\w-]{8,2000}+ \.[\w-]{2,}+ (?:\.[\w-]++){0,3} )
  | (?P<api_key>
        sk-(?:ant|proj|svcacct|admin|or-v1)-[\w-]{16,}        # Anthropic, OpenAI, OpenRouter
      | [sr]k_(?:live|test)_\w{12,} | whsec_[\w+/=]{20,}      # Stripe
      | (?:AKIA|ASIA)[A-Z0-9]{16,}                            # AWS
      | AIza[\w-]{30,} | GOCSPX-[\w-]{20,}                    # Google
      | SG\.[\w-]{16,64}\.[\w-]{16,}                          # SendGrid
      # Groq, Replicate, Supabase, Linear, LangSmith, Pinecone, Jina
      | (?:gsk|r8|sbp|lin_api|sb_secret|lsv2_pt|lsv2_sk|pcsk|jina)_ (?=[A-Za-z0-9]{6}) [\w-]{30,}
      # xAI, Perplexity, NVIDIA, Tavily, Cerebras, Firecrawl, Mailgun, Dify, Postman, New Relic
      | (?:xai|pplx|nvapi|tvly|tvly-dev|csk|fc|key|app|PMAK|NRAK)- (?=[a-zA-Z]{0,31}\d) [A-Za-z0-9]{24}[\w-]*
      | LTAI[A-Za-z0-9]{12,}                                  # Alibaba Cloud
      | AKID[A-Za-z0-9]{28,}                                  # Tencent Cloud
      | AKLT[\w-]{20,}                                        # Volcengine
      | JDC_[A-Z0-9]{24,}                                     # JD Cloud
      | bce-v3/ALTAK-[\w-]{10,64}/\w+                         # Baidu Qianfan
      | [0-9a-f]{32}\.[A-Za-z0-9]{16}(?![A-Za-z0-9])          # Zhipu
    )
  | (?P<maybe_key> (?:sk|ak)[-_][\w-]{13,} )
  | (?P<token>
        gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{22,}       # GitHub
      | gl(?:pat|rt|dt|ptt)-[\w-]{20,}                        # GitLab
      | glsa_\w{30,}                                          # Grafana
      | xox[abeprs]-[\w-]{12,} | xapp-\d-[\w-]{12,}           # Slack
      | (?:hf|npm|ntn|secret)_[A-Za-z0-9]{30,}                # Hugging Face, npm, Notion
      | pypi-AgE[\w-]{30,}                                    # PyPI
      | do[opr]_v1_[0-9a-f]{40,}                              # DigitalOcean
      | shp(?:at|ss|ca|pa)_[0-9a-f]{32,}                      # Shopify
      | dckr_pat_[\w-]{20,}                                   # Docker
      | dapi[0-9a-f]{32,}                                     # Databricks
      | hv[sb]\.[\w-]{24,}                                    # HashiCorp Vault
      | ya29\.[\w.-]{20,}                                     # Google OAuth
      | ATATT3[\w=-]{30,}                                     # Atlassian
      | sntry[su]_[\w+/=]{30,}                                # Sentry
      | tskey-[\w-]{20,}                                      # Tailscale
      | (?:pat|sat)_[A-Za-z0-9]{60,}                          # Coze
      | SEC[0-9a-f]{64}                                       # DingTalk
      | SCT\d{3,8}T[A-Za-z0-9]{20,}                           # ServerChan
      | \d{8,10}:AA[\w-]{30,}                                 # Telegram
      | ms-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}        # ModelScope
      | [MNO][A-Za-z0-9]{23,27}\.[\w-]{6}\.[\w-]{27,}         # Discord
    )
  | (?P<private_key> AGE-SECRET-KEY-1[A-Z0-9]{50,} )
)"""
# Such as sk-xxxxxxxx or sk-your-key-here.
_EXAMPLE_KEY = r"(?i)x{8}|[-_]your[-_]|[-_]here$"
# 20 letters and digits in a row, or 13 that include a digit.
_LONG_ALPHANUMERIC_RUN = r"[A-Za-z0-9]{20}|(?=[A-Za-z]{0,12}\d)[A-Za-z0-9]{13}"

# Groups are atomic, never possessive: those match wrongly before Python 3.11.5, and Debian 12 has 3.11.2.
# What separates the lines of a key in JSON, in source code, in a quotation or in a numbered listing.
_GAP = r"""(?>(?:\d{1,5}[\t→]|[\s"'+,>#…]|\.\.\.|\\{1,8}[nr"]?){0,80})"""
_BASE64_LINE = r"(?>(?:[A-Za-z0-9+/=]|\\/){16,})"
# What follows BEGIN or END, such as "RSA" and then "PRIVATE KEY" and the closing dashes.
_PEM_LABEL = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{3,5}"
_PEM_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}"
# A short line belongs to the key only before the END line, a PGP checksum or the end of the text.
_SHORT_LAST_LINE = rf"[A-Za-z0-9+/=]{{1,15}}+(?={_GAP}(?:-{{3,5}} ?END|=\w|\Z))"
_WHOLE_BODY = rf"(?>(?:{_GAP}{_BASE64_LINE})+)(?:{_GAP}{_SHORT_LAST_LINE}){{0,2}}"
# A body that was cut within its first line is known by how DER and OpenSSH keys begin.
_TRUNCATED_BODY = rf"{_GAP}(?:MI|b3B)[A-Za-z0-9+/=]++"
_PRIVATE_KEY = (
    rf"-{{3,5}} ?BEGIN {_PEM_LABEL}"
    rf"(?>(?:{_GAP}{_PEM_HEADER}){{0,4}})"
    rf"(?:{_WHOLE_BODY}|{_TRUNCATED_BODY})"
    rf"(?:{_GAP}-{{3,5}} ?END {_PEM_LABEL})?"
)
# A key whose BEGIN line was cut off. The END line is optional so that other base64 is consumed, not read again.
_KEY_WITHOUT_BEGIN = (
    rf"(?<![A-Za-z0-9+/])(?>(?:[A-Za-z0-9+/=]{{40,}}+{_GAP})+)"  # full lines
    rf"(?:[\w+/=]{{1,39}}+{_GAP})?"  # a short last line
    rf"(?P<end_line>-----END {_PEM_LABEL})?"
)


def find_provider_keys(text: str) -> list[Secret]:
    """Returns the API keys, tokens and JWTs that have a known shape. This needs no cue, and runs on every text."""
    masked = text.encode("ascii", "replace").translate(_KEY_CHARACTER_MASK)
    keys: list[Secret] = []
    position = 0
    while True:
        run_start = masked.find(_MASKED_RUN, position)
        if run_start < 0:
            return keys
        candidate = compiled(_REST_OF_KEY).match(text, run_start)
        assert candidate
        if compiled(_DIGIT_OR_LONG_WORD).search(candidate[0]):
            earliest_start = max(position, run_start - _MAX_PREFIX_CHARS)
            for match in compiled(_SHAPES).finditer(text, earliest_start, candidate.end()):
                assert match.lastgroup
                if kind := _kind_of_key(match[0], match.lastgroup):
                    keys.append(Secret(match.start(), match.end(), kind))
        position = candidate.end()


def _kind_of_key(value: str, group_name: str) -> str | None:
    """Returns the kind of a value that matched a group of `_SHAPES`, or None if it is not a real key."""
    if compiled(_EXAMPLE_KEY).search(value):
        return None
    if group_name != "maybe_key":
        return group_name.replace("_", "-")
    # `sk-` also begins the names of CSS classes and branches, which are made of short words.
    looks_generated = compiled(_LONG_ALPHANUMERIC_RUN).search(value) or is_random(value)
    return "api-key" if looks_generated and not is_placeholder(value) else None


def _find_private_keys(text: str, _lowered: str) -> Iterator[Secret]:
    for match in compiled(_PRIVATE_KEY).finditer(text):
        yield Secret(match.start(), match.end(), "private-key")
    if "-----END" in text:
        for match in compiled(_KEY_WITHOUT_BEGIN).finditer(text):
            if match["end_line"]:
                yield Secret(match.start(), match.end(), "private-key")


# Each finder under its cue, the string that a lower-cased text must contain for it to be run.
FINDERS: dict[str, Finder] = {"private key": _find_private_keys}
