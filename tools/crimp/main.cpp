//===- main.cpp - The command-line tool -----------------------------------===//

#include "crimp/Tool/Run.h"

int main(int argc, char **argv) { return crimp::toolMain(argc, argv); }
