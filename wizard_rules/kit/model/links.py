"""URLs on the rules site. A report has external links only if `WIZARD_RULES_SITE` is set."""

import os

from wizard_rules.clauses.chapters import load_clauses


def build_site_url(page_path: str) -> str:
    """Return the URL of `page_path`, or an empty string if no site is configured."""
    base_url = os.environ.get("WIZARD_RULES_SITE", "").strip()
    return base_url and f"{base_url.rstrip('/')}/{page_path}"


def build_clause_url(clause_id: str) -> str:
    """Return the URL of `clause_id`, or an empty string if no site is configured."""
    return build_site_url(load_clauses()[clause_id].url_path)
