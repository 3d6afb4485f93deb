"""Questions sent away in a file, and the answers that come back."""
