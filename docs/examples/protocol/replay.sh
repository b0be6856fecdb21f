wizard-rules replay round.jsonl
