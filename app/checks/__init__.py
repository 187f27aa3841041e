"""Checks on a user's own data, shared by the command line and the dashboard."""
