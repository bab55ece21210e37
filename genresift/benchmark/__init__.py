"""Our speed and memory beside our peers', on the same pages in one run."""
