"""The versions of the package and of what it stores."""

VERSION = "0.1.0"

# Raise this, and add a migration, whenever a stored name or meaning changes.
FORMAT_VERSION = 2
