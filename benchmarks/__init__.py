"""LayerAtlas and its peers, timed side by side on the same input. Run `make bench`."""
