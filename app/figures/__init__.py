"""Figures: a query's rows with their chart and words, shared by the dashboard and the report."""
