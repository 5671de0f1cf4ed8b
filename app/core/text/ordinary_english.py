"""Tells ordinary English, which people paraphrase, from technical terms and names, which they repeat exactly."""

import re
from functools import cache

from app.core.text.terms import analyzer
from app.core.text.vocabulary import EVERYDAY_WORDS

# A stem and a suffix, such as "quickly", "deployments" or "readable".
_DERIVED_WORD = re.compile(
    r"""
    .{3,}
    (?: ly | ing | ed | [st]ion | ment | ness | ity | ous | ive | ful | less
      | able | ible | i[sz]e | ate | ify | [ae]nce | est | ship | al )
    s?
    """,
    re.VERBOSE,
)

# Common words of general and software English, in addition to `EVERYDAY_WORDS`.
_ORDINARY_WORDS = """
ability absence accept access accident accomplish account accuracy accurate achieve across act action active activity
adapt address adjust admin admire admit adopt adult advance advantage adventure affect afford afraid afternoon age agent
ahead aim air alert algorithm alone alter alternative among analysis analyze angle angry animal announce annual anxiety
apart api app appear application appointment appreciate appropriate approve architecture argue argument arrange array
arrive art article artist aside aspect assess asset assign assist assume attach attack attempt attend attention attitude
attract audience audio author auto automatic average award aware baby backend background backup bag balance ball band
bank bar batch battle beach bear beat beautiful bed behave behavior behind belief belong benefit besides beyond bill
bind bird birth birthday black blank block blog blue board body bond book boost born borrow boss bother bottom bought
boundary box boy boyfriend brain branch brand brief bright broad broke broken brother brought brown browser budget
buffer bug build built burn business busy button buy cache calculate calendar calm camera camp campaign cancel candidate
capacity capture car card career carry cash cat catch category caught celebrate center central chain chair challenge
chance channel chapter character charge chart chat cheap child childhood children circle city claim class classic clean
click client climb clock clothes cloud club code coffee cold colleague collect college color column combine comfort
command comment commit communicate community company compare compete compile complain complex component compute computer
concept concern conclude condition conference confidence config configure confirm conflict confuse connect consequence
consist constant constraint consume contact contain container content contest context contract contrast contribute
control conversation convert convince cook cope copy core corner cost count country cover craft crash creative credit
criteria critical cross crowd crucial culture cup custom customer cut cycle dad daily damage dance danger dark data
database date daughter dead deadline debate debug decade decline decrease deep default define degree delay delete
deliver demand demo depend deploy depth design desire desk despite destination detect determine develop device die diet
difference dinner direct directory disable discover dish disk display distance distribute divide doctor document dog
domain door double doubt download draft draw dream dress drink drive driver drop dry due duplicate duration duty earn
earth ease east eat edge edit editor educate effect efficient effort eight element email emotion employ empty enable
encounter encourage endpoint energy engage engine engineer enhance enter entire entry environment equal equipment error
escape essay essential establish estimate evaluate evening event evidence evolve exact exam examine exceed excellent
except exception exchange excite execute exercise exist exit expand expense expensive experiment expert expire explore
export expose express extend extension extent external extra extract eye face factor fail failure fair faith fall false
familiar family famous fan farm fashion fast father fault favor fear feature fee feed feedback fell female fetch field
fight file fill film filter finance fire firm fish fit five flag flexible flight floor flow flower fly folder font food
foot force foreign forest forget forgot form format former forward foundation four frame framework free frequent fresh
friend front frontend fruit fuel fun function fund future gain game gap garden gather generate gift girl girlfriend
glass global gold grade graduate grand grant graph green grew ground group grow grown growth guest guide guy habit hair
half hall hand handle hang harm hate head header health healthy heart heat heavy height held hidden hide highlight hill
hire history hit hobby hold hole holiday home honest hook host hot hotel hour house huge human hundred hurt husband ice
icon identify identity ignore image imagine immediate impact implement import impress incident income increase
independent index indicate individual indoor industry influence info inform initial injury inner input insert inside
insight inspect inspire install instance instruction instrument integrate intend intent interact interface internal
internet interval interview introduce invalid invest investigate invite job join journey joy judge jump key kid kill
kitchen knowledge label lack lake land language laptop latency latest laugh launch law lay layer layout lead leader leak
lean led legal length lesson letter level library license lie lifestyle lift light limit line link list listen live load
local locate lock log logic login loop lose loss lost loud low luck lunch machine magic mail maintain major male man
manner manual map mark market marry master match material maximum meal meaning measure meat mechanism media medical
medium meet member memory men mental menu merge message met method metric middle migrate mile milestone million minimum
minor minute miss mission mistake mix mobile mode model modern modify module mom moment money monitor month mood morning
mother motivate mountain mouse move movie multiple music nation native natural nature near necessary negative neighbor
neither nervous network news night nine node noise none normal north note notice novel object objective observe obstacle
obtain obvious occasion occur offer office official offline online operate opinion opportunity opposite optimal optimize
ordinary organize origin others otherwise outcome outdoor outline output outside overcome overview owner pace pack
package page paid pain paint pair panel paper parallel parameter parent park parse participate partner party pass
passion password patch path patient pattern pause pay peace peak percent perfect perform period permission permit
persist personal perspective pet phase phone photo phrase physical picture piece pipeline plain plant platform play
player pleasure plenty plugin plus policy political pool poor popular port portion position positive post potential
power practice precise predict preference prepare present preserve press pressure prevent price primary principle print
prior priority private prize procedure process produce product profession profile profit program progress project
promise promote prompt proof proper property proposal propose protect protocol proud prove proxy public publish pull
purchase purpose pursue push quality quantity quarter query queue quiet quit quote race rain raise ran random range rank
rapid rare rate raw reach react read reader realize reboot rebuild receive recipe recognize record recover red reduce
refactor refer reference reflect refresh refuse regard region register regular reject relationship relax release
relevant reliable relief rely remain remember remind remote remove rename render rent repair repeat replace reply repo
report repository represent request require research reserve reset resolve resource respect respond response responsible
rest restart restaurant restore restrict resume retain retrieve retry return reveal reverse revert review revise reward
rewrite rich ride ring rise risk river road rock role roll room root rough round route routine row rule runtime sad safe
safety sale sample sat satisfy save scale scan scenario scene schedule schema scheme school science scope score screen
script scroll sea search season seat secret section secure security seek select self sell send senior sense sensitive
sent sentence sentiment separate sequence series serious serve server service session setting setup seven severe shape
sheet shell shift ship shoe shop short shot shut sick side sign signal significant silent similar sing single sister sit
site six size skill skip sky sleep slide slight slow smart smell smile smooth snow social society soft software sold
solid son song source south space speak special speech speed spend spent spirit split spoke sport spot spread spring
square stable stack staff stage stand standard star state statement static station status steady stick stock stood
storage store story straight strange strategy stream street strength stress stretch strict string strong structure
struggle stuck student study style subject submit succeed success sudden suffer sufficient suit sum summary summer sun
supply support suppose surface surprise surround survey survive sweet switch symbol symptom sync syntax system tab table
tag talent target task taste taught teach teacher team tech technical technique technology template temporary ten tend
term terminal test text theme theory thread threat threshold throw ticket tie tight timeline timeout tiny tip tire title
token tone tool top topic total touch tough tour toward town trace track trade tradition traffic train transfer
transform translate transport travel treat tree trend trial trick trigger trip trouble true trust truth tune twice
typical unable underlying understood unique unit university unless unlike upcoming update upgrade upload upper upset
urgent url usage user vacation valid value variable variety vary vehicle verify version video view village visible
vision visit visual voice volume volunteer vote wait wake walk wall war warm warn waste watch water wave weak wear
weather web website wedding week weekend weight welcome west white wide width wife wild win wind window winner winter
wise wish woman women won wood word workaround worker workflow world worry worse worst worth wrap writer written yard
year yellow young youth zero zone
"""


def is_everyday(term: str) -> bool:
    """Returns whether an index term is the stem of one of `EVERYDAY_WORDS`."""
    return term in _everyday_stems()


def is_ordinary(term: str) -> bool:
    """Returns whether an index term is the stem of an everyday or an ordinary word."""
    return term in _everyday_stems() or term in _ordinary_stems()


def is_derived(word: str) -> bool:
    """Returns whether a word ends in an English suffix, which the names of things seldom do."""
    return bool(_DERIVED_WORD.fullmatch(word))


@cache
def _everyday_stems() -> frozenset[str]:
    return frozenset(analyzer().analyze(" ".join(EVERYDAY_WORDS)))


@cache
def _ordinary_stems() -> frozenset[str]:
    return frozenset(analyzer().analyze(_ORDINARY_WORDS))
