"""The Streamlit dashboard. A page picks a slice and shows its figures."""
