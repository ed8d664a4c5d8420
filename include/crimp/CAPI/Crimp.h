/*===- Crimp.h - The crimp tool as a shared library ---------------*- C -*-===*\
|*                                                                            *|
|* Calls take the tool's own arguments, so a new flag needs no new function.  *|
|* docs/python.md is the manual.                                              *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef CRIMP_CAPI_CRIMP_H
#define CRIMP_CAPI_CRIMP_H

#ifdef __cplusplus
extern "C" {
#endif

/// No string is null. Release them with `crimpFreeOutcome`.
typedef struct CrimpOutcome {
  /// What the tool would exit with.
  int status;
  /// The report in both forms; empty if there is none.
  char *json;
  char *text;
  /// Errors and warnings, one a line, as the tool prints them.
  char *messages;
} CrimpOutcome;

/// Runs a command such as {"crimp", "inspect", "a.tflite"}. Any thread may call
/// this, and calls take turns.
///
/// `shouldStop` may be null. It is asked before each pass, from any thread, and
/// a result other than 0 fails the command.
CrimpOutcome crimpRun(int argc, const char *const *argv,
                      int (*shouldStop)(void *), void *userData);

/// The text report as a fragment of HTML, which lives as long as `outcome`.
const char *crimpGetHtml(CrimpOutcome outcome);

void crimpFreeOutcome(CrimpOutcome outcome);

/// Stands in for `main`: it takes over the process's streams and signals, and
/// may exit. A process that calls it must make no other call.
int crimpMain(int argc, char **argv);

/// Such as "0.1.0".
const char *crimpVersion(void);

#ifdef __cplusplus
}
#endif

#endif // CRIMP_CAPI_CRIMP_H
