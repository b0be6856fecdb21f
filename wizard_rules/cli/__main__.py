from wizard_rules.cli import main

main()
