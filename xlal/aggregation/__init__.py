"""From several people's labels, which may be partial, to one set of tags."""
