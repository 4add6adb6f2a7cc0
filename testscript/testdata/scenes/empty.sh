# An empty directory.
