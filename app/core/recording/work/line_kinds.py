"""The kinds of lines in a failed command's output. The patterns see a line trimmed, and with single spaces."""

import re

# Says nothing about the failure.
NOISE = re.compile(
    r"""
    # What hosts put around the output.
      (?: Error:[ ] | [\[(<] )?
      (?: (?: Command[ ] | Process[ ] | shellId:[ ]\S+[ ] )? (?:exited|failed|completed)[ ]with[ ] )?
      (?: [Ee]xit[ ](?:[Cc]ode|status) | code ) :?[ ] -?\d+ [.\])>]? $
    | (?: Chunk[ ]ID | Wall[ ]time | Original[ ]token[ ]count | Total[ ]output[ ]lines | Process[ ]Group[ ]PGID ) :
    | (?: Command | Directory | Background[ ]PIDs ) :[ ] | \w+:[ ]\((?:none|empty)\) $ | (?: Output | Error ) :? $
    | =+[ ](?:FAILURES|ERRORS)[ ]=+$ | failures:$ | FAIL$
    | \[stderr\] | \((?:no[ ]output|empty)\) | </?(?:shell|bash)_metadata>
    | \[output[ ]truncated | \.\.\.[ ]\[\d+[ ]\w+[ ]truncated | Shell[ ]cwd[ ]was[ ]reset
    # Rules, underlines and progress.
    | [\W_]+ $ | .{0,100}? (?: [━█▓▒░■]{3} | \[[=\#]{3,}[> .-]*\] | \d%\| | \[[ ]?\d+%\]$ | :[ ]\d+%[ ]\(\d+/\d+\) )
    # Advice that comes with every failure.
    | npm[ ](?:error|ERR!)
      (?: $ | [ ](?: A[ ]complete[ ]log | (?:errno|syscall|path|command|location|workspace)[ ]
                | \S+debug\S*\.log ) )
    | npm[ ](?:error|ERR!)[ ] (?: To[ ]see[ ]a[ ]list | npm[ ]run$ | For[ ]a[ ]full[ ]report | \S+-report\.txt )
    | E[ ]Use[ ]-v | npm[ ](?:warn|WARN|notice) | hint: | 提示： | note:[ ]run[ ]with
    | For[ ]more[ ]information | Some[ ]errors[ ]have | Node\.js[ ]v\d
    """,
    re.VERBOSE,
)
# Names a test that failed.
FAILED_TEST = re.compile(
    r"""
      (?: FAILED | ERROR ) [ ] [^\s:]+ (?: :: | \.py(?:$|[ ]) ) | _+[ ]\S.*[ ]_+$  # pytest
    | (?: FAIL | ERROR ) :[ ] \w+[ ]\(                                      # unittest
    | ---[ ]FAIL:[ ]                                                        # Go
    | test[ ]\S+[ ]\.\.\.[ ]FAILED | ----[ ]\S+[ ]stdout[ ]----             # Rust
    | [●✕×✗✖][ ] (?! Console | failing[ ]tests | \d+[ ]problem )      # JavaScript
    | FAIL[ ]\S+\.[cm]?[jt]sx?\b | not[ ]ok[ ]\d
    | rspec[ ]\./
    """,
    re.VERBOSE,
)
# Of those, the forms that a runner prints once for each test.
TEST_IN_FULL = re.compile(r"(?:FAILED|ERROR) |test \S+ \.\.\.|● |FAIL \S+ > ")
# Only repeats that something failed.
SUMMARY = re.compile(
    r"""
      error:[ ] (?: could[ ]not[ ]compile | aborting[ ]due | test[ ]failed | \d+[ ]targets?[ ]failed )
    | npm[ ](?:error|ERR!)[ ] (?: Lifecycle[ ]script | code[ ](?:\d|ELIFECYCLE) ) | error[ ]Command[ ]failed
    | g?make(?:\[\d+\])?:[ ]\*\*\*[ ]\[ | test[ ]result: | FAIL[ ] | FAILED[ ]\( | Found[ ]\d+[ ]error
    | [=! ]* (?: \d+[ ](?:failed|errors?)\b | Interrupted: )
    | Tests?:?[ ](?:Suites:[ ]|Files[ ])?\d+[ ]failed
    | [\#ℹ][ ](?:fail|cancelled)[ ]\d | ✖[ ]
    """,
    re.VERBOSE,
)
# States an error.
ERROR = re.compile(
    r"""
      E[ ] (?! [-+?][ ] | where[ ] )                                                          # pytest
    | (?: Uncaught[ ] | Caused[ ]by:[ ] | Exception[ ]in[ ]thread[ ]\S+[ ] )?
      [\w.$]* (?: Error | Exception ) (?: [ ]\[\w+\] )? (?: : | $ )                           # an exception
    | (?: error | fatal | panic | FATAL | ERROR | fatal[ ]error ) (?: \[\w+\] | [ ][A-Z]+\d+ )? :
    | (?: 错误 | 致命错误 ) [:：] | \[ERROR\][ ] | npm[ ](?:error|ERR!)[ ] | ERR_PNPM_ | go:[ ](?!downloading|finding)
    | \S+ (?:[ ]-)? [ ] (?:fatal[ ])? error (?:[ ][A-Z]+\d+)? :[ ] | \d+:\d+[ ]error[ ]        # a compiler or a linter
    | (?:vet:[ ])? \S+\.go:\d+(?::\d+)?:[ ] | \S+:\d+:\d+:[ ][A-Z]+\d+[ ]
    | thread[ ]'.*panicked[ ]at | expect\(.*\)\. | Assertion[ ]failed
    | (?: CONFLICT[ ]\( | 冲突（ ) | ![ ]\[(?:remote[ ])?rejected\] | remote:[ ](?:error|fatal|Permission)
    | g?make(?:\[\d+\])?:[ ]\*\*\* | Command[ ]timed[ ]out | \[timed[ ]out | Segmentation[ ]fault
    | \S+:[ ] .{0,200}
      (?: command[ ]not[ ]found | :[ ]not[ ]found | No[ ]such[ ]file | Permission[ ]denied | No[ ]module[ ]named )
    """,
    re.VERBOSE,
)
# Of those, pytest's statement of the exception itself, and a line that a program logs while it goes on.
PYTEST_EXCEPTION = re.compile(r"E (?:assert |(?:[\w<>]+\.)*[A-Z]\w+(?:: |$))")
LOGGED_ERROR = re.compile(r"\[?ERROR[:\]]")
# May be the last line of a Python traceback, such as "shop.stock.SoldOut: tea".
EXCEPTION_NAME = re.compile(r"(?:[\w<>]+\.)*[A-Z]\w+(?:: |$)")
CHAINED_EXCEPTION = re.compile(r"During handling of the above|The above exception was the direct")
# Goes on with the error before it.
DETAIL = re.compile(
    r"""
      E[ ] | npm[ ](?:error|ERR!)[ ] | (?: left | right | Expected | Received | DETAIL | HINT | expected | actual ) :
    | Types?[ ] | Property[ ] | (?: have | want )[ ] | \S+[ ][!=]==?[ ]\S+$
    """,
    re.VERBOSE,
)
# Says where the error before it arose.
PLACE = re.compile(
    r"""
      -->[ ]\S | \S+\.py:\d+:[ ]\w+$                            # Rust, pytest
    | at[ ] (?! .*(?:node:|node_modules|/rustc/) ) .*:\d+ | ❯[ ]\S+:\d+  # JavaScript, Java
    | / (?! .*/src/runtime/ ) \S+\.go:\d+
    """,
    re.VERBOSE,
)
# Has a word for failure.
COMPLAINT = re.compile(
    r"""
    \b (?: errors? | fail(?:ed|ure)? | fatal | cannot | can't | couldn't | could[ ]not | unable | denied
         | refused | invalid | not[ ]found | unknown | unrecognized | unexpected | timed[ ]out | killed | aborted
         | missing ) \b
    | 错误 | 失败 | 无法 | 找不到 | 不存在
    """,
    re.VERBOSE | re.IGNORECASE,
)
