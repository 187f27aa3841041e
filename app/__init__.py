"""What people touch: the command line, the dashboard and its charts."""
