//===- ReportTest.cpp - Reports as text, JSON and HTML --------------------===//

#include "crimp/Report/Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

#include <cmath>

using namespace crimp;
using namespace llvm;

static ModelSummary makePlainModel() {
  ModelSummary model;
  model.path = "in.tflite";
  model.format = "tflite";
  model.fileBytes = 10000;
  model.parts = {{ByteKind::Weights, "dense", 8000},
                 {ByteKind::Weights, "bias", 500},
                 {ByteKind::Structure, "operators", 1500}};
  model.tensors = {{0, 1, "dense", "80x100xi8", "none", 8000, 8000, 1, ""},
                   {1, 2, "bias", "125xi32", "none", 500, 500, 1, ""}};
  model.arena = ArenaSummary{2000, 800, 2000, 0, {}, {"ADD"}, {}};
  model.registrations = {"AddAdd()"};
  model.runtimes = {{"tflm", "Micro", ""}, {"litert", "LiteRT", ""}};
  return model;
}

static CompressionSummary makeRun() {
  CompressionSummary run;
  run.target = "tflm";
  run.strip = "safe";
  run.before = run.after = makePlainModel();
  ModelSummary &after = run.after;
  after.path = "out.tflite";
  after.fileBytes = 7000;
  after.parts[0].bytes = 5000;
  after.tensors[0] = {0, 1, "", "80x100xi8", "huffman", 8000, 5000, 1, ""};
  after.arena = ArenaSummary{3000, 900, 3500, 1000, {"MY_OP"}, {}, {}};
  after.slowdown = 1.5;
  after.registrations = {"AddAdd()", "AddConcatenation()", "AddDecode()"};
  after.runtimes[1].obstacle = "it has no DECODE";
  run.tensors = {{0, 1, "dense", "80x100xi8", "huffman", 8000, 4900, 8, ""},
                 {1, 2, "bias", "125xi32", "none", 500, 500, 1, "too small"}};
  run.sharedTableBytes = 100;
  return run;
}

template <typename Print, typename... Args>
static std::string capture(Print print, const Args &...args) {
  std::string text;
  raw_string_ostream os(text);
  print(os, args...);
  return text;
}

template <typename Summary>
static std::string capturePage(const Summary &summary) {
  return capture([&](raw_ostream &os) { printHtml(os, summary); });
}

/// Whether `text` holds `phrase`, however the two are spaced.
static testing::AssertionResult says(StringRef text, StringRef phrase) {
  SmallVector<StringRef> words;
  SplitString(text, words);
  if (StringRef(join(words, " ")).contains(phrase))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << text.str();
}

static void expectJSON(const json::Value &actual, StringRef expected) {
  EXPECT_EQ(formatv("{0:2}", actual).str(),
            formatv("{0:2}", cantFail(json::parse(expected))).str());
}

TEST(Report, EscapesWhatATerminalWouldActOn) {
  EXPECT_EQ(escapeForTerminal("a\x1B[2J\n\x7F"), "a\\x1b[2J\\x0a\\x7f");
  EXPECT_EQ(escapeForTerminal("\xFF\xC3"), "\\xff\\xc3");
  EXPECT_EQ(escapeForTerminal("\u009B\u202E"), "\\xc2\\x9b\\xe2\\x80\\xae");
  EXPECT_EQ(escapeForTerminal("caf\u00E9 \u6A21"), "caf\u00E9 \u6A21");
}

TEST(Report, CompressionStatesGainsAndCosts) {
  std::string text = capture(printCompression, makeRun(), false);
  for (StringRef phrase :
       {"1 dense huffman, 8 slices 8,000 4,900", "shared tables 100",
        "1 500 too small", "Flash 10,000 7,000 -3,000 -30.0%",
        "Arena (estimate) 2,000 3,000 +1,000 +50.0%",
        "Alternate memory 0 1,000 +1,000 Slowdown (estimate) 1.00x 1.50x",
        "64-bit host with reference kernels", "at least 3,500 bytes",
        "unknown: MY_OP", "resolver: AddConcatenation(), AddDecode()",
        "Loads on Micro", "Does not load on LiteRT: it has no DECODE"})
    EXPECT_TRUE(says(text, phrase)) << phrase.str();
  EXPECT_FALSE(says(text, "unchanged"));
}

TEST(Report, CompressionFoldsSmallTensors) {
  CompressionSummary run = makeRun();
  run.tensors.clear();
  for (int i = 1; i <= 15; ++i)
    run.tensors.push_back({0, i, "", "", "lut", 100 * i, 10 * i, 1, ""});
  std::string text = capture(printCompression, run, false);
  EXPECT_TRUE(says(text, "tensor 4 lut 400 40 3 more tensors 600 60"));
  EXPECT_TRUE(says(capture(printCompression, run, true), "tensor 1 lut 100"));
}

TEST(Report, CompressionNamesTheArrayAndAnUnchangedModel) {
  CompressionSummary run;
  run.before = run.after = makePlainModel();
  run.unchanged = true;
  run.arraySymbol = "net";
  run.arrayHeader = "net.h";
  std::string text = capture(printCompression, run, false);
  EXPECT_TRUE(says(text, "written unchanged"));
  EXPECT_TRUE(says(text, "net takes 10,000 bytes of flash"));
  EXPECT_TRUE(says(text, "net.h"));
  EXPECT_FALSE(says(text, "resolver"));
  expectJSON(*toJSON(run).getAsObject()->get("array"),
             R"({"symbol": "net", "header": "net.h"})");
}

TEST(Report, InspectionSumsPartsByKind) {
  std::string text = capture(printInspection, makePlainModel());
  for (StringRef phrase :
       {"weights 8,500 85.0%", "structure 1,500 15.0%", "total 10,000 100.0%",
        "1:2 bias 125xi32 none 500 500", "of which permanent 800"})
    EXPECT_TRUE(says(text, phrase)) << phrase.str();
  EXPECT_FALSE(says(capture(printInspection, ModelSummary()), "Arena"));
}

TEST(Report, LongNamesKeepTheirEndsAndTheColumns) {
  ModelSummary model = makePlainModel();
  model.tensors[0].name = "\xFFin_" + std::string(5000, 'x') + "_\u6A21\n";
  std::string text = capture(printInspection, model);
  EXPECT_TRUE(json::isUTF8(text));
  EXPECT_TRUE(says(text, "\\xffin_x...xxxxxxxxxx_\u6A21\\x0a 80x100xi8"));
  // The wide character takes three bytes and two columns.
  EXPECT_TRUE(StringRef(text).contains("bias" + std::string(26, ' ') + "125x"));
}

TEST(Report, LongPathsKeepWhatTellsThemApart) {
  ModelSummary model = makePlainModel();
  model.tensors[0].name = "some_network/conv_1/pointwise_weights/read";
  model.tensors[1].name = "some_network/conv_2/bias;some_network/relu";
  std::string text = capture(printInspection, model);
  EXPECT_TRUE(says(text, "1 some_network/conv_1/... 80x100xi8"));
  EXPECT_TRUE(says(text, "2 some_network/conv_2/bias;... 125xi32"));
}

TEST(Report, DiffMatchesTensorsByIndex) {
  CompressionSummary run = makeRun();
  run.after.tensors.push_back({0, 2, "new", "4xi8", "none", 4, 4, 1, ""});
  std::string text = capture(printDiff, run.before, run.after);
  EXPECT_TRUE(says(text, "weights 8,500 5,500 -3,000"));
  EXPECT_TRUE(says(text, "1 dense none 8,000 huffman 5,000 -3,000"));
  EXPECT_TRUE(says(text, "2 new - - none 4 +4"));
  EXPECT_FALSE(says(text, "bias"));
  EXPECT_TRUE(says(capture(printDiff, run.after, run.after), "No tensor"));

  json::Object diff = *diffToJSON(run.before, run.after).getAsObject();
  EXPECT_EQ(diff.getInteger("size_change"), -3000);
  EXPECT_EQ(diff.getObject("sections")->getInteger("weights"), -3000);
  EXPECT_TRUE(diff["b"] == toJSON(run.after));
  ASSERT_EQ(diff.getArray("tensors")->size(), 2u);
  expectJSON(diff.getArray("tensors")->back(), R"({
    "subgraph": 0, "index": 2, "name": "new", "a": null,
    "b": {"subgraph": 0, "index": 2, "name": "new", "type": "4xi8",
          "codec": "none", "plain_bytes": 4, "stored_bytes": 4, "slices": 1,
          "skipped": "", "approximate": false, "backend": "",
          "operator": ""}})");
}

TEST(Report, ModelJSONKeepsItsFields) {
  ModelSummary model = makeRun().after;
  model.parts = {{ByteKind::Opaque, "a\xFF", 7000}};
  model.tensors.clear();
  model.registrations = {"AddDecode()"};
  model.decodeCodeBytes = 1800;
  expectJSON(toJSON(model), R"json({
    "path": "out.tflite", "format": "tflite", "size": 7000,
    "sections": {"weights": 0, "tables": 0, "quantization": 0, "names": 0,
                 "structure": 0, "padding": 0, "opaque": 7000},
    "parts": [{"kind": "opaque", "label": "a\ufffd", "bytes": 7000}],
    "tensors": [],
    "arena": {"total": 3000, "permanent": 900, "required": 3500,
              "alternate_memory": 1000, "unknown_kernels": ["MY_OP"]},
    "device": null, "kernel_code": {"decode": 1800, "concatenation": 0},
    "code": null, "instructions": null,
    "slowdown": 1.5, "registrations": ["AddDecode()"],
    "runtimes": [
      {"target": "tflm", "title": "Micro", "loads": true, "obstacle": ""},
      {"target": "litert", "title": "LiteRT", "loads": false,
       "obstacle": "it has no DECODE"}]})json");
}

TEST(Report, CompressionJSONKeepsItsFields) {
  CompressionSummary summary = makeRun();
  summary.addedCodeBytes = 1800;
  summary.forgone = {{"--max-arena=4000", 6000, 1000, 4000, 2.5}};
  json::Object run = *toJSON(summary).getAsObject();
  EXPECT_EQ(run.getObject("after")->getInteger("size"), 7000);
  EXPECT_FALSE(run.getObject("before")->get("parts"));
  EXPECT_FALSE(run.getObject("before")->get("tensors"));
  EXPECT_EQ(run.getArray("tensors")->size(), 2u);
  for (StringRef key : {"before", "after", "tensors"})
    run.erase(key);
  expectJSON(std::move(run), R"json({
    "target": "tflm", "strip": "safe", "pipeline": "", "unchanged": false,
    "shared_table_bytes": 100, "array": null, "lossy": null, "data_file": null,
    "added_code": 1800, "flash_change": -1200,
    "forgone": [{"flags": "--max-arena=4000", "size": 6000,
                 "flash_saved": 1000, "arena": 4000, "slowdown": 2.5}],
    "new_registrations": ["AddConcatenation()", "AddDecode()"]})json");
}

TEST(Report, NamesStayTextInHtml) {
  ModelSummary model = makePlainModel();
  std::string name = "</script><!--<img src=x onerror=f()>@SCRIPT@";
  model.path = model.parts[0].label = model.arena->steps[0] = name;
  model.arena->blocks = {
      {ArenaBlock::Kind::Decoded, name + "\xFF", 0, 8, 0, 0}};
  std::string page = capturePage(model);
  EXPECT_TRUE(json::isUTF8(page));
  EXPECT_FALSE(StringRef(page).contains("<img"));
  EXPECT_FALSE(StringRef(page).contains("innerHTML"));

  StringRef embedded =
      StringRef(page).split("application/json\">").second.split('<').first;
  json::Object data = *cantFail(json::parse(embedded)).getAsObject();
  EXPECT_TRUE(data["model"] == toJSON(model));
  EXPECT_TRUE(data.getObject("timeline")->getArray("steps")->front() == name);
}

static CompressionSummary makeLossyRun() {
  CompressionSummary run = makeRun();
  run.tensors[0].isApproximate = true;
  Fidelity written{"LiteRT", 40, 0.875, 0.0625, 0.5, std::nullopt};
  run.lossy = LossySummary{1, 9000, 160, written, {}};
  run.lossy->sweep = {{9000, {"LiteRT", 40, 1, 0, 0, std::nullopt}},
                      {7000, written},
                      {5000, {"LiteRT", 40, 0.5, 0.25, 1, std::nullopt}}};
  return run;
}

TEST(Report, LossyStatesWhatChangedAndItsEffect) {
  CompressionSummary run = makeLossyRun();
  std::string text = capture(printCompression, run, false);
  for (StringRef phrase :
       {"dense ~huffman", "weights of 1 tensor (marked ~) were changed",
        "160 calibration inputs", "would take 9,000 bytes",
        "40 held-back inputs with LiteRT: Top-1 agreement 87.5%",
        "relative 6.25%", "largest 0.5", "9,000 100.0% 100.0% 0.00%",
        "5,000 55.6% 50.0% 25.00%"})
    EXPECT_TRUE(says(text, phrase)) << phrase.str();
  EXPECT_FALSE(says(text, "not measured"));
  EXPECT_TRUE(StringRef(text).contains(capture(printSweep, *run.lossy)));
  EXPECT_FALSE(says(capture(printCompression, makeRun(), false), "ossless"));
}

TEST(Report, LossySaysWhatItDidNotDo) {
  CompressionSummary run = makeRun();
  run.lossy = LossySummary{0, 7000, 0, std::nullopt, {}};
  std::string text = capture(printCompression, run, false);
  EXPECT_TRUE(says(text, "7,000 bytes, stands: no weight was changed"));
  EXPECT_FALSE(says(text, "not measured"));

  run.lossy->changedTensors = 1;
  run.tensors[1].isApproximate = true;
  text = capture(printCompression, run, false);
  EXPECT_TRUE(says(text, "The effect on accuracy was not measured."));
  EXPECT_TRUE(says(text, "bias ~none"));
  EXPECT_FALSE(says(text, "left alone"));
}

TEST(Report, FidelityNeverRoundsToPerfect) {
  Fidelity fidelity{"LiteRT", 10000, 0.9999, 1e-6, 2e-7, {{0.75, 0.5}}};
  EXPECT_TRUE(says(
      capture(printFidelity, fidelity),
      "10,000 inputs with LiteRT: Top-1 agreement 99.9% "
      "Output error, relative <0.01% Output error, largest 2e-07 "
      "Cosine similarity 1.00000 Accuracy of A 75.0% Accuracy of B 50.0%"));
}

TEST(Report, LossyJSONKeepsItsFields) {
  CompressionSummary run = makeLossyRun();
  run.lossy->sweep = {{5000, {"LiteRT", 40, 0.5, NAN, INFINITY, {{1, 0.5}}}}};
  json::Object object = *toJSON(run).getAsObject();
  EXPECT_EQ(object.getArray("tensors")->front().getAsObject()->getBoolean(
                "approximate"),
            true);
  expectJSON(object["lossy"], R"({
    "changed_tensors": 1, "lossless_size": 9000, "calibration_samples": 160,
    "narrowed": [], "not_run": "", "on_noise": false,
    "fidelity": {"runtime": "LiteRT", "samples": 40, "agreement": 0.875,
                 "relative_error": 0.0625, "largest_error": 0.5, "cosine": 1,
                 "accuracy": null},
    "sweep": [{"size": 5000, "fidelity": {
      "runtime": "LiteRT", "samples": 40, "agreement": 0.5,
      "relative_error": null, "largest_error": null, "cosine": 1,
      "accuracy": {"a": 1, "b": 0.5}}}]})");
}

TEST(Report, HtmlDrawsTheSweepAndMarksTheFile) {
  CompressionSummary run = makeLossyRun();
  std::string page = capturePage(run);
  for (StringRef phrase :
       {R"(points="1120.00,28.00 595.00,84.00 70.00,252.00 ")",
        R"(<circle class="written" cx="595.00" cy="84.00")", ">5,000</text>",
        ">100%</text>", "40 held-back inputs with LiteRT"})
    EXPECT_TRUE(says(page, phrase)) << phrase.str();

  // One point spans neither axis.
  run.lossy->sweep = {{7000, {}}};
  run.lossy->changedTensors = 0;
  EXPECT_TRUE(says(capturePage(run), R"(points="1120.00,28.00 ")"));
  EXPECT_EQ(capturePage(makeRun()), capturePage(makeRun().after));
  EXPECT_FALSE(says(capturePage(makeRun()), "<svg"));
}
