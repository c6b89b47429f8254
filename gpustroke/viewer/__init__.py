"""Web pages, reports and figures."""
