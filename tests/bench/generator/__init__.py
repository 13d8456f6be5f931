"""Writes the benchmark's workloads. ../README.md describes them and their format."""
