//===- Identifiers.cpp - Names that C and C++ accept ----------------------===//

#include "Identifiers.h"

#include "Lexer.h"
#include "crimp/Format/CArray/CArray.h"
#include "llvm/ADT/StringExtras.h"

using namespace crimp;
using namespace llvm;

/// Keywords of C and C++, and the names that a compiler takes for itself.
static bool isReserved(StringRef word) {
  constexpr StringLiteral words =
      "alignas alignof and and_eq asm auto bitand bitor bool break case catch "
      "char char16_t char32_t char8_t class co_await co_return co_yield compl "
      "concept const const_cast consteval constexpr constinit continue "
      "decltype default delete do double dynamic_cast else enum explicit "
      "export extern false float for friend goto if inline int linux long main "
      "mutable namespace new noexcept not not_eq nullptr operator or or_eq "
      "private protected public register reinterpret_cast requires restrict "
      "return short signed sizeof static static_assert static_cast std struct "
      "switch template this thread_local throw true try typedef typeid "
      "typename typeof typeof_unqual union unix unsigned using virtual void "
      "volatile wchar_t while xor xor_eq";
  return is_contained(split(words, ' '), word);
}

std::string crimp::makeCIdentifier(StringRef stem) {
  SmallVector<StringRef> words;
  while (!(stem = stem.drop_until(isAlnum)).empty()) {
    words.push_back(stem.take_while(isAlnum));
    stem = stem.drop_front(words.back().size());
  }
  if (words.empty() || isDigit(words[0][0]) || isReserved(join(words, "_")))
    words.insert(words.begin(), "model");
  return join(words, "_");
}

/// Each also has a form that ends in `f`, and one that ends in `l`.
static bool isMathFunction(StringRef word) {
  constexpr StringLiteral words =
      " acos acosh asin asinh atan atan2 atanh cabs cacos cacosh carg casin "
      "casinh catan catanh cbrt ccos ccosh ceil cexp cimag clog conj copysign "
      "cos cosh cpow cproj creal csin csinh csqrt ctan ctanh drem erf erfc exp "
      "exp10 exp2 expm1 fabs fdim finite floor fma fmax fmin fmod frexp gamma "
      "hypot ilogb isinf isnan j0 j1 jn ldexp lgamma llrint llround log log10 "
      "log1p log2 logb lrint lround modf nan nearbyint nextafter nexttoward "
      "pow remainder remquo rint round scalb scalbln scalbn sin sincos sinh "
      "sqrt tan tanh tgamma trunc y0 y1 yn ";
  return c::isListed(word, words) ||
         ((word.ends_with("f") || word.ends_with("l")) &&
          c::isListed(word.drop_back(), words));
}

/// The names of ISO C, and those of POSIX that a firmware's library has too. An
/// array called so fails to compile, or takes the function's place in the link.
static bool isInCLibrary(StringRef word) {
  constexpr StringLiteral words =
      " BUFSIZ EOF FILE I INFINITY NAN NULL abort abs access alarm "
      "aligned_alloc alloca asctime assert at_quick_exit atexit atof atoi atol "
      "atoll bcmp bcopy brk bsearch btowc bzero calloc chdir clearerr clock "
      "clock_t close complex ctime difftime div div_t dup environ errno execve "
      "exit fclose fcntl fdopen feof ferror fflush ffs fgetc fgetpos fgets "
      "fileno fopen fork fpclassify fprintf fputc fputs fread free freopen "
      "fscanf fseek fsetpos fstat ftell fwrite getc getchar getenv getline "
      "getpid gets gmtime imaginary imaxabs index int16_t int32_t int64_t "
      "int8_t intptr_t ioctl isalnum isalpha isascii isatty isblank iscntrl "
      "isdigit isfinite isgraph islower isnormal isprint ispunct isspace "
      "isupper isxdigit itoa kill labs ldiv link llabs lldiv localeconv "
      "localtime longjmp lseek malloc mblen mbstowcs mbtowc memalign memccpy "
      "memchr memcmp memcpy memmove mempcpy memset mkdir mktime mmap noreturn "
      "offsetof open pause perror pipe poll printf ptrdiff_t putc putchar "
      "putenv puts qsort quick_exit raise rand random read realloc remove "
      "rename rewind rindex sbrk scanf select setbuf setenv setjmp setlocale "
      "setvbuf signal signbit size_t sleep snprintf sprintf srand srandom "
      "sscanf stat stderr stdin stdout stpcpy strcasecmp strcat strchr strcmp "
      "strcoll strcpy strcspn strdup strerror strftime strlcat strlcpy strlen "
      "strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr "
      "strsep strspn strstr strtod strtof strtok strtol strtold strtoll "
      "strtoul strtoull strxfrm swprintf sync system time time_t times "
      "timezone tmpfile tmpnam toascii tolower toupper uint uint16_t uint32_t "
      "uint64_t uint8_t uintptr_t ungetc unlink usleep va_arg va_copy va_end "
      "va_list va_start vfprintf vfscanf vprintf vscanf vsnprintf vsprintf "
      "vsscanf wait wcschr wcscmp wcscpy wcslen wcstombs wctomb wmemchr "
      "wmemcmp wmemcpy wmemmove wmemset wprintf write ";
  return c::isListed(word, words) || isMathFunction(word);
}

std::string c::makeGlobalName(StringRef stem) {
  std::string name = makeCIdentifier(stem);
  return isInCLibrary(name) ? "model_" + name : name;
}
