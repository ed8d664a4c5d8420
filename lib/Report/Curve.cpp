//===- Curve.cpp - Size against agreement, as SVG -------------------------===//

#include "Lossy.h"
#include "Terminal.h"
#include "crimp/Report/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace crimp;
using namespace llvm;

// The picture, and the edges of the plot within it.
static constexpr int width = 1160, height = 300;
static constexpr int left = 70, right = 1120, top = 28, bottom = 252;

namespace {
/// Whole numbers, from one round value to another, laid between two pixels.
struct Axis {
  Axis(double least, double most, int from, int to) : from(from), to(to) {
    constexpr int mostSteps = 8;
    // The steps to choose from are 1, 2, 5, 10, 20 and so on.
    for (int i = 0; double(step * mostSteps) < most - least; ++i)
      step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    last = step * int64_t(std::ceil(most / double(step)));
    first = std::min(step * int64_t(least / double(step)), last - step);
  }

  double place(double value) const {
    return from +
           ((to - from) * (value - double(first)) / double(last - first));
  }

  int from, to;
  int64_t first = 0, last = 0, step = 1;
};
} // namespace

static void printLine(raw_ostream &os, StringRef style, double x1, double y1,
                      double x2, double y2) {
  os << formatv(R"(<line class="{0}" x1="{1}" y1="{2}" x2="{3}" y2="{4}"/>)",
                style, x1, y1, x2, y2)
     << '\n';
}

static void printLabel(raw_ostream &os, StringRef style, double x, double y,
                       StringRef text) {
  os << formatv(R"(<text class="{0}" x="{1}" y="{2}">{3}</text>)", style, x, y,
                text)
     << '\n';
}

static void printAxes(raw_ostream &os, const Axis &x, const Axis &y) {
  for (int64_t percent = y.first; percent <= y.last; percent += y.step) {
    double at = y.place(double(percent));
    printLine(os, "grid", left, at, right, at);
    printLabel(os, "end", left - 8, at + 4, itostr(percent) + "%");
  }
  for (int64_t bytes = x.first; bytes <= x.last; bytes += x.step) {
    double at = x.place(double(bytes));
    printLine(os, "axis", at, bottom, at, bottom + 5);
    printLabel(os, "middle", at, bottom + 19, formatNumber(bytes));
  }
  printLine(os, "axis", left, top, left, bottom);
  printLine(os, "axis", left, bottom, right, bottom);
  printLabel(os, "middle", (left + right) / 2.0, height - 6,
             "File size in bytes");
  os << "<g transform=\"rotate(-90)\">";
  printLabel(os, "middle", -(top + bottom) / 2.0, 14, "Top-1 agreement");
  os << "</g>\n";
}

static void printPoint(raw_ostream &os, StringRef style, const Axis &x,
                       const Axis &y, const SweepPoint &point) {
  const auto &[fileBytes, fidelity] = point;
  os << formatv(R"(<circle class="{0}" cx="{1}" cy="{2}" r="5"><title>)", style,
                x.place(double(fileBytes)), y.place(100 * fidelity.agreement));
  printHTMLEscaped(formatCount(fileBytes, "byte") + ": " +
                       formatAgreement(fidelity.agreement) + " agreement, " +
                       formatError(fidelity.relativeError) + " output error",
                   os);
  os << "</title></circle>\n";
}

static void printPlot(raw_ostream &os, const LossySummary &lossy,
                      int64_t writtenBytes) {
  // A file with no weight changed agrees in full, without being measured.
  std::optional<Fidelity> written =
      lossy.changedTensors ? lossy.fidelity : Fidelity();
  int64_t smallest = writtenBytes, largest = writtenBytes;
  double worst = written ? written->agreement : 1;
  for (const auto &[fileBytes, fidelity] : lossy.sweep) {
    smallest = std::min(smallest, fileBytes);
    largest = std::max(largest, fileBytes);
    worst = std::min(worst, fidelity.agreement);
  }
  Axis x(double(smallest), double(largest), left, right);
  Axis y(100 * worst, 100, bottom, top);
  printAxes(os, x, y);

  os << "<polyline points=\"";
  for (const auto &[fileBytes, fidelity] : lossy.sweep)
    os << formatv("{0},{1} ", x.place(double(fileBytes)),
                  y.place(100 * fidelity.agreement));
  os << "\"/>\n";
  for (const SweepPoint &point : lossy.sweep)
    printPoint(os, "point", x, y, point);

  double at = x.place(double(writtenBytes));
  printLine(os, "written", at, top - 8, at, bottom);
  printLabel(os, "written middle", at, top - 14, "This file");
  if (written)
    printPoint(os, "written", x, y, {writtenBytes, *written});
}

void crimp::printCurve(raw_ostream &os, const LossySummary &lossy,
                       int64_t writtenBytes) {
  os << "<section>\n<h2>Accuracy: size against agreement</h2>\n"
     << formatv(R"(<svg id="curve" role="img" viewBox="0 0 {0} {1}">)", width,
                height)
     << '\n';
  printPlot(os, lossy, writtenBytes);
  const Fidelity &first = lossy.sweep.front().fidelity;
  os << "</svg>\n<p class=\"note\">Measured on "
     << formatCount(first.samples, "held-back input") << " with ";
  printHTMLEscaped(escapeForTerminal(first.runtime), os);
  os << ". The lossless result takes "
     << formatCount(lossy.losslessBytes, "byte") << ".</p>\n</section>";
}
