wizard-rules init python
wizard-rules doctor
wizard-rules check --effort quick
