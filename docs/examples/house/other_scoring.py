def score(bid, credits):
    """Every trick is worth 1, and an exact bid 10 more."""
    return credits + (10 if bid == credits else 0)
