"""The atlas as one HTML file."""
