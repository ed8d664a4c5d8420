//===- CSourceTest.cpp - The arrays that C source holds -------------------===//

#include "crimp/Format/CArray/Internal/CSource.h"

#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"

using namespace crimp;
using namespace llvm;

static const std::string kList = "{1, 2, 3, 4, 5, 6, 7, 8}";

/// The bytes of the only array, in hexadecimal, or what stopped them.
static std::string read(const std::string &text) {
  CSource source = CSource::scan(text);
  if (source.arrays.size() != 1)
    return std::to_string(source.arrays.size()) + " arrays";
  const CVariable &array = source.arrays[0];
  return array.problem.empty() ? toHex(getContents(source, array))
                               : array.problem;
}

static std::string listLengths(const std::string &text) {
  CSource source = CSource::scan(text);
  SmallVector<StringRef> names;
  for (const CVariable *length : findLengths(source, source.arrays.at(0)))
    names.push_back(length->name);
  return join(names, " ");
}

TEST(CSource, ReadsEverySpellingOfAnElement) {
  EXPECT_EQ(read(R"(char m[] = {0XFFu, 017, 0b1'1, -128, (uint8_t)-1, '\'', ',',
                    static_cast<unsigned char>(0x80), +9UL, '\xfe', '}',};)"),
            "FF0F0380FF272C8009FE7D");
}

TEST(CSource, ReadsEveryEscape) {
  EXPECT_EQ(
      read(R"(char m[] = "\a\b\f\n\r\t\v\\\"\?" /* " */ "\0\18\1011\x4" "1\
//\u00e9";)"),
      "07080C0A0D090B5C223F000138413104312F2FC3A9");
}

TEST(CSource, ReadsWordsAsLittleEndian) {
  EXPECT_EQ(read("uint32_t m[] = {0x1c, 0x334c4654};"), "1C00000054464C33");
  EXPECT_EQ(read("short m[] = {1, -2, 3, 4};"), "0100FEFF03000400");
  EXPECT_EQ(read("unsigned long long m[] = {1, 2}; int m_len = 9;"),
            "010000000000000002");
}

TEST(CSource, RefusesWhatItCouldMisread) {
  for (StringRef rest : {"256", "-129", "1 + 1", "1 2", "F(1)", "...", "09",
                         "1.5", "'ab'", "[9] = 1"})
    EXPECT_TRUE(
        StringRef(read("char m[] = {1,2,3,4,5,6,7,8," + rest.str() + "};"))
            .starts_with("expected 8-bit numbers"))
        << rest.str();
  EXPECT_EQ(read("char m[] = {1,2,3,4,5,6,7,8,\n#ifdef A\n9\n#endif\n};"),
            "its contents depend on '#ifdef A'; run the preprocessor on the "
            "file first");
}

TEST(CSource, PassesOverWhatIsNotCompiled) {
  std::string other = "char o[] = {9, 9, 9, 9, 9, 9, 9, 9};";
  std::string model = "char m[] = " + kList + ";";
  for (const std::string &before :
       {"/* " + other + " */", "// \\\n" + other + "\n",
        std::string("// it's\r"), "#define O \\\r\n" + other + "\n",
        "f(R\"x(\n\"" + other + ")x\");", std::string("s = R\"x\"; f();"),
        "#if 0\n#if 1\n#else\n#endif\n" + other + "\n#endif\n",
        "#if 1\n#else\n" + other + "\n#endif\n", "float f[] = " + kList + ";"})
    EXPECT_EQ(read(before + model), "0102030405060708") << before;
}

TEST(CSource, TellsTheNameAndTypeFromAttributes) {
  for (StringRef head :
       {"alignas(8) const uint8_t m[] =", "const uint8_t m[8] ALIGNED =",
        "PLACE ALIGN(4) const uint8_t PROGMEM m[] =",
        "[[gnu::used]] constexpr std::uint8_t m[]",
        "extern \"C\" const uint8_t m[] __attribute__((section(\"a[\"))) ="}) {
    std::string text = "namespace a { namespace z {} namespace b::c {" +
                       head.str() + kList + ";}}";
    CSource source = CSource::scan(text);
    ASSERT_EQ(source.arrays.size(), 1U) << head.str();
    EXPECT_EQ(source.arrays[0].getQualifiedName(), "a::b::c::m");
    EXPECT_EQ(source.arrays[0].type, "const uint8_t");
  }
}

TEST(CSource, FindsOnlyTheLengthsOfTheArray) {
  EXPECT_EQ(listLengths("char g_net_data[] = " + kList +
                        "; char net_in[] = " + kList + R"(;
    #define MODEL_SIZE (8u)
    const int g_net_len PROGMEM = 8, net_in_len = 8, kArenaSize = 8;
    const int kInputSize = 8, kFrameSize = 8, NET_SIZE = 96;
    size_t total_bytes = sizeof(g_net_data), other_len = sizeof(net_in);)"),
            "MODEL_SIZE g_net_len total_bytes");
}

TEST(CSource, TakesLinearTimeOverAnyNesting) {
  for (StringRef piece : {"{", "namespace a{int a_len=1;", "char m[]={", "(",
                          "#if A\n", "/*", "R\"(", "a<", "'", "a="}) {
    std::string text;
    for (int i = 0; i < 20'000; ++i)
      text += piece;
    EXPECT_TRUE(CSource::scan(text).arrays.empty()) << piece.str();
  }
}
