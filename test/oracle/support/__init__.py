"""Model builders, tool runners and runtime harnesses for the tests."""
