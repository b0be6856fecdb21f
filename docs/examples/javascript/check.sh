wizard-rules check --effort quick --command "node docs/examples/javascript/adapter.mjs"
