"""Tells the words that describe or label a secret from the words that people choose as one."""

from app.core.text.secrets.finder import compiled
from app.core.text.vocabulary import word_set

_TYPES_AND_KEYWORDS = word_set("""
    any array async await bigint binary blob bool boolean buffer byte bytea bytes char const date default dict double
    else false float func function include inherit int integer lambda list long map never new nil none not null number
    numeric object omit optional raise return same-origin secretbytes secretstr securestring self slice str string
    symbol text this true tuple typeof undefined unknown uuid varchar void yield
""")
# Words that describe a password or stand in for one. `is_descriptive` recognises others by their suffix.
_DESCRIPTIONS = word_set("""
    above absent again all allow already also always and anything ask auto automatic awful bad basic bearer below best
    better bitwarden blank broken built-in cannot case-insensitive case-sensitive change changed check clear cleartext
    common compat complete complex correct custom dead denied deny different digest digits disabled done due dumb easy
    elsewhere empty enabled encrypted enough env environment error everything everywhere excellent expire expired
    expires external fail failed fair fake files fine forgot forgotten garbage generated given gone good great hard hash
    hashed here hidden http https important incomplete incorrect inline input insecure instead invalid junk keep keepass
    kept key keychain keyring known lastpass later latest letters longer lost lowercase mandatory manual masked match
    medium mine mismatch missing moderate more n/a necessary no nonsense nothing now obsolete off ok okay old omitted on
    only open other out overkill overwritten passed peer pending plain plain-text plaintext poor present private prompt
    public random read read-only readonly ready removed required reset right rubbish safe same secret secure sensitive
    sent set shadow short shorter shown similar simple skip something stale stdin still stolen strong stronger stuck
    success sure taken temporary that the there today tomorrow too trash trust unchanged unclear unique unnecessary
    unsafe unset uppercase valid vault visible weak weaker weird what whatever where which why with write write-only
    written wrong yes yesterday yours
""")
_TRANSLATIONS_OF_PASSWORD = word_set("""
    adgangskode clave contrasena geheimnis haslo heslo jelszo kennwort lozinka palavra-passe parola parool passord
    passwort salasana secreto segredo senha sifre slaptazodis wachtwoord
""")
_ORDINARY_WORDS = _TYPES_AND_KEYWORDS | _DESCRIPTIONS | _TRANSLATIONS_OF_PASSWORD

# Words that are common in the names of variables, fields, routes and messages.
_CODE_WORDS = word_set("""
    access account answer api app arg args attempt auth authorization body cache candidate cert client code col column
    config confirm context cookie cred credential credentials creds csrf current data database db decoded decrypted edit
    encoded enter entered entry field file form get handler header hide id info item jwt keys label login manager
    message name old option output param params pass passphrase passwd password passwords path payload provider pw pwd
    raw ref refresh repeat request response result retype salt save second secrets service session setting settings show
    source state storage store stored submit token tokens type update url user username val value var verify view
    ca live prod production ssl staging tls
""")
# Words that make a phrase a sentence or a label.
_SENTENCE_WORDS = word_set("""
    a an and are at be by can cannot characters chars de del di do does du enter for from has have if in is it la le
    least maximum may minimum must no not of on or passe please should that the this to too try up was will with you
    your
""")

_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_WORD_WITH_SUFFIX = (
    r"[a-z-]{2,}(?:ed|ing|[ai]ble|less|[st]ion|ment|ly|ous|ive|ful|al|ic|[ae]nt|[ae]nce|ness|ity|[ao]ry)"
)
# Three to six syllables of pinyin, the Latin spelling of Chinese.
_PINYIN = r"""(?x)
    (?= .* (?: zh | [xqj][iu] | ao | uo | [ae]i | [aeo]ng ) )      # a spelling that is typical of pinyin
    (?: (?: [zcs]h | [bpmfdtnlgkhzcsryw] ) (?: [aeo]ng | [ae][in] | ao | ou | u(?:ang|an|ai|[aoin]) | [aeou] ) | a[in]
      | [bpmdtnljqxy] i (?: [ao]?ng | a[no] | [aeun] )?
      | (?: [zcs]h? | r ) i
      | [jqxy] u (?: an | [en] )?
    ){3,6}
"""
# The longest word that is tried as pinyin, which limits the ways to split it.
_MAX_PINYIN_CHARS = 20


def split_words(name: str) -> list[str]:
    """Returns the words and numbers of a name such as `dbPassword2` or `X-API-Key`, in lower case."""
    return [word.lower() for word in compiled(_WORD).findall(name)]


def is_ordinary(value: str) -> bool:
    """Returns whether a value is a type, a keyword, or a known word that describes a secret."""
    return value.strip("*_!?.").lower() in _ORDINARY_WORDS


def is_descriptive(value: str) -> bool:
    """Returns whether a value ends like a word that describes a password, such as "rejected" or "guessable"."""
    return bool(compiled(_WORD_WITH_SUFFIX).fullmatch(value.lower())) and not is_pinyin(value)


def is_pinyin(value: str) -> bool:
    """Returns whether a value spells a Chinese name or phrase, such as "woaibeijing"."""
    return len(value) <= _MAX_PINYIN_CHARS and bool(compiled(_PINYIN).fullmatch(value.lower()))


def has_code_word(value: str) -> bool:
    """Returns whether a value includes a word that is typical of names in code, as `hashed_password` does."""
    return any(word in _CODE_WORDS or word in _ORDINARY_WORDS for word in split_words(value))


def is_sentence(phrase: str) -> bool:
    """Returns whether several words read like a message or a label, rather than like a passphrase."""
    words = split_words(phrase)
    if not _SENTENCE_WORDS.isdisjoint(words) or not _TRANSLATIONS_OF_PASSWORD.isdisjoint(words):
        return True
    known_words = [word for word in words if has_code_word(word) or is_descriptive(word)]
    return 2 * len(known_words) > len(words)
