"""Runs Collide and its peers on the workloads, and reports. ../README.md has the method."""
