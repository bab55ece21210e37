"""What every other package shares: errors, dates, worker processes and the watched parser."""
