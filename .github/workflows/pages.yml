# Publishes the site. WIZARD_SOURCES is never set here: the source texts are not ours to publish.
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - id: pages
        uses: actions/configure-pages@v6
      - run: python -m pip install --editable '.[site]'
      - run: python -m mkdocs build --strict
        env:
          WIZARD_SITE_URL: ${{ steps.pages.outputs.base_url }}/
          WIZARD_REPOSITORY_URL: ${{ github.server_url }}/${{ github.repository }}
          WIZARD_REVISION: ${{ github.sha }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v5
