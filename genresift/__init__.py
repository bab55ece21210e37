"""The command line, and the evaluations and benchmarks that it runs."""
