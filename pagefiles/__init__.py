"""Files and streams as rows and records. It knows nothing of a library."""
