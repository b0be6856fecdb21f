# Builds with both MkDocs and Zensical, from this directory. See docs/site.md.
site_name: Wizard rules
site_description: The executable specification of the card game Wizard and its Jarvis variant
site_url: !ENV [WIZARD_SITE_URL, null]
strict: true
watch: [spec, wizard_rules, conformance]

validation:
  absolute_links: relative_to_docs
  anchors: warn
  unrecognized_links: warn

nav:
  - Home: index.md
  - Play:
      - play/classic.md
      - play/jarvis.md
      - stages.md
      - options.md
      - glossary.md
  - Specification:
      - spec/index.md
      - clauses.md
      - spec/deck.md
      - spec/dealing.md
      - spec/trump.md
      - spec/bidding.md
      - spec/play.md
      - spec/tricks.md
      - spec/scoring.md
      - spec/game.md
      - spec/views.md
      - spec/jarvis.md
      - spec/sheets.md
      - spec/protocol.md
      - spec/house.md
  - Sources and rulings:
      - sources/texts.md
      - sources/gaps.md
      - rulings.md
      - sources/classic.md
      - sources/jarvis.md
  - Playground: playground/index.md
  - For an implementer:
      - Plug in:
          - guide/start.md
          - guide/test-first.md
          - guide/python.md
          - guide/javascript.md
          - guide/java.md
          - guide/servers.md
          - guide/sockets.md
          - guide/score-keepers.md
          - guide/environments.md
          - guide/any-language.md
      - Use it:
          - guide/findings.md
          - guide/debugging.md
          - guide/settings.md
          - guide/reports.md
          - guide/house-rules.md
          - guide/pitfalls.md
          - guide/score-sheets.md
          - guide/vectors.md
      - Reference:
          - guide/commands.md
          - guide/suite.md
          - guide/limits.md
          - api.md
  - Project:
      - proof.md
      - speed.md
      - contributing.md
      - site.md

theme:
  name: material
  variant: classic # Zensical's name for Material's look
  font: false # web fonts would come from another host
  logo: assets/logo.svg
  favicon: assets/logo.svg
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - navigation.top
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to dark }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/weather-sunny, name: Switch to light }

extra_css: [generated/cards.css, assets/site.css, assets/search.css, playground/playground.css]
extra_javascript:
  - { path: assets/access.js, type: module }
  - { path: assets/own-copy.js, type: module }
  - { path: assets/search-box.js, type: module }

extra:
  # Loading this value writes the generated files. No other early hook exists in both builders.
  generated: !!python/object/apply:docs.builder.files.write_files [docs/generated]

exclude_docs: |
  /builder/
  /examples/

plugins:
  # The builders' own searches rank differently, and neither can rank a clause above a page.
  - search: { enabled: false }

markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - md_in_html
  - tables
  - toc: { permalink: true }
  - pymdownx.details
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.tabbed: { alternate_style: true }
  - docs.builder.extension:
      # Cache keys: they stop Zensical from reusing a page that was built with other settings.
      texts: !ENV [WIZARD_SOURCES, ""]
      repository: !ENV [WIZARD_REPOSITORY_URL, ""]
      revision: !ENV [WIZARD_REVISION, ""]
