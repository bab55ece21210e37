"""The Flask app: JSON API, search page and request guards."""
