//===- SpecTest.cpp - Reading and writing specs ---------------------------===//

#include "crimp/Spec/Spec.h"

#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

using namespace crimp;
using namespace llvm;
using Method = SpecEntry::Method;
using Tables = SpecEntry::Tables;

static Spec parse(StringRef text) {
  Expected<Spec> spec = parseSpec({text, "s.yaml"});
  if (spec)
    return *spec;
  ADD_FAILURE() << toString(spec.takeError()) << " in:\n" << text.str();
  return {};
}

static std::string getError(StringRef text) {
  return toString(parseSpec({text, "s.yaml"}).takeError());
}

static std::string print(ArrayRef<SpecEntry> entries) {
  std::string text;
  raw_string_ostream os(text);
  printSpec(os, entries);
  return text;
}

static std::string withEntry(StringRef fields) {
  return "tensors:\n- {" + fields.str() + "}\n";
}

static std::string withMethod(StringRef method) {
  return withEntry("tensor: 1, compression: [" + method.str() + "]");
}

static SpecEntry parseOne(StringRef text) {
  Spec spec = parse(text);
  EXPECT_EQ(spec.entries.size(), 1u);
  return spec.entries.empty() ? SpecEntry() : spec.entries[0];
}

static SpecEntry select(StringRef fields) {
  return parseOne(withEntry(fields.str() + ", compression: [huffman]"));
}

static constexpr StringLiteral twoLuts = R"(tensors:
  - subgraph: 0
    tensor: 7
    compression:
      - lut:
          index_bitwidth: 3
          per_channel:
            axis: 1

  - subgraph: 2
    tensor: 9
    compression:
      - lut:
          index_bitwidth: 5
          per_tensor:
)";

/// `twoLuts` with each character replaced by what `convert` returns.
template <typename Convert>
static std::string respell(Convert convert) {
  std::string text;
  for (char c : twoLuts)
    text += convert(c);
  return text;
}

TEST(Spec, ReadsEveryField) {
  Spec spec = parse(twoLuts);
  ASSERT_EQ(spec.entries.size(), 2u);
  EXPECT_TRUE(spec.warnings.empty());
  const SpecEntry &first = spec.entries[0], &second = spec.entries[1];
  EXPECT_EQ(first.line, 2u);
  EXPECT_EQ(first.tensor, 7);
  EXPECT_EQ(first.method, Method::Lut);
  EXPECT_EQ(first.indexWidth, 3);
  EXPECT_EQ(first.tables, Tables::PerChannel);
  EXPECT_EQ(first.axis, 1);
  EXPECT_EQ(second.line, 10u);
  EXPECT_EQ(second.subgraph, 2);
  EXPECT_EQ(second.tables, Tables::PerTensor);
}

TEST(Spec, ReadsFilesAsEditorsSaveThem) {
  auto endLinesWith = [](std::string end) {
    return respell([&](char c) { return c == '\n' ? end : std::string{c}; });
  };
  for (const std::string &text : {
           "\xEF\xBB\xBF" + twoLuts.str(),
           "\xFF\xFE" + respell([](char c) { return std::string{c, 0}; }),
           "\xFE\xFF" + respell([](char c) { return std::string{0, c}; }),
           endLinesWith("\r\n"),
           endLinesWith("\r"),
           endLinesWith("  \n"),
           endLinesWith(" # caf\xC3\xA9, caf\xE9\n"),
           twoLuts.rtrim().str(),
       }) {
    Spec spec = parse(text);
    ASSERT_EQ(print(spec.entries), twoLuts) << text;
    EXPECT_EQ(spec.entries[1].line, 10u);
  }
}

TEST(Spec, ReadsOtherStylesOfYaml) {
  for (const std::string &text : std::vector<std::string>{
           "%YAML 1.1\n---\n" + twoLuts.str() + "...\n",
           R"({"tensors":[{"subgraph":0,"tensor":7,"compression":[{"lut":
              {"index_bitwidth":3,"per_channel":{"axis":1}}}]},
              {"subgraph":2,"tensor":9,"compression":[{"lut":
              {"index_bitwidth":5,"per_tensor":null}}]}]})",
           "tensors:\n"
           "- {subgraph: 0, tensor: 7, compression: [lut: {index_bitwidth: 3, "
           "per_channel: {axis: 1}}]}\n"
           "- compression:\n"
           "  - lut: {per_tensor, index_bitwidth: 5, }\n"
           "  tensor: 9\n"
           "  subgraph: 2\n",
       })
    EXPECT_EQ(print(parse(text).entries), twoLuts) << text;
}

TEST(Spec, ResolvesAliasesAndMergeKeys) {
  Spec spec = parse(R"(tensors:
  - &first {subgraph: 1, tensor: 1, compression: &method [pruning]}
  - &second {subgraph: 2, tensor: 2, compression: *method}
  - {tensor: 3, <<: [*second, *first]}
  - *first
)");
  ASSERT_EQ(spec.entries.size(), 4u);
  EXPECT_EQ(spec.entries[1].method, Method::Pruning);
  EXPECT_EQ(spec.entries[2].tensor, 3);
  EXPECT_EQ(spec.entries[2].subgraph, 2);
  EXPECT_EQ(spec.entries[3].tensor, 1);
}

TEST(Spec, BoundsExpansionAndDepth) {
  std::string text = "k0: &a0 [x, x]\n";
  for (int i = 1; i < 60; ++i)
    text += formatv("k{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_EQ(getError(text), "s.yaml:22: aliases expand to too much text");
  EXPECT_EQ(getError("tensors: " + std::string(100000, '[')),
            "s.yaml:1: nested too deeply");
  EXPECT_EQ(getError("\ntensors: &self [*self]"),
            "s.yaml:2: alias 'self' has no anchor before it");
}

TEST(Spec, ReadsIntegersAsYaml11) {
  for (const auto &[text, value] : std::vector<std::pair<std::string, int64_t>>{
           {"0", 0},
           {"+4", 4},
           {"-1", -1},
           {"0x1F", 31},
           {"0b101", 5},
           {"010", 8},
           {"1_000", 1000},
           {"1:30", 90},
           {"!!int '6'", 6},
           {"-9223372036854775808", INT64_MIN}})
    EXPECT_EQ(select("tensor: " + text).tensor, value) << text;
}

TEST(Spec, TakesNumbersInQuotes) {
  SpecEntry entry = parseOne(withEntry(
      R"(subgraph: "2", tensor: '7', name: w, slice_channels: "16", )"
      R"(compression: [lut: {index_bitwidth: "4", per_channel: {axis: '3'}}])"));
  EXPECT_EQ(entry.subgraph, 2);
  EXPECT_EQ(entry.tensor, 7);
  EXPECT_EQ(entry.sliceChannels, 16);
  EXPECT_EQ(entry.indexWidth, 4);
  EXPECT_EQ(entry.axis, 3);
  entry = parseOne(withMethod("huffman: {table: '5', root_bitwidth: ' 9 '}"));
  EXPECT_EQ(entry.table, 5);
  EXPECT_EQ(entry.rootWidth, 9);
  EXPECT_EQ(parseOne(print(select("tensor: '12'"))).tensorIfUnnamed, 12);
  EXPECT_FALSE(select("name: '12'").tensorIfUnnamed);
  EXPECT_FALSE(select("tensor: '12:0'").tensorIfUnnamed);
}

namespace {
struct Edit {
  StringRef from, to, message;
};
} // namespace

static std::string editTwoLuts(StringRef from, StringRef to) {
  return twoLuts.str().replace(twoLuts.find(from), from.size(), to);
}

TEST(Spec, NamesWhatTypingOrPastingSpoilt) {
  for (auto [from, to, error] : std::initializer_list<Edit>{
           {"tensors", "```yaml\ntensors", "1: found a Markdown fence"},
           {"per_tensor:\n", "per_tensor:\n```\n",
            "16: found a Markdown fence"},
           {"    tensor", "\u00A0\u00A0  tensor",
            "3: found a no-break space (U+00A0)"},
           {"- sub", "-\u00A0sub", "2: found a no-break space"},
           {"tensor: 7", "tensor:\u00A07", "3: found a no-break space"},
           {"axis: 1", "axis: \u202F1", "8: found a no-break space (U+202F)"},
           {"axis: 1", "axis: 1\u00A0", "8: found a no-break space"},
           {"axis: 1", "axis: 1 \u00A0# why", "8: found a no-break space"},
           {"\n\n", "\n\u00A0\n", "9: found a no-break space"},
           {"axis", "ax\u200Bis", "8: found an invisible character (U+200B)"},
           {"axis: 1", "axis: \u201C1\u201D", "8: found a curly quote"},
           {"- lut", "\u2013 lut", "5: found a typographic dash"},
           {"    tensor", "\ttensor", "3: invalid YAML: indent with spaces"},
           {"          index", "\t\t\tindex",
            "6: invalid YAML: indent with spaces"},
           {"            axis", "  \t axis",
            "8: invalid YAML: indent with spaces"},
           {"tensor: 7", "tensor:7", "3: put a space after ':'"},
           {"tensors", "// why\ntensors", "1: invalid YAML: a comment starts"},
           {"tensor: 7", "name: `w`", "3: invalid YAML: a value cannot start"},
           {"- sub", "* sub", "2: invalid YAML: a value cannot start"},
           {"tensor: 7", R"(name: "a\q")", "3: invalid YAML: in double quotes"},
           {"- lut", "-lut", "5: put a space after '-'"},
           {"axis: 1", "axis = 1", "8: write 'key: value'"}}) {
    std::string expected = "s.yaml:" + error.str();
    EXPECT_EQ(getError(editTwoLuts(from, to)).substr(0, expected.size()),
              expected);
  }
}

TEST(Spec, OnlyWarnsOfSlipsInASpecThatCanBeRead) {
  for (auto [from, to, warning] : std::initializer_list<Edit>{
           {"tensors:", "note: \u201Cnew\u201D\ntensors:",
            "1: found a curly quote"},
           {"tensors:", "notes:\n\t- new\ntensors:",
            "2: invalid YAML: indent with spaces"},
           {"tensors:", "notes: [a=1]\ntensors:", "1: write 'key: value'"},
           {"tensor: 7", "tensor: 7\u00A0", "3: found a no-break space"}}) {
    Spec spec = parse(editTwoLuts(from, to));
    EXPECT_EQ(spec.entries.size(), 2u);
    ASSERT_FALSE(spec.warnings.empty());
    std::string expected = "s.yaml:" + warning.str();
    EXPECT_EQ(spec.warnings.front().substr(0, expected.size()), expected);
  }
}

TEST(Spec, LeavesNamesAndCommentsAlone) {
  for (auto [from, to] : std::initializer_list<std::pair<StringRef, StringRef>>{
           {"tensor: 7", "tensor:\t7\t# \u201Cwhy\u201D\u00A0```"},
           {"tensor: 7\n", "tensor: 7\n\t\n\t# it's so\n"},
           {"per_channel:\n            axis: 1",
            "per_channel: {\n\t\taxis: 1\n\t}"},
           {"tensors:", "note: |\n  ```\n  \t\u2022 it's a:b\ntensors:"}})
    EXPECT_EQ(print(parse(editTwoLuts(from, to)).entries), twoLuts) << to.str();
  EXPECT_EQ(select("name: a\u00A0b \u2013 c").name, "a\u00A0b \u2013 c");
  EXPECT_EQ(select("name: \"\u00A0\\\"\u201C\"").name, "\u00A0\"\u201C");
  EXPECT_EQ(select("name: 'it''s \u201Cx'").name, "it's \u201Cx");
  EXPECT_EQ(getError("{\n\t\"tensors\":3\n}"),
            "s.yaml:2: 'tensors' must be a list, found '3'");
}

TEST(Spec, ReadsALongLine) {
  std::string text = "\n{\"tensors\": [";
  for (int i = 0; i < 50000; ++i)
    text += formatv(R"({{"tensor": {0}, "compression": ["huffman"]}, )", i);
  Spec spec = parse(text + "]}");
  ASSERT_EQ(spec.entries.size(), 50000u);
  EXPECT_EQ(spec.entries.back().tensor, 49999);
  EXPECT_EQ(spec.entries.back().line, 2u);
}

TEST(Spec, LeavesRangesToTheModel) {
  SpecEntry entry = parseOne(
      withMethod("lut: {index_bitwidth: 99, per_channel: {axis: -2}}"));
  EXPECT_EQ(entry.indexWidth, 99);
  EXPECT_EQ(entry.axis, -2);
  EXPECT_EQ(parseOne(withMethod("lut: {index_bitwidth: 0}")).tables,
            Tables::Unstated);
}

TEST(Spec, SelectsByName) {
  EXPECT_EQ(select("name: a/b;c").name, "a/b;c");
  EXPECT_EQ(select("tensor: dense/w").name, "dense/w");
  SpecEntry quoted = select("tensor: '12'");
  EXPECT_EQ(quoted.name, "12");
  EXPECT_FALSE(quoted.tensor || quoted.subgraph);
  SpecEntry both = select("tensor: 3, name: w");
  EXPECT_EQ(both.tensor, 3);
  EXPECT_EQ(both.name, "w");
}

TEST(Spec, ReadsMethodsWithoutOptions) {
  for (StringRef text : {"huffman", "huffman: ", "huffman: {}", "huffman: ~"})
    EXPECT_EQ(parseOne(withMethod(text)).method, Method::Huffman);
  for (StringRef text : {"pruning", "{pruning: }", "pruning: {}", "prune"})
    EXPECT_EQ(parseOne(withMethod(text)).method, Method::Pruning);
  for (StringRef text : {"float", "float: {}"})
    EXPECT_EQ(parseOne(withMethod(text)).method, Method::Float);
}

TEST(Spec, WarnsOfLikelyMistakes) {
  Spec spec = parse(R"(version: 1
tensors:
  - tensor: 010
    compression: &method
      - huffman: {tabel: 1}
  - {tensor: 2, compression: *method}
)");
  EXPECT_EQ(spec.warnings, (std::vector<std::string>{
                               "s.yaml:1: ignoring unknown key 'version'",
                               "s.yaml:3: '010' is octal in YAML, and means 8",
                               "s.yaml:5: ignoring unknown key 'tabel'"}));
}

TEST(Spec, LocatesErrorsAndPrintsNothing) {
  testing::internal::CaptureStderr();
  for (const auto &[text, error] :
       std::vector<std::pair<std::string, std::string>>{
           {"", "1: a spec needs 'tensors' at its top level"},
           {"tensors: 3", "1: 'tensors' must be a list, found '3'"},
           {"tensors:\n- 3", "2: an entry must be a mapping, found '3'"},
           {"tensors: []\ntensors: []", "2: duplicate key 'tensors'"},
           {"tensors: []\n---\na: 1",
            "3: expected one YAML document, found a second"},
           {"tensors:\n- {<<: 1}",
            "2: '<<' takes a mapping or a list of mappings"},
           {"tensors:\n  - a: 1\n b: 2",
            "3: invalid YAML: this line is not indented like"},
           {"{tensors: []}}", "1: invalid YAML: a bracket, brace or comma"},
           {"tensors:\n- a: b: c",
            "2: invalid YAML: a second ':' follows a key"},
           {"tensors: [\"a", "1: invalid YAML: a quote is opened"},
           {"tensors:\n- {a: 1\n- {a: 2}",
            "3: invalid YAML: a comma, or a closing"},
           {std::string("t\0e\0", 4), "1: expected text in UTF-8"},
           {"tensors:\n\t- a: 1\n\t\tb: 2",
            "2: invalid YAML: indent with spaces"},
           {withEntry("subgraph: 0, tensr: 1"),
            "2: an entry needs 'tensor' or 'name'; found 'subgraph', 'tensr'"},
           {withEntry("tensor: 0"), "2: an entry needs 'compression'"},
           {withEntry("tensor: 4.0"), "2: 'tensor' must be an integer, found"},
           {withEntry("tensor: 99999999999999999999"),
            "2: 'tensor' must be an integer within 64 bits"},
           {withEntry("tensor: a, name: b"),
            "2: 'tensor' and 'name' give different names"},
           {withEntry("tensor: 1, compression: [prune], slice_channels: -1"),
            "2: 'slice_channels' must be 0 or more, found '-1'"},
           {withMethod(""), "2: 'compression' takes exactly one method"},
           {withMethod("huffman, pruning"), "2: 'compression' takes exactly"},
           {withMethod("{huffman, pruning}"), "2: 'compression' takes exactly"},
           {withMethod("zip: {}"), "2: unknown compression method 'zip'"},
           {withMethod("lut"), "2: 'lut' needs 'index_bitwidth' under it"},
           {withMethod("lut: {index_bitwidth: 1, per_channel: 0}"),
            "2: 'per_channel' needs 'axis' under it"},
           {withMethod("lut: {index_bitwidth: 1, per_tensor: false}"),
            "2: 'per_tensor' must be left without a value, found 'false'"},
           {withMethod("lut: {index_bitwidth: 1, per_tensor, per_channel}"),
            "2: give either 'per_tensor' or 'per_channel', not both"},
       }) {
    std::string expected = "s.yaml:" + error;
    EXPECT_EQ(getError(text).substr(0, expected.size()), expected) << text;
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Spec, ReadsBackWhatItPrints) {
  std::vector<SpecEntry> entries(3);
  entries[0].name = "\"a\": #\n\x7F\xC3\xA9";
  entries[0].method = Method::Huffman;
  entries[0].table = 4;
  entries[0].rootWidth = 9;
  entries[0].sliceChannels = 16;
  entries[1].tensor = 5;
  entries[1].name = "\xFF\n    subgraph: 1";
  entries[1].method = Method::Pruning;
  entries[2].tensor = 6;
  entries[2].method = Method::Float;

  Spec spec = parse(print(entries));
  ASSERT_EQ(spec.entries.size(), 3u);
  EXPECT_EQ(spec.entries[2].method, Method::Float);
  EXPECT_EQ(spec.entries[0].name, entries[0].name);
  EXPECT_EQ(spec.entries[0].table, 4);
  EXPECT_EQ(spec.entries[0].rootWidth, 9);
  EXPECT_EQ(spec.entries[0].sliceChannels, 16);
  EXPECT_EQ(spec.entries[1].tensor, 5);
  EXPECT_EQ(spec.entries[1].method, Method::Pruning);
  EXPECT_FALSE(spec.entries[1].name || spec.entries[1].subgraph);
  EXPECT_TRUE(parse(print({})).entries.empty());
}
