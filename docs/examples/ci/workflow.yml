name: Wizard conformance
on: [push, pull_request]
jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      # Build your engine here, if it needs that.
      - uses: OWNER/wizard-rules@COMMIT # the repository that you have the kit from
        with:
          arguments: --junit reports/wizard.xml --html reports/wizard.html
      - uses: actions/upload-artifact@v7
        if: always()
        with: { name: wizard-conformance, path: reports }
