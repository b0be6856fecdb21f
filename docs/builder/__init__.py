"""Build the site's pages from `spec/` and the source code. See docs/site.md."""
