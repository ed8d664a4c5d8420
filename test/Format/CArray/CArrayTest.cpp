//===- CArrayTest.cpp - A model as C source -------------------------------===//

#include "crimp/Format/CArray/CArray.h"

#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"

#include <numeric>

using namespace crimp;
using namespace llvm;

static std::string printSource(ArrayRef<uint8_t> bytes) {
  std::string text;
  raw_string_ostream os(text);
  CArray::forOutput("net.c")->printSource(os, bytes);
  return text;
}

TEST(CArray, FollowsTheExtension) {
  for (StringRef path : {"a.b/n.c", "a.b/n.cc", "a.b/n.CPP", "a.b/n.Cxx"})
    EXPECT_EQ(CArray::forOutput(path).value().getHeaderPath(), "a.b/n.h");
  for (StringRef path : {"n.tflite", "cc", "a.c/n", "n.cc.bak", "-"})
    EXPECT_FALSE(CArray::forOutput(path)) << path.str();
}

TEST(CArray, IsItsOwnHeader) {
  CArray array = CArray::forOutput("a.b/n.hpp").value();
  EXPECT_TRUE(array.isHeaderOnly());
  EXPECT_EQ(array.getHeaderPath(), "a.b/n.hpp");
}

TEST(CArray, MakesAnIdentifierOfTheStem) {
  for (const auto &[path, symbol] :
       std::vector<std::pair<StringRef, std::string>>{
           {"out/g_Model2.cc", "g_Model2"},
           {"my model-v1.2.c", "my_model_v1_2"},
           {"8bit.c", "model_8bit"},
           {"float.c", "model_float"},
           {"class.c", "model_class"},
           {"main.cc", "model_main"},
           {"printf.c", "model_printf"},
           {"logf.c", "model_logf"},
           {"wcscat.c", "model_wcscat"},
           {"strtok_r.c", "model_strtok_r"},
           {"fabsf128.c", "model_fabsf128"},
           {"thrd_join.c", "model_thrd_join"},
           {"int_fast8_t.c", "model_int_fast8_t"},
           {"INT_MAX.c", "model_INT_MAX"},
           {"EDOM.c", "model_EDOM"},
           {"SIGINT.c", "model_SIGINT"},
           {"PRId8.c", "model_PRId8"},
           {"M_PI.c", "model_M_PI"},
           {"sine.c", "sine"},
           {"stream.c", "stream"},
           {"tone.c", "tone"},
           {"alarm_l.c", "alarm_l"},
           {"signal_r.c", "signal_r"},
           {"ECG.c", "ECG"},
           {"SIGN.c", "SIGN"},
           {"model_t.c", "model_t"},
           {"__LINE__.c", "LINE"},
           {"mod\xC3\xA8le.c", "mod_le"},
           {"\xE6\xA8\xA1.c", "model"}})
    EXPECT_EQ(CArray::forOutput(path).value().getSymbol(), symbol);
}

TEST(CArray, WritesEveryByte) {
  std::vector<uint8_t> bytes(256);
  std::iota(bytes.begin(), bytes.end(), 0);
  std::string source = printSource(bytes);
  auto [body, rest] = StringRef(source)
                          .split("alignas(16) const unsigned char net[] = {")
                          .second.split("};");
  SmallVector<StringRef> literals;
  SplitString(body, literals, ", \n");
  std::vector<uint8_t> read(literals.size());
  for (auto [literal, byte] : zip(literals, read))
    ASSERT_FALSE(literal.getAsInteger(0, byte));
  EXPECT_EQ(read, bytes);
  EXPECT_EQ(rest.str(), "\nconst unsigned int net_len = 256;\n");
}

TEST(CArray, HasAnElementEvenWhenEmpty) {
  EXPECT_TRUE(StringRef(printSource({}))
                  .ends_with("0x00,\n};\nconst unsigned int net_len = 0;\n"));
}

TEST(CArray, DeclaresCLinkageInBothFiles) {
  std::string header;
  raw_string_ostream os(header);
  CArray::forOutput("net.cc")->printHeader(os);
  for (const std::string &text : {header, printSource({1})}) {
    StringRef linked = StringRef(text).split("extern \"C\" {").second;
    EXPECT_TRUE(linked.contains("extern const unsigned char net[];\n"
                                "extern const unsigned int net_len;\n"));
  }
}
