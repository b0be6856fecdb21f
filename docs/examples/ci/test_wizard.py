from wizard_rules.kit import check


def test_wizard():
    check("adapter.py").require_pass()
