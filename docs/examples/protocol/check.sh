wizard-rules doctor --command "python3 bare.py"
wizard-rules check --command "python3 bare.py" --effort quick
