def trump():
    """Hearts are always trump, whatever is turned."""
    return "H"
