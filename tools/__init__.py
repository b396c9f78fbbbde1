"""What maintainers run from a checkout: rebuilding the lessons, and the site."""
