"""What `qa-train` uses of this package. It finds this module through an entry point."""
