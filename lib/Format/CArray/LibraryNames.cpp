//===- LibraryNames.cpp - What the C library has taken --------------------===//
//
// The tables are regular expressions, since the names come in families.
//
//===----------------------------------------------------------------------===//

#include "crimp/Format/CArray/Internal/LibraryNames.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

/// Each has forms for several types, which a suffix tells apart.
constexpr StringLiteral kMathFunctions =
    "c?a?(cos|sin|tan)h?|atan2|"
    "c(abs|arg|exp|imag|log|log10|pow|proj|real|sqrt)|canonicalize|cbrt|ceil|"
    "conj|copysign|drem|erfc?|exp(10|2|m1)?|fabs|fdim|finite|floor|fma|"
    "fm(ax|in)(imum(_mag)?(_num)?)?|fmod|frexp|u?fromfpx?|[lt]?gamma|hypot|"
    "ilogb|isinf|isnan|[jy][01n]|ldexp|l?l?(rint|round)|llogb|"
    "log(10|1p|2|b)?|modf|nan|nearbyint|next(after|down|toward|up)|pow(10)?|"
    "remainder|remquo|roundeven|scalb(l?n)?|signbit|significand|sincos|sqrt|"
    "trunc|[df](add|div|fma|mul|sqrt|sub)";

constexpr StringLiteral kFunctionsAndObjects =
    "a64l|abort|(l?l?|imax)(abs|div)|access|alarm|aligned_alloc|alloca|"
    "arc4random(_buf|_uniform)?|(asc|c|gm|local)time|assert|(at_)?quick_exit|"
    "atexit|ato(f|i|ll?)|bcmp|bcopy|s?brk|bsearch|btowc|(explicit_)?bzero|"
    "c(8|16|32)rtomb|call_once|calloc|chdir|clearerr|clock|close|complex|"
    "ctermid|difftime|[dejlmns]rand48|dup|(dup|free|new|set|use)locale|"
    "environ|errno|exec(l|le|lp|v|ve|vp)|(on_)?exit|"
    "f(close|cntl|dopen|eof|error|flush|ileno|memopen|open|ork|pclassify|"
    "read|ree|reopen|seeko?|stat|tello?|wide|write)|f(try|un)?lockfile|"
    "f[gs]etpos|ffs(l|ll|imax)?|fe(clear|hold|raise)except|"
    "fe(get|set|test)(env|except|exceptflag|mode|round)|feupdateenv|"
    "f?(get|put)w?[cs]|(get|put)(w|w?char|env)|get(line|pid|subopt)|"
    "(dc?)?gettext|imaginary|r?index|(init|set)state|ioctl|"
    "isw?(alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|"
    "upper|xdigit)|"
    "is(atty|canonical|eqsig|finite|greater|greaterequal|less|lessequal|"
    "lessgreater|normal|signaling|subnormal|unordered|wctype|zero)|itoa|"
    "kill(pg|_dependency)?|l64a|lcong48|(un)?link|localeconv|(long|set)jmp|"
    "lseek|malloc|math_errhandling|"
    "mb(r?len|rtoc(8|16|32)|r?towc|sinit|s(n?r)?towcs)|"
    "w?mem(chr|cmp|cpy|move|set)|(posix_)?memalign|mem[cp]cpy|"
    "mk(dir|[ds]?temp|stemps|time)|mmap|noreturn|offsetof|"
    "open(_w?memstream)?|pause|p(close|error|ipe|oll|open|signal)|"
    "v?(d|f|s|sn)?w?(printf|scanf)|pthread_(kill|sigmask)|qsort|raise|"
    "s?rand(om)?|read|realloc(array)?|realpath|remove|rename(at)?|rewind|"
    "rpmatch|seed48|p?select|set(buf|buffer|linebuf|vbuf)|(un)?setenv|"
    "sig(action|addset|altstack|delset|emptyset|fillset|ismember|nal|ngam|"
    "pending|procmask|queue|suspend|timedwait|wait|waitinfo)|u?sleep|stat|"
    "std(err|in|out)|(st|wc)pn?cpy|"
    "(str|wcs)(n?casecmp|[ln]?cat|r?chr|n?cmp|coll|[ln]?cpy|c?spn|n?dup|"
    "ftime|n?len|pbrk|str|xfrm|to(d|f|[iu]max|k|ld|u?ll?))|"
    "str(error|fmon|from[dfl]|sep|signal)|sync|system|tempnam|"
    "time(gm|s|spec_get|spec_getres|zone)?|tmp(file|nam)|"
    "to(ascii|w?lower|w?upper|wctrans)|tz(name|set)|ungetw?c|"
    "va_(arg|copy|end|list|start)|wait|"
    "wc(r?tomb|s(n?r)?tombs|tob|trans|type)|write|"
    "atomic_(compare_exchange_(strong|weak)|exchange|fetch_(add|and|or|sub|"
    "xor)|flag_(clear|test_and_set)|init|is_lock_free|load|(signal|"
    "thread)_fence|store)(_explicit)?|"
    "memory_order(_(acq_rel|acquire|consume|relaxed|release|seq_cst))?|"
    "cnd_(broadcast|destroy|init|signal|timedwait|wait)|"
    "mtx_(destroy|init|(timed|try|un)?lock|plain|recursive|timed)|"
    "thrd_(busy|create|current|detach|equal|error|exit|join|nomem|sleep|"
    "success|timedout|yield)|tss_(create|delete|get|set)";

/// The forms that are reentrant, take a locale or take no lock.
constexpr StringLiteral kSuffixedFunctions =
    "((asc|c|gm|local)time|[lt]?gamma[fl]?|(init|set)state|qsort|s?rand(om)?|"
    "[dejlmns]rand48|lcong48|seed48|str(error|tok)|tmpnam)_r|"
    "(isw?(alnum|alpha|ascii|blank|cntrl|ctype|digit|graph|lower|print|punct|"
    "space|upper|xdigit)|to(ascii|w?lower|w?upper|wctrans)|str(error|fmon)|"
    "(str|wcs)(n?casecmp|coll|ftime|xfrm|to(d|f|ld|u?ll?))|wc(trans|type))_l|"
    "(clearerr|f(eof|error|flush|ileno|read|write)|f?(get|put)w?[cs]|"
    "(get|put)w?char)_unlocked";

/// Not every name that ends in `_t`, though POSIX reserves them all.
constexpr StringLiteral kTypes =
    "FILE|fd_(mask|set)|jmp_buf|once_flag|u_(char|int|long|short)|"
    "u(int|long|short)|atomic_(bool|flag|[su]?char|u?(int|l?long|short))|"
    "(atomic_)?(u_?)?int((_fast|_least)?(8|16|32|64)|max|ptr)_t|"
    "(atomic_)?(char16|char32|ptrdiff|size|wchar)_t|"
    "(blkcnt|blksize|[cd]addr|clock|clockid|cnd|dev|(imax|l?l?)div|double|"
    "fenv|femode|fexcept|float|fpos|fsblkcnt|fsfilcnt|[gpu]?id|ino|key|"
    "locale|max_align|mbstate|mode|mtx|nlink|nullptr|off|register|sig|"
    "sig_atomic|siginfo|sigset|ssize|stack|suseconds|thrd|thrd_start|timer?|"
    "tss|tss_dtor|wctrans|wctype|wint)_t|pthread(_[a-z]+)?_t";

/// C reserves more, such as all that start with E, but `ECG` is a fine name.
constexpr StringLiteral kMacros =
    "ATOMIC_([A-Z0-9_]+_LOCK_FREE|FLAG_INIT|VAR_INIT)|"
    "(BIG|LITTLE|PDP)_ENDIAN|BUFSIZ|BYTE_ORDER|CHAR_BIT|CLOCKS_PER_SEC|"
    "CLOCK_REALTIME|CMPLX[FL]?|DECIMAL_DIG|DEC_(EVAL_METHOD|INFINITY|NAN)|"
    "(FLT|L?DBL|DEC(32|64|128))_([A-Z0-9]+_)*(DIG|EPSILON|EXP|MAX|METHOD|MIN|"
    "RADIX|ROUNDS|SNAN|SUBNORM|60559)|"
    "(BOOL|[SU]?CHAR|FILENAME|FOPEN|U?INT((_FAST|_LEAST)?(8|16|32|64)|MAX|"
    "PTR)?|U?L?LONG|MB_CUR|MB_LEN|PTRDIFF|RAND|U?SHRT|SIG_ATOMIC|SIZE|TMP|"
    "WCHAR|WINT)_(MAX|MIN|WIDTH)|U?INT(8|16|32|64|MAX)_C|"
    "(PRI|SCN)[Xdioux]((FAST|LEAST)?(8|16|32|64)|MAX|PTR)|"
    "E(2BIG|ACCES|ADDRINUSE|ADDRNOTAVAIL|ADV|AFNOSUPPORT|AGAIN|ALREADY|BAD(E|"
    "F|FD|MSG|R|RQC|SLT)|BFONT|BUSY|CANCELED|CHILD|CHRNG|COMM|CONN(ABORTED|"
    "REFUSED|RESET)|DEADL(OC)?K|DESTADDRREQ|DOM|DOTDOT|DQUOT|EXIST|FAULT|"
    "FBIG|(HOST|NET)(DOWN|UNREACH)|HWPOISON|IDRM|ILSEQ|INPROGRESS|INTR|INVAL|"
    "IO|IS(CONN|DIR|NAM)|KEY(EXPIRED|REJECTED|REVOKED)|L[23](HLT|NSYNC|RST)|"
    "LIB(ACC|BAD|EXEC|MAX|SCN)|LNRNG|LOOP|MEDIUMTYPE|[MN]FILE|MLINK|MSGSIZE|"
    "MULTIHOP|NAMETOOLONG|NAVAIL|NETRESET|NO(ANO|BUFS|CSI|DATA|DEV|ENT|EXEC|"
    "KEY|LCK|LINK|MEDIUM|MEM|MSG|NET|PKG|PROTOOPT|SPC|SR|STR|SYS)|NOT(BLK|"
    "CONN|DIR|EMPTY|NAM|RECOVERABLE|SOCK|SUP|TY|UNIQ)|NXIO|OPNOTSUPP|"
    "OVERFLOW|OWNERDEAD|PERM|PFNOSUPPORT|PIPE|PROTO(NOSUPPORT|TYPE)?|RANGE|"
    "REMCHG|REMOTE(IO)?|RESTART|RFKILL|ROFS|SHUTDOWN|SOCKTNOSUPPORT|SPIPE|"
    "SRCH|SRMNT|STALE|STRPIPE|TIME(DOUT)?|TOOMANYREFS|TXTBSY|UCLEAN|UNATCH|"
    "USERS|WOULDBLOCK|XDEV|XFULL)|W?EOF|EXIT_(FAILURE|SUCCESS)|"
    "FD_(CLR|ISSET|SET|SETSIZE|ZERO)|"
    "FE_(ALL_EXCEPT|DFL_ENV|DFL_MODE|DIVBYZERO|(DOWN|UP)WARD|INEXACT|INVALID|"
    "(OVER|UNDER)FLOW|TONEAREST|TOWARDZERO)|"
    "FP_([IL]LOGB(0|NAN)|INFINITE|INT_[A-Z]+|NAN|(SUB)?NORMAL|ZERO)|"
    "HUGE_VAL[FL]?|I|INFINITY|L_(ctermid|tmpnam)|"
    "LC_(ADDRESS|ALL|COLLATE|CTYPE|GLOBAL_LOCALE|IDENTIFICATION|MEASUREMENT|"
    "MESSAGES|MONETARY|NAME|NUMERIC|PAPER|TELEPHONE|TIME)(_MASK)?|"
    "M_([12]_PI|2_SQRTPI|E|LN10|LN2|LOG10E|LOG2E|PI(_[24])?|SQRT1_2|SQRT2)|"
    "MATH_ERR(EXCEPT|NO)|(MIN)?SIGSTKSZ|NAN|NDEBUG|NFDBITS|NSIG|NULL|"
    "ONCE_FLAG_INIT|P_tmpdir|SA_NOCLDSTOP|SEEK_(CUR|END|SET)|"
    "SI_(ASYNCIO|MESGQ|QUEUE|TIMER|USER)|"
    "SIG(ABRT|(VT)?ALRM|BUS|CH?LD|CONT|EV_(NONE|SIGNAL|THREAD)|FPE|HUP|ILL|"
    "INT|IOT?|KILL|PIPE|POLL|PROF|PWR|QUIT|RTMAX|RTMIN|SEGV|STKFLT|STOP|SYS|"
    "TERM|TRAP|TSTP|TTIN|TTOU|URG|USR[12]|WINCH|XCPU|XFSZ)|"
    "SIG_((UN)?BLOCK|DFL|ERR|IGN|SETMASK)|SS_(DISABLE|ONSTACK)|TIME_UTC|"
    "TIMER_ABSTIME|TSS_DTOR_ITERATIONS";

/// Those that firmware includes, and those that they include in turn.
constexpr StringLiteral kHeaders =
    "alloca|arduino|arm_(acle|bf16|cmse|fp16|mve|neon)|assert|complex|ctype|"
    "endian|errno|fcntl|features|fenv|float|ieeefp|inttypes|iso646|limits|"
    "locale|malloc|math|memory|mm_malloc|newlib|picolibc|pthread|reent|sched|"
    "setjmp|signal|"
    "std(align|arg|atomic|bit|bool|ckdint|def|int|io|lib|noreturn)|strings?|"
    "syslimits|tgmath|threads|time|uchar|unistd|wchar|wctype|[a-z0-9_]+intrin";

bool crimp::isCLibraryName(StringRef name) {
  static const Regex names(("^((" + kMathFunctions +
                            ")([fl]|[df](16|32|64|128)x?)?|" +
                            kFunctionsAndObjects + "|" + kSuffixedFunctions +
                            "|" + kTypes + "|" + kMacros + ")$")
                               .str());
  return names.match(name);
}

bool crimp::isSystemHeader(StringRef stem) {
  static const Regex headers(("^(" + kHeaders + ")$").str());
  return headers.match(stem.lower());
}
