"""Finds secrets by their own shape: providers' keys and tokens, and JWTs."""

import re

from app.core.text.secrets.appearance import is_random
from app.core.text.secrets.finder import Secret, compiled

# Every shape contains a run of 16 letters, digits, dashes or underscores. This table maps those characters to "k" and
# all others to a space, so that a substring search, which is quicker than a pattern, can find the runs.
_KEY_CHARACTER_MASK = bytes(ord("k" if chr(code).isalnum() or chr(code) in "_-" else " ") for code in range(256))
_MASKED_RUN = b"k" * 16
# How far before its run a shape can begin.
_MAX_PREFIX_CHARS = 32
_REST_OF_KEY = r"(?a)[\w.+/=:~|-]*"
# Most runs are identifiers, which are made of short words and don't match this.
_DIGIT_OR_LONG_WORD = r"[0-9]|[A-Za-z]{20}"

# A key begins a word, or follows an escape such as \n or %20, or the /bot of a Telegram URL.
_START_OF_KEY = r"(?: (?<![A-Za-z0-9]) | (?<=\\[nrt]) | (?<=%3D) | (?<=%20) | (?<=/bot) )"
# The name of the group that matches is the kind of the secret.
_SHAPES = r"""
    (?P<jwt> eyJ[\w-]{8,400} \.[\w-]{2,} (?:\.[\w-]+){0,3} )
  | (?P<api_key>
        (?:sk|ak)[-_][\w-]{13,}                               # OpenAI, Anthropic, Stripe and many others
      | rk_(?:live|test|prod)_\w{12,} | whsec_[\w+/=]{20,}    # Stripe
      | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}                  # AWS
      | ABSK[A-Za-z0-9+/=]{60,}                               # Amazon Bedrock
      | [\w~.]{3}\dQ~[\w~.-]{31,}                             # Microsoft Entra
      | AIza[\w-]{30,} | GOCSPX-[\w-]{20,}                    # Google
      | SG\.[\w-]{16,64}\.[\w-]{16,}                          # SendGrid
      | [0-9a-f]{32}-us\d{1,2}\b                              # Mailchimp
      | SK[0-9a-f]{32}\b                                      # Twilio
      | AKCp[A-Za-z0-9]{60,} | cmVmd[A-Za-z0-9]{55,}          # Artifactory
      | EZ[AT]K[A-Za-z0-9]{50,} | API-[A-Z0-9]{26}\b          # EasyPost, Octopus
      | re_[A-Za-z0-9]{8}_[A-Za-z0-9]{20,}                    # Resend
      # Groq, Replicate, Supabase, Linear, LangSmith, Pinecone, Jina, Prefect, ReadMe, RubyGems, PostHog, Render
      | (?:gsk|r8|sbp|lsv2_pt|lsv2_sk|pcsk|jina|pnu|rdme|rubygems|phx|rnd)_ (?=[A-Za-z0-9]{5}) [\w-]{26,}
      # xAI, Perplexity, NVIDIA, Tavily, Cerebras, Firecrawl, Mailgun, Dify, Postman, New Relic, Brevo, Adobe
      | (?:xai|pplx|tvly|tvly-dev|csk|fc|key|app|PMAK|NRAK|NRII|xkeysib|p8e)- [A-Za-z0-9]{24}[\w-]*
      | (?:nvapi|HRKU|FLWSECK(?:_TEST)?)-[\w-]{30,}           # NVIDIA, Heroku, Flutterwave
      | LTAI[A-Za-z0-9]{12,}                                  # Alibaba Cloud
      | AKID[A-Za-z0-9]{28,}                                  # Tencent Cloud
      | AKLT[\w-]{20,}                                        # Volcengine, Kingsoft Cloud
      | JDC_[A-Z0-9]{24,}                                     # JD Cloud
      | bce-v3/ALTAK-[\w-]{10,64}/\w+ | ALTAK[A-Za-z0-9]{18,} # Baidu Cloud
      | [0-9a-f]{32}\.[A-Za-z0-9]{16}(?![A-Za-z0-9])          # Zhipu
    )
  | (?P<token>
        gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{22,}       # GitHub
      | gl(?:pat|rt|dt|ptt|cbt|ft|ffct|imt|agent|oas|soat)-[\w-]{20,}(?:\.\w{2,}){0,2} | GR1348941[\w-]{20,}  # GitLab
      | glsa_\w{30,} | glc_[\w+/=]{32,} | eyJrIjoi[\w=]{40,}  # Grafana
      | xox[abeoprs](?:\.xox[bp])?-[\w-]{12,} | xapp-\d-[\w-]{12,}  # Slack
      | (?:hf|npm|ntn|secret|api_org|CLOJARS)_[A-Za-z0-9]{30,}  # Hugging Face, npm, Notion, Clojars
      | pypi-Ag[\w-]{30,} | oy2[a-z0-9]{43}\b                 # PyPI, NuGet
      | do[opr]_v1_[0-9a-f]{40,}                              # DigitalOcean
      | shp(?:at|ss|ca|pa)_[0-9a-f]{32,}                      # Shopify
      | dapi[0-9a-f]{32,} | pul-[0-9a-f]{40,}                 # Databricks, Pulumi
      | hv[sbr]\.[\w-]{24,} | \w{14}\.atlasv1\.[\w=-]{40,}    # HashiCorp Vault and Terraform
      | ya29\.[\w.-]{20,} | 1//0[\w-]{40,}                    # Google OAuth
      | AT(?:ATT|CTT)3[\w=-]{30,} | ATBB\w{24,}               # Atlassian
      | sntry[su]_[\w+/=]{30,} | s(?:q[upa]|gp)_\w{40,}       # Sentry, SonarQube, Sourcegraph
      | tskey-[\w-]{20,} | sha256~[\w-]{43}                   # Tailscale, OpenShift
      | dp\.(?:pt|st|sa|ct)\.[\w.-]{40,} | dt0c01\.[\w.]{60,} # Doppler, Dynatrace
      | (?:figd|fo1|nfp|pscale_(?:pw|tkn|oauth)|dckr_pat)_[\w-]{24,}  # Figma, Fly, Netlify, PlanetScale, Docker
      | (?:fm[12][ar]?_|ops_eyJ)[\w+/=]{60,}                  # Fly, 1Password
      | A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}                # 1Password
      | sq0(?:atp|csp)-[\w-]{22,} | (?<!/)EAA[ACM][A-Za-z0-9]{56,}  # Square, Facebook
      | sl\.(?:u\.)?[\w-]{120,} | cio[A-Za-z0-9]{32}\b        # Dropbox, crates.io
      | [tu]-g10[0-9a-z]{1,6}[A-Z0-9]{30,}                    # Feishu
      | pat[A-Za-z0-9]{14}\.[0-9a-f]{64}                      # Airtable
      | (?:pat|sat)_[A-Za-z0-9]{60,}                          # Coze
      | SEC[0-9a-f]{64}                                       # DingTalk
      | SCT\d{3,8}T[A-Za-z0-9]{20,}                           # ServerChan
      | \d{8,10}:AA[\w-]{30,}                                 # Telegram
      | ms-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}        # ModelScope
      | [MNO][A-Za-z0-9]{23,27}\.[\w-]{6}\.[\w-]{27,}         # Discord
      # Any provider's prefix that says what follows.
      | (?<!\\) (?!pk_|pub) [a-z]{2,10}_(?:live|api|pat|sk|secret)_ [A-Za-z0-9]{20}[\w-]*
    )
  | (?P<private_key>
        AGE-SECRET-KEY-1[A-Z0-9]{50,}
      # A key without its PEM lines. Unlike a certificate's or a public key's, its DER begins with version 0.
      | MII[A-Za-z0-9+/]{2}[AQgw]IBA[AD][A-Za-z0-9+/=]{40,}
    )
"""
_KEY = rf"(?ax) {_START_OF_KEY} (?: {_SHAPES} )"
# The start of a key that was cut off by the end of the text.
_CUT_KEY = rf"""(?ax) {_START_OF_KEY}
    (?: (?P<api_key> (?: sk-(?:[a-z\d]{{2,7}}-){{0,2}} | sk_live_ | sk_test_ | gsk_ | AIza | AKIA | LTAI | AKID ) )
      | (?P<token> gh[pousr]_ | github_pat_ | glpat- | xox[abp]- | hf_ | npm_ | hvs\. | ya29\. )
      | (?P<jwt> eyJ(?=hbGci|0eXAi) ) )
    (?= [a-z_-]{{0,40}} (?: \d | [A-Z]\w{{0,5}}[A-Z\d] ) )  # the rest is not a word
    [\w.-]{{6,}} (?= (?:…|\.\.\.)? \Z )
"""
# How the masked text ends when a key was cut off, perhaps with "…" or "..." after it.
_MASKED_CUT_KEY_ENDINGS = (b"k" * 10, b"k" * 10 + b" ", b"k" * 10 + b"   ")
_MAX_CUT_KEY_CHARS = 80

# Such as sk-xxxxxxxx or sk-your-key-here.
_EXAMPLE_KEY = r"(?i:x{8}|[-_]your[-_]|[-_]here$)|[-_]your[A-Z][a-z]{2}|0{12}|EXAMPLE"
# A run that a name seldom has: 20 small letters, 16 capitals, or 13 letters and digits that include a digit.
_LONG_RUN = r"[a-z]{20}|[A-Z]{16}|(?=[A-Za-z]{0,12}\d)[A-Za-z0-9]{13}"


def find_provider_keys(text: str, ascii_text: bytes) -> list[Secret]:
    """Returns the API keys, tokens and JWTs that have a known shape. This runs on every text."""
    masked = ascii_text.translate(_KEY_CHARACTER_MASK)
    keys: list[Secret] = []
    position = 0
    while (run_start := masked.find(_MASKED_RUN, position)) >= 0:
        candidate = compiled(_REST_OF_KEY).match(text, run_start)
        assert candidate
        if compiled(_DIGIT_OR_LONG_WORD).search(candidate[0]):
            word_start = _start_of_word(text, max(position, run_start - _MAX_PREFIX_CHARS), run_start)
            for match in compiled(_KEY).finditer(text, word_start, candidate.end()):
                if _is_real_key(match[0]):
                    keys.append(_secret_of(match))
        position = candidate.end()
    if masked.endswith(_MASKED_CUT_KEY_ENDINGS):
        keys += _find_cut_key(text)
    return keys


def _find_cut_key(text: str) -> list[Secret]:
    word_start = _start_of_word(text, max(0, len(text) - _MAX_CUT_KEY_CHARS), len(text))
    cut_key = compiled(_CUT_KEY).search(text, word_start)
    if not cut_key or compiled(_EXAMPLE_KEY).search(cut_key[0]) or "..." in cut_key[0].rstrip("."):
        return []
    return [_secret_of(cut_key)]


def _start_of_word(text: str, earliest: int, position: int) -> int:
    return max(earliest, text.rfind(" ", earliest, position) + 1)


def _is_real_key(value: str) -> bool:
    """Rules out examples, and names such as `sk-spinner-double-bounce` that only begin like a key."""
    if compiled(_EXAMPLE_KEY).search(value):
        return False
    return bool(compiled(_LONG_RUN).search(value)) or is_random(value)


def _secret_of(match: re.Match[str]) -> Secret:
    assert match.lastgroup
    return Secret(match.start(), match.end(), kind=match.lastgroup.replace("_", "-"))
