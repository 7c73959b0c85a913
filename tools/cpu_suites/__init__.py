"""Runs published 6502 test suites on the CPU: self-checking images in `programs`, single-step cases in `harte`."""
