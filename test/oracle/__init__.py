"""End-to-end tests that judge the tools against the real runtimes."""
