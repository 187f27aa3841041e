"""Study file -> corpus -> samples -> hidden states -> result parts."""
