name: Wizard conformance
on: [push, pull_request]
jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/wizard-rules@COMMIT # the repository that you have the kit from
        with:
          python-version: "3.14" # current PettingZoo releases do not install on 3.15
          pip-install: pettingzoo>=1.28
